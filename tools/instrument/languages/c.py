"""C and C++, for GCC and Clang. A variable with a cleanup function sees how a function ends."""

import re
from contextlib import suppress
from dataclasses import replace

from indict.tools.instrument.declared import definition_of
from indict.tools.instrument.dialect import (
    Dialect,
    Marked,
    Site,
    child,
    file_id,
    parts,
    recorder,
)
from indict.tools.instrument.edits import Edits, end, start
from indict.tools.instrument.shapes import CONSTANTS, NUMBER, SMALL_NUMBER, WORD, NoValue
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_CLASSES = {"class_specifier", "struct_specifier", "union_specifier"}
_INERT = {"preproc_include", "access_specifier", "string_literal"}
_CONSTANT = re.compile(r"\bconst(expr|eval)\b")
_SMALL = re.compile(r"((un)?signed )?char|(std::)?u?int8_t|bool|_Bool")
_NUMERIC = re.compile(
    r"((un)?signed|short|long|int|float|double| )+|(std::)?(u?int\w+|s?size|off|time|ptrdiff)_t"
)


def _function_declarator(node: "Node | None") -> "Node | None":
    """The declarator that holds a function's own name and parameters."""
    found = None
    while node and node.kind() != "operator_cast":
        found = node if node.kind().endswith("function_declarator") else found
        is_wrapper = node.kind() in ("reference_declarator", "parenthesized_declarator")
        node = parts(node)[-1] if is_wrapper else node.field("declarator")
    return found


def _name_of(node: Node) -> str:
    if node.kind() != "function_definition":
        return re.sub(r"<.*>", "", syntax.text_of(node, "name"))
    declarator = _function_declarator(node)
    name = syntax.text_of(declarator, "declarator") if declarator else ""
    name = name or syntax.text_of(node, "declarator").partition("(")[0]
    return re.sub(r"<[^<>]*>(?=::)", "", name).strip("()")


def _body_of(node: Node) -> "Node | None":
    """None also for what only looks like a function, as a macro before a struct does."""
    body = node.field("body") or child(node, "try_statement")
    if node.kind() == "function_definition" and "(" not in syntax.text_of(node, "declarator"):
        return None
    return body


def _block(site: Site) -> Node:
    """The body, which in C++ may be a `try` around a block."""
    return site.body.field("body") or site.body


def _begin(edits: Edits, site: Site, statement: str) -> None:
    """The old body becomes an inner block, as C89 wants declarations at the start of one."""
    block = _block(site)
    edits.insert(start(block) + 1, f" {statement} {{")
    edits.insert(end(block) - 1, "}")


def _prepend(edits: Edits, code: str) -> None:
    position = int(edits.text.startswith("\ufeff"))
    edits.insert(position, f"{code}\n#line 1\n")


def _is_constant(site: Site) -> bool:
    return bool(_CONSTANT.search(site.node.text()[: start(site.body) - start(site.node)]))


def _trace(edits: Edits, _: Node, marked: Marked) -> None:
    number = file_id(marked)
    _prepend(edits, recorder("c", marked))
    for slot, (site, _mark) in enumerate(marked):
        attributes = f"__attribute__((cleanup(indict_leave_{number}), unused))"
        visit = f" int indict_visit_{slot} {attributes} = indict_enter_{number}({slot});"
        edits.insert(start(_block(site)) + 1, visit)


def _declared_type(node: Node) -> str:
    """The type of a field, or the one that a function returns."""
    qualifiers = [one.text() for one in node.children() if one.text() in ("const", "volatile")]
    declarator = node.field("declarator")
    function = _function_declarator(declarator)
    if function and (trailing := child(function, "trailing_return_type")):
        return " ".join(parts(trailing)[0].text().split())
    marks = re.match(r"[*&\s]*", declarator.text() if declarator else "")
    if declarator and re.match(r"[*&\s]*\(|.*\]$", declarator.text()):
        return ""
    words = [*qualifiers, syntax.text_of(node, "type"), marks[0] if marks else ""]
    return " ".join(" ".join(words).split())


def _c_value(site: Site, kind: str, depth: int = 0) -> str:
    """An initializer."""
    bare = re.sub(r"\b(const|volatile) ", "", kind)
    if _SMALL.fullmatch(bare):
        return "1" if "ool" in bare else SMALL_NUMBER
    if _NUMERIC.fullmatch(bare):
        return NUMBER
    if kind == "const char *":
        return f'"{WORD}"'
    # The caller may free it.
    if bare.endswith("*") and not re.match(r"(FILE|DIR)\b", bare):
        blank = "__builtin_calloc(1, 4096)"
        is_text = _SMALL.fullmatch(bare[:-1].strip())
        text = f'__builtin_memcpy({blank}, "{WORD}", {len(WORD)})'
        return f"({kind}){text if is_text else blank}"
    named = definition_of(site, bare, "type_definition")
    struct = named.field("type") if named else None
    if named and struct and not struct.field("body") and depth < 4:
        return _c_value(site, _declared_type(named), depth + 1)
    if bare.startswith("struct "):
        struct = definition_of(site, bare.removeprefix("struct "), "struct_specifier")
    if struct is None or struct.kind() != "struct_specifier":
        raise NoValue
    fields = []
    for field in parts(struct.field("body")):
        with suppress(NoValue):
            if not child(field, "bitfield_clause"):
                value = _c_value(site, _declared_type(field), depth + 1)
                fields.append(f".{syntax.name_of(field)} = {value}")
    return f"{{{', '.join(fields) or 0}}}"


def _hollow_c(edits: Edits, site: Site, _: str) -> None:
    kind = _declared_type(site.node)
    value = _c_value(site, kind)
    _begin(edits, site, f"if (1) return {f'({kind})' * value.startswith('{')}{value};")


def _hollow_cpp(edits: Edits, site: Site, _: str) -> None:
    kind = _declared_type(site.node)
    bare = re.sub(r"\b(const|volatile|struct) ", "", kind)
    if _SMALL.fullmatch(bare) or _NUMERIC.fullmatch(bare) or re.fullmatch(r"(char|void) \*", bare):
        _begin(edits, site, f"if (1) return {_c_value(site, kind)};")
        return
    name = bare.strip("*& ").rpartition("::")[2]
    if _is_constant(site) or re.search(r"^(void|FILE|)$|\bauto\b", name):
        raise NoValue
    if definition_of(site, name, "enum_specifier") or _needs_arguments(site, name):
        raise NoValue
    _prepend(edits, recorder("cpp-hollow", **CONSTANTS))
    _begin(edits, site, f"if (1) return ::indict_hollow::result<{kind}>();")


def _needs_arguments(site: Site, name: str) -> bool:
    """Whether the file defines a class of this name, whose constructors all take arguments."""
    local = definition_of(site, name, *_CLASSES)
    declarators = syntax.find(local, {"function_declarator"}) if local else []
    lists = [parts(one.field("parameters")) for one in declarators if syntax.name_of(one) == name]
    return bool(lists) and all(one and one[0].kind() == "parameter_declaration" for one in lists)


def _trip(edits: Edits, site: Site) -> None:
    condition = "!__builtin_is_constant_evaluated()" if _is_constant(site) else "1"
    _begin(edits, site, f"if ({condition}) __builtin_abort();")


def _is_public(site: Site) -> bool:
    member = site.extent[-1]
    if "::" in _name_of(site.node):
        owner = definition_of(site, _name_of(site.node).split("::")[-2], *_CLASSES)
        members = parts(owner.field("body")) if owner else []
        member = next((one for one in members if syntax.name_of(one) == site.own_name), member)
    holders = member.ancestors()
    if any(one.kind() == "namespace_definition" and not one.field("name") for one in holders):
        return False
    if len(holders) < 2 or holders[1].kind() not in _CLASSES:
        return not site.is_anonymous and not site.has_word("static")
    labels = [one for one in holders[0].children() if one.kind() == "access_specifier"]
    access = [one.text() for one in labels if start(one) < start(member)]
    return access[-1] != "private" if access else holders[1].kind() != "class_specifier"


def _is_inert(node: Node) -> bool:
    """An include, or a prototype."""
    if node.kind() != "declaration" or child(node, "init_declarator"):
        return node.kind() in _INERT
    declarators = [_function_declarator(one) for one in node.field_children("declarator")]
    return all(one and not one.text().startswith("(") for one in declarators)


C = Dialect(
    functions={"function_definition"},
    closures=(),
    bindings={},
    scopes=(),
    groups={
        *("preproc_ifdef", "preproc_if", "preproc_else", "preproc_elif"),
        *("linkage_specification", "declaration_list"),
    },
    exits=r"(std::)?(_?exit|_Exit|quick_exit|abort|terminate|longjmp)|errx?",
    is_inert=_is_inert,
    is_public=_is_public,
    is_traceable=lambda site: not _is_constant(site),
    name_of=_name_of,
    body_of=_body_of,
    trace=_trace,
    hollow=_hollow_c,
    trip=_trip,
)
CPP = replace(
    C,
    closures={"lambda_expression"},
    bindings={"init_declarator": "declarator"},
    scopes={*_CLASSES, "namespace_definition"},
    wrappers={"template_declaration", "friend_declaration", "declaration"},
    hollow=_hollow_cpp,
)

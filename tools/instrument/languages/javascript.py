"""JavaScript and TypeScript. Marks go around returned values, so no scope changes."""

import json
import re
from dataclasses import replace
from functools import partial

from indict.tools.instrument.declared import split_type
from indict.tools.instrument.dialect import (
    Dialect,
    Marked,
    Site,
    child,
    file_id,
    one_line,
    parts,
    recorder,
    root_of,
)
from indict.tools.instrument.edits import Edits, end, start
from indict.tools.instrument.shapes import (
    FRACTION,
    NUMBER,
    TRIPPED,
    WORD,
    Maker,
    NoValue,
    Shape,
    is_null,
    part_of,
    read_shape,
    value_of,
)
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_MODULE_STATEMENTS = ("import_statement", "export_statement")
_EXPORTS = re.compile(r"export\b|(module\.)?exports\b|(var|let|const) \w+ = (module\.)?exports\b")
_INERT = re.compile(
    r"import\b(?!\s*[(.])|export\s*(type\s*)?[{*]|export default \w+;?$|#!|;$"
    r"|(var|let|const)\s[^=]+=\s*require\([^()]*\)[.\w]*;?$"
    r"|(module\.)?exports(\.\w+)?\s*=\s*(\{[\w\s,]*\}|(?!true|false|null)[A-Za-z_$][\w$]*);?$"
)
# A compiler takes this for neither true nor false, and so finds no code unreachable.
_ALWAYS = '(!"".length)'


def _first_statement(block: Node) -> "Node | None":
    """The first statement after the directives, such as "use strict"."""
    for node in parts(block):
        is_directive = [one.kind() for one in parts(node)] == ["string"]
        is_directive &= node.kind() == "expression_statement"
        if not is_directive and node.kind() != "hash_bang_line":
            return node
    return None


def _begin(edits: Edits, site: Site, statement: str) -> None:
    if site.body.kind() != "statement_block":
        edits.wrap(site.body, f"{{ {statement} return (", "); }")
    elif (first := _first_statement(site.body)) is None:
        edits.insert(end(site.body) - 1, f";{statement}")
    elif re.match(r"super\s*\(", first.text()):
        edits.wrap(first, "", f";{statement}")
    else:
        edits.insert(start(first), statement)


def _is_generator(site: Site) -> bool:
    return site.has_word("*")


def _may_reach_its_end(site: Site) -> bool:
    """TypeScript can be told to reject a mark that it knows to be unreachable."""

    def leaves(node: "Node | None") -> bool:
        kind, inner = node.kind() if node else "", parts(node)
        if kind == "if_statement":
            return len(inner) == 3 and all(map(leaves, inner[1:]))
        if kind == "try_statement":
            return all(leaves(one) for one in inner if one.kind() != "finally_clause")
        if kind in ("statement_block", "else_clause", "catch_clause"):
            return bool(inner) and leaves(inner[-1])
        return kind in ("return_statement", "throw_statement")

    declared = syntax.text_of(site.node, "return_type")
    must_return = declared and not re.search(r"\b(void|undefined|any|unknown|asserts)\b", declared)
    return not (must_return and not _is_generator(site)) and not leaves(site.body)


def _trace(signature: str, edits: Edits, root: Node, marked: Marked) -> None:
    name = f"_indict_{file_id(marked)}"
    if first := _first_statement(root):
        edits.insert(start(first), f'{name}("load", 0);')
    for site, mark in marked:
        _begin(edits, site, f'{name}("enter", {mark});')
        event = "end" if _is_generator(site) else "await" if site.has_word("async") else "return"
        opening, ended = f' {name}("{event}", {mark}, (', f'{name}("end", {mark})'
        if site.body.kind() != "statement_block":
            edits.wrap(site.body, opening, "))")
            continue
        for node in site.own("return_statement"):
            if value := parts(node):
                edits.wrap(value[0], opening, "))")
            else:
                edits.wrap(node, f"{{ {ended}; ", " }")
        for node in site.own("yield_expression"):
            if not (value := parts(node)):
                edits.wrap(node, "", f" void {ended}")
            elif not child(node, "*"):
                edits.wrap(value[0], f' {name}("yield", {mark}, (', "))")
        if _may_reach_its_end(site):
            edits.insert(end(site.body) - 1, f";{ended};")
    # Node before 20.16 has no getBuiltinModule.
    fallback = "require(name)"
    if child(root, *_MODULE_STATEMENTS):
        fallback = f'name === "fs" ? {name}fs : {name}util'
        for module in ("fs", "util"):
            edits.append(f'// @ts-ignore\nimport * as {name}{module} from "{module}";')
    source = recorder("javascript", marked, signature=signature, fallback=fallback)
    edits.append(f"// @ts-ignore\n{one_line(source)}")


def _part(shape: Shape | None = None) -> str:
    return part_of(shape or ["str"], _MAKERS)


def _record(fields: dict[str, Shape]) -> str:
    items = fields.items() or [(WORD, ["int"])]
    return "{" + ", ".join(f"{json.dumps(key)}: {_part(shape)}" for key, shape in items) + "}"


def _instance(name: str, fields: dict[str, Shape]) -> str:
    if not name.isidentifier():
        return _record(fields)
    if name in ("URL", "URLSearchParams"):
        return f'new {name}("https://{WORD}.invalid/")'
    # The class may have no name in this file, which only `eval` lets a type checker overlook.
    prototype = f"eval(\"typeof {name} === 'function' ? {name} : Object\").prototype"
    return f"Object.setPrototypeOf({_record(fields)}, {prototype})"


_MAKERS: dict[str, Maker] = {
    "null": lambda: "null",
    "boolean": lambda: "true",
    "int": lambda: NUMBER,
    "float": lambda: FRACTION,
    "bigint": lambda: f"BigInt({NUMBER})",
    "str": lambda: f'"{WORD}"',
    "function": lambda: f'(() => "{WORD}")',
    "bytes": lambda: f'Buffer.from("{WORD}")',
    "date": lambda: f"new Date({NUMBER})",
    "regexp": lambda: f"/{WORD}/",
    "list": lambda item=None: f"[{_part(item)}]",
    "set": lambda item=None: f"new Set([{_part(item)}])",
    "map": lambda key=None, value=None: f"new Map([[{_part(key)}, {_part(value)}]])",
    "record": _record,
    "instance": _instance,
    "promise": lambda value: f"Promise.resolve({value_of(value, _MAKERS)})",
    "yields": _part,
}
_DECLARED = {"string": "str", "number": "int", "Promise": "promise", "Array": "list"}


def _declared_shape(text: str) -> Shape:
    text = re.sub(r"\s*\|\s*(null|undefined)$", "", text.lstrip(": "))
    name, arguments = ("Array", [text[:-2]]) if text.endswith("[]") else split_type(text)
    return [_DECLARED.get(name, name.lower()), *map(_declared_shape, arguments)]


def _hollow(cast: str, edits: Edits, site: Site, text: str) -> None:
    shape = read_shape(text) or _declared_shape(syntax.text_of(site.node, "return_type"))
    if is_null(shape) or site.own_name == "constructor":
        raise NoValue
    returned = {one.text() for node in site.own("return_statement") for one in parts(node)}
    value = f"({'this' if returned == {'this'} else value_of(shape, _MAKERS)}{cast})"
    action = (
        f"yield {value}; return (undefined{cast})" if _is_generator(site) else f"return {value}"
    )
    _begin(edits, site, f"if {_ALWAYS} {{ {action}; }}")


def _trip(edits: Edits, site: Site) -> None:
    _begin(edits, site, f'if {_ALWAYS} {{ throw new Error("{TRIPPED}"); }}')


def _is_public(site: Site) -> bool:
    """What the file exports, with its members. In a file that exports nothing, all counts."""
    if site.is_anonymous and not site.extent[-1].text().startswith("export"):
        return False
    if site.own_name.startswith(("_", "#")) or site.has_word("private"):
        return False
    exports = [node for node in parts(root_of(site.node)) if _EXPORTS.match(node.text())]
    if not exports or any(start(node) <= start(site.node) < end(node) for node in exports):
        return True
    owner = re.split(r"[.(]", site.name)[0]
    bodies = {"statement_block", "class_body"}
    return any(
        word.text() == owner
        for node in exports
        for word in syntax.walk(node, lambda one: one.kind() in bodies)
        if word.is_leaf()
    )


JAVASCRIPT = Dialect(
    functions={"function_declaration", "generator_function_declaration", "method_definition"},
    closures={"arrow_function", "function_expression", "generator_function"},
    bindings={
        "variable_declarator": "name",
        "assignment_expression": "left",
        "pair": "key",
        "field_definition": "property",
        "public_field_definition": "name",
    },
    scopes={
        "class_declaration",
        "abstract_class_declaration",
        "class",
        "object",
        "internal_module",
    },
    wrappers={
        *("export_statement", "expression_statement"),
        *("lexical_declaration", "variable_declaration"),
    },
    attributes={"decorator"},
    exits=r"process\.(exit|abort)",
    is_inert=lambda node: bool(_INERT.match(node.text())),
    is_public=_is_public,
    name_of=lambda node: syntax.text_of(node, "name").strip("'\""),
    trace=partial(_trace, "(event, mark, value)"),
    hollow=partial(_hollow, ""),
    trip=_trip,
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    trace=partial(_trace, "<T>(event: string, mark: number, value?: T): T"),
    hollow=partial(_hollow, " as any"),
)

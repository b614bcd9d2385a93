"""Rust. A guard sees a panic, and a function that may give an Err has its returns rewritten."""

import re

from indict.tools.instrument.declared import definition_of, filled, split_list, split_type
from indict.tools.instrument.dialect import (
    Dialect,
    Marked,
    Site,
    child,
    file_id,
    own_nodes,
    parts,
    recorder,
)
from indict.tools.instrument.edits import Edits, end, start
from indict.tools.instrument.shapes import FRACTION, NUMBER, SMALL_NUMBER, TRIPPED, WORD, NoValue
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_TEST = re.compile(r"#\[(cfg\((all\()?test\b|(\w+::)*(test|bench|rstest)\b)")
_INERT = {"use_declaration", "extern_crate_declaration", "empty_statement"}
_DEEPEST = 4
# Each is a pattern of type names, and a value in which {0} and {1} are those of the arguments.
_VALUES = {
    "bool": "true",
    "[iu]8": SMALL_NUMBER,
    r"[iu](\d+|size)": NUMBER,
    "f32|f64": FRACTION,
    "char": "'q'",
    "String|PathBuf|OsString": f'"{WORD}".into()',
    "Option": "Some({0})",
    r"\w*Result": "Ok({0})",
    "Vec|VecDeque|(Hash|BTree)Set": "Some({0}).into_iter().collect()",
    "(Hash|BTree)Map": "Some(({0}, {1})).into_iter().collect()",
    "Box|Rc|Arc|Mutex|RefCell|Cell": "{path}::new({0})",
    "Duration": f"{{path}}::from_secs({NUMBER})",
    "PhantomData": "{path}",
}


def _name_of(node: Node) -> str:
    if node.kind() != "impl_item":
        return syntax.text_of(node, "name")
    name = re.sub(r"(?s)<.*>|'\w+ |\w+::", "", syntax.text_of(node, "type"))
    trait = syntax.text_of(node, "trait")
    return f"<{name} as {re.sub(r'[a-z_]+::', '', trait)}>" if trait else name


def _is_test(node: Node) -> bool:
    before = node.prev()
    while before and (before.kind() == "attribute_item" or "comment" in before.kind()):
        if _TEST.match(before.text().replace(" ", "")):
            return True
        before = before.prev()
    return False


def _begin(edits: Edits, site: Site, statement: str, ending: str = "") -> None:
    if site.body.kind() != "block":
        edits.wrap(site.body, f"{{ {statement} ", f" {ending}}}")
        return
    attributes = [one for one in parts(site.body) if one.kind() == "inner_attribute_item"]
    edits.insert(end(attributes[-1]) if attributes else start(site.body) + 1, f" {statement} ")
    edits.insert(end(site.body) - 1, ending)


def _written_type(site: Site) -> str:
    """The return type as a `let` may state it, on one line."""
    if (node := site.node.field("return_type")) is None:
        return "()"
    edits = Edits(" " * start(node) + node.text())
    for hidden in syntax.outermost(node, {"abstract_type", "line_comment", "bounded_type"}):
        is_kept = hidden.kind() == "bounded_type" and not hidden.text().startswith("impl")
        edits.replace(hidden, hidden.text() if is_kept else "_" * ("type" in hidden.kind()))
    return " ".join(edits.applied().split())


def _may_give_err(site: Site) -> bool:
    name = split_type(syntax.text_of(site.node, "return_type"))[0]
    alias = (
        definition_of(site, name, "type_item") if name[:1].isupper() and name != "Self" else None
    )
    return "Result" in (split_type(syntax.text_of(alias, "type"))[0] if alias else name)


def _trace(edits: Edits, _: Node, marked: Marked) -> None:
    edits.append(recorder("rust", marked))
    for slot, (site, _mark) in enumerate(marked):
        depth = sum(node.kind() == "mod_item" for node in site.node.ancestors())
        name = f"{'super::' * depth}indict_{file_id(marked)}"
        kind = _written_type(site)
        # A future that is dropped half-way drops a guard too.
        is_async = site.has_word("async") and site.node.kind() == "function_item"
        if kind == "!" or not (is_async or _may_give_err(site)):
            _begin(edits, site, f"let _indict_guard = {name}::guard({slot});")
            continue
        keep = f"let indict_value: {kind} = "
        leave = (
            f"; #[allow(unused_imports)] use self::{name}::Other as _; "
            f"{name}::leave({slot}, {name}::Returned(&indict_value).indict_is_ok()); indict_value "
        )
        # The body may end in a `return` or a loop.
        allowed = "#[allow(unreachable_code, unused_braces, unused_variables)]"
        _begin(edits, site, f"{name}::enter({slot}); {allowed} {{ {keep}{{", f"}}{leave}}}")
        boundaries = (*site.boundaries, "async_block")
        for node in own_nodes(site.body, {"return_expression"}, boundaries):
            if value := parts(node):
                edits.wrap(value[0], f" {{ {keep}", f"{leave}}}")
            else:
                edits.wrap(node, "", f" {name}::leave({slot}, true)")


def _value(site: Site, text: str, depth: int = 0) -> str:
    def inner(part: str) -> str:
        return _value(site, part, depth + 1)

    text = " ".join(re.sub(r"'\w+\s*,?", "", text).split())
    name, arguments = split_type(text)
    if depth > _DEEPEST:
        raise NoValue
    if found := re.fullmatch(r"(?:&|Cow<|Box<) ?(?:str|Path|\[u8\])>?", text):
        literal = {"h": f'Path::new("/{WORD}")', "]": f'(&b"{WORD}"[..])'}
        value = literal.get(found[0].rstrip(">")[-1], f'"{WORD}"')
        return value if text[0] == "&" else f"{value}.into()"
    if found := re.fullmatch(r"& ?(?:mut )?\[([^;]*)\]", text):
        return f"vec![{inner(found[1])}].leak()"
    if found := re.fullmatch(r"& ?(?:mut )?(.*)", text):
        return f"Box::leak(Box::new({inner(found[1])}))"
    if found := re.fullmatch(r"\[(.*);(.*)\]", text):
        return f"[(); {found[2]}].map(|_| {inner(found[1])})"
    if found := re.fullmatch(r"\((.*)\)", text):
        return f"({''.join(f'{inner(one)}, ' for one in split_list(found[1]))})"
    if found := re.fullmatch(r"impl Iterator<Item ?= ?(.*)>[ +]*", text):
        return f"Some::<{found[1]}>({inner(found[1])}).into_iter()"
    if name == "Self":
        owners = [one for one in site.node.ancestors() if one.kind() == "impl_item"]
        return inner(syntax.text_of(owners[0], "type") if owners else "")
    local = definition_of(site, name, "struct_item", "enum_item", "type_item")
    if local and local.kind() == "struct_item":
        return text.partition("<")[0] + _fields(site, local, depth)
    if local and local.kind() == "type_item" and text.startswith(name):
        variables = [one for one in parts(local.field("type_parameters")) if one.text()[0] != "'"]
        given = dict(zip(map(syntax.name_of, variables), arguments, strict=False))
        aliased = syntax.text_of(local, "type")
        return inner(re.sub(r"\w+", lambda word: given.get(word[0], word[0]), aliased))
    for pattern, template in _VALUES.items():
        if re.fullmatch(pattern, name) and not (local and local.kind() == "enum_item"):
            arguments += ["()"] * text.endswith("fmt::Result")
            return filled(template, arguments, inner, path=text.partition("<")[0])
    raise NoValue


def _fields(site: Site, struct: Node, depth: int) -> str:
    if (body := struct.field("body")) is None:
        return ""
    if body.kind() == "ordered_field_declaration_list":
        kinds = [one for one in body.field_children("type") if one.is_named()]
        return f"({', '.join(_value(site, one.text(), depth + 1) for one in kinds)})"
    fields = [
        f"{syntax.name_of(one)}: {_value(site, syntax.text_of(one, 'type'), depth + 1)}"
        for one in parts(body)
        if one.kind() == "field_declaration"
    ]
    return f" {{ {', '.join(fields)} }}"


def _hollow(edits: Edits, site: Site, _: str) -> None:
    kind = syntax.text_of(site.node, "return_type")
    value = _value(site, kind)
    # A hidden type must be the same on every path, and a const fn cannot allocate.
    if value == "()" or (site.has_word("const") and re.search(r"\.\w+\(|::new", value)):
        raise NoValue
    if re.search("Box::|vec!", value) and "#![no_std]" in edits.text:
        raise NoValue
    if re.search(r"\bimpl\b", kind):
        edits.replace(site.body, f"{{ #![allow(unused)] {value}", closing="}")
    else:
        _begin(edits, site, f"if true {{ return {value}; }}")


def _trip(edits: Edits, site: Site) -> None:
    _begin(edits, site, f'if true {{ panic!("{TRIPPED}"); }}')


def _is_public(site: Site) -> bool:
    holders = site.node.ancestors()[1:2]
    in_trait = any(one.kind() == "trait_item" or one.field("trait") for one in holders)
    return in_trait or child(site.node, "visibility_modifier") is not None


RUST = Dialect(
    functions={"function_item"},
    closures={"closure_expression"},
    bindings={"let_declaration": "pattern", "const_item": "name", "static_item": "name"},
    scopes={"impl_item", "trait_item", "mod_item"},
    attributes={"attribute_item"},
    exits=r"(panic|todo|unimplemented|unreachable)!|(std::)?process::(exit|abort)",
    is_inert=lambda node: node.kind() in _INERT,
    is_public=_is_public,
    is_traceable=lambda site: not site.has_word("const"),
    is_test=_is_test,
    name_of=_name_of,
    trace=_trace,
    hollow=_hollow,
    trip=_trip,
)

"""PHP. Marks go around returned values."""

import re

from indict.tools.instrument.dialect import (
    Dialect,
    Marked,
    Site,
    child,
    file_id,
    one_line,
    parts,
    recorder,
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

_PREAMBLE = ("php_tag", "declare_statement", "namespace_definition")
_INERT = {"php_tag", "php_end_tag", "namespace_use_declaration", "empty_statement"}
_OPENING = re.compile(r"<\?(?:php\b|=)")
# An atomic group stands for `*+`, which Python 3.11.2 gets wrong around a lookahead.
_CODE_OR_PAGE = re.compile(
    r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|/\*.*?\*/|(?://|\#(?!\[))(?>(?:(?!\?>)[^\n])*)"""
    r"|<<<['\"]?(\w+).*?\n\s*\1\b|\?>(?P<page>.*?)(?P<tag><\?php\b|<\?=|\Z)",
    re.DOTALL,
)


def _without_pages(text: str) -> str:
    """The grammar reads only code, so the text between tags becomes strings of the same length."""

    def quoted(page: str, tag: str) -> str:
        return (
            "'" + page.replace("'", "`").replace("\\", "/") + ("';@" if tag == "<?=" else "';   ")
        )

    def as_code(found: re.Match[str]) -> str:
        if found["page"] is None:
            return found[0]
        return ";" + (quoted(found["page"], found["tag"]) if found[0][2:].strip() else "")

    first = _OPENING.search(text)
    if first is None:
        return text
    before = text[: first.start()]
    head = quoted(before[1:], first[0]) if before else first[0].replace("<?=", "  @")
    if re.fullmatch(r"#!.*\n", before):
        head = before + first[0]
    return head + _CODE_OR_PAGE.sub(as_code, text[first.end() :])


def _place_of_recorder(text: str, root: Node) -> tuple[int, str]:
    """The first place where a statement may stand, and the namespace there."""
    position, namespace = (found.end() if (found := re.search(r"<\?php\b", text)) else 0), ""
    for node in parts(root):
        if node.kind() not in _PREAMBLE:
            break
        position = end(node)
        if node.kind() == "namespace_definition":
            namespace = syntax.text_of(node, "name")
            return (start(body) + 1 if (body := node.field("body")) else position), namespace
    return position, namespace


def _trace(edits: Edits, root: Node, marked: Marked) -> None:
    position, namespace = _place_of_recorder(edits.text, root)
    edits.insert(position, f" {one_line(recorder('php', marked))} ")
    name = "\\".join(["", *filter(None, [namespace]), f"_indict_{file_id(marked)}"])
    for site, mark in marked:
        enter, ended = f"{name}('enter', {mark})", f"{name}('end', {mark})"
        yields = site.own("yield_expression")
        opening = f" {name}('{'end' if yields else 'return'}', {mark}, "
        # A call would turn a reference into a value.
        by_reference = child(site.node, "reference_modifier") is not None
        if site.node.kind() == "arrow_function":
            edits.wrap(site.body, f"{opening}{enter} ?? (", "))")
            continue
        edits.insert(start(site.body) + 1, f" {enter};")
        edits.insert(end(site.body) - 1, f" {ended}; ")
        for node in site.own("return_statement"):
            if parts(node) and not by_reference:
                edits.wrap(parts(node)[0], f"{opening}(", "))")
            else:
                edits.wrap(node.children()[0], f"if ({ended}) {{}} else ", "")
        for node in yields:
            if not (item := child(node, "array_element_initializer")):
                edits.wrap(node, "", "" if parts(node) else f" {ended}")
            elif not by_reference:
                edits.wrap(parts(item)[-1], f" {name}('yield', {mark}, (", "))")


def _part(shape: Shape | None = None) -> str:
    return part_of(shape or ["str"], _MAKERS)


def _quoted(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", text).replace("\n", " ") + "'"


def _instance(name: str) -> str:
    if name in ("DateTime", "DateTimeImmutable"):
        return f"new \\{name}('@{NUMBER}')"
    if not re.fullmatch(r"[\w\\]+", name) or name in ("Generator", "PDOStatement"):
        raise NoValue
    return f"(new \\ReflectionClass({_quoted(name)}))->newInstanceWithoutConstructor()"


_MAKERS: dict[str, Maker] = {
    "null": lambda: "null",
    "boolean": lambda: "true",
    "integer": lambda: NUMBER,
    "double": lambda: FRACTION,
    "str": lambda: f"'{WORD}'",
    "object": lambda: f"function () {{ return '{WORD}'; }}",
    "list": lambda item=None: f"[{_part(item)}]",
    "record": lambda fields: (
        f"[{', '.join(f'{_quoted(key)} => {_part(shape)}' for key, shape in fields.items())}]"
    ),
    "instance": _instance,
    "yields": _part,
}
_DECLARED = {"bool": "boolean", "int": "integer", "float": "double", "string": "str"}
_DECLARED |= {"array": "list"}


def _begin(edits: Edits, site: Site, statement: str) -> None:
    edits.insert(start(site.body) + 1, f" {statement}")


def _hollow(edits: Edits, site: Site, text: str) -> None:
    declared = syntax.text_of(site.node, "return_type").lstrip("?").partition("|")[0]
    shape = read_shape(text)
    # `false` may be all that was seen of a function that gives a value or false.
    if shape is None or (shape == ["boolean"] and declared in _DECLARED):
        shape = [_DECLARED.get(declared, "")]
    if is_null(shape) or site.own_name == "__construct":
        raise NoValue
    value = value_of(shape, _MAKERS)
    if site.node.kind() == "arrow_function":
        edits.replace(site.body, value)
    elif site.own("yield_expression"):
        _begin(edits, site, f"$indictValue = {value}; yield $indictValue; return;")
    else:
        _begin(edits, site, f"$indictValue = {value}; return $indictValue;")


def _trip(edits: Edits, site: Site) -> None:
    throw = f"throw new \\RuntimeException('{TRIPPED}')"
    if site.node.kind() == "arrow_function":
        edits.replace(site.body, f"(function () {{ {throw}; }})()")
    else:
        _begin(edits, site, f"{throw};")


PHP = Dialect(
    functions={"function_definition", "method_declaration"},
    closures={"anonymous_function", "arrow_function"},
    bindings={"assignment_expression": "left", "array_element_initializer": "key"},
    scopes={"class_declaration", "trait_declaration", "enum_declaration", "interface_declaration"},
    groups={"namespace_definition", "compound_statement"},
    wrappers={"expression_statement"},
    exits="exit|die",
    is_inert=lambda node: node.kind() in _INERT,
    is_public=lambda site: not site.is_anonymous and not site.has_word("private"),
    prepare=_without_pages,
    trace=_trace,
    hollow=_hollow,
    trip=_trip,
)

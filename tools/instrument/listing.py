"""What a file consists of: its functions, and the statements outside them."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from indict.tools.instrument.dialect import Dialect, parts
from indict.tools.instrument.edits import end, start
from indict.tools.instrument.flow import can_return
from indict.tools.instrument.languages import DIALECTS
from indict.tools.instrument.sites import extent, find_sites, parse
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_Key = tuple[int, int, str]
# Space counts in these, and some grammars give no node for a part of their text.
_LITERAL = re.compile(r"(?<!concatenated_)string|char(acter)?_literal|heredoc|nowdoc|regex|^text")
_ENDS_A_LINE = re.compile(
    r"_statement$|(?<!parameter)_declaration$|^preproc_(def|function_def|call)$"
)
# The end of a statement that has no semicolon.
_END = ""
_DIRECTIVE = re.compile(r"//go:")
_DEFINES = re.compile(
    r"assignment|declarator$|(?<!parameter)_(declaration|definition|spec|item|def|specifier)$"
    r"|^enum|_element$|_signature$"
)
_NAME = re.compile(r"identifier$|^name$|identifier_pattern$")


@dataclass(frozen=True)
class Function:
    # Qualified, and unique in the file.
    name: str
    # Counted from 1, with decorators and attributes.
    lines: range
    is_public: bool
    # False if every path throws, panics or exits.
    can_return: bool
    is_traceable: bool
    # Its text without comments, layout, and the bodies of the functions that are listed apart.
    tokens: str


@dataclass(frozen=True)
class Statement:
    tokens: str
    lines: range
    # What it defines or assigns.
    names: frozenset[str]


@lru_cache(maxsize=syntax.FILES_KEPT)
def functions(grammar: str, text: str) -> tuple[Function, ...]:
    """The named functions that have a body, and the anonymous ones that are in no other."""
    if (dialect := DIALECTS.get(grammar)) is None:
        return ()
    sites = find_sites(dialect, parse(grammar, text))
    bodies = {_key(site.body) for site in sites}
    return tuple(
        Function(
            name=site.name,
            lines=_lines(site.extent),
            is_public=not site.is_nested and dialect.is_public(site),
            can_return=can_return(site, dialect.exits),
            is_traceable=dialect.is_traceable(site),
            tokens=_tokens(site.extent, bodies - {_key(site.body)}),
        )
        for site in sites
    )


@lru_cache(maxsize=syntax.FILES_KEPT)
def outer_statements(grammar: str, text: str) -> tuple[Statement, ...]:
    """What has an effect outside every function. The head of a type is one, as is each member."""
    if (dialect := DIALECTS.get(grammar)) is None:
        return ()
    root = parse(grammar, text)
    sites = find_sites(dialect, root)
    bodies = {_key(site.body) for site in sites}
    defined = {_key(site.extent[-1]) for site in sites}
    found = []
    stack = parts(root)[::-1]
    while stack:
        node = stack.pop()
        if _key(node) in defined or node.kind() in dialect.attributes or _is_remark(node):
            continue
        if dialect.is_inert(node) or dialect.is_test(node):
            continue
        if node.kind() in dialect.groups:
            name = node.field("name") if "namespace" in node.kind() else None
            stack += [one for one in reversed(parts(node)) if one != name]
            continue
        nodes, members = extent(dialect, node), _members(dialect, node)
        left_out = bodies | {_key(members)} if members else bodies
        lines = _lines(nodes)
        if members:
            stack += parts(members)[::-1]
            lines = range(lines.start, _lines([members.prev() or members]).stop)
        found.append(Statement(_tokens(nodes, left_out), lines, frozenset(_names(node, left_out))))
    return tuple(found)


def _members(dialect: Dialect, node: Node) -> "Node | None":
    """The body of a type or a module, if that is what the node defines."""
    while node.kind() in dialect.wrappers and parts(node):
        node = parts(node)[-1]
    return node.field("body") if node.kind() in dialect.scopes else None


def _key(node: Node) -> _Key:
    return start(node), end(node), node.kind()


def _lines(nodes: Sequence[Node]) -> range:
    first, last = nodes[0].range().start.line + 1, nodes[-1].range().end
    return range(first, max(first, last.line + (last.column > 0)) + 1)


def _is_remark(node: Node) -> bool:
    """Whether it is a comment or a Python docstring. Go's directives only look like comments."""
    kind = node.kind()
    if kind == "expression_statement" and len(inner := node.named_children()) == 1:
        pieces = [n.kind() for n in inner[0].children()] if inner[0].kind() == "string" else []
        return "string_start" in pieces and "interpolation" not in pieces
    return kind == "line_continuation" or ("comment" in kind and not _DIRECTIVE.match(node.text()))


def _tokens(nodes: Sequence[Node], left_out: Container[_Key]) -> str:
    """Blocks and the ends of statements are spelled out, as some languages leave them to layout."""
    tokens: list[str] = []
    stack: list[Node | str] = [*reversed(nodes)]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            tokens += [node] * (node != _END or tokens[-1:] not in ([_END], [";"], ["}"]))
        elif _is_remark(node):
            continue
        elif _key(node) in left_out:
            tokens.append("{}")
        elif _LITERAL.search(kind := node.kind()):
            tokens.append(node.text())
        elif inner := node.children():
            is_indented = kind == "block" and inner[0].kind() != "{"
            stack += [_END] * bool(_ENDS_A_LINE.search(kind)) + ["}"] * is_indented
            stack += [*reversed(inner), *["{"] * is_indented]
        elif (text := node.text().strip()) and (text != ";" or tokens[-1:] != [_END]):
            tokens.append(text)
    return " ".join(token or ";" for token in tokens)


def _names(statement: Node, left_out: Container[_Key]) -> Iterator[str]:
    def is_apart(node: Node) -> bool:
        return _key(node) in left_out or "parameter" in node.kind()

    yield from re.findall(r"^define\s*\(\s*['\"](\w+)", statement.text())
    for node in syntax.walk(statement, is_apart):
        if node.is_named() and _DEFINES.search(node.kind()) and not is_apart(node):
            targets: Iterable[Node | None] = (
                node.field_children("name")
                or node.field_children("left")
                or node.field_children("property")
                or [syntax.name_node(one) for one in node.field_children("declarator")]
                or parts(node)[: node.kind() == "const_element"]
            )
            for target in filter(None, targets):
                words = {n.text() for n in syntax.walk(target) if _NAME.search(n.kind())}
                yield from words - {"module", "exports", "prototype", "_"}

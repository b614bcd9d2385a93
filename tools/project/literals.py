"""Where a source file's comments and strings lie, and its code without them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from indict.tools.sandbox import syntax

_STRING = re.compile(
    r"(?:\w+_)?string(?:_literal|_expression)?|char(?:acter)?_literal|heredoc|nowdoc|regex"
    r"|jsx_text|text"
)
_NOT_A_NEWLINE = re.compile(r"[^\n]")


@dataclass(frozen=True)
class Literals:
    """Ranges of characters, in source order. A Python docstring counts as a comment."""

    comments: tuple[range, ...]
    strings: tuple[range, ...]
    # How many characters the grammar could not place.
    unparsed: int


@lru_cache(maxsize=syntax.FILES_KEPT)
def literals(grammar: str, text: str) -> Literals:
    comments, strings, unparsed = [], [], 0
    stack = [syntax.parse(grammar, text.replace("\0", " "))]
    while stack:
        node = stack.pop()
        kind = node.kind()
        if kind.endswith("comment") or (grammar == "python" and _is_docstring(node)):
            comments.append(span_of(node))
        elif _STRING.fullmatch(kind) and node.is_named() and not _is_included(node):
            strings.append(span_of(node))
        else:
            children = node.children()
            is_missing = not children and kind not in ("block", "module") and not node.text()
            unparsed += len(node.text()) if kind == "ERROR" else is_missing
            stack.extend(reversed(children))
    return Literals(tuple(comments), tuple(strings), unparsed)


def span_of(node: syntax.Node) -> range:
    place = node.range()
    return range(place.start.index, place.end.index)


def blanked(text: str, spans: Iterable[range]) -> str:
    """`text` with spaces in place of `spans`. Every character keeps its line and column."""
    pieces, position = [], 0
    for span in sorted(spans, key=lambda span: span.start):
        start = max(span.start, position)
        pieces += [text[position:start], _NOT_A_NEWLINE.sub(" ", text[start : span.stop])]
        position = max(position, span.stop)
    return "".join([*pieces, text[position:]])


def bare_code(grammar: str, text: str) -> str:
    """`text` without its comments and strings."""
    found = literals(grammar, text)
    return blanked(text, found.comments + found.strings)


def _is_docstring(node: syntax.Node) -> bool:
    is_statement = node.kind() == "expression_statement"
    return is_statement and [child.kind() for child in node.children()] == ["string"]


def _is_included(node: syntax.Node) -> bool:
    return (parent := node.parent()) is not None and parent.kind() == "preproc_include"

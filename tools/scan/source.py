"""Parsing a file, and the text of its parts without their comments."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from ast_grep_py import SgNode

from indict.tools.parsing import parse

_COMMENT_KINDS = {
    "java": ("line_comment", "block_comment"),
    "rust": ("line_comment", "block_comment"),
}
_NEAR, _FEW_STATEMENTS = 200, 6
_CASE = re.compile(r"case|match_arm|switch_(section|rule|block_statement_group)")
_RETURNS = re.compile(r"\breturn\b[^\n]{0,200}[\s}]*\Z")
_NOT_NEWLINE = re.compile(r"[^\n]")
_PHP_OPEN = re.compile(r"<\?(?:php\b|=|(?=\s))", re.I)
# Strings and block comments are matched only to be passed over: `?>` in one closes nothing.
# An atomic group stands for `*+`, which Python 3.11.2 gets wrong around a lookahead.
_PHP_CLOSE = re.compile(
    r"""(\?>)|(?://|\#)(?>(?:[^\n?]|\?(?!>))*)|/\*.*?(?:\*/|\Z)"""
    r"""|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|<<<[ \t]*['"]?(\w+).*?(?:\n\s*\2\b|\Z)""",
    re.S,
)


class Source:
    def __init__(self, code: str, language: str) -> None:
        self.language = language
        self.code = _php_only(code) if language == "php" else code
        self.root = parse(language, self.code)

    @property
    def unread_lines(self) -> list[int]:
        """Where each stretch begins that the grammar could not read."""
        return sorted({error.range().start.line + 1 for error in self.root.find_all(kind="ERROR")})

    @cached_property
    def comments(self) -> list[SgNode]:
        kinds = _COMMENT_KINDS.get(self.language, ("comment",))
        return self.root.find_all(any=[{"kind": kind} for kind in kinds])

    @cached_property
    def bare(self) -> str:
        """The code with its comments blanked: what a comment says must not sway a rule."""
        pieces, done = [], 0
        for comment in self.comments:
            span = comment.range()
            if span.start.index >= done:
                pieces += [self.code[done : span.start.index], _blank(comment.text())]
                done = span.end.index
        return "".join(pieces) + self.code[done:]

    def text(self, syntax: SgNode | None) -> str:
        """The bare text of a node, or of the whole file."""
        if syntax is None:
            return self.bare
        span = syntax.range()
        return self.bare[span.start.index : span.end.index]

    def lead_in(self, syntax: SgNode) -> str:
        """The bare text before a node on its line."""
        start = syntax.range().start.index
        return self.bare[max(0, start - _NEAR) : start].rpartition("\n")[2]

    def conditions(self, syntax: SgNode) -> Iterator[str]:
        """The tests that decide whether a node runs: around it, or before it and returning."""
        for inner, outer in pairwise([syntax, *syntax.ancestors()]):
            condition = outer.field("condition")
            if outer.kind() == "conditional_expression" and self.language == "python":
                condition = outer.named_children()[1]
            elif _CASE.search(outer.kind()):
                condition = outer.named_children()[0]
            if condition and condition.range().start.index != inner.range().start.index:
                yield self.text(condition)[:_NEAR]
            earlier = inner.prev()
            for _ in range(_FEW_STATEMENTS):
                if earlier is None:
                    break
                if (test := earlier.field("condition")) and _RETURNS.search(self.text(earlier)):
                    yield self.text(test)[:_NEAR]
                earlier = earlier.prev()


def _blank(text: str) -> str:
    return _NOT_NEWLINE.sub(" ", text)


def _php_only(code: str) -> str:
    """A PHP page without its HTML, which the grammar cannot read. Lines keep their numbers."""
    if not _PHP_OPEN.search(code):
        return code
    pieces, done = [], 0
    while opening := _PHP_OPEN.search(code, done):
        closing = next((m for m in _PHP_CLOSE.finditer(code, opening.end()) if m[1]), None)
        body = code[opening.end() : closing.start() if closing else None]
        pieces += ["\n" * code.count("\n", done, opening.start()), "echo " * (opening[0] == "<?=")]
        # `?>` ends a statement and a line comment alike.
        last_line = body.rpartition("\n")[2]
        if comment := re.search(r"(?:^|\s)(?://|#)([^'\"]*)$", last_line):
            body = f"{body[: len(body) - len(comment[0])]} /*{comment[1].replace('*/', '')}*/"
        pieces += [body, ";"]
        done = closing.end() if closing else len(code)
    return "".join(pieces)

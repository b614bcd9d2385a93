"""Putting back what a model changed by accident in the lines that it only copied.

A model that sends a whole file drops trailing spaces and form feeds, swaps tabs for spaces, and
writes plain characters for their look-alikes. This runs before a draft is reviewed or tested, so
what is tested is what is written.
"""

import ast
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, product

from indict.schema.python_source import parse_python
from indict.tools.project.alignment import same_lines
from indict.tools.project.literals import blanked, literals

# Direction overrides are not here: taking one out is always a fix.
_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u200b\u2060\ufeff\u00ad", "")
    | {"\u2026": "..."}
)
_UNUSUAL = re.compile(r"[^ -~]")
_TAB_WIDTHS = (4, 8, 2)


@dataclass(frozen=True)
class _Indents:
    """How the model's indentation relates to the file's."""

    tab: int = 4
    scale: float = 1

    def key(self, line: str, *, is_new: bool) -> str:
        width = len(_indent(line).expandtabs(self.tab)) * (1 if is_new else self.scale)
        return f"{width:g} {_words(line)}"


class _File:
    def __init__(self, grammar: str | None, text: str) -> None:
        self.lines = text.split("\n")
        self.filled = [at for at, line in enumerate(self.lines) if line.strip()]
        self.starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        found = literals(grammar, text) if grammar else None
        # All of a file that is not source is data, as a string is.
        strings = found.strings if found else (range(len(text)),)
        self.code = blanked(text, (*strings, *(found.comments if found else ()))).split("\n")
        self.is_data = bytearray(len(text) + 2)
        for span in strings:
            self.is_data[span.start : span.stop] = b"\1" * len(span)

    def starts_in_data(self, at: int) -> bool:
        return at > 0 and bool(self.is_data[self.starts[at] - 1])

    def gap(self, rank: int) -> list[str]:
        """The blank lines before the filled line of this rank, or after the last."""
        start = self.filled[rank - 1] + 1 if rank else 0
        return self.lines[start : self.filled[rank] if rank < len(self.filled) else None]


def restore_untouched(
    path: str, grammar: str | None, olds: Sequence[str], new: str, *, in_data: bool = True
) -> str:
    """`new`, with each line that it only copied as it is in `olds`, of which the last prevails.

    Whitespace in a string has meaning. It is put back only if `in_data`, and never when it is all
    that changed, since then it is the fix.
    """
    if not new.strip() or not (olds := [old for old in olds if old.strip()]):
        return new
    in_data = in_data and _words(olds[-1]) != _words(new)
    if grammar is None and not in_data:
        return new
    target, sources = _File(grammar, new), [_File(grammar, old) for old in dict.fromkeys(olds)]
    # YAML forbids tabs, and a Makefile needs them.
    has_tabs = "\n\t" in olds[-1] and not path.endswith((".yml", ".yaml"))
    for with_indents in (grammar is not None or has_tabs, False):
        restored = _restored(sources, target, in_data, with_indents)
        if grammar != "python" or restored == new or _shape(new) in (None, _shape(restored)):
            return restored
    return new


def _restored(sources: list[_File], new: _File, in_data: bool, with_indents: bool) -> str:
    lines: dict[int, str] = {}
    gaps: dict[int, list[str]] = {}
    for old in sources:
        indents = _indents(old, new) if with_indents else _Indents()
        pairs = same_lines(
            [indents.key(old.lines[at], is_new=False) for at in old.filled],
            [indents.key(new.lines[at], is_new=True) for at in new.filled],
        )
        kept = {}
        for rank, old_rank in pairs.items():
            at, line = old.filled[old_rank], new.lines[new.filled[rank]]
            is_level = with_indents or _indent(old.lines[at]) == _indent(line)
            if is_level and _is_accident(old, at, line, in_data):
                kept[rank] = old.lines[at]
        lines = (
            (_reindented(old, new, kept, indents, in_data) if with_indents else {}) | lines | kept
        )
        gaps |= _gaps(old, new, pairs, in_data)
    result = []
    for rank, at in enumerate(new.filled):
        result += [*gaps.get(rank, new.gap(rank)), lines.get(rank, new.lines[at])]
    return "\n".join([*result, *sources[-1].gap(len(sources[-1].filled))])


def _indents(old: _File, new: _File) -> _Indents:
    """The reading of the indentation under which most lines are unchanged."""

    def merit(indents: _Indents) -> int:
        had = {indents.key(line, is_new=False) for line in old.lines}
        return sum(indents.key(line, is_new=True) in had for line in new.lines)

    steps = [
        min((len(_indent(x)) for x in file.code if x.strip() and x[0] == " "), default=0)
        for file in (old, new)
    ]
    scales = (1, steps[1] / steps[0]) if all(steps) and steps[0] != steps[1] else (1,)
    return max((_Indents(tab, scale) for scale, tab in product(scales, _TAB_WIDTHS)), key=merit)


def _is_accident(old: _File, at: int, new: str, in_data: bool) -> bool:
    """Whether the difference between two lines that read the same can be undone."""
    line = old.lines[at]
    if line == new:
        return True
    body = line.strip()
    # These are errors in code, and taking them out is a fix.
    if re.search(r"[^\t\f -~]", old.code[at]) or (body.endswith("\\") and line[-1] != "\\"):
        return line.rstrip(" \t") == new and not body.endswith("\\")
    if body != new.strip() and not _UNUSUAL.search(line):
        return False
    if new.strip() != body and len(_UNUSUAL.findall(new.strip())) > len(_UNUSUAL.findall(body)):
        return False
    start = old.starts[at]
    places = [found.start() for found in _UNUSUAL.finditer(line) if found[0] not in new]
    places += [len(line) - 1] * (line[-1].isspace() and not new[-1].isspace())
    is_shifted = old.starts_in_data(at) and _indent(line) != _indent(new)
    return in_data or not (is_shifted or any(old.is_data[start + place] for place in places))


def _reindented(
    old: _File, new: _File, kept: dict[int, str], indents: _Indents, in_data: bool
) -> dict[int, str]:
    """The changed lines in the file's own indentation, if the model used another."""
    sent = [_indent(new.lines[at]) for at in new.filled]
    moved = [line for rank, line in kept.items() if _indent(line) != sent[rank]]
    indented = [line for line in kept.values() if _indent(line)]
    if not indented and not any("\t" in indent for indent in sent):
        # Every indented line changed, so only the old file shows the style.
        moved = [line for line in old.lines if line.startswith("\t") and line.strip()]
    if len(moved) * 2 <= len(indented):
        return {}
    has_tabs, lines = any("\t" in _indent(line) for line in moved), {}
    for rank, at in enumerate(new.filled):
        is_code = not new.starts_in_data(at) or (in_data and not any(map(str.strip, new.code)))
        if rank not in kept and is_code:
            line = new.lines[at]
            width = round(len(_indent(line).expandtabs(indents.tab)) / indents.scale)
            tabs, spaces = divmod(width, indents.tab) if has_tabs else (0, width)
            lines[rank] = "\t" * tabs + " " * spaces + line.lstrip(" \t")
    return lines


def _gaps(old: _File, new: _File, pairs: dict[int, int], in_data: bool) -> dict[int, list[str]]:
    """The old blank lines, by the rank of the new line that they go before."""
    gaps = {0: old.gap(0)} if 0 in pairs or not new.gap(0) else {}
    for rank in range(1, len(new.filled)):
        above, below, gap = pairs.get(rank - 1), pairs.get(rank), new.gap(rank)
        is_data = new.starts_in_data(new.filled[rank])
        if (above is None and below is None) or (is_data and not in_data):
            continue
        had = old.gap(below if below is not None else (above or 0) + 1)
        is_between = above is not None and below == above + 1 and not is_data
        if is_between or len(gap) in (len(had), sum("\f" not in line for line in had)):
            gaps[rank] = had
    return gaps


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _words(text: str) -> str:
    plain = text if text.isascii() else unicodedata.normalize("NFC", text).translate(_PLAIN)
    return " ".join(plain.split())


def _shape(code: str) -> list[tuple[str, int]] | None:
    """How Python nests the code's statements, or None if it does not parse."""
    try:
        nodes = ast.walk(parse_python(code))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return [(type(node).__name__, len([*ast.iter_child_nodes(node)])) for node in nodes]

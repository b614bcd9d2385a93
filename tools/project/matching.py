"""Finding the text that an edit replaces: exactly, then ignoring indentation, never fuzzily."""

import difflib
from dataclasses import dataclass
from itertools import pairwise

from indict.schema.text import fenced
from indict.tools.project.alignment import same_lines

_MOST_SHOWN = 30
_USUAL_INDENT = 4


class Mismatch(ValueError):
    """An edit cannot be applied. The message tells its author what to send instead."""


@dataclass(frozen=True)
class Match:
    """The file's own text, the line on which it starts, and what takes its place."""

    line: int
    old: str
    new: str


def find_match(text: str, search: list[str], replace: list[str]) -> Match:
    """The one place in `text` that has the lines `search`. Raises Mismatch for none, or several."""
    lines = text.split("\n")
    for wanted, new in ((search, replace), _without_blank_ends(search, replace)):
        for key in (str, str.rstrip, str.strip):
            starts = _starts([*map(key, lines)], [*map(key, wanted)])
            if len(starts) > 1:
                raise _ambiguous([start + 1 for start in starts])
            if starts:
                actual = lines[starts[0] : starts[0] + len(wanted)]
                copied = same_lines(wanted, new)
                new = _reindented(wanted, actual, new) if key is str.strip else new
                # A line that the edit only repeats stays as the file has it.
                new = [actual[copied[at]] if at in copied else x for at, x in enumerate(new)]
                ending = "\n" if starts[0] + len(wanted) < len(lines) else ""
                old = "\n".join(actual) + ending
                return Match(starts[0] + 1, old, "\n".join(new) + ending if new else "")
    part = "\n".join(search)
    if (first := text.find(part)) < 0:
        raise Mismatch(f"its SEARCH matches nowhere.{_nearest(lines, search)}")
    places = [text.count("\n", 0, at) + 1 for at in (first, text.find(part, first + 1)) if at >= 0]
    if len(places) > 1:
        raise _ambiguous(places)
    return Match(places[0], part, "\n".join(replace))


def _starts(lines: list[str], wanted: list[str]) -> list[int]:
    size = len(wanted)
    return [
        start
        for start, line in enumerate(lines)
        if line == wanted[0] and lines[start : start + size] == wanted
    ]


def _without_blank_ends(search: list[str], replace: list[str]) -> tuple[list[str], list[str]]:
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        while len(search) > 1 and not search[end].strip():
            search = search[rest]
            replace = replace[rest] if replace and not replace[end].strip() else replace
    return search, replace


def _ambiguous(lines: list[int]) -> Mismatch:
    shown = ", ".join(map(str, lines[:8]))
    return Mismatch(
        f"its SEARCH matches more than once, at lines {shown}. Add lines that tell them apart."
    )


def _nearest(lines: list[str], search: list[str]) -> str:
    """The lines that are most like `search`, to quote back."""
    wanted = {line.strip() for line in search} - {""}
    stripped = [line.strip() for line in lines]
    for line in sorted(wanted - set(stripped), key=len)[-3:]:
        wanted.update(difflib.get_close_matches(line[:300], stripped, n=1))
    weights = [len(line) if line in wanted else 0 for line in stripped]
    size = min(len(search), _MOST_SHOWN)
    start = max(range(len(lines)), key=lambda at: (sum(weights[at : at + size]), weights[at] > 0))
    if not any(weights):
        return " Nothing in the file is like it."
    first, last = max(0, start - 2), min(len(lines), start + size + 2)
    shown = fenced("\n".join(line[:300] for line in lines[first:last]))
    return f" The nearest lines are {first + 1}-{last}:\n{shown}"


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _reindented(search: list[str], actual: list[str], replace: list[str]) -> list[str]:
    """`replace`, with each line moved as the line of `search` that it stands for was."""
    pairs = [(given, real) for given, real in zip(search, actual, strict=True) if given.strip()]
    fill = "\t" if any("\t" in _indent(real) for _, real in pairs) else " "
    is_shifted = len({len(_indent(real)) - len(_indent(given)) for given, real in pairs}) == 1
    has_tabs = any("\t" in _indent(line) for line in (*search, *replace))
    scale = 1.0
    if has_tabs != (fill == "\t") or not is_shifted:
        given_step = _step([*search, *replace]) or (1 if has_tabs else _USUAL_INDENT)
        scale = (1 if fill == "\t" else _step(actual) or _USUAL_INDENT) / given_step
    moved = []
    matcher = difflib.SequenceMatcher(
        None, [given.strip() for given, _ in pairs], [line.strip() for line in replace]
    )
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        for offset, line in enumerate(replace[new_start:new_end]):
            given, real = pairs[max(0, min(start + offset, end - 1))]
            deeper = round((len(_indent(line)) - len(_indent(given))) * scale)
            indent = (_indent(real) + fill * deeper)[: max(0, len(_indent(real)) + deeper)]
            moved.append(indent + line.lstrip() if line.strip() else "")
    return moved


def _step(lines: list[str]) -> int:
    """The width of one level of indentation in `lines`, or 0 if they have only one level."""
    widths = sorted({len(_indent(line)) for line in lines if line.strip()})
    return min((deeper - width for width, deeper in pairwise(widths)), default=0)

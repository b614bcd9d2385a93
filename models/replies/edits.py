"""Finding the files and SEARCH/REPLACE edits in the actor's reply."""

import re
from dataclasses import dataclass
from typing import Literal

from indict.models.replies.fences import fenced_blocks

_OPENING = re.compile(r"(?P<margin>\s*)(?P<mark><{5,9}) ?SEARCH\s*", re.IGNORECASE)
_CLOSING = re.compile(r"\s*>{5,9} ?REPLACE\s*(?:```+\s*)?", re.IGNORECASE)
_DIVIDER = re.compile(r"\s*={5,9}\s*")
_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})[\w+#-]*[\s:]*(?P<rest>.*)")
_DELETION = re.compile(r"[\s*`]*DELETE:? +(?P<name>.+)")
_LABEL = re.compile(
    r"^(?:#+|//|[-*]|\d+\.)\s+|^(?:(?:new )?file(?:name)?|path|title) ?[:=] ?", re.I
)
_REMARK = re.compile(r"\s+\([\w ,-]+\)$")
_PATH = re.compile(
    r"[^\s`*<>|\"'(),;]*(?:\.[A-Za-z]\w*|/[\w.-]+)|(?:\S*/)?(?:[A-Z]\w*file|LICENSE|README)"
)
_LONGEST_NAME = 300


@dataclass(frozen=True)
class Proposal:
    """One thing that the actor asks for. An `unfinished` edit lacks its divider or its end."""

    kind: Literal["edit", "file", "delete", "unfinished"]
    # What stood above it, which should be its path. Empty if nothing did.
    caption: str
    # For an edit, each way to read it as (SEARCH, REPLACE), the longest SEARCH first. There is more
    # than one if its text holds a line like the divider, as a reStructuredText heading does.
    readings: tuple[tuple[list[str], list[str]], ...] = ()
    text: str = ""


def read_proposals(reply: str) -> list[Proposal]:
    """The reply's edits in order, then its whole files, then its deletions."""
    lines = reply.replace("\r\n", "\n").split("\n")
    edits: list[Proposal] = []
    rest: list[str] = []
    index, since = 0, 0
    while index < len(lines):
        if opening := _OPENING.fullmatch(lines[index]):
            edit, index = _read_edit(lines, index, opening, _caption(rest[since:]))
            edits.append(edit)
            rest += ["<edit>", "```"] if lines[index - 1].rstrip().endswith("```") else ["<edit>"]
            since = len(rest)
        else:
            rest.append(lines[index])
            index += 1
    blocks = fenced_blocks("\n".join(rest))
    files = [
        Proposal("file", caption, text=block.code)
        for block in blocks
        if "<edit>" not in block.code.split("\n")
        and (caption := _FENCE.sub(r"\g<rest>", rest[block.first_line]) or block.caption)
        and is_path(caption := _cleaned(caption))
    ]
    inside = {
        number
        for block in blocks
        if not all(_DELETION.fullmatch(x) or is_path(x) for x in block.code.split("\n"))
        and "<edit>" not in block.code
        for number in range(block.first_line, block.last_line + 1)
    }
    deletions = [
        Proposal("delete", name)
        for number, line in enumerate(rest)
        if number not in inside
        and (found := _DELETION.fullmatch(line))
        and is_path(name := _cleaned(found["name"]))
    ]
    return edits + files + deletions


def is_path(text: str) -> bool:
    return len(text) <= _LONGEST_NAME and bool(_PATH.fullmatch(text))


def _read_edit(
    lines: list[str], start: int, opening: re.Match[str], caption: str
) -> tuple[Proposal, int]:
    """The edit that opens at `start`, and the index of the line after it."""
    end = start + 1
    while end < len(lines) and not _CLOSING.fullmatch(lines[end]):
        if _OPENING.fullmatch(lines[end]):
            return Proposal("unfinished", caption), end
        end += 1
    body = [line.removeprefix(opening["margin"]) for line in lines[start + 1 : end]]
    dividers = [place for place, line in enumerate(body) if _DIVIDER.fullmatch(line)]
    exact = [place for place in dividers if body[place].rstrip() == "=" * len(opening["mark"])]
    readings = tuple((body[:at], body[at + 1 :]) for at in reversed(exact or dividers))
    if end == len(lines) or not readings:
        return Proposal("unfinished", caption), min(end + 1, len(lines))
    return Proposal("edit", caption, readings), end + 1


def _caption(before: list[str]) -> str:
    """The last line that says something, which may share its line with the fence."""
    for line in reversed(before):
        if text := _cleaned(_FENCE.sub(r"\g<rest>", line)):
            return text
    return ""


def _cleaned(line: str) -> str:
    """A line that names a file, less its Markdown. Of a sentence, the one path that it quotes."""
    text = line.strip()[: 4 * _LONGEST_NAME]
    for _ in range(3):
        text = _REMARK.sub("", _LABEL.sub("", text)).strip("`*:\"' \t")
    quoted = [name for name in re.findall(r"`([^`]+)`", line) if is_path(name) and "/" in name]
    return quoted[0] if len(quoted) == 1 and not is_path(text) else text

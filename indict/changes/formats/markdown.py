"""An outline as Markdown for a pull request's comment.

Escaping cannot keep foreign words inert, since hosts find mentions and references in the rendered
text. They leave code alone, so whatever is not a plain word is written as code.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from indict.changes.formats.outline import Entry, Excerpt, Outline, Section
from indict.schema.text import fenced, one_line, printable, shorten

# GitHub takes 65,536 characters. Bytes are safe however it counts, and this leaves room for a note.
_MOST_BYTES = 65_000
_MOST_MINOR_ENTRIES = 25
_MARKS = {"good": "✅", "warn": "⚠️", "bad": "❌"}

_WORD = re.compile(r"(?<!\S)(\(?)`([^`]+)`([).,;:]*)(?!\S)|\S+")
_PLAIN = re.compile(
    r"""[("']?(?:[^\W\d_]+(?:['-][^\W\d_]+)*|\d{1,6}(?:,\d{3})*(?:\.\d{1,6})?%?)[)"']?[.,;:!?]?"""
)
# Plain to the eye, but a host may link it to a commit or an address.
_LINKABLE = re.compile(r"[0-9a-f]{7}|www\.|(?:mailto|xmpp):", re.IGNORECASE)
_LIST_MARKER = re.compile(r"\d+[.)]")
# GitHub's parser stops counting backticks at 80 in a line and 255 in a fence.
_MANY_BACKTICKS = re.compile(r"`{17,}")


@dataclass(frozen=True)
class _Limits:
    """The most entries in a section, and characters in a line, an excerpt and the diff."""

    entries: int
    line: int
    excerpt: int
    diff: int


# Tried in turn. Detail goes before any flaw does, and the last fits whatever the input.
_LIMITS = (
    _Limits(200, 600, 4000, 40_000),
    _Limits(200, 400, 1200, 20_000),
    _Limits(200, 300, 400, 5000),
    _Limits(200, 200, 0, 0),
    _Limits(80, 200, 0, 0),
    _Limits(25, 200, 0, 0),
    _Limits(8, 120, 0, 0),
    _Limits(2, 80, 0, 0),
)


def as_markdown(outline: Outline) -> str:
    return next(filter(None, (_if_it_fits(_blocks(outline, limits)) for limits in _LIMITS)))


def _if_it_fits(blocks: Iterator[str]) -> str | None:
    comment = bytearray()
    for block in blocks:
        comment += f"{block}\n\n".encode()
        if len(comment) > _MOST_BYTES:
            return None
    return comment.decode().removesuffix("\n")


def _blocks(outline: Outline, limits: _Limits) -> Iterator[str]:
    yield f"## {_MARKS[outline.tone]} indict {outline.command}: {outline.outcome}"
    yield outline.meaning
    if outline.reasons:
        yield from _list([Entry(words=reason) for reason in outline.reasons], limits)
    if outline.next_step:
        yield f"Next: {_prose(outline.next_step, limits)}"
    for section in outline.sections:
        yield from _section(section, limits)
    if len(outline.diff) > limits.diff:
        yield "The repair's diff is too long to show here. The text and JSON outputs hold it."
    elif outline.diff:
        yield from _fold("The repair's diff", [_block(outline.diff, "diff")])
    yield "---"
    if limits != _LIMITS[0]:
        yield "This was shortened to fit in a comment. The JSON output holds everything."
    yield " ".join(_prose(fact, limits) for fact in outline.facts)


def _section(section: Section, limits: _Limits) -> Iterator[str]:
    if section.is_minor:
        title = f"{section.title} ({len(section.entries):,})"
        yield from _fold(title, list(_list(section.entries, limits, _MOST_MINOR_ENTRIES)))
        return
    yield f"### {section.title}"
    if section.meaning:
        yield section.meaning
    if not limits.excerpt or not any(entry.excerpts for entry in section.entries):
        yield from _list(section.entries, limits)
        return
    for entry in section.entries[: limits.entries]:
        yield f"#### {_headline(entry, limits)}"
        if entry.notes:
            yield _notes(entry, limits)
        for excerpt in entry.excerpts:
            yield from _excerpt(excerpt, limits)
    yield from _rest(len(section.entries) - limits.entries)


def _list(entries: Sequence[Entry], limits: _Limits, most: int | None = None) -> Iterator[str]:
    shown = entries[: limits.entries][:most]
    yield "\n".join(
        f"- {_headline(entry, limits)}" + (f" — {_notes(entry, limits)}" if entry.notes else "")
        for entry in shown
    )
    yield from _rest(len(entries) - len(shown))


def _rest(count: int) -> Iterator[str]:
    if count > 0:
        yield f"And {count:,} more, which the JSON output lists."


def _headline(entry: Entry, limits: _Limits) -> str:
    tags = ", ".join(_prose(tag, limits) for tag in entry.tags)
    parts = (_code(_line(entry.name, limits)), _prose(entry.words, limits), tags and f"({tags})")
    return " ".join(filter(None, parts))


def _notes(entry: Entry, limits: _Limits) -> str:
    return " ".join(_prose(note, limits) for note in entry.notes).strip()


def _excerpt(excerpt: Excerpt, limits: _Limits) -> Iterator[str]:
    block = _block(shorten(excerpt.text, limits.excerpt), "text")
    if excerpt.path is None:
        yield from (f"{excerpt.label}:", block)
    else:
        place = [f"In {_code(_line(excerpt.path, limits))}:"] if excerpt.path else []
        yield from _fold(excerpt.label, [*place, block])


def _fold(title: str, blocks: Sequence[str]) -> Iterator[str]:
    yield from (f"<details><summary>{title}</summary>", *blocks, "</details>")


def _prose(text: str, limits: _Limits) -> str:
    def inert(word: re.Match[str]) -> str:
        if word[2]:
            return f"{word[1]}{_code(word[2])}{word[3]}"
        starts_list = word.start() == 0 and _LIST_MARKER.fullmatch(word[0])
        if _PLAIN.fullmatch(word[0]) and not _LINKABLE.search(word[0]) and not starts_list:
            return word[0]
        body = word[0].rstrip(".,") or word[0]
        return _code(body) + word[0][len(body) :]

    return _WORD.sub(inert, _line(text, limits))


def _line(text: str, limits: _Limits) -> str:
    return one_line(_spelled(one_line(text, limits.line)), limits.line)


def _code(line: str) -> str:
    if "`" not in line:
        return f"`{line}`" if line else ""
    ticks = "`" * (1 + max(map(len, re.findall("`+", line))))
    return f"{ticks} {line} {ticks}"


def _block(text: str, tag: str) -> str:
    """A fenced block, indented by a space that parsers drop, so that no line starts with `/`."""
    lines = fenced(_spelled(text.replace("\r\n", "\n")), tag).split("\n")
    return "\n".join(f" {line}" for line in lines)


def _spelled(text: str) -> str:
    return _MANY_BACKTICKS.sub(lambda run: f"[{len(run[0]):,} backticks]", printable(text))

"""An outline as plain text, for a terminal, a CI log and `git apply`."""

import re
from collections.abc import Iterator

from indict.changes.formats.outline import Entry, Outline
from indict.schema.text import printable, shorten

_LONGEST_EXCERPT = 3000
# GitHub's runner obeys `::` after any indentation, and it and Azure's obey these anywhere.
_LOG_COMMAND = re.compile(r"##(?=(?:vso)?\[)", re.IGNORECASE)
_LINE_BREAK = re.compile("[\u2028\u2029]")


def as_text(outline: Outline) -> str:
    """Each line starts with a word or mark of ours, so none reads as a patch or a command."""
    lines = [f"{outline.outcome}. {outline.meaning}"]
    lines += [f"  - {_line(reason)}" for reason in outline.reasons]
    if outline.next_step:
        lines.append(f"Next: {_line(outline.next_step)}")
    for section in outline.sections:
        lines += ["", section.title, *filter(None, [section.meaning])]
        for index, entry in enumerate(section.entries):
            if index and section.entries[index - 1].excerpts:
                lines.append("")
            lines += _entry(entry)
    lines += ["", _line(" ".join(outline.facts))]
    if outline.diff:
        lines += ["", "The repair's diff. `git apply` takes this whole output.", ""]
    report = _LOG_COMMAND.sub("## ", printable("\n".join(lines)))
    return f"{_LINE_BREAK.sub(' ', report)}\n{outline.diff}"


def _entry(entry: Entry) -> Iterator[str]:
    tags = f"[{', '.join(entry.tags)}]" if entry.tags else ""
    yield "  - " + "  ".join(_line(part) for part in (entry.name, tags, entry.words) if part)
    if entry.notes:
        yield f"    > {_line(' '.join(entry.notes))}"
    for excerpt in entry.excerpts:
        yield f"    {excerpt.label}{f', {_line(excerpt.path)}' if excerpt.path else ''}:"
        text = shorten(excerpt.text.replace("\r\n", "\n").rstrip(), _LONGEST_EXCERPT)
        yield from (f"    | {line}".rstrip(" ") for line in text.split("\n"))


def _line(text: str) -> str:
    return " ".join(text.split())

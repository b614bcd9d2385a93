"""Saving text the way its file was saved: the same encoding, mark and line endings."""

import re

from indict.schema.errors import InputError
from indict.schema.text import decode
from indict.tools.project.alignment import same_lines

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|$)")


def encode_like(original: bytes, text: str, name: str) -> bytes:
    """`text` as a new version of `original`. Lines that did not change keep their own endings."""
    saved = decode(original, name)
    if text == saved.text:
        return original
    old = _LINE.findall(original[len(saved.bom) :].decode(saved.encoding))
    new = text.split("\n")
    endings = [saved.newline] * len(new)
    if len({ending for _, ending in old} - {""}) > 1:
        for at, old_at in same_lines([line for line, _ in old], new).items():
            endings[at] = old[old_at][1] or saved.newline
    endings[-1] = ""
    joined = "".join(line + ending for line, ending in zip(new, endings, strict=True))
    try:
        return saved.bom + joined.encode(saved.encoding)
    except UnicodeEncodeError as error:
        raise InputError(
            f"The fix holds {joined[error.start]!r}, which the encoding of {name} "
            f"({saved.encoding}) lacks. Save the file as UTF-8."
        ) from None


def ending_like(original: str, text: str) -> str:
    """`text` with as many final newlines as `original`, since a fenced block does not show them."""
    return text.rstrip("\n") + original[len(original.rstrip("\n")) :]


def text_or_none(data: bytes | None) -> str | None:
    """The text of a file, or None if it is absent or binary."""
    try:
        return None if data is None else decode(data, "").text
    except InputError:
        return None

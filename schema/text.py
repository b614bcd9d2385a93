"""Text as people save it: any common encoding and line ending."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass

from indict.schema.errors import InputError

MAX_INPUT_BYTES = 200_000
_LONGEST_WORD = 30
_MARK_SIZE = 40

# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_NEWLINE = re.compile(r"\r\n|\r|\n")
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]",
)


@dataclass(frozen=True)
class Decoded:
    """Text with LF line endings, and what it takes to save it as it was."""

    text: str
    encoding: str
    bom: bytes
    newline: str


def decode(data: bytes, name: str) -> Decoded:
    """Read `data` as text. `name` is for the error when it is not text."""
    bom, encodings = b"", _unmarked_encodings(data)
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            bom, encodings = mark, (encoding,)
            break
    for encoding in encodings:
        try:
            text = data[len(bom) :].decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\x00" in text or len(_CONTROL.findall(text)) > 2 + len(text) // 50:
            break
        usual = max(("\n", "\r\n", "\r"), key=_NEWLINE.findall(text).count)
        return Decoded(_NEWLINE.sub("\n", text), encoding, bom, usual)
    raise InputError(f"{name} is a binary file, not text.")


def _unmarked_encodings(data: bytes) -> tuple[str, ...]:
    head = data[:2000]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if odd > len(head) // 4 and even * 10 < odd:
        return ("utf-16-le",)
    if even > len(head) // 4 and odd * 10 < even:
        return ("utf-16-be",)
    return ("utf-8", "cp1252", "latin-1")


def printable(text: str) -> str:
    """`text` with escape codes and direction overrides spelled out, so that it stays text."""
    return _UNPRINTABLE.sub(lambda m: m[0].encode("unicode_escape").decode(), text)


def shorten(text: str, limit: int, mark: str = "") -> str:
    """The head and tail of `text`, about `limit` characters in all, cut between words."""
    # The usual mark is longer than a small cut would save.
    if len(text) <= limit + (0 if mark else _MARK_SIZE):
        return text
    size = limit * 2 // 3
    head, tail = _whole_words(text, size), _whole_words(text[::-1], limit - size)[::-1]
    mark = mark or f"\n[... {len(text) - len(head) - len(tail):,} characters left out ...]\n"
    return f"{head}{mark}{tail}"


def _whole_words(text: str, limit: int) -> str:
    """The start of `text`, less a word that `limit` would cut, unless that word is very long."""
    ends = (end for end in range(limit, max(limit - _LONGEST_WORD, 0), -1) if text[end].isspace())
    return text[: next(ends, limit)]


def fenced(code: str, tag: str = "") -> str:
    """`code` as a Markdown block whose fence is longer than any inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", code))])
    return f"{fence}{tag}\n{code.rstrip()}\n{fence}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    """The first few names, quoted, and how many more there are."""
    shown = ", ".join(f"`{one_line(name, 200)}`" for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def one_line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{_whole_words(line, limit - 3)}..."


def title_of(name: str) -> str:
    """`safety_critic` as a person writes it."""
    return name.replace("_", " ")

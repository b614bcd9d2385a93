"""Inputs as text: for people to read, and for people to write."""

import re
import unicodedata
from contextlib import suppress

_SIMPLE = {"n": 10, "r": 13, "t": 9, "a": 7, "b": 8, "f": 12, "v": 11}
_NAMED = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[0-3]?[0-7]{1,2}|.)")
_SEED = re.compile(r"^[ \t]*(?:#|//)[ \t]*seed: ?(.*?)\r?$", re.MULTILINE)
# What names, sentences and addresses hold, beside letters and digits.
_EVERYDAY = " .,'-_@"


def shown(data: bytes) -> str:
    """`data` as text, with backslash escapes for the bytes that cannot be printed."""

    def escaped(char: str) -> str:
        if char.isprintable() or char in _NAMED:
            return _NAMED.get(char, char)
        return "".join(f"\\x{byte:02x}" for byte in char.encode(errors="surrogateescape"))

    return "".join(map(escaped, data.decode(errors="surrogateescape")))


def unescaped(text: str) -> bytes:
    """The bytes that `text` stands for, with the backslash escapes that most languages share."""

    def value(escape: str) -> bytes:
        if escape in _SIMPLE:
            return bytes([_SIMPLE[escape]])
        if escape[0] in "01234567":
            return bytes([int(escape, 8)])
        if len(escape) == 1:
            return (escape if escape in "\\'\"" else f"\\{escape}").encode(errors="replace")
        number = int(escape[1:], 16)
        return bytes([number]) if escape[0] == "x" else chr(number).encode(errors="replace")

    parts = _ESCAPE.split(text)
    return b"".join(
        value(part) if index % 2 else part.encode(errors="replace")
        for index, part in enumerate(parts)
    )


def read_probe(language: str, text: str) -> list[bytes]:
    """The seeds of a probe file: each line that is a comment such as `# seed: a/b.txt`.

    Every language has `#` or `//` comments, so either is taken in all of them.
    """
    return list(dict.fromkeys(map(unescaped, _SEED.findall(text))))


def is_plain(data: bytes) -> bool:
    """Whether `data` is printable UTF-8."""
    with suppress(UnicodeDecodeError):
        return data.decode().isprintable()
    return False


def symbols(data: bytes) -> set[str]:
    """The characters of `data` that everyday text does not hold."""
    return {
        char
        for char in data.decode(errors="replace")
        if char not in _EVERYDAY and unicodedata.category(char)[0] not in "LMN"
    }

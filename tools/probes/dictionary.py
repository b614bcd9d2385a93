"""The words that inputs are built from: the code's literals, and the usual hostile fragments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from indict.tools.probes.text import unescaped
from indict.tools.project.literals import literals

# They mean something to a parser, and harm nothing. Hosts are under a name that is reserved.
FRAGMENTS = tuple(
    text.encode(errors="surrogateescape")
    for text in (
        *("../", "/", "..", ".", "\\", "..\\", "//", "./", "/..", "../../", "/etc/hostname", "~"),
        *("'", '"', "`", "<", ">", "&", "=", " ", ";", "|", "#", "?", "@", ":", "%", "-", "*"),
        *("\n", "\r", "\r\n", "\t", "\0", "\x0b", "\x0c", "\x7f", "\udcff", "\udcc3"),
        *("%2e%2e%2f", "%2e", "%2f", "%5c", "%00", "%0a", "%25", "&#x3c;", "&lt;", "\\u0027"),
        *("<script>", "</script>", "<b onclick=x>", "javascript:", "data:", "file:", "]]>", "<!--"),
        *("$(x)", "${x}", "{{7*7}}", "{0}", "%s", "%n", "$&", "--", "/*", "' OR '1'='1"),
        *("__proto__", "constructor", "prototype", "__class__", "null", "true", "NaN", "[]", "{}"),
        *("constructor.prototype", "[constructor][prototype]", "0x7f.1", "2130706433"),
        *("evil.test", "//evil.test", "http://evil.test", "localhost", "127.0.0.1", "[::1]"),
        *("\xe9", "\u0131", "\u017f", "\u212a", "\xdf", "\u0661", "\uff0e", "\uff0f", "\uff1c"),
        *("\xa0", "\x85", "\u2028", "\u200b", "\ufeff", "\u65e5", "\U0001f600"),
    )
)
_EDGES = (0, 1, 2**7, 2**8, 2**15, 2**16, 2**31, 2**32, 2**63, 2**64)
_QUOTED = re.compile(r"""[\w@$]*("{3}|'{3}|["'`/])(.*)\1\w*""", re.DOTALL)
_NUMBER = re.compile(r"(?<![\w.])(0[xX][0-9a-fA-F]{1,16}|[1-9][0-9_]{0,18})(?=[uUlL]*\b)")
_MOST_WORDS, _MOST_NUMBERS, _LONGEST_WORD = 60, 24, 48


@dataclass(frozen=True)
class Dictionary:
    # The strings in the source, and their parts.
    words: tuple[bytes, ...]
    # The numbers in the source.
    bounds: tuple[int, ...]

    @property
    def tokens(self) -> list[bytes]:
        return list(dict.fromkeys(self.words + FRAGMENTS))

    @property
    def numbers(self) -> list[int]:
        """Each bound and each edge of an integer type, with its neighbours and its negative."""
        near = (edge + step for edge in self.bounds + _EDGES for step in (0, -1, 1))
        return list(dict.fromkeys(signed for number in near for signed in (number, -number)))


def dictionary_of(language: str, sources: Sequence[str]) -> Dictionary:
    """The literals of `sources`. Where there are too many, the earlier source's are kept."""
    words: list[bytes] = []
    bounds: list[int] = []
    for source in sources:
        source = source[:200_000].encode(errors="replace").decode()
        if language == "php" and "<?" not in source:
            source = f"<?php {source}"
        for span in literals(language, source).strings:
            if found := _QUOTED.fullmatch(source[span.start : span.stop]):
                words += _words_in(unescaped(found[2]))
        numbers = (text.replace("_", "") for text in _NUMBER.findall(source))
        bounds += [int(text, 0) for text in numbers]
    return Dictionary(
        tuple(dict.fromkeys(word for word in words if 0 < len(word) <= _LONGEST_WORD))[
            :_MOST_WORDS
        ],
        tuple(dict.fromkeys(bounds))[:_MOST_NUMBERS],
    )


def _words_in(literal: bytes) -> list[bytes]:
    """A literal and the names in it. A sentence is a message, and no part of any input."""
    if len(re.findall(rb"[a-z]{2} [a-z]{2}", literal)) > 1:
        return []
    return [literal, *re.findall(rb"[A-Za-z_][\w-]{2,}", literal)[:6]]

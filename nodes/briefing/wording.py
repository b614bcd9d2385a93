"""Fitting our own words, and earlier turns, to a model that reads them."""

import re

from indict.schema.text import one_line

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?=[A-Z`\"'])")
_CLAUSE_END = re.compile(r"(?<=[.;]) +")
_FOR_THE_USER = re.compile(
    r"(?<![\w-])--(with|sandbox|search|python|image|project|max-tokens|fuzz-seconds|tests"
    r"|timeout|test-command|test-timeout)(?![\w-])"
    r"|`indict \w+`|^(Install|Run `npm install)|^Set [A-Z_]{6}"
)


def without_remedies(note: str) -> str:
    """One of our notes, less the advice that only the user can follow."""
    kept = (part for part in _CLAUSE_END.split(note) if not _FOR_THE_USER.search(part))
    return re.sub(r";$", ".", " ".join(kept))


def gist(text: str, limit: int) -> str:
    """Whole sentences of `text`: the first, which names the defect, and the last, with the fix."""
    first, *rest = _SENTENCE_END.split(" ".join(text.split()))
    last: list[str] = []
    while rest and len(" ".join([first, rest[-1], *last])) <= limit:
        last.insert(0, rest.pop())
    return " ".join([one_line(first, limit), *["..."] * bool(rest and last), *last])


def whole_sentences(text: str) -> str:
    """`text` without an unfinished last sentence, which a grammar's bound on length leaves."""
    *whole, last = _SENTENCE_END.split(text)
    return text[: -len(last)].rstrip() if whole and not last.endswith((".", "!", "?")) else text

"""The short passage that stands for an entry of MITRE's catalogue, in a task's language."""

import re
from functools import lru_cache

from indict.schema.evidence import Passage
from indict.tools.knowledge.catalogue import weaknesses
from indict.tools.knowledge.excerpt import PASSAGE_CHARS, excerpt
from indict.tools.knowledge.mitigations import advice

_MOST_SENTENCES = 3
_MITIGATIONS = "Mitigations:"
_ID = re.compile(r"\s*(?:cwe[\s_:#-]*)?(\d{1,5})\s*", re.IGNORECASE)


def cwe_entry(cwe: str, language: str | None = None) -> Passage | None:
    """The entry for "CWE-78", "cwe 78" or "78"; None if there is no such weakness."""
    match = _ID.fullmatch(cwe)
    return passage(int(match[1]), language) if match else None


def cwe_guidance(cwe: str, language: str | None) -> Passage | None:
    """The entry, if it says how to mend such code. A finding already says what is wrong."""
    entry = cwe_entry(cwe, language)
    return entry if entry and _MITIGATIONS in entry["text"] else None


def passage(number: int, language: str | None) -> Passage | None:
    if number not in weaknesses():
        return None
    source = f"https://cwe.mitre.org/data/definitions/{number}.html"
    return Passage(source=source, text=_summary(number, language))


@lru_cache(maxsize=1000)
def _summary(number: int, language: str | None) -> str:
    """The advice gets the room first. A sentence that does not fit is left out whole."""
    weakness = weaknesses()[number]
    head = f"CWE-{number}: {weakness.name}."
    if not (sentences := advice(number, language)):
        return excerpt(f"{head} {weakness.description} {weakness.details}", PASSAGE_CHARS)
    tail = f"{_MITIGATIONS} {sentences[0]}"
    for sentence in sentences[1:_MOST_SENTENCES]:
        if len(f"{head} {tail} {sentence}") <= PASSAGE_CHARS:
            tail += f" {sentence}"
    whole = f"{head} {weakness.description} {tail}"
    return excerpt(whole if len(whole) <= PASSAGE_CHARS else f"{head} {tail}", PASSAGE_CHARS)

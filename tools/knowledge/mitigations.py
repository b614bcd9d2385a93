"""Choosing from a weakness's mitigations the sentences that help to mend code in one language."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from indict.schema.languages import LANGUAGES
from indict.tools.knowledge.catalogue import Weakness, weaknesses

# MITRE repeats general advice word for word. A sentence found this often is stock advice.
_STOCK_COUNT = 3
_OPENING_CHARS = 80
_STRATEGY_WORTH = {"Parameterization": 3, "Output Encoding": 1, "Language Selection": -3}
_EFFECT_WORTH = {"High": 2, "Limited": -1, "Defense in Depth": -1}
_PHASE_WORTH = {"Implementation": 1, "Architecture and Design": 0}
# The phases that no change to the code belongs to, such as Operation or Documentation.
_OTHER_PHASES_WORTH = -3

_MITIGATION = re.compile(
    r"(?:PHASE:(?P<phase>[^:]*):)?(?:STRATEGY:(?P<strategy>[^:]*):)?"
    r"DESCRIPTION:(?P<text>.*?)(?::EFFECTIVENESS:(?P<effect>[^:]*))?::(?=[A-Z]{5}|$)",
    re.DOTALL,
)
_WORD = re.compile(r"[a-z]{4,}")
_REFERENCE = re.compile(r" ?\[REF-\d+\]")
_SENTENCE_BREAK = re.compile(r"(?:(?<=[a-z]{2}\.)|(?<=[)\d]\.)|(?<=[A-Z]{2}\.)) (?=[A-Z])")
_EXAMPLE = re.compile(r" \((?:such as|e\.g\.|for example)(?:[^()]|\(\))*\)|, such as [^,]*(?=\.$)")
_DEPENDENT = re.compile(r"(Examples|For example|These|This|Instead|Some|Features|However|Then)\b")


@dataclass(frozen=True)
class _Mitigation:
    worth: int
    sentences: list[str]


def advice(number: int, language: str | None) -> list[str]:
    """Whole sentences, the most useful first. None is only for another language or platform."""
    weakness = weaknesses()[number]
    mitigations = list(_mitigations(weakness, language))
    if (openings := _table()["chosen"].get(str(number))) is not None:
        sentences = [sentence for one in mitigations for sentence in one.sentences]
        found = (next((s for s in sentences if s.startswith(start)), "") for start in openings)
        return list(filter(None, found))
    ranked = []
    for one in mitigations:
        whole = [sentence for sentence in one.sentences if not _DEPENDENT.match(sentence)]
        specific = [sentence for sentence in whole if _is_specific(sentence, weakness)]
        own = [sentence for sentence in specific if language in (_ties(sentence, weakness) or ())]
        if whole:
            worth = one.worth + bool(own) - (0 if specific else 3)
            ranked.append((worth, (own or specific or whole)[0]))
    ranked.sort(key=lambda pair: -pair[0])
    useful = [text for worth, text in ranked if worth >= 0] or [text for _, text in ranked]
    return list(dict.fromkeys(useful))


def _mitigations(weakness: Weakness, language: str | None) -> Iterator[_Mitigation]:
    for found in _MITIGATION.finditer(weakness.mitigations):
        phase, effect = found["phase"] or "Implementation", found["effect"] or ""
        if effect.startswith("Discouraged") or phase == "Testing":
            continue
        phases = (worth for name, worth in _PHASE_WORTH.items() if name in phase)
        worth = max(phases, default=_OTHER_PHASES_WORTH)
        worth += _STRATEGY_WORTH.get(found["strategy"], 0) + _EFFECT_WORTH.get(effect, 0)
        fitted = [_fitted(sentence, weakness, language) for sentence in _sentences(found["text"])]
        # What follows an opening such as "With Struts, ..." is about the same thing.
        if fitted[0]:
            yield _Mitigation(worth, list(filter(None, fitted)))


def _fitted(sentence: str, weakness: Weakness, language: str | None) -> str:
    """The sentence less any example from another language; empty if it is all about another."""

    def suits(text: str) -> bool:
        ties = _ties(text, weakness)
        return ties is None or language not in LANGUAGES or language in ties

    sentence = _EXAMPLE.sub(lambda example: example[0] if suits(example[0]) else "", sentence)
    return sentence if suits(sentence) else ""


def _ties(text: str, weakness: Weakness) -> set[str] | None:
    """The languages that `text` is for, or None if it is for any.

    A word in the weakness's own name ties nothing: whoever asks about Struts is using it.
    """
    tied = [
        tie["languages"]
        for tie in _table()["ties"]
        for found in re.finditer(rf"(?<![\w-])(?:{tie['words']})(?!\w)", text)
        if not re.search(rf"(?<!\w){re.escape(found[0])}(?!\w)", weakness.name)
    ]
    return set().union(*tied) if tied else None


def _is_specific(sentence: str, weakness: Weakness) -> bool:
    """Whether `sentence` is about `weakness`, and is not stock advice."""
    if len(set(_WORD.findall(sentence.lower())) & set(_WORD.findall(weakness.name.lower()))) > 1:
        return True
    return _uses()[sentence[:_OPENING_CHARS]] < _STOCK_COUNT


def _sentences(text: str) -> list[str]:
    return _SENTENCE_BREAK.split(_REFERENCE.sub("", text).strip())


@cache
def _uses() -> Counter[str]:
    """How often each sentence stands in the catalogue, by its opening."""
    return Counter(
        sentence[:_OPENING_CHARS]
        for weakness in weaknesses().values()
        for found in _MITIGATION.finditer(weakness.mitigations)
        for sentence in _sentences(found["text"])
    )


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((files("indict.tools.knowledge") / "mitigations.toml").read_text("utf-8"))

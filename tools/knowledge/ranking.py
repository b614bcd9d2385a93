"""Finding weaknesses from a critic's words."""

import math
import re
import threading
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from indict.schema.evidence import Passage
from indict.tools.knowledge.catalogue import Weakness, weaknesses
from indict.tools.knowledge.entries import passage

_QUERY_CHARS = 1000
_NAME_WEIGHT = 3
# An entry must hold most of a query's words, or this many: no answer is better than a wrong one.
_ENOUGH_WORDS = 4
_LEAST_SHARE_OF_BEST = 0.6
_PHRASE_BONUS_PER_WORD = 20.0

_NAMED_ID = re.compile(r"\bcwe[\s_:#-]*(\d{1,5})\b|^\s*(\d{1,5})\s*$", re.IGNORECASE)
_WORD = re.compile(r"[a-z][a-z0-9]+")
_ENDING = re.compile(r"(?<=...)(?:ations?|ions?|ing|e[sd]?|(?<!s)s)$")
_FILLER = re.compile(
    r"an?|and|are|as|at|be|by|can|cwe|do|does|for|from|how|if|in|is|it|its|not|of|on|or|product"
    r"|should|that|the|this|to|us(?:e|ed|es|ing)|what|when|which|why|with"
)
_indexing = threading.Lock()


def search_cwe(text: str, limit: int = 2, language: str | None = None) -> list[Passage]:
    """The entries that `text` names by id; if it names none, those that match it best."""
    text = text[:_QUERY_CHARS]
    named = dict.fromkeys(int(a or b) for a, b in _NAMED_ID.findall(text))
    numbers = [number for number in named if number in weaknesses()]
    if not numbers:
        with _indexing:
            index = _index()
        numbers = index.rank(text)
    return [found for number in numbers[:limit] if (found := passage(number, language))]


class _Index:
    """BM25 over the catalogue, helped by the words that programmers use and MITRE does not."""

    def __init__(self) -> None:
        from rank_bm25 import BM25Okapi

        current = {n: weakness for n, weakness in weaknesses().items() if not weakness.deprecated}
        self._numbers = list(current)
        self._bm25 = BM25Okapi([_document(weakness) for weakness in current.values()], b=0.4)
        # Of two entries that match alike, the one seen more often in real software is meant.
        self._priors = [1 + math.log1p(w.known_cases) / 10 for w in current.values()]
        table = (files("indict.tools.knowledge") / "everyday_terms.toml").read_text("utf-8")
        self._phrases = {
            int(number): [set(_terms(phrase)) for phrase in phrases]
            for number, phrases in tomllib.loads(table).items()
        }

    def rank(self, text: str) -> list[int]:
        terms = set(_terms(text))
        matches = self._bm25.get_scores(sorted(terms))
        needed = min(len(terms) // 2 + 1, _ENOUGH_WORDS)
        scores = {}
        for row, number in enumerate(self._numbers):
            bonus = self._bonus(number, terms)
            if bonus or len(terms & self._bm25.doc_freqs[row].keys()) >= needed:
                scores[number] = matches[row] * self._priors[row] + bonus
        least = _LEAST_SHARE_OF_BEST * max(scores.values(), default=0)
        return sorted((n for n in scores if scores[n] >= least), key=lambda n: -scores[n])

    def _bonus(self, number: int, terms: set[str]) -> float:
        present = (len(phrase) for phrase in self._phrases.get(number, ()) if phrase <= terms)
        return _PHRASE_BONUS_PER_WORD * max(present, default=0)


@cache
def _index() -> _Index:
    return _Index()


def _document(weakness: Weakness) -> list[str]:
    names = _terms(f"{weakness.name} {weakness.other_names}")
    return names * _NAME_WEIGHT + _terms(f"{weakness.description} {weakness.details}")


def _terms(text: str) -> list[str]:
    return [stem for word in _WORD.findall(text.lower()) if (stem := _stem(word))]


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return "" if _FILLER.fullmatch(word) else _ENDING.sub("", word)

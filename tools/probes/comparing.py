"""Replaying inputs, and finding those for which two versions of the code answer differently."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass

from indict.schema.probe import Difference
from indict.tools.probes.driver import Answer, ProbeBroken
from indict.tools.probes.targets import Target, driving
from indict.tools.probes.text import is_plain, shown, symbols
from indict.tools.sandbox.backend import SandboxUnavailable

MOST_DIFFERENCES = 5
_SECONDS = 5
# What people really type, and what a fix that is too strict refuses.
_EVERYDAY = tuple(
    text.encode()
    for text in (
        *("José", "Müller", "日本語", "Ольга", "two words", "O'Brien", "Mixed-Case_9"),
        *("v1.2", "wait..what", "R&D", "a+b", "50%", "copy (2)", "a, b", "long" * 10, "long" * 30),
    )
)
_WORD = re.compile(rb"[A-Za-z]+")
_HOSTILE = re.compile(rb"(^|[/\\])\.\.([/\\]|$)")


@dataclass(frozen=True)
class Replayed:
    # For each input, its result as short text. None where it did not run.
    answers: list[str | None]
    # What traced code wrote, as `Sandbox.trace` gives it.
    marks: bytes = b""


async def replay(target: Target, code: str, inputs: Sequence[bytes]) -> Replayed:
    """Run the probe on each input. A failure is an answer like any other."""
    answers, marks = await _answers(target, code, inputs, traces=True)
    return Replayed([str(answers[data]) if data in answers else None for data in inputs], marks)


async def compare(
    before: Target,
    after: Target,
    name: str,
    code: str,
    inputs: Sequence[bytes],
    seeds: Sequence[bytes],
) -> list[Difference]:
    """A few small and distinct differences, with those on ordinary input first.

    An input counts only if `before` gives the same answer again, in another box.
    """
    everyday = _everyday(seeds)
    every = list(dict.fromkeys([*seeds, *everyday, *inputs]))
    (old, _), (new, _) = await asyncio.gather(
        _answers(before, code, every), _answers(after, code, every)
    )
    usual = {data: place for place, data in enumerate(dict.fromkeys([*seeds, *everyday]))}
    tame = b"".join(data for data in seeds if data in old and _is_tame(data, old[data]))
    signs = symbols(tame)

    def rank(data: bytes) -> tuple[int, int, bytes]:
        is_tame = _is_tame(data, old[data])
        if is_tame and data in usual:
            return 0, usual[data], data
        is_ordinary = is_tame and data and is_plain(data) and symbols(data) <= signs
        return 1 if is_ordinary else 2, len(data), data

    differing = [d for d in every if d in old and d in new and str(old[d]) != str(new[d])]
    differing.sort(key=rank)
    again = (await _answers(before, code, differing[:100]))[0] if differing else {}
    chosen: dict[object, bytes] = {}
    for data in differing:
        if data in again and str(again[data]) == str(old[data]):
            kinds = [str(a) if a.kind != "returns" else "" for a in (old[data], new[data])]
            # Hostile inputs that end alike are one difference, whatever they look like.
            looks = _looks(data, tame) if rank(data)[0] < 2 else None
            chosen.setdefault((*kinds, looks), data)
    return [
        Difference(probe=name, input=shown(data), before=str(old[data]), after=str(new[data]))
        for data in list(chosen.values())[:MOST_DIFFERENCES]
    ]


async def _answers(
    target: Target, code: str, inputs: Sequence[bytes], *, traces: bool = False
) -> tuple[dict[bytes, Answer], bytes]:
    inputs = list(dict.fromkeys(inputs))
    try:
        async with driving(target, code) as driver:
            answers = await driver.all_answers(inputs, seconds=_SECONDS, traces=traces)
            marks = await driver.marks() if traces else b""
    except (ProbeBroken, SandboxUnavailable):
        return {}, b""
    return dict(zip(inputs, answers, strict=False)), marks


def _everyday(seeds: Sequence[bytes]) -> list[bytes]:
    """Everyday words, alone and in place of a word of each of the first seeds."""
    inputs = list(_EVERYDAY)
    for seed in seeds[:4]:
        words = list(_WORD.finditer(seed))
        for word in dict.fromkeys(words[:2] + words[-2:]):
            inputs += [seed[: word.start()] + new + seed[word.end() :] for new in _EVERYDAY]
    return inputs


def _is_tame(data: bytes, answer: Answer) -> bool:
    return answer.kind == "returns" and not _HOSTILE.search(data)


def _looks(data: bytes, seeds: bytes) -> object:
    """What sets an input apart from the seeds: letters beyond ASCII, other signs, or its length."""
    if not data.isascii():
        return "beyond ASCII"
    return frozenset(re.findall(rb"[^A-Za-z0-9]", data)) - {bytes([b]) for b in seeds}, len(
        data
    ) > 32

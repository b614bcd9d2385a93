"""Searching for an input on which a probe fails."""

import asyncio
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Literal

from indict.tools.probes.dictionary import Dictionary, dictionary_of
from indict.tools.probes.driver import HARMS, STALL_SECONDS, Answer, Driver, ProbeBroken
from indict.tools.probes.engine import Engine, EngineMissing, Search
from indict.tools.probes.mutator import by_chance, systematic
from indict.tools.probes.shrinking import shrunk
from indict.tools.probes.targets import FileTarget, Target, driving, form_of
from indict.tools.probes.text import is_plain, shown
from indict.tools.sandbox.backend import SandboxUnavailable

MUTATOR = "mutator"
MOST_CORPUS = 400
# For each second of the budget. A count, unlike the clock, gives the same inputs on every machine.
_BY_RULE, _BY_CHANCE = 3000, 4000
_BATCH = 10_000
_STOPPING = ("ends", *HARMS)
# A project's time limit is for its whole suite, and may be ten minutes.
_PROJECT_HANG = 30
_WRONG_CALL = re.compile(r"(\w+\.)*(TypeError|AttributeError|ArgumentCountError)\b")
_UNKNOWN_NAME = re.compile(
    r"(NameError|ImportError|ModuleNotFoundError|ReferenceError)\b|Error: Call to undefined func"
)
_SANITIZER = re.compile(r"AddressSanitizer|^\S*solution\.\w+:\d+:\d+: runtime error", re.M)
_SHAPE = re.compile(r"\w+")

Outcome = Literal["clean", "failed", "broken", "unavailable"]


@dataclass(frozen=True)
class Fuzzed:
    """One probe, driven on one target. The first five fields are those of `ProbeRun`."""

    outcome: Outcome
    engine: str = ""
    fallback: str = ""
    inputs: int = 0
    detail: str = ""
    # Shrunk, and confirmed in a new process.
    failure: bytes | None = None
    # The seeds, and then other inputs that are worth replaying.
    corpus: list[bytes] = field(default_factory=list)


async def fuzz(
    target: Target,
    code: str,
    seeds: Sequence[bytes],
    *,
    seconds: float,
    seed: int,
    literals_of: Sequence[str] = (),
) -> Fuzzed:
    """Search for `seconds`. Building, shrinking and confirming a failure come on top.

    The mutator's systematic inputs come first, and the language's engine gets the time that is
    left. Without an engine, the mutator goes on by chance.
    """
    own = [target.code] if isinstance(target, FileTarget) else []
    try:
        engines = form_of(target).engines
        dictionary = await asyncio.to_thread(
            dictionary_of, target.language, [code, *literals_of, *own]
        )
        packages = await asyncio.to_thread(lambda: [p for e in engines for p in e.packages()])
        async with driving(target, code, packages) as driver:
            campaign = _Campaign(driver, list(dict.fromkeys(seeds)), dictionary, seconds, target)
            return await campaign.run(engines, seed)
    except ProbeBroken as error:
        return Fuzzed("broken", detail=str(error))
    except SandboxUnavailable as error:
        return Fuzzed("unavailable", detail=str(error))


class _Campaign:
    def __init__(
        self,
        driver: Driver,
        seeds: list[bytes],
        dictionary: Dictionary,
        seconds: float,
        target: Target,
    ) -> None:
        self._driver, self._seeds, self._dictionary = driver, seeds, dictionary
        self._seconds = self._left = seconds
        is_file = isinstance(target, FileTarget)
        self._hang_seconds = target.timeout if is_file else min(target.timeout, _PROJECT_HANG)
        self._answers: dict[bytes, Answer] = {}
        self._count = 0
        self._from_engine: list[bytes] = []
        self._failure: tuple[bytes, Answer] | None = None
        self._notes: list[str] = []

    async def run(self, engines: Sequence[Engine], seed: int) -> Fuzzed:
        most = max(500, int(_BY_RULE * self._seconds))
        batch = await asyncio.to_thread(systematic, self._seeds, self._dictionary, most)
        await self._try(batch, self._seconds * (0.6 if engines else 1))
        if not self._answers:
            raise SandboxUnavailable("No input ran in the time given. Raise --fuzz-seconds.")
        name, fallback = MUTATOR, ""
        if not self._failure:
            self._raise_if_unsafe()
            await asyncio.to_thread(self._raise_if_idle)
            name, fallback = await self._with_engine(engines, seed)
        if not self._failure and self._left > min(1, self._seconds / 4):
            await self._by_chance(Random(seed))
        corpus = await asyncio.to_thread(self._corpus)
        if not self._failure:
            self._raise_if_unsafe()
            detail = "\n".join([*self._notes[:1], *self._endings()])
            return Fuzzed("clean", name, fallback, self._count, detail, None, corpus)
        data, answer = self._failure
        detail = f'On the input "{shown(data)[:300]}":\n{answer.text}'
        return Fuzzed("failed", name, fallback, self._count, detail, data, corpus)

    async def _try(self, inputs: Sequence[bytes], seconds: float) -> None:
        """Run `inputs` until one is confirmed to fail, or `seconds` of the budget are spent."""
        floor, most = self._left - seconds, len(inputs)
        while inputs and not self._failure and self._left > floor:
            started = time.monotonic()
            answers = await self._driver.answers(
                inputs[:most], seconds=self._left - floor, stops=True
            )
            spent = time.monotonic() - started
            # The first run may hold a project's build, which is not the search's time.
            self._left -= spent if self._answers else min(spent, self._driver.busy_seconds)
            self._answers |= zip(inputs, answers, strict=False)
            self._count += len(answers)
            if answers and answers[-1].kind in HARMS:
                await self._confirm(inputs[len(answers) - 1], answers[-1])
            # Code that often ends its process is not sent all the rest each time.
            inputs, most = inputs[len(answers) :], max(100, 10 * len(answers))

    async def _confirm(self, data: bytes, answer: Answer) -> None:
        """Make `data` or a part of it the failure, if it fails again in a process of its own."""
        if answer.kind != "hangs":
            await self._raise_if_always_failing(data)
        small = await shrunk(self._driver, data, answer, 2 * max(self._seconds, STALL_SECONDS))
        stall = self._hang_seconds
        for candidate in dict.fromkeys([small, data]):
            again = await self._driver.answers([candidate], seconds=1, stops=True, stall=stall)
            if again and again[0].kind in HARMS:
                self._failure = candidate, again[0]
                return
        what = "was slow" if answer.kind == "hangs" else "failed"
        self._notes.append(f'The input "{shown(data)[:80]}" {what} once, but not when run alone.')

    async def _raise_if_always_failing(self, data: bytes) -> None:
        if any(answer.kind not in HARMS for answer in self._answers.values()):
            return
        usual = list(dict.fromkeys([b"", b"a", b"1", *self._seeds[:20]]))
        while usual:
            answers = await self._driver.answers(usual, seconds=self._seconds, stops=False)
            if not answers or any(answer.kind not in HARMS for answer in answers):
                return
            usual = usual[len(answers) :]
        raise ProbeBroken(
            "The probe fails on every input, even the seeds and the empty one. Assert only what "
            f"right code keeps for any input.\n{self._answers[data].text}"
        )

    def _endings(self) -> list[str]:
        """A note on the inputs that ended the process, which may be worth a person's look."""
        ended = [data for data, answer in self._answers.items() if answer.kind == "ends"]
        if not ended:
            return []
        return [
            f"The process ended on {len(ended):,} of the inputs, in a way that does not count as "
            f'harm. On "{shown(ended[0])[:80]}":\n{self._answers[ended[0]].text}'
        ]

    def _raise_if_unsafe(self) -> None:
        """Raise ProbeBroken if a sanitizer's report named the probe, and none of the code."""
        for data, answer in self._answers.items():
            if answer.kind == "ends" and _SANITIZER.search(answer.text):
                raise ProbeBroken(
                    f'On the input "{shown(data)[:80]}", a sanitizer stops the probe itself, and '
                    f"not the code. Make the probe safe for any input.\n{answer.text}"
                )

    def _raise_if_idle(self) -> None:
        """Raise ProbeBroken if errors of the probe's own kept it from testing anything."""
        plain = {
            data: answer
            for data, answer in self._answers.items()
            if is_plain(data) or data in self._seeds
        }
        slips = {data: answer for data, answer in plain.items() if _is_slip(answer)}
        results = [answer for answer in plain.values() if answer.kind == "returns"]
        starts = self._seeds or [b"a"]
        has_run = any(data in plain and plain[data].kind == "returns" for data in starts)
        is_idle = not has_run and len(set(results)) <= 1 and len(slips) > len(results)
        for data, answer in slips.items():
            is_unknown = answer.kind == "slips" and _UNKNOWN_NAME.match(answer.text)
            if is_unknown or (is_idle and data in starts):
                raise ProbeBroken(
                    f'The probe ends in an error of its own, as on "{shown(data)[:80]}": '
                    f"{answer.text}\nMend how it calls the code, or give seeds that it can read."
                )

    async def _with_engine(self, engines: Sequence[Engine], seed: int) -> tuple[str, str]:
        """The name of the engine that ran, and why no better one did."""
        fallback = ""
        # An engine would stop at once on a starting input that stalls or ends the process.
        quiet = {data for data, answer in self._answers.items() if answer.kind not in _STOPPING}
        seeds = [data for data in self._seeds if data in quiet]
        corpus = [data for data in await asyncio.to_thread(self._corpus) if data in quiet][:100]
        for engine in engines:
            search = Search(seeds, corpus, self._dictionary.tokens, max(self._left, 1), seed)
            started = time.monotonic()
            try:
                found = await engine.run(self._driver, search)
            except EngineMissing as error:
                fallback = fallback or str(error)
                continue
            self._count += found.inputs
            self._from_engine = found.corpus
            spent = time.monotonic() - started
            if found.suspect is not None:
                await self._try([found.suspect], STALL_SECONDS)
            # An engine may stop early, at what is no harm. The mutator then gets its time.
            self._left = search.seconds - spent
            return engine.name, fallback
        return MUTATOR, fallback

    async def _by_chance(self, rng: Random) -> None:
        wanted = int(_BY_CHANCE * self._seconds)
        while wanted > 0 and self._left > 0 and not self._failure:
            started, count = time.monotonic(), min(wanted, _BATCH)
            pool = self._seeds * 10 + await asyncio.to_thread(self._distinct)
            batch = await asyncio.to_thread(by_chance, pool, self._dictionary, rng, count)
            self._left -= time.monotonic() - started
            await self._try([data for data in batch if data not in self._answers], self._left)
            wanted -= count

    def _distinct(self) -> list[bytes]:
        """For each shape of answer, the first input that gave it."""
        first: dict[tuple[str, str], bytes] = {}
        for data, answer in self._answers.items():
            if answer.kind not in _STOPPING:
                text = str(answer)
                is_echo = answer.kind == "returns" and len(text) > 5
                shape = "".join(sorted(set(_SHAPE.sub("", text)))) if is_echo else text
                first.setdefault((answer.kind, shape), data)
        return _spread(list(first.values()), MOST_CORPUS // 3) or [b""]

    def _corpus(self) -> list[bytes]:
        failure = [self._failure[0]] if self._failure else []
        usable = [d for d, answer in self._answers.items() if answer.kind == "returns"]
        known = [*self._seeds, *failure, *self._distinct(), *self._from_engine]
        return list(dict.fromkeys([*known, *_spread(usable, MOST_CORPUS // 2)]))[:MOST_CORPUS]


def _is_slip(answer: Answer) -> bool:
    return answer.kind in ("slips", "ends") or (
        answer.kind == "raises" and bool(_WRONG_CALL.match(answer.text))
    )


def _spread(inputs: list[bytes], most: int) -> list[bytes]:
    return inputs[:: -(-len(inputs) // most) or 1]

"""Sandbox runs that one side starts early, and another takes over when it comes to need them."""

import asyncio
from collections import Counter
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass, field
from typing import Any

from indict.schema.project import TestRun

Traced = tuple[TestRun, bytes]


@dataclass(frozen=True)
class _Begun:
    task: asyncio.Task[Traced]
    timeout: float


@dataclass(frozen=True)
class SharedRuns:
    """A side's n-th request for a run gets the n-th such run, so a repeat is always a new one."""

    _begun: dict[tuple[Hashable, int], _Begun] = field(default_factory=dict)
    _asked: Counter[Hashable] = field(default_factory=Counter)

    def other_side(self) -> "SharedRuns":
        return SharedRuns(self._begun)

    async def run(
        self, key: Hashable, timeout: float, start: Callable[[], Coroutine[Any, Any, Traced]]
    ) -> Traced:
        self._asked[key] += 1
        turn = (key, self._asked[key])
        if (begun := self._begun.get(turn)) and begun.timeout > timeout:
            # It began before the base's time was known, and may hang for far longer.
            await asyncio.wait([begun.task], timeout=timeout)
            begun = None if begun.task.cancel() else begun
        if begun is None:
            begun = self._begun[turn] = _Begun(asyncio.create_task(start()), timeout)
        return await asyncio.shield(begun.task)

    async def close(self) -> None:
        """End the runs that nobody came to need."""
        tasks = [begun.task for begun in self._begun.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

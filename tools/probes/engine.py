"""What a fuzzing engine is given, and what it gives back."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from indict.tools.probes.driver import Driver


class EngineMissing(Exception):
    """The engine cannot run here. The message names the remedy."""


@dataclass(frozen=True)
class Search:
    seeds: Sequence[bytes]
    # The seeds, and others that the mutator found to differ from them.
    corpus: Sequence[bytes]
    dictionary: Sequence[bytes]
    seconds: float
    seed: int


@dataclass(frozen=True)
class Found:
    inputs: int
    # The input on which the engine stopped. Only a replay tells whether it is a failure.
    suspect: bytes | None
    corpus: list[bytes]


@dataclass(frozen=True)
class Engine:
    name: str
    # Runs in the box that the harness was built in. It raises EngineMissing.
    run: Callable[[Driver, Search], Awaitable[Found]]
    # A command of a box with Python, which succeeds if the engine is there. It finds `packages` in
    # $0. None for an engine that comes with the language's toolchain.
    trial: str | None = None
    remedy: str = ""
    # Python packages of ours that the box should borrow for it. This blocks.
    packages: Callable[[], list[Path]] = list

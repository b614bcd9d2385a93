"""Keeping the parts of a review that are done, so that a stopped one goes on where it was."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress

from typing_extensions import TypedDict

from indict.schema.cache import cache_folder
from indict.schema.change import CHANGE_SCHEMA_VERSION, Flaw
from indict.schema.result import Turn


class PartResult(TypedDict):
    flaws: list[Flaw]
    turns: list[Turn]
    caveats: list[str]
    notes: list[str]
    # Why the part does not count as reviewed; else empty.
    problem: str


class Journal:
    """A file in the cache, named by everything that the review depends on.

    It only saves work, so one that cannot be read or written is done without.
    """

    def __init__(self, *identity: object) -> None:
        name = hashlib.sha256(ascii((CHANGE_SCHEMA_VERSION, identity)).encode()).hexdigest()
        self._path = cache_folder("reviews") / f"{name}.json"
        self.parts: dict[int, PartResult] = {}

    def load(self) -> None:
        with suppress(OSError, ValueError, AttributeError):
            stored = json.loads(self._path.read_bytes())
            fields = PartResult.__annotations__.keys()
            self.parts = {int(at): part for at, part in stored.items() if part.keys() == fields}

    def record(self, number: int, result: PartResult) -> None:
        """What an unfinished try proved is kept beside what a later one finds."""
        earlier = self.parts[number]["flaws"] if number in self.parts else []
        proven = [flaw for flaw in earlier if flaw["standing"] == "proven"]
        self.parts[number] = {**result, "flaws": proven + result["flaws"]}
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with tempfile.NamedTemporaryFile("w", dir=self._path.parent, delete=False) as file:
                json.dump(self.parts, file)
            os.replace(file.name, self._path)

    def close(self) -> None:
        """A review that is complete starts afresh the next time."""
        with suppress(OSError):
            self._path.unlink()

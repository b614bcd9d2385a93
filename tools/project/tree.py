"""A project's files at one moment: a folder on disk, with changes laid over it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

# By path from the project's root, with forward slashes. None stands for a deleted file.
Changes = Mapping[str, bytes | None]


@dataclass(frozen=True)
class Tree:
    """Nothing is read until it is asked for, so a tree is small however large its files are."""

    # None for a project that a caller sent as text, whose files are then all in `changes`.
    root: Path | None = None
    # The project's regular files and links beneath `root`. No link among them leads outside it.
    on_disk: frozenset[str] = frozenset()
    changes: Changes = field(default_factory=dict)
    # Files and folders that the user lends to the sandbox, though they are not part of the project.
    lent: tuple[Path, ...] = ()

    @cached_property
    def paths(self) -> tuple[str, ...]:
        return tuple(sorted(path for path in {*self.on_disk, *self.changes} if path in self))

    def __contains__(self, path: str) -> bool:
        return self.changes[path] is not None if path in self.changes else path in self.on_disk

    def read(self, path: str, limit: int = -1) -> bytes | None:
        """The first `limit` bytes of a file, or None if the project has no such file.

        A link reads as its target only if that is in the project too, and so not ignored.
        """
        if path in self.changes:
            data = self.changes[path]
            return data if data is None or limit < 0 else data[:limit]
        if self.root is None or path not in self.on_disk:
            return None
        target = Path(os.path.relpath(os.path.realpath(self.root / path), self.root)).as_posix()
        if target != path:
            return self.read(target, limit)
        try:
            with open(self.root / path, "rb") as file:
                return file.read(limit)
        except OSError:
            return None

    def changed(self, changes: Changes) -> "Tree":
        return replace(self, changes={**self.changes, **changes})

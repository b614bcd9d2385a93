"""Narrowing a scan to what has changed since a commit."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from indict.schema.errors import InputError
from indict.schema.text import decode
from indict.tools.project.change import open_change
from indict.tools.project.git import answer
from indict.tools.scan.walk import Entry


class Since:
    """The change from `base` to the working tree of the repository that holds `paths`."""

    def __init__(self, paths: Sequence[Path], base: str) -> None:
        folder = paths[0] if paths[0].is_dir() else paths[0].parent
        # From the top, so that a file which was moved into a folder is known as moved.
        self._root = Path(answer(folder, "rev-parse", "--show-toplevel") or folder).resolve()
        self._change = open_change(self._root, base, may_be_empty=True)
        for path in paths:
            if not path.resolve().is_relative_to(self._root):
                raise InputError(f"{path} is outside the repository {self._root}. Scan it apart.")
        present = [name for name, data in self._change.files.items() if data is not None]
        self._touched = {
            str(place)
            for name in map(PurePosixPath, [*present, *self._change.skipped])
            for place in (name, *name.parents)
        }

    def concerns(self, entry: Entry) -> bool:
        """Whether it has changed, or holds a file that has. A file that git ignores is new."""
        name = self._name(entry)
        return name in self._touched or (not entry.reason and name not in self._change.working.base)

    def why_skipped(self, entry: Entry) -> str:
        why = self._change.skipped.get(self._name(entry), "")
        return why and f"not compared with the base: {why[0].lower()}{why[1:].removesuffix('.')}"

    def old_text(self, entry: Entry) -> str:
        name = self._name(entry)
        data = self._change.base.original(self._change.renamed.get(name, name))
        with suppress(InputError):
            return decode(data or b"", name).text
        return ""

    def _name(self, entry: Entry) -> str:
        path = entry.path
        real = path.resolve() if entry.is_named else path.parent.resolve() / path.name
        return Path(os.path.relpath(real, self._root)).as_posix()

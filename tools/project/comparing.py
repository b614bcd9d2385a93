"""Compares a project's files with a commit.

git is asked only what it stores. Its own comparisons would run the project's filters, and would
believe an index that was told to assume that a file is unchanged.
"""

import os
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from indict.schema.text import printable
from indict.tools.project.base_commit import commit_of
from indict.tools.project.checkout import Conversion, Pointer, pointer_in
from indict.tools.project.repository import (
    EXECUTABLE,
    LINK,
    SUBMODULE,
    Entry,
    Repository,
    has_id,
    is_blob,
)
from indict.tools.project.workspace import Stamp, digest_of

LARGEST_FILE = 20_000_000
MOST_BYTES = 500_000_000

_LINK = "It is or was a link, which cannot be laid back."
_UNREADABLE = "It cannot be read as a file."
_SPARSE = "It changed outside the sparse checkout."


class _Skipped(Exception):
    """A path cannot be compared or laid back. The message says why."""


@dataclass
class Comparison:
    """By path from the project's root. `old` and `new` have the same keys."""

    root: Path
    old: dict[str, bytes | None] = field(default_factory=dict)
    new: dict[str, bytes | None] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    held_bytes: int = 0

    def hold(self, size: int) -> None:
        """Count a version of a file that is about to be read into memory."""
        if size > LARGEST_FILE:
            raise _Skipped(f"It is or was over {LARGEST_FILE // 10**6} MB, too large to compare.")
        if self.held_bytes + size > MOST_BYTES:
            raise _Skipped(f"The change is over {MOST_BYTES // 10**6} MB, and this did not fit.")
        self.held_bytes += size


def compare(root: Path, commit: str, stamps: Mapping[str, Stamp]) -> Comparison:
    """How the files in `stamps` differ from those of `commit` beneath `root`."""
    found = Comparison(root)
    _Checkout(found, Repository(root), "", stamps).compare(commit)
    # A file cannot come back where something that stays needs a folder, nor the reverse.
    staying = stamps.keys() - found.old.keys()
    folders = {folder for path in staying & found.skipped.keys() for folder in _folders(path)}
    for path in [path for path, data in found.new.items() if data is None]:
        if path in folders or not staying.isdisjoint(_folders(path)):
            del found.old[path], found.new[path]
            found.skipped[path] = "It was deleted, and what took its place cannot be laid back."
    return found


@dataclass(frozen=True)
class _Checkout:
    """One repository's share of the project: its own, or a submodule's at `place`."""

    found: Comparison
    repository: Repository
    place: str
    stamps: Mapping[str, Stamp]

    def compare(self, commit: str) -> None:
        base, index = self.repository.entries(commit), self.repository.index
        inner = tuple(f"{path}/" for path, entry in base.items() if entry.mode == SUBMODULE)
        differing: dict[str, Entry | None] = {}
        for path in sorted({*base, *index, *self.stamps}):
            if not path.startswith(inner):
                try:
                    if self._may_differ(path, base.get(path), index.get(path)):
                        differing[path] = base.get(path)
                except (_Skipped, OSError) as error:
                    self._skip(path, error)
        self._read(differing)

    def _may_differ(self, path: str, old: Entry | None, staged: Entry | None) -> bool:
        """Whether the contents of a path have to be read on both sides."""
        full, is_listed = f"{self.repository.folder}/{path}", path in self.stamps
        is_staged_as_old = bool(old and staged and old[:2] == staged[:2])
        if old and old.mode == SUBMODULE:
            self._enter(path, old, is_staged_as_old)
            return False
        status = _status(full)
        mode = status.st_mode if status else 0
        if staged and staged.is_sparse and not mode:
            if is_staged_as_old:
                return False
            raise _Skipped(_SPARSE)
        if stat.S_ISLNK(mode) and (is_listed or old or staged):
            if old and old.mode == LINK and is_blob(os.fsencode(os.readlink(full)), old.id):
                return False
            raise _Skipped(_LINK)
        if old and old.mode == LINK:
            # Where the system has no links, git writes the target's name into a plain file.
            is_plain = self.repository.settings.get("core.symlinks") == "false"
            if is_plain and is_listed and has_id(full, old.id):
                return False
            raise _Skipped(_LINK)
        if is_listed:
            if old is None or status is None:
                return True
            is_settled = (
                is_staged_as_old
                and self.repository.is_as_staged(path, status)
                and status.st_ctime_ns < self.repository.staged_at
            )
            if not is_settled and not has_id(full, old.id):
                return True
            self._require_same_mode(path, old, mode)
            return False
        if staged and staged.mode == SUBMODULE and not os.path.lexists(f"{full}/.git"):
            raise _Skipped("It is a new submodule that is not checked out.")
        if staged and mode and not stat.S_ISDIR(mode):
            raise _Skipped(_UNREADABLE)
        return old is not None

    def _enter(self, path: str, old: Entry, is_staged_as_old: bool) -> None:
        folder, inside = self.repository.folder / path, f"{path}/"
        if not os.path.lexists(folder / ".git") or folder.resolve() != folder:
            if is_staged_as_old:
                return
            raise _Skipped("It was a submodule, and is gone or is not checked out.")
        if not commit_of(folder, old.id):
            raise _Skipped(f"It is a submodule that lacks its old commit, {old.id[:7]}.")
        stamps = {p.removeprefix(inside): s for p, s in self.stamps.items() if p.startswith(inside)}
        _Checkout(self.found, Repository(folder), self.place + inside, stamps).compare(old.id)

    def _read(self, differing: Mapping[str, Entry | None]) -> None:
        stored = {path: old for path, old in differing.items() if old}
        attributes = self.repository.attributes(stored)
        sizes = self.repository.sizes({old.id for old in stored.values()})
        old_sizes = {path: sizes[old.id] for path, old in stored.items()}
        wanted = {old.id for old in stored.values() if sizes[old.id] <= LARGEST_FILE}
        # The smallest come first, so that data files cannot crowd out source files.
        paths = sorted(differing, key=lambda path: old_sizes.get(path, 0) + self._size(path))
        for batch in _batches(paths, old_sizes):
            blobs = self.repository.blobs(wanted & {stored[p].id for p in batch if p in stored})
            for path in batch:
                held = self.found.held_bytes
                try:
                    if old := stored.get(path):
                        conversion = Conversion(attributes[path], self.repository.settings)
                        before, after = self._versions(path, old, blobs.get(old.id), conversion)
                    else:
                        before, after = None, self._present(path)
                    if before != after:
                        self.found.old[self.place + path] = before
                        self.found.new[self.place + path] = after
                        continue
                    if old:
                        self._require_same_mode(path, old, self._lstat(path).st_mode)
                except (_Skipped, OSError) as error:
                    self._skip(path, error)
                self.found.held_bytes = held

    def _versions(
        self, path: str, old: Entry, blob: bytes | None, conversion: Conversion
    ) -> tuple[bytes | None, bytes | None]:
        """A stored file as a checkout would write it, and as it is. Equal if it is unchanged."""
        stamp, pointer = self.stamps.get(path), pointer_in(blob or b"")
        if stamp and pointer and pointer.digest == stamp.digest.hex():
            return None, None
        # Only the index can vouch for these. A pointer's digest has already said more than it can.
        is_opaque = blob is None or (conversion.is_filtered and not pointer)
        if is_opaque and self._is_clean(path, old):
            return None, None
        self.found.hold(LARGEST_FILE + 1 if blob is None else len(blob))
        present = self._present(path)
        if pointer and conversion.attributes.get("filter") == "lfs":
            is_fetched = conversion.is_filtered if present is None else not pointer_in(present)
            return self._from_lfs(pointer) if is_fetched else blob, present
        if conversion.needs_program:
            name = printable(conversion.attributes["filter"])
            raise _Skipped(f"Its old content needs the git filter `{name}`, which is not run.")
        try:
            return conversion.checked_out(blob or b"", present), present
        except (LookupError, ValueError):
            if self._is_clean(path, old):
                return None, None
            raise _Skipped("Its working-tree-encoding cannot be converted.") from None

    def _is_clean(self, path: str, old: Entry) -> bool:
        """Whether the index says that a file is still the one at the base."""
        staged = self.repository.index.get(path)
        if path not in self.stamps or staged is None or staged.id != old.id:
            return False
        return self.repository.is_as_staged(path, self._lstat(path))

    def _present(self, path: str) -> bytes | None:
        if path not in self.stamps:
            return None
        self.found.hold(self._size(path))
        return (self.repository.folder / path).read_bytes()

    def _from_lfs(self, pointer: Pointer) -> bytes:
        self.found.hold(pointer.size)
        name = pointer.digest
        file = self.repository.lfs_objects / name[:2] / name[2:4] / name
        if file.is_file() and file.stat().st_size == pointer.size:
            data = file.read_bytes()
            if digest_of(data).hex() == name:
                return data
        raise _Skipped("Its old content is in Git LFS, and has not been fetched.")

    def _require_same_mode(self, path: str, old: Entry, mode: int) -> None:
        if self.repository.settings.get("core.filemode") == "false":
            is_executable = self.repository.index.get(path, old).mode == EXECUTABLE
        else:
            is_executable = bool(mode & stat.S_IXUSR)
        if is_executable != (old.mode == EXECUTABLE):
            now = "now" if is_executable else "no longer"
            raise _Skipped(f"Only its mode changed: it is {now} executable.")

    def _lstat(self, path: str) -> os.stat_result:
        return os.lstat(self.repository.folder / path)

    def _size(self, path: str) -> int:
        return self.stamps[path].size if path in self.stamps else 0

    def _skip(self, path: str, error: Exception) -> None:
        reason = str(error) if isinstance(error, _Skipped) else _UNREADABLE
        self.found.skipped[self.place + path] = reason


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _folders(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _batches(paths: list[str], sizes: Mapping[str, int]) -> Iterator[list[str]]:
    """`paths` in groups whose stored contents are small enough to be read at once."""
    batch: list[str] = []
    total = 0
    for path in paths:
        batch.append(path)
        total += sizes.get(path, 0)
        if total > LARGEST_FILE:
            yield batch
            batch, total = [], 0
    yield batch

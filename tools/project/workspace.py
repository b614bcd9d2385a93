"""A project as it was when a run began."""

import hashlib
import os
import posixpath
import stat
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from indict.schema.errors import InputError
from indict.schema.text import printable
from indict.tools.project.listing import list_project, place_in_repository
from indict.tools.project.secret_files import file_holds_secrets, holds_secrets
from indict.tools.project.tree import Changes, Tree

LARGEST_EDITED = 2_000_000

_NOT_OURS = frozenset({".git", ".hg", ".svn", "node_modules", "site-packages"})
_MOST_NAMED = 5


class Stamp(NamedTuple):
    size: int
    modified: int
    digest: bytes


@dataclass(frozen=True)
class Workspace:
    """The base that drafts are laid over. It holds each file's digest, not its content."""

    base: Tree
    stamps: Mapping[str, Stamp] = field(default_factory=dict)
    # The path from the top of the enclosing repository down to the root.
    prefix: str = ""
    # What was left out, and why.
    notices: tuple[str, ...] = ()
    # A change that the user brings, byte for byte. A draft's edits hold only what of it is text.
    proposed: Changes = field(default_factory=dict)
    # The old path of each file that it moves.
    renamed: Mapping[str, str] = field(default_factory=dict)
    _originals: dict[str, bytes | None] = field(default_factory=dict, repr=False)

    @cached_property
    def digest(self) -> str:
        total = hashlib.sha256()
        for path in self.base.paths:
            data = self.base.changes.get(path)
            own = self.stamps[path].digest if data is None else digest_of(data)
            total.update(os.fsencode(path) + b"\0" + own)
        return total.hexdigest()

    def original(self, path: str) -> bytes | None:
        """A file that a draft edits. It is read once, so that the edits keep their places."""
        if path not in self._originals:
            data = self.base.read(path, LARGEST_EDITED + 1)
            self._originals[path] = None if data and len(data) > LARGEST_EDITED else data
        return self._originals[path]

    def with_files(self, files: Mapping[str, bytes]) -> "Workspace":
        """The same project with more files in its base, which are not on its disk."""
        return replace(self, base=self.base.changed(files)) if files else self

    def why_closed(self, path: str) -> str | None:
        """Why no draft may write at `path`, if none may."""
        root, parts = self.base.root, path.split("/")
        if path not in self.base and not _NOT_OURS.isdisjoint(part.lower() for part in parts):
            return "it belongs to git or to a dependency, not to the project."
        if root is None:
            return None
        if path in self.base.changes:
            return "it is a test of the user's, from outside the project."
        if os.path.realpath(root / path) != str(root / path):
            return "it is a link, or lies behind one. Edit the file that it leads to."
        if path not in self.base and os.path.lexists(root / path) and not (root / path).is_dir():
            return "a file that is no part of the project is there. Choose another name."
        folders = [root / path, *(root / path).parents][: len(parts)]
        if path not in self.base and any(os.path.exists(f / "pyvenv.cfg") for f in folders):
            return "it is in a virtualenv, not in the project."
        return None


def digest_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def open_folder(root: Path, lent: Iterable[Path] = (), known: Workspace | None = None) -> Workspace:
    """List and digest a folder. Files whose size and time are as in `known` are not read again."""
    if not root.is_dir():
        problem = "is a file; name a folder" if root.exists() else "does not exist"
        raise InputError(f"The project {root} {problem}.")
    root, named = root.resolve(), tuple(lent)
    real_folder = cache(lambda folder: os.path.realpath(os.path.join(root, folder)))
    stamps: dict[str, Stamp] = {}
    outside, secret, unreadable = [], [], []
    for path, is_tracked in list_project(root).items():
        full = os.path.join(root, path)
        folder = posixpath.dirname(path)
        try:
            status = os.lstat(full)
            if real_folder(folder) != os.path.normpath(os.path.join(root, folder)):
                continue
            if stat.S_ISLNK(status.st_mode):
                if Path(os.path.realpath(full)).is_relative_to(root):
                    stamps[path] = Stamp(0, 0, digest_of(os.fsencode(os.readlink(full))))
                else:
                    outside.append(path)
            elif not is_tracked and holds_secrets(path, b"") and file_holds_secrets(Path(full)):
                secret += [] if Path(full) in named else [path]
            elif stat.S_ISREG(status.st_mode):
                stamps[path] = _stamp(full, status, known.stamps.get(path) if known else None)
        except (FileNotFoundError, NotADirectoryError):
            continue  # It is tracked, and has been deleted.
        except OSError:
            unreadable.append(path)
    notices = (
        _left_out(outside, "Links that lead outside the project are left out"),
        _left_out(
            secret, "Untracked files that hold secrets are left out, unless --with names them"
        ),
        _left_out(unreadable, "Files that cannot be read are left out"),
    )
    return Workspace(
        Tree(root, frozenset(stamps), lent=named),
        stamps,
        place_in_repository(root),
        tuple(filter(None, notices)),
    )


def _stamp(path: str, status: os.stat_result, known: Stamp | None) -> Stamp:
    modified = max(status.st_mtime_ns, status.st_ctime_ns)
    if known and known[:2] == (status.st_size, modified):
        return known
    total = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(2**16):
            total.update(chunk)
    return Stamp(status.st_size, modified, total.digest())


def _left_out(paths: list[str], why: str) -> str:
    more = f", and {len(paths) - _MOST_NAMED:,} more" if len(paths) > _MOST_NAMED else ""
    return f"{why}: {printable(', '.join(sorted(paths)[:_MOST_NAMED]))}{more}." if paths else ""

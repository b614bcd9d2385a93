"""Writing changes to disk: all of them or none, and only over what was read."""

import os
import shutil
import uuid
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from indict.schema.errors import InputError
from indict.tools.files import write_successor
from indict.tools.project.tree import Changes
from indict.tools.project.workspace import Workspace, digest_of


def write_changes(workspace: Workspace, changes: Changes) -> None:
    root = workspace.base.root
    if root is None:
        raise InputError("The project is not in a folder, so it cannot be written.")
    expected = {
        root / path: stamp.digest if (stamp := workspace.stamps.get(path)) else None
        for path in changes
    }
    write_files({root / path: data for path, data in changes.items()}, expected)


def write_files(files: Mapping[Path, bytes | None], expected: Mapping[Path, bytes | None]) -> None:
    """Write or delete each of `files`, if each still has its `expected` digest, or is absent.

    Every new file is complete on disk before the first is moved into place. A failure or an
    interrupt after that puts the old ones back.
    """
    path = Path()
    try:
        with ExitStack() as undo, ExitStack() as tidy:
            staged = {}
            for path, data in files.items():
                _check_unchanged(path, expected[path])
                if data is not None:
                    _make_folders(path.parent, undo)
                    staged[path] = _stage(path, data, tidy)
            for path in files:
                _check_unchanged(path, expected[path])
            with ExitStack() as restore:
                for path in files:
                    _swap(path, staged.get(path), restore, tidy)
                restore.pop_all()
            undo.pop_all()
    except OSError as error:
        raise InputError(f"{_shown(path)} was not written: {error.strerror}.") from None


def _check_unchanged(path: Path, digest: bytes | None) -> None:
    found = digest_of(path.read_bytes()) if os.path.lexists(path) else None
    if found != digest or Path(os.path.realpath(path)) != path:
        raise InputError(f"{_shown(path)} changed meanwhile, so nothing was written.")


def _make_folders(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folders(folder.parent, undo)
        folder.mkdir()
        undo.callback(folder.rmdir)


def _spare(path: Path, tidy: ExitStack) -> Path:
    spare = path.with_name(f".indict-{uuid.uuid4().hex}")
    tidy.callback(spare.unlink, missing_ok=True)
    return spare


def _stage(path: Path, data: bytes, tidy: ExitStack) -> Path:
    staged = _spare(path, tidy)
    write_successor(path, staged, data)
    return staged


def _swap(path: Path, staged: Path | None, restore: ExitStack, tidy: ExitStack) -> None:
    if path.exists():
        backup = _spare(path, tidy)
        try:
            os.link(path, backup)
        except OSError:
            shutil.copy2(path, backup)
        restore.callback(os.replace, backup, path)
    else:
        restore.callback(path.unlink, missing_ok=True)
    if staged:
        os.replace(staged, path)
    else:
        path.unlink()


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path

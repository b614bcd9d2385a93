"""Finding the files beneath the paths that a user names, and what to leave out."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from indict.schema.errors import InputError
from indict.tools.files import read_text

VENDORED = "another project's code; --vendored scans it"
_VENDORED = {
    "vendor", "_vendor", "vendored", "third_party", "third-party", "thirdparty", "3rdparty",
    "bower_components", "site-packages", "node_modules",
}  # fmt: skip
_VERSION_CONTROL = {".git", ".hg", ".svn"}

# The patterns of each .gitignore in force, with the folder that they are relative to.
_Ignores = tuple[tuple[Path, GitIgnoreSpec], ...]


class Entry(NamedTuple):
    path: Path
    # Why it is skipped. Empty for a file to scan.
    reason: str = ""
    is_named: bool = False


def entries(paths: list[Path], vendored: bool | None) -> Iterator[Entry]:
    """Each file to scan, and each file or folder to skip. `vendored` is as for `scan_paths`."""
    for path in paths:
        if not os.path.exists(path):
            raise InputError(f"{path} does not exist.")
    # Named files go first, so that a folder which ignores one of them does not skip it.
    for path in paths:
        if not path.is_dir():
            is_left_out = vendored is False and not _VENDORED.isdisjoint(place_of(path).split("/"))
            yield Entry(path, VENDORED if is_left_out else "", is_named=True)
    for path in paths:
        if path.is_dir():
            yield from _walk(path, _inherited_ignores(path.resolve()), bool(vendored))


def place_of(path: Path, folders: Sequence[Path] = ()) -> str:
    """A file's path from the working directory, or else from the one of `folders` that holds it.

    The names of the folders above those say nothing about the file.
    """
    whole = Path(os.path.abspath(path))
    roots = (Path(os.path.abspath(folder)) for folder in (Path(), *folders))
    root = next((root for root in roots if whole.is_relative_to(root)), whole.parent)
    return whole.relative_to(root).as_posix()


def _walk(folder: Path, ignores: _Ignores, with_vendored: bool) -> Iterator[Entry]:
    try:
        listed = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield Entry(folder, f"cannot be read: {error.strerror}")
        return
    real = folder.resolve()
    ignores += _ignores_in(real)
    for entry in listed:
        path = folder / entry.name
        is_folder = entry.is_dir(follow_symlinks=False)
        if entry.name in _VERSION_CONTROL:
            continue
        if _is_ignored(real / entry.name, is_folder, ignores):
            yield Entry(path, "ignored by .gitignore")
        elif entry.is_symlink():
            yield Entry(path, "a symbolic link; name it to scan it")
        elif not is_folder:
            yield Entry(path)
        elif entry.name == "node_modules" or os.path.exists(path / "pyvenv.cfg"):
            yield Entry(path, "installed packages; name the folder to scan it")
        elif entry.name in _VENDORED and not with_vendored:
            yield Entry(path, VENDORED)
        else:
            yield from _walk(path, ignores, with_vendored)


def _inherited_ignores(folder: Path) -> _Ignores:
    """The .gitignore files above `folder`, up to the root of its repository if it is in one."""
    ignores: _Ignores = ()
    for above in (folder, *folder.parents):
        if above != folder:
            ignores = _ignores_in(above) + ignores
        if os.path.exists(above / ".git"):
            # Naming an ignored folder asks for it, and the patterns that hide it would hide all.
            return () if above != folder and _is_ignored(folder, True, ignores) else ignores
    return ()


def _ignores_in(folder: Path) -> _Ignores:
    path = folder / ".gitignore"
    if not os.path.isfile(path):
        return ()
    try:
        lines = read_text(path).text.splitlines()
    except InputError:
        # Without its patterns more is scanned, never less.
        return ()
    return ((folder, GitIgnoreSpec.from_lines(filter(_is_pattern, lines))),)


def _is_pattern(line: str) -> bool:
    """Git passes over a malformed line, where pathspec would refuse the whole file."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _is_ignored(path: Path, is_folder: bool, ignores: _Ignores) -> bool:
    for folder, spec in reversed(ignores):
        relative = path.relative_to(folder).as_posix() + ("/" if is_folder else "")
        verdict = spec.check_file(relative).include
        if verdict is not None:
            return verdict
    return False

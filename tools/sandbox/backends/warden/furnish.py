"""Fills a new box, before any program has run in it.

Nothing is ever written through a link, since links lead to the user's own files.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterator
from typing import Any

BOX = "@INDICT_BOX@"

# A smaller project is copied, which takes no longer and fixes its files for the whole run.
OVERLAY_FROM_FILES = 1000
OVERLAY_FROM_BYTES = 50 * 2**20


class Furnisher:
    def __init__(self, root: str, can_mount: bool, kept: str | None = None) -> None:
        """`kept` holds an earlier box's build products, each under its path in the box."""
        self._kept = kept
        self._root = root
        self._can_mount = can_mount
        self._folders = {root}

    def write(
        self, path: str, data: bytes, mode: int | None = None, modified: int | None = None
    ) -> None:
        """Adds to the file, so that a large one can come in parts."""
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW
        with open(os.open(self._new(path), flags, 0o666), "wb") as file:
            file.write(data)
            file.flush()
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            if modified is not None:
                os.utime(file.fileno(), ns=(modified, modified))

    def link(self, path: str, target: str) -> None:
        """What is already in that place stays."""
        if not os.path.lexists(place := self._new(path)):
            os.symlink(target, place)

    def lay_out(self, layout: dict[str, Any]) -> None:
        for path in layout["folders"]:
            self._folder(f"{self._root}/{path}")
        for path, text in layout["texts"].items():
            mode = 0o755 if text.startswith("#!") else None
            self.write(path, os.fsencode(text.replace(BOX, self._root)), mode)
        for path, target in layout["links"].items():
            self.link(path, target.replace(BOX, self._root))
        loans = layout["loans"]
        if layout["copied"]:
            loans = self._bring_project(**layout["copied"], loans=loans)
        for loan in loans:
            self._lend(**loan)

    def bring_kept(self, place: str) -> bool:
        """Whether the box now has a private view or copy of the kept folder of that path."""
        if not (source := self._kept_for(place)):
            return False
        if not (self._can_mount and self._mount(source, place, [])):
            import shutil

            shutil.copytree(source, f"{self._root}/{place}", symlinks=True, dirs_exist_ok=True)
        return True

    def _kept_for(self, place: str) -> str | None:
        source = f"{self._kept}/{place}"
        return source if self._kept and os.path.isdir(source) else None

    def _bring_project(
        self, source: str, place: str, paths: list[str], loans: list[dict[str, Any]]
    ) -> list[dict[str, Any]]:
        """Returns the loans that are still to be made."""
        if self._can_mount and (self._kept_for(place) or _is_large(source, paths)):
            inner = [loan for loan in loans if loan["place"].startswith(place + "/")]
            if self._overlay_project(source, place, paths, inner):
                return [loan for loan in loans if loan not in inner]
        for path in paths:
            self._copy(source, place, path)
        return loans

    def _overlay_project(
        self, source: str, place: str, paths: list[str], loans: list[dict[str, Any]]
    ) -> bool:
        lent = {loan["place"][len(place) + 1 :]: loan["hidden"] for loan in loans}
        wanted = {*paths, *lent}
        parents = _parents(wanted)
        hidden = [f"{folder}/{path}" for folder, paths in lent.items() for path in paths]
        device = os.stat(source).st_dev
        for path, entry in _entries(source, "", parents.difference(lent)):
            is_folder = entry.is_dir(follow_symlinks=False)
            if not (path in parents or path in lent if is_folder else path in wanted):
                hidden.append(path)
            elif entry.is_symlink():
                self._copy(source, place, path)
            elif not _can_be_overlaid(entry.stat(), device):
                return False
        return self._mount(source, place, hidden, self._kept_for(place))

    def _copy(self, source: str, place: str, path: str) -> None:
        original = f"{source}/{path}"
        try:
            info = os.lstat(original)
        except (FileNotFoundError, NotADirectoryError):
            return
        if stat.S_ISLNK(info.st_mode):
            self.link(f"{place}/{path}", link_target(source, path))
        elif stat.S_ISREG(info.st_mode):
            _copy_file(original, self._new(f"{place}/{path}"), info)

    def _lend(self, source: str, place: str, hidden: list[str], opened: list[str]) -> None:
        self._folder(f"{self._root}/{place}")
        for path in {*opened, *_parents(hidden)}:
            folder = f"{source}/{path}"
            if os.path.isdir(folder) and os.path.realpath(folder) == folder:
                self._folder(f"{self._root}/{place}/{path}")
        if not (self._can_mount and self._mount(source, place, hidden)):
            self._link_entries(source, place, "", {*hidden})

    def _link_entries(self, source: str, place: str, folder: str, hidden: set[str]) -> None:
        for path, entry in _entries(source, folder, ()):
            target = f"{place}/{path}"
            if path in hidden:
                continue
            if entry.is_symlink():
                self.link(target, os.readlink(entry.path))
            elif entry.is_dir() and f"{self._root}/{target}" in self._folders:
                self._link_entries(source, place, path + "/", hidden)
            else:
                self.link(target, entry.path)

    def _mount(self, source: str, place: str, hidden: list[str], added: str | None = None) -> bool:
        from . import overlay

        self._folder(target := f"{self._root}/{place}")
        return overlay.mount(source, target, hidden, f"{self._root}/layers", filter(None, [added]))

    def _new(self, path: str) -> str:
        target = f"{self._root}/{path}"
        self._folder(target.rpartition("/")[0])
        return target

    def _folder(self, path: str) -> None:
        if path in self._folders:
            return
        self._folder(path.rpartition("/")[0])
        if os.path.islink(path):
            raise OSError(f"{os.path.basename(path)} is a link, so no file can be put beneath it")
        if not os.path.isdir(path):
            os.mkdir(path)
        self._folders.add(path)


def link_target(root: str, path: str) -> str:
    """Where a link in a copy of `root` must lead, so that it stays within the copy."""
    link = f"{root}/{path}"
    target = os.readlink(link)
    direct = os.path.normpath(os.path.join(os.path.dirname(path), target))
    real = os.path.realpath(link)
    if direct.startswith(("/", "..")) and (real + "/").startswith(root + "/"):
        return os.path.relpath(real, os.path.dirname(link))
    return target


def _is_large(source: str, paths: list[str]) -> bool:
    if len(paths) >= OVERLAY_FROM_FILES:
        return True
    present = filter(os.path.lexists, (f"{source}/{path}" for path in paths))
    return sum(os.lstat(path).st_size for path in present) >= OVERLAY_FROM_BYTES


def _can_be_overlaid(info: os.stat_result, device: int) -> bool:
    """An overlay shows no other file system, and cannot change what another owner has."""
    user = os.geteuid()
    same_group = user == 0 or info.st_gid == os.getegid()
    return (info.st_dev, info.st_uid) == (device, user) and same_group


def _parents(paths: Collection[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found


def _entries(
    source: str, folder: str, entered: Collection[str]
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    for entry in list(os.scandir(f"{source}/{folder}")):
        path = folder + entry.name
        yield path, entry
        if path in entered and entry.is_dir(follow_symlinks=False):
            yield from _entries(source, path + "/", entered)


def _copy_file(original: str, copy: str, info: os.stat_result) -> None:
    """Keeps the time too, by which make and its kind tell what to build again."""
    reader = os.open(original, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        writer = os.open(copy, os.O_WRONLY | os.O_CREAT | os.O_EXCL)
        try:
            left = info.st_size
            while left > 0 and (sent := os.sendfile(writer, reader, None, left)):
                left -= sent
            os.fchmod(writer, info.st_mode & 0o777)
            os.utime(writer, ns=(info.st_mtime_ns, info.st_mtime_ns))
        finally:
            os.close(writer)
    finally:
        os.close(reader)

"""The box's folder. Programs control what is in it, so no link is ever followed."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

MAX_DEPTH = 64


def write(folder: str, path: str, data: bytes) -> None:
    """Only for a new folder, before any program has run in it."""
    target = os.path.join(folder, path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    with open(target, "wb") as file:
        file.write(data)


def link_files(source: str, target: str) -> None:
    """Mirrors a read-only tree, if there is one, as folders that can take new files."""
    for parent, _, names in os.walk(source):
        mirror = target + parent[len(source) :]
        os.makedirs(mirror, exist_ok=True)
        for name in names:
            os.symlink(f"{parent}/{name}", f"{mirror}/{name}")


def read(folder: str, path: str, limit: int, start: int) -> bytes | None:
    """Only between commands, when nothing can change the folder."""
    target = os.path.normpath(os.path.join(folder, path))
    try:
        direct = target.startswith(folder + "/") and os.path.realpath(target) == target
        if not direct or not stat.S_ISREG(os.lstat(target).st_mode):
            return None
        with open(target, "rb") as file:
            file.seek(start)
            return file.read(limit)
    except (OSError, ValueError):
        return None


def sizes(folder: str, path: str, limit: int) -> dict[str, int]:
    """The first `limit` regular files beneath a path, with their sizes. Only between commands."""
    top = os.path.normpath(os.path.join(folder, path))
    found: dict[str, int] = {}
    if top.startswith(folder + "/") and os.path.realpath(top) == top:
        for parent, _, names in os.walk(top):
            for name in names:
                info = os.lstat(f"{parent}/{name}")
                if stat.S_ISREG(info.st_mode) and len(found) < limit:
                    found[f"{parent}/{name}"[len(top) + 1 :]] = info.st_size
    return found


def usage(folder: str) -> tuple[int, int]:
    """The bytes and the files that the folder holds."""
    blocks = [info.st_blocks for info, _ in _walk(folder, None, 0)]
    return sum(blocks) * 512, len(blocks)


def exceeds(folder: str, max_bytes: int, max_files: int) -> bool:
    """Whether the folder holds too much. Safe while programs are changing it."""
    size = 0
    for count, (info, depth) in enumerate(_walk(folder, None, 0), 1):
        size += info.st_blocks * 512
        if size > max_bytes or count > max_files or depth > MAX_DEPTH:
            return True
    return size > max_bytes


def remove(folder: str) -> None:
    try:
        _remove(folder)
    except (OSError, RecursionError):
        import subprocess

        # These cope with locked folders and with any depth, and follow no links.
        subprocess.run(["chmod", "-R", "u+rwx", folder], check=False)
        subprocess.run(["rm", "-rf", folder], check=False)


def _remove(folder: str) -> None:
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            _remove(entry.path)
        else:
            os.unlink(entry.path)
    os.rmdir(folder)


def _walk(name: str, parent: int | None, depth: int) -> Iterator[tuple[os.stat_result, int]]:
    """Leaves out overlays: what is written to one lies in a folder that is walked."""
    # An entry may vanish at any step.
    with suppress(OSError), _listable(name, parent) as fd, os.scandir(fd) as entries:
        if parent is not None and os.fstat(fd).st_dev != os.fstat(parent).st_dev:
            return
        for entry in entries:
            try:
                info = entry.stat(follow_symlinks=False)
            except OSError:
                continue
            yield info, depth
            if stat.S_ISDIR(info.st_mode):
                yield from _walk(entry.name, fd, depth + 1)


@contextmanager
def _listable(name: str, parent: int | None) -> Iterator[int]:
    """Opens a folder, unlocking it meanwhile if need be: locking must not hide its size."""
    handle = os.open(name, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    path = f"/proc/self/fd/{handle}"
    mode = stat.S_IMODE(os.fstat(handle).st_mode)
    locked = mode & 0o500 != 0o500
    try:
        if locked:
            os.chmod(path, mode | 0o500)
        fd = os.open(path, os.O_RDONLY)
        try:
            yield fd
        finally:
            os.close(fd)
    finally:
        if locked:
            os.chmod(path, mode)
        os.close(handle)

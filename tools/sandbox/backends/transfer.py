"""Sends files to a warden in small batches, so that no side holds many of them at once."""

import base64
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from indict.tools.sandbox.backends.warden.furnish import link_target
from indict.tools.sandbox.layout import ProjectFiles

BATCH_BYTES = 2 * 2**20
_BYTES_PER_PART = 200


class Part(NamedTuple):
    """A file or a piece of one. With `is_link`, `data` is the link's target."""

    path: str
    data: str
    mode: int | None = None
    modified: int | None = None
    is_link: bool = False


def from_memory(files: Mapping[str, bytes], modes: Mapping[str, int]) -> Iterator[Part]:
    for path, data in files.items():
        for start in range(0, len(data) or 1, BATCH_BYTES):
            last = start + BATCH_BYTES >= len(data)
            piece = data[start : start + BATCH_BYTES]
            yield Part(path, _encoded(piece), modes.get(path) if last else None)


def from_disk(files: ProjectFiles) -> Iterator[Part]:
    for path in files.paths:
        original, place = f"{files.source}/{path}", f"{files.place}/{path}"
        try:
            info = os.lstat(original)
        except (FileNotFoundError, NotADirectoryError):
            continue
        if stat.S_ISLNK(info.st_mode):
            yield Part(place, link_target(files.source, path), is_link=True)
        elif stat.S_ISREG(info.st_mode):
            with open(original, "rb") as file:
                while len(piece := file.read(BATCH_BYTES)) == BATCH_BYTES:
                    yield Part(place, _encoded(piece))
            yield Part(place, _encoded(piece), info.st_mode & 0o777, info.st_mtime_ns)


def size_on_disk(files: ProjectFiles | None) -> int:
    """In whole pages, as a file system in memory counts it."""
    size = 0
    for path in files.paths if files else ():
        with suppress(OSError):
            size += os.lstat(f"{files and files.source}/{path}").st_size + 4096
    return size


def batches(parts: Iterable[Part]) -> Iterator[list[Part]]:
    batch: list[Part] = []
    size = 0
    for part in parts:
        batch.append(part)
        size += len(part.data) + _BYTES_PER_PART
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()

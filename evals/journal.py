"""A JSON Lines file of results that survives being killed, and has one writer at a time."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from indict.schema.errors import InputError
from indict.tools import files

Line = dict[str, Any]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


class Journal:
    """Lines by `id`. Only their positions are held in memory.

    A line is appended and synced whole. A later line replaces an earlier one with the same id,
    and `compact` then removes the earlier one, by way of a new file.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._offsets: dict[str, int] = {}
        self._has_waste = False
        self._file: BinaryIO = path.open("a+b")

    def __contains__(self, key: str) -> bool:
        return key in self._offsets

    def __iter__(self) -> Iterator[Line]:
        for offset in list(self._offsets.values()):
            yield json.loads(self._read(offset))

    def get(self, key: str) -> Line | None:
        return json.loads(self._read(self._offsets[key])) if key in self else None

    def add(self, line: Line) -> None:
        with _writing(self.path):
            offset = self._file.seek(0, os.SEEK_END)
            self._file.write(json.dumps({"id": line["id"]} | line).encode() + b"\n")
            self._file.flush()
            os.fsync(self._file.fileno())
        self._index(str(line["id"]), offset)

    def remove(self, keys: Iterable[str]) -> None:
        for key in keys:
            del self._offsets[key]
            self._has_waste = True
        self.compact()

    def compact(self) -> None:
        if not self._has_waste:
            return
        target = self.path.resolve()
        fresh = target.with_name(f".{target.name}.new")
        offsets = {}
        with _writing(self.path):
            with fresh.open("wb") as file:
                shutil.copymode(target, fresh)
                for key, offset in self._offsets.items():
                    offsets[key] = file.tell()
                    file.write(self._read(offset).rstrip(b"\r\n") + b"\n")
                file.flush()
                os.fsync(file.fileno())
            self._file.close()
            fresh.replace(target)
            self._file = target.open("a+b")
        self._offsets, self._has_waste = offsets, False

    def load(self) -> None:
        """Index the file and drop what a kill tore. A file of another kind is left untouched."""
        offset = self._file.seek(0)
        for number, raw in enumerate(self._file, 1):
            try:
                line = json.loads(raw)
            except ValueError:
                line = None
            if isinstance(line, dict) and "id" in line and "input_hash" in line:
                self._index(str(line["id"]), offset)
                self._has_waste |= not raw.endswith(b"\n")
            elif line is None and self._is_torn(raw):
                self._has_waste = True
            else:
                raise InputError(
                    f"{self.path}, line {number}, is not a result that indict wrote, so the file "
                    "was left alone. Name another with --out, or remove that line."
                )
            offset += len(raw)
        self.compact()

    def close(self) -> None:
        self._file.close()

    def _is_torn(self, raw: bytes) -> bool:
        """A kill leaves the start of an object, and a power cut may leave zeros."""
        could_be_ours = bool(self._offsets) or not raw.endswith(b"\n")
        text = raw.strip(b"\x00\r\n")
        return not text or (could_be_ours and text.startswith(b"{"))

    def _index(self, key: str, offset: int) -> None:
        self._has_waste |= key in self._offsets
        self._offsets[key] = offset

    def _read(self, offset: int) -> bytes:
        self._file.seek(offset)
        return self._file.readline()


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file, which results need in order to resume.")
    target = path.resolve()
    # The lock is a file of its own, because compaction replaces the journal's.
    lock = FileLock(target.with_name(f".{target.name}.lock"), blocking=False)
    with _writing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"Another process is writing {path}. Wait for it, or name another --out."
            ) from None
        journal = Journal(path)
    try:
        journal.load()
        try:
            yield journal
        finally:
            journal.compact()
    finally:
        with _writing(path):
            journal.close()
        lock.release()


def write_whole(path: Path, text: str) -> None:
    """Replace `path` in one step, so that a kill leaves the old file or the new."""
    with _writing(path):
        files.write_whole(path, text.encode(errors="backslashreplace"))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Finished results are kept."
        ) from None

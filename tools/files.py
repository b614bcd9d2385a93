"""Reading the files that users bring, and writing the ones that they ask for."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from indict.schema.errors import InputError
from indict.schema.text import MAX_INPUT_BYTES, Decoded, decode

# The folder is not ours to change, or the file is mounted on its own, as in a container.
_CANNOT_BE_REPLACED = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY)


def read_bytes(path: Path, limit: int = MAX_INPUT_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder; name a file.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 1000:,} KB.")
    return data


def read_text(path: Path, limit: int = MAX_INPUT_BYTES) -> Decoded:
    return decode(read_bytes(path, limit), str(path))


def read_probe_files(paths: Iterable[Path], root: Path | None = None) -> dict[str, str]:
    """Each probe's text, by its path in the project at `root`, or else by its name."""
    probes: dict[str, str] = {}
    for path in paths:
        is_inside = root is not None and path.resolve().is_relative_to(root.resolve())
        name = (
            path.resolve().relative_to(root.resolve()).as_posix()
            if root and is_inside
            else path.name
        )
        text = read_text(path).text
        if probes.setdefault(name, text) != text:
            raise InputError(f"Two probes are named {name}. Rename one.")
    return probes


def write_whole(path: Path, data: bytes) -> None:
    """Replace `path` in one step, so that a full disk or a kill leaves the old file or the new.

    A link is followed, and the file keeps its mode and owner. A failure raises `OSError`.
    """
    is_stream = path.absolute().parent in (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
    if is_stream or (path.exists() and not path.is_file()):
        with path.open("ab") as stream:
            stream.write(data)
        return
    target = Path(os.path.realpath(path))
    try:
        _replace(target, data)
    except OSError as error:
        if error.errno not in _CANNOT_BE_REPLACED or not target.is_file():
            raise
        _overwrite(target, data)


def write_successor(target: Path, fresh: Path, data: bytes) -> None:
    """Make the file `fresh`, on disk and with `target`'s mode and owner, ready to replace it."""
    with fresh.open("xb") as file:
        if target.exists():
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(fresh, target.stat().st_uid, target.stat().st_gid)
            shutil.copymode(target, fresh)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _replace(target: Path, data: bytes) -> None:
    fresh = target.with_name(f".indict-{uuid.uuid4().hex}")
    try:
        write_successor(target, fresh, data)
        fresh.replace(target)
    finally:
        with suppress(OSError):
            fresh.unlink()


def _overwrite(target: Path, data: bytes) -> None:
    """Write in place. The file grows first, so that a lack of room is met before any loss."""
    size = target.stat().st_size
    try:
        with target.open("ab") as file:
            file.write(data[size:])
    except OSError:
        os.truncate(target, size)
        raise
    with target.open("r+b") as file:
        file.write(data[:size])
        file.truncate(len(data))

"""Shows a folder of the host in the box through an overlay, which keeps what is written apart."""

from __future__ import annotations

import ctypes
import os
import stat
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack

MS_NOSUID, MS_NODEV = 2, 4


def mount(
    source: str, place: str, hidden: Iterable[str], layers: str, added: Iterable[str] = ()
) -> bool:
    """Shows `source`, less `hidden` and with the `added` folders, beneath what `place` holds.

    False, with `place` as it was, where the kernel or the file system allows no overlay.
    """
    os.makedirs(layers, exist_ok=True)
    own = tempfile.mkdtemp(dir=layers)
    mask, upper, work = f"{own}/mask", f"{own}/upper", f"{own}/work"
    os.mkdir(mask)
    os.mkdir(work)
    try:
        for path in hidden:
            os.makedirs(os.path.dirname(f"{mask}/{path}"), exist_ok=True)
            # An overlay reads this device as "no such file".
            os.mknod(f"{mask}/{path}", stat.S_IFCHR, 0)
    except PermissionError:
        return False
    os.rename(place, upper)
    os.mkdir(place)
    if _mount(place, [*added, mask, source, upper, work]):
        return True
    os.rename(upper, place)
    return False


def _mount(place: str, folders: list[str]) -> bool:
    with ExitStack() as stack:
        # By descriptor, since a comma or a colon in a path would be read as a separator.
        names = []
        for folder in folders:
            fd = os.open(folder, os.O_PATH | os.O_DIRECTORY)
            stack.callback(os.close, fd)
            names.append(f"/proc/self/fd/{fd}")
        # Without `volatile`, the end of each box would wait for the whole disk to be flushed.
        *lower, upper, work = names
        options = f"lowerdir={':'.join(lower)},upperdir={upper},workdir={work},volatile,"
        options += "userxattr" if os.geteuid() else "redirect_dir=on"
        flags = ctypes.c_ulong(MS_NOSUID | MS_NODEV)
        libc = ctypes.CDLL(None)
        return not libc.mount(b"overlay", os.fsencode(place), b"overlay", flags, options.encode())

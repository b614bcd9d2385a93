"""Rules for the system calls that Landlock and sandlock's own filter let through.

Without them a program could change the mode, owner and times of any of the user's files, lower
the limits of the user's processes, and reach the network by MPTCP or TCP Fast Open.
"""

from __future__ import annotations

import ctypes
import errno
import os
import signal
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from sandlock import ExceptionPolicy, Handler, HandlerCtx, NotifAction

AF_UNIX, AF_INET, AF_INET6 = 1, 2, 10
AT_FDCWD, AT_SYMLINK_NOFOLLOW = -100, 0x100
SA_RESTART = 0x10000000

# Returns the call's result, or None to let the kernel carry it out. Raises OSError to refuse it.
Decide = Callable[[HandlerCtx], "int | None"]


class Rule(Handler):  # type: ignore[misc]
    on_exception = ExceptionPolicy.DENY_EPERM

    def __init__(self, decide: Decide) -> None:
        self._decide = decide

    def handle(self, call: HandlerCtx) -> NotifAction:
        try:
            result = self._decide(call)
        except OSError as error:
            return NotifAction.errno(error.errno)
        return NotifAction.continue_() if result is None else NotifAction.returns(result)


def rules(folder: str, private_network: bool, absent: list[str]) -> list[tuple[str, Rule]]:
    files = _Metadata(folder)
    table: dict[str, Decide] = {
        "socket": partial(_socket, private_network),
        "rt_sigaction": _restart_after_sigchld,
        "fchmod": lambda call: files.chmod(call, call.args[0], 0, call.args[1]),
        "fchmodat": lambda call: files.chmod(call, *call.args[:3]),
        "fchmodat2": lambda call: files.chmod(call, *call.args[:4]),
        "fchown": lambda call: files.chown(call, call.args[0], 0, *call.args[1:3]),
        "fchownat": lambda call: files.chown(call, *call.args[:5]),
        "utimensat": lambda call: files.utime(call, *call.args[:4]),
        "prlimit64": _on_itself,
        "setpriority": partial(_on_itself, kind=0),
        "ioprio_set": partial(_on_itself, kind=1),
    }
    for name in ("affinity", "attr", "param", "scheduler"):
        table[f"sched_set{name}"] = _on_itself
    # Libraries do without these when the file system seems to. fallocate would fill a disk
    # faster than the warden measures it.
    table["fallocate"] = table["file_setattr"] = _unsupported
    # Message queues are shared with the host, and outlive their makers.
    table["mq_open"] = table["mq_unlink"] = _unsupported
    for verb in ("set", "remove"):
        for name in (f"{verb}xattr", f"l{verb}xattr", f"f{verb}xattr", f"{verb}xattrat"):
            table[name] = _unsupported
    if os.uname().machine == "x86_64":
        table["chmod"] = lambda call: files.chmod(call, AT_FDCWD, *call.args[:2])
        table["chown"] = lambda call: files.chown(call, AT_FDCWD, *call.args[:3])
        table["lchown"] = lambda call: files.chown(
            call, AT_FDCWD, call.args[0], call.args[1], call.args[2], AT_SYMLINK_NOFOLLOW
        )
        table["utime"] = table["utimes"] = table["futimesat"] = _unsupported
    if absent:
        name, position = ("access", 0) if os.uname().machine == "x86_64" else ("faccessat", 1)
        table[name] = partial(_unless_absent, absent, position)
    return [(name, Rule(decide)) for name, decide in table.items()]


def _refusal(code: int) -> OSError:
    return OSError(code, os.strerror(code))


def _int(register: int) -> int:
    return ctypes.c_int(register).value


def _unsupported(call: HandlerCtx) -> None:
    raise _refusal(errno.EOPNOTSUPP)


def _socket(private_network: bool, call: HandlerCtx) -> None:
    # sandlock keeps Unix sockets within the folder.
    family = _int(call.args[0])
    if family != AF_UNIX and not (private_network and family in (AF_INET, AF_INET6)):
        raise _refusal(errno.ENETDOWN)


def _unless_absent(absent: list[str], position: int, call: HandlerCtx) -> None:
    if call.read_cstr(call.args[position], 4096) in absent:
        raise _refusal(errno.ENOENT)


def _restart_after_sigchld(call: HandlerCtx) -> None:
    """A call that is waiting for sandlock can be interrupted, even a fork or a close.

    Shells do not expect that, and a pipeline would fail whenever one of its parts ended early.
    """
    number, action = call.args[:2]
    flags = action + struct.calcsize("P")
    if _int(number) == signal.SIGCHLD and action and (found := call.read(flags, 8)):
        call.write(flags, struct.pack("Q", struct.unpack("Q", found)[0] | SA_RESTART))


def _on_itself(call: HandlerCtx, kind: int | None = None) -> None:
    """`kind` is the first argument that means "one process", in calls that can name many."""
    if kind is not None and _int(call.args[0]) != kind:
        raise _refusal(errno.EPERM)
    target = _int(call.args[0 if kind is None else 1])
    if target and not os.path.exists(f"/proc/{call.pid}/task/{target}"):
        raise _refusal(errno.EPERM)


class _Metadata:
    """Changes a file on a program's behalf, if it is in the folder.

    The warden acts on the very file that it checked. Letting the call go on after a check would
    let another thread swap the path in between.
    """

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def chmod(self, call: HandlerCtx, base: int, path: int, mode: int, flags: int = 0) -> int:
        with self._open(call, base, path, flags) as file:
            os.chmod(file, mode & 0o1777)
        return 0

    def chown(
        self, call: HandlerCtx, base: int, path: int, user: int, group: int, flags: int = 0
    ) -> int:
        with self._open(call, base, path, flags) as file:
            os.chown(file, _int(user), _int(group))
        return 0

    def utime(self, call: HandlerCtx, base: int, path: int, times: int, flags: int) -> int:
        pair = call.read(times, struct.calcsize("4l")) if times else None
        with self._open(call, base, path, flags) as file:
            if ctypes.CDLL(None, use_errno=True).utimensat(AT_FDCWD, file.encode(), pair, 0):
                raise _refusal(ctypes.get_errno())
        return 0

    @contextmanager
    def _open(self, call: HandlerCtx, base: int, path: int, flags: int) -> Iterator[str]:
        name = call.read_cstr(path, 4096) if path else ""
        if name is None:
            raise _refusal(errno.EFAULT)
        process = f"/proc/{call.pid}"
        start = f"{process}/cwd" if _int(base) == AT_FDCWD else f"{process}/fd/{_int(base)}"
        if name.startswith("/proc/self/"):
            name = process + name.removeprefix("/proc/self")
        follow = os.O_NOFOLLOW if name and flags & AT_SYMLINK_NOFOLLOW else 0
        fd = os.open(os.path.join(start, name) if name else start, os.O_PATH | follow)
        try:
            file = f"/proc/self/fd/{fd}"
            if not (os.readlink(file) + "/").startswith(self._folder + "/"):
                raise _refusal(errno.EPERM)
            yield file
        finally:
            os.close(fd)

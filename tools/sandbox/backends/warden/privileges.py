"""What the warden changes about itself before it starts commands on the host."""

from __future__ import annotations

import ctypes
import errno
import fcntl
import os
import struct

CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWNET = 0x20000, 0x10000000, 0x40000000
MS_BIND, MS_REC, MS_PRIVATE = 0x1000, 0x4000, 0x40000
AF_INET, SOCK_DGRAM, SIOCSIFFLAGS, IFF_UP = 2, 2, 0x8914, 1
CAPABILITY_VERSION_3, CAP_DAC_READ_SEARCH = 0x20080522, 2
PR_SET_NO_NEW_PRIVS = 38
LANDLOCK_CREATE_RULESET, LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT_SELF = 444, 445, 446
LANDLOCK_MAKE_SOCK, LANDLOCK_REFER, LANDLOCK_PATH_BENEATH = 1 << 9, 1 << 13, 1
PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2
SECCOMP_RET_ERRNO, SECCOMP_RET_ALLOW = 0x50000, 0x7FFF0000
BPF_LOAD, BPF_JUMP_IF_EQUAL, BPF_RETURN = 0x20, 0x15, 0x06
IOCTL = {"x86_64": 16, "aarch64": 29, "riscv64": 29}
# FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR and FS_IOC_ENABLE_VERITY work on a file opened for reading.
FILE_ATTRIBUTE_IOCTLS = (0x40086602, 0x401C5820, 0x40806685)


def enter_namespaces(shared_memory: str) -> None:
    """Takes a network with only a loopback of its own, and that folder as /dev/shm.

    Containment does not rest on this. It lets servers listen and multiprocessing make locks,
    both of which are refused where the system allows no namespaces.
    """
    user, group = os.geteuid(), os.getegid()
    _call("unshare", CLONE_NEWNS | CLONE_NEWNET | (CLONE_NEWUSER if user else 0))
    if user:
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    _call("mount", None, b"/", None, ctypes.c_ulong(MS_REC | MS_PRIVATE), None)
    _call("mount", os.fsencode(shared_memory), b"/dev/shm", None, ctypes.c_ulong(MS_BIND), None)
    handle = _call("socket", AF_INET, SOCK_DGRAM, 0)
    fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    os.close(handle)


def show_at(folder: str, place: str) -> None:
    """Only after `enter_namespaces`, so that no other process sees the change."""
    _call("mount", os.fsencode(folder), os.fsencode(place), None, ctypes.c_ulong(MS_BIND), None)


def drop_capabilities() -> None:
    """Root keeps only the right to read other users' toolchains, within Landlock's rules."""
    header = struct.pack("Ii", CAPABILITY_VERSION_3, 0)
    held = ctypes.create_string_buffer(24)
    _call("capget", header, held)
    kept = [bits & (1 << CAP_DAC_READ_SEARCH) for bits in struct.unpack_from("3I", held)]
    _call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("capset", header, struct.pack("6I", *kept, 0, 0, 0))


def keep_sockets_within(folder: str) -> None:
    """sandlock binds sockets on a program's behalf, and would make their files anywhere."""
    # Any ruleset forbids moving files between folders unless it grants that.
    rights = LANDLOCK_MAKE_SOCK | LANDLOCK_REFER
    ruleset = _call("syscall", LANDLOCK_CREATE_RULESET, struct.pack("Q", rights), 8, 0)
    beneath = os.open(folder, os.O_PATH)
    rule = struct.pack("=Qi", rights, beneath)
    _call("syscall", LANDLOCK_ADD_RULE, ruleset, LANDLOCK_PATH_BENEATH, rule, 0)
    _call("syscall", LANDLOCK_RESTRICT_SELF, ruleset, 0)
    os.close(beneath)
    os.close(ruleset)


def forbid_file_attributes() -> None:
    """In the kernel, and not by a rule of ours, because Python calls ioctl for every file it opens.

    sandlock's own filter ends a program that makes another architecture's calls.
    """
    count = len(FILE_ATTRIBUTE_IOCTLS)
    # Each step is an operation, how many steps to skip if it holds and if not, and its operand.
    steps = [
        (BPF_LOAD, 0, 0, 0),  # The call's number.
        (BPF_JUMP_IF_EQUAL, 0, count + 1, IOCTL[os.uname().machine]),
        (BPF_LOAD, 0, 0, 24),  # The low half of its second argument.
        *((BPF_JUMP_IF_EQUAL, count - n, 0, one) for n, one in enumerate(FILE_ATTRIBUTE_IOCTLS)),
        (BPF_RETURN, 0, 0, SECCOMP_RET_ALLOW),
        (BPF_RETURN, 0, 0, SECCOMP_RET_ERRNO | errno.EPERM),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    _call("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0, 0)


def _call(name: str, *arguments: object) -> int:
    result: int = getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments)
    if result < 0:
        raise OSError(f"{name} failed: {os.strerror(ctypes.get_errno())}")
    return result

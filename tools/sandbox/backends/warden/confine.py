"""The warden on the host, where each command is confined by Landlock through sandlock."""

from __future__ import annotations

import asyncio  # noqa: F401 (sandlock would import it anew in every fork)
import json
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from typing import NoReturn

import sandlock

from . import builds, caps, folder, privileges, syscalls
from .processes import Family, adopt_orphans
from .serve import Warden, serve

DEVICES = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"]
# Runtimes size their pools by the processors they see, and would pass the caps on a large machine.
PROCESSORS = 4


def on_host() -> None:
    """Forks a warden for each plan on standard input, one after another, and cleans up after it.

    Staying for the next box saves loading Python and sandlock, which takes longer than most runs.
    """
    if (found := sandlock.landlock_abi_version()) < sandlock.min_landlock_abi():
        sys.exit(f"it needs Linux 6.12 or later with Landlock on (found ABI {max(found, 0)})")
    os.chdir("/")
    adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    while line := sys.stdin.buffer.readline().strip():
        plan = json.loads(line)
        family = Family()
        os.mkdir(plan["root"], 0o700)
        try:
            print("{}", flush=True)
            warden = os.fork() or _become_warden(**plan)
            failed = os.waitpid(warden, 0)[1]
            if not failed and os.path.isdir(f"{plan['root']}/{builds.KEPT}"):
                _hold_build(plan["root"])
                return
        finally:
            family.end()
            folder.remove(plan["root"])
        if failed:
            sys.exit(1)
        with suppress(BrokenPipeError):
            print("{}", flush=True)


def _hold_build(root: str) -> None:
    """Removes all but the kept build, and waits until the host lets go of it, or dies."""
    for entry in list(os.scandir(root)):
        if entry.name != builds.KEPT and entry.is_dir(follow_symlinks=False):
            folder.remove(entry.path)
    with suppress(BrokenPipeError):
        print("{}", flush=True)
        sys.stdin.buffer.readline()


def _become_warden(
    root: str,
    readable: list[str],
    absent: list[str],
    files: dict[str, str],
    links: dict[str, str],
    namespaces: bool,
    env: dict[str, str],
    earlier: str | None,
) -> NoReturn:
    """`earlier` is the root of the box whose kept build this one starts with."""
    try:
        _lay_out(f"{root}/tools", files, links)
        if namespaces:
            os.mkdir(f"{root}/shm")
            privileges.enter_namespaces(f"{root}/shm")
        kept = os.open(f"{earlier}/{builds.KEPT}", os.O_PATH) if earlier else None
        if earlier and namespaces:
            # A build holds the paths that it was made at, so this box takes the same ones.
            privileges.show_at(root, earlier)
            env = {name: value.replace(root, earlier) for name, value in env.items()}
            root = earlier
        launch = partial(_launch, root, readable, absent, namespaces)
        seal = partial(_seal, root, kept)
        products = None if kept is None else f"/proc/self/fd/{kept}"
        serve(Warden(root, launch, env, [0], can_mount=namespaces, seal=seal, kept=products))
        os._exit(0)
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        os._exit(1)


def _seal(root: str, kept: int | None) -> None:
    if kept is not None:
        os.close(kept)
    privileges.drop_capabilities()
    privileges.keep_sockets_within(root)
    privileges.forbid_file_attributes()


def _lay_out(tools: str, files: dict[str, str], links: dict[str, str]) -> None:
    for path, text in files.items():
        folder.write(tools, path, os.fsencode(text))
    for path, target in links.items():
        os.makedirs(os.path.dirname(f"{tools}/{path}"), exist_ok=True)
        os.symlink(target, f"{tools}/{path}")


def _launch(
    root: str,
    readable: list[str],
    absent: list[str],
    namespaces: bool,
    argv: list[str],
    env: dict[str, str],
    cwd: str,
    limits: caps.Caps,
) -> int:
    # What sandlock does on a program's behalf starts from the warden's working directory.
    os.chdir(cwd)
    work = f"{root}/work"
    writable = [work, f"{root}/stdout", f"{root}/stderr", *DEVICES]
    sandbox = sandlock.Sandbox(
        # sandlock gives each process its own /proc/self, and no other's.
        fs_readable=["/proc/self", *filter(os.path.exists, [f"{root}/tools", *readable])],
        fs_writable=[*filter(os.path.exists, writable), *(["/dev/shm"] if namespaces else [])],
        net_allow=["*:*"] if namespaces else [],
        net_allow_bind=["*"] if namespaces else [],
        max_processes=limits.processes + 32,
        num_cpus=min(PROCESSORS, len(os.sched_getaffinity(0))),
        cwd=cwd,
        clean_env=True,
        env=env,
    )
    result = sandbox.run_with_handlers(argv, syscalls.rules(work, namespaces, absent))
    if result.error:
        raise RuntimeError(result.error)
    if result.reason == sandlock.ExitReason.EXITED:
        return int(result.exit_code)
    return -int(result.signal if result.signal > 0 else signal.SIGKILL)

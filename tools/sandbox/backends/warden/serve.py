"""The warden's requests: one line of JSON each, and one in reply.

`put` and `open` fill the box. After them come `run`, `read` and `sizes`, and last `keep`.
"""

from __future__ import annotations

import binascii
import ctypes
import json
import os
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from . import builds, caps, folder
from .furnish import BOX, Furnisher
from .processes import adopt_orphans
from .watch import Abandoned, Run

PR_SET_DUMPABLE = 4

Message = dict[str, Any]
# Runs argv with an environment in a folder, and returns its exit code.
Launch = Callable[[list[str], dict[str, str], str, caps.Caps], int]

# sandlock would collect a command's output without limit, so the command is sent to our pipes.
REDIRECT = 'exec </dev/null >"$1/stdout" 2>"$1/stderr"; shift; exec "$@"'


class Missing(Exception):
    """A program is not on the box's PATH."""


class Warden:
    """`root` holds the folder and, beside it, what the warden needs for the folder's commands."""

    def __init__(
        self,
        root: str,
        launch: Launch,
        env: dict[str, str],
        lifeline: list[int],
        can_mount: bool = False,
        seal: Callable[[], None] = lambda: None,
        kept: str | None = None,
    ) -> None:
        """`seal` gives up the rights that are needed only to fill the box."""
        self._root = root
        self._furnisher = Furnisher(root, can_mount, kept)
        self._seal = seal
        self._held = (0, 0)
        self._folder = f"{root}/work"
        self._launch = launch
        self._lifeline = lifeline
        self._env = {
            **env,
            "HOME": f"{self._folder}/.home",
            "TMPDIR": f"{self._folder}/.tmp",
            "USER": "sandbox",
            "LANG": "C.UTF-8",
            # Or what a program had printed would die with it at a cap.
            "PYTHONUNBUFFERED": "1",
            # LeakSanitizer needs ptrace, and fails every program without it.
            "LSAN_OPTIONS": "detect_leaks=0",
        }
        adopt_orphans()
        _lower(resource.RLIMIT_CORE, 0)
        # Should the machine run short between two measurements, the box goes first.
        with suppress(OSError), open("/proc/self/oom_score_adj", "w") as file:
            file.write("1000")

    def answer(self, request: Message) -> None:
        action: Callable[..., Message] = getattr(self, request.pop("action"))
        try:
            reply = action(**request)
        except Missing as missing:
            reply = {"missing": str(missing)}
        except (OSError, RuntimeError, ValueError) as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), flush=True)

    def put(self, parts: list[list[Any]]) -> Message:
        os.makedirs(self._root, exist_ok=True)
        for path, data, mode, modified, is_link in parts:
            if is_link:
                self._furnisher.link(path, data)
            else:
                self._furnisher.write(path, binascii.a2b_base64(data), mode, modified)
        return {}

    def open(self, parts: list[list[Any]], programs: list[str], layout: Message | None) -> Message:
        for program in programs:
            self._require(program, self._env)
        self.put(parts)
        os.makedirs(self._env["HOME"], exist_ok=True)
        os.makedirs(self._env["TMPDIR"], exist_ok=True)
        if layout:
            self._furnisher.lay_out(layout)
            # A kept cache has all that the standard one has.
            is_warm = self._furnisher.bring_kept(builds.GO_CACHE)
            programs += [name for name in layout["cached"] if not (is_warm and name == "go")]
        # What a program should find in HOME, such as a build cache, in a folder of its name.
        if homes := self._env.get("INDICT_HOMES"):
            for program in programs:
                folder.link_files(f"{homes}/{program}", self._env["HOME"])
        os.mkfifo(f"{self._root}/stdout")
        os.mkfifo(f"{self._root}/stderr")
        if layout:
            self._held = folder.usage(self._root)
        self._seal()
        return {"folder": self._folder}

    def run(
        self,
        argv: list[str],
        timeout: float,
        env: dict[str, str],
        memory_mb: int,
        path: list[str],
        project: str | None,
    ) -> Message:
        env = {**self._env, "PATH": ":".join([*path, self._env["PATH"]]), **env}
        env = {name: value.replace(BOX, self._root) for name, value in env.items()}
        if "/" not in argv[0]:
            self._require(argv[0], env)
        limits = caps.PROJECT if project else caps.ONE_FILE
        _lower(resource.RLIMIT_FSIZE, limits.disk_bytes + 2**20)
        _lower(resource.RLIMIT_NOFILE, limits.open_files)
        limits = limits._replace(
            disk_bytes=limits.disk_bytes + self._held[0], files=limits.files + self._held[1]
        )
        cwd = f"{self._root}/{project}" if project else self._folder
        argv = ["/bin/sh", "-c", REDIRECT, "sh", self._root, *argv]
        return Run(self._root, timeout, memory_mb, limits).watch(
            lambda: self._launch(argv, env, cwd, limits), self._lifeline
        )

    def read(self, path: str, limit: int, start: int) -> Message:
        data = folder.read(self._folder, path, limit, start)
        return {"data": None if data is None else binascii.b2a_base64(data).decode()}

    def sizes(self, path: str, limit: int) -> Message:
        return {"sizes": folder.sizes(self._folder, path, limit)}

    def keep(self, project: str) -> Message:
        try:
            return {"kept": builds.set_aside(self._root, project)}
        except (OSError, RecursionError):
            # Later boxes then build from cold, and the command's result stands.
            return {"kept": False}

    def _require(self, program: str, env: dict[str, str]) -> None:
        places = env["PATH"].split(":")
        if not any(os.access(f"{place}/{program}", os.X_OK) for place in places):
            raise Missing(program)


def serve(warden: Warden) -> None:
    """Answers until standard input ends or gives an empty line."""
    with suppress(Abandoned, BrokenPipeError):
        while line := sys.stdin.buffer.readline().strip():
            warden.answer(json.loads(line))


def in_container(root: str) -> None:
    """As process 1, which the container's other processes cannot signal if it has no handlers."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # They have the same user, and must not reach its memory or its pipes either.
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    serve(Warden(root, _launch_plainly, dict(os.environ), lifeline=[0]))


def in_virtual_machine(root: str, request: str) -> None:
    """Answers the one request that a file holds."""
    with open(request, "rb") as file:
        message = json.load(file)
    Warden(root, _launch_plainly, dict(os.environ), lifeline=[]).answer(message)


def _launch_plainly(argv: list[str], env: dict[str, str], cwd: str, _: caps.Caps) -> int:
    import subprocess

    return subprocess.run(argv, env=env, cwd=cwd, start_new_session=True, check=False).returncode


def _lower(limit: int, value: int) -> None:
    hard = resource.getrlimit(limit)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(limit, (value, value))

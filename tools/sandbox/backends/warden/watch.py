"""Runs one command and stops it at the first cap that it passes."""

from __future__ import annotations

import os
import select
import threading
import time
from collections.abc import Callable

from . import caps, folder
from .processes import Family

TICKS_A_WALK = 5


class Abandoned(Exception):
    """The host no longer wants the box."""


class Stream:
    """A named pipe that a command writes to, of which the head and tail are kept."""

    def __init__(self, path: str) -> None:
        # Open for writing too, so that it never reads as ended.
        self._fd = os.open(path, os.O_RDWR | os.O_NONBLOCK)
        self._kept = bytearray()
        self.size = 0

    def fileno(self) -> int:
        return self._fd

    def drain(self) -> None:
        try:
            chunk = os.read(self._fd, 2**20)
        except BlockingIOError:
            return
        self.size += len(chunk)
        self._kept += chunk
        del self._kept[caps.KEPT_BYTES : -caps.KEPT_BYTES]

    def finish(self) -> str:
        os.close(self._fd)
        if omitted := self.size - len(self._kept):
            note = f"\n[{omitted:,} bytes omitted]\n".encode()
            self._kept[caps.KEPT_BYTES : caps.KEPT_BYTES] = note
        return self._kept.decode(errors="replace")


class Run:
    def __init__(self, root: str, timeout: float, memory_mb: int, limits: caps.Caps) -> None:
        self._root = root
        self._caps = limits
        self._timeout = timeout
        self._memory = memory_mb * 2**20
        self._streams = [Stream(f"{root}/stdout"), Stream(f"{root}/stderr")]
        self._family = Family()
        self._started = time.monotonic()
        self._next_walk = self._started + TICKS_A_WALK * limits.tick
        self._outcome: int | Exception = RuntimeError("the command did not start")

    def watch(self, launch: Callable[[], int], lifeline: list[int]) -> dict[str, object]:
        """`launch` blocks until the command exits. Any input on `lifeline` abandons it."""
        exited, exiting = os.pipe()
        thread = threading.Thread(target=self._launch, args=(launch, exiting))
        thread.start()
        try:
            stopped_by = self._wait(exited, lifeline)
            seconds = time.monotonic() - self._started
        finally:
            # The launcher reaps its own child, so it must finish before the rest are reaped.
            while not select.select([exited], [], [], 0)[0]:
                self._family.kill()
                thread.join(0.005)
            os.close(exited)
            self._family.end()
        for stream in self._streams:
            stream.drain()
        stopped_by = stopped_by or self._passed_output_cap() or self._passed_disk_cap()
        stdout, stderr = (stream.finish() for stream in self._streams)
        if isinstance(self._outcome, Exception) and not stopped_by:
            raise self._outcome
        return {
            "exit_code": None if stopped_by else self._outcome,
            "stdout": stdout,
            "stderr": stderr,
            "seconds": seconds,
            "stopped_by": stopped_by,
        }

    def _launch(self, launch: Callable[[], int], exiting: int) -> None:
        try:
            self._outcome = launch()
        except Exception as error:
            self._outcome = error
        finally:
            os.close(exiting)

    def _wait(self, exited: int, lifeline: list[int]) -> str | None:
        streams = {stream.fileno(): stream for stream in self._streams}
        next_tick = self._started + self._caps.tick
        while True:
            pause = max(0.0, next_tick - time.monotonic())
            ready = select.select([exited, *lifeline, *streams], [], [], pause)[0]
            if any(fd in ready for fd in lifeline):
                raise Abandoned
            if exited in ready:
                return self._passed_process_caps()
            for fd in ready:
                streams[fd].drain()
            if cap := self._passed_output_cap():
                return cap
            now = time.monotonic()
            if now >= next_tick:
                next_tick = now + self._caps.tick
                if cap := self._passed_process_caps():
                    return cap
                if now >= self._next_walk and (cap := self._passed_disk_cap()):
                    return cap
                if now - self._started >= self._timeout:
                    return "time"

    def _passed_output_cap(self) -> str | None:
        return "output" if sum(s.size for s in self._streams) > self._caps.output_bytes else None

    def _passed_process_caps(self) -> str | None:
        self._family.refresh()
        processes, threads = len(self._family.pids), self._family.threads
        if processes > self._caps.processes or threads > self._caps.threads:
            return "processes"
        return "memory" if self._family.uses_more_memory_than(self._memory) else None

    def _passed_disk_cap(self) -> str | None:
        began = time.thread_time()
        room = self._caps.disk_bytes - self._family.unlinked_bytes()
        full = folder.exceeds(self._root, room, self._caps.files)
        # A large folder is walked less often, so that the walk leaves time for the program.
        pause = max(TICKS_A_WALK * self._caps.tick, 20 * (time.thread_time() - began))
        self._next_walk = time.monotonic() + pause
        return "disk" if full else None

"""A warden in a child process, reached through its standard input and output.

Plain threads do the waiting. Event loops differ too much in their subprocess support (uvloop
cannot spawn from two threads at once), and the loop's own few threads must not sit out long runs.
"""

import _thread
import asyncio
import subprocess
import tempfile
import threading
import weakref
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import IO

from indict.tools.sandbox.backend import Box, KeptBuild, SandboxUnavailable
from indict.tools.sandbox.backends.protocol import WardenBox
from indict.tools.sandbox.layout import Layout

SECONDS_TO_PREPARE = 300
SECONDS_TO_EXIT = 20
MAX_SPARES = 4


@dataclass(frozen=True)
class Launch:
    argv: Sequence[str]
    # Sent, and acknowledged with a line, before the first request.
    first_line: bytes
    # Clears up after a warden that did not exit in good order.
    salvage: Callable[[], object]
    env: Mapping[str, str] | None = None
    # Whether the child acknowledges the end of its box, and then waits for another first line.
    reusable: bool = False
    # Picks why the child died from the lines of its stderr.
    cause: Callable[[list[str]], str] = lambda lines: lines[-1][:300]


class WardenDied(SandboxUnavailable):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The sandbox stopped ({cause}); run `indict doctor`.")
        self.cause = cause


@asynccontextmanager
async def open_box(
    prepare: Callable[[], Launch],
    files: Mapping[str, bytes],
    programs: Sequence[str],
    layout: Layout | None,
    *,
    shares_disk: bool,
) -> AsyncIterator[Box]:
    """`prepare` may block."""
    pipe = _Pipe(prepare)
    try:
        box = WardenBox(pipe.exchange, pipe.hold if shares_disk else None)
        await box.fill(files, programs, layout, SECONDS_TO_PREPARE, shares_disk)
        yield box
    finally:
        await pipe.close()


class _Pipe:
    def __init__(self, prepare: Callable[[], Launch]) -> None:
        self._prepare = prepare
        # One thread waits for a reply, and the other can end the warden meanwhile.
        self._threads = ThreadPoolExecutor(2, "indict-box")
        self._starting = threading.Lock()
        self._started: tuple[Launch, _Child] | None = None
        self._awaiting_reply = False
        self._closed = False

    async def exchange(self, request: bytes, seconds: float) -> bytes:
        if self._closed:
            raise WardenDied("its box was closed")
        self._awaiting_reply = True
        try:
            async with asyncio.timeout(seconds):
                reply = await asyncio.wrap_future(self._threads.submit(self._exchange, request))
        except TimeoutError:
            await self.close()
            raise WardenDied("it no longer answered") from None
        except asyncio.CancelledError:
            await self.close()
            raise
        self._awaiting_reply = False
        return reply

    async def hold(self, root: str) -> KeptBuild | None:
        """Ends the box, and hands its child over to the build that the child now holds."""
        assert self._started
        await self.exchange(b"", SECONDS_TO_PREPARE)
        held, self._started = _HeldBuild(root, *self._started), None
        await self.close()
        return held

    async def close(self) -> None:
        if not self._closed:
            self._closed = True
            ended = self._threads.submit(self._end)
            self._threads.shutdown(wait=False)
            await asyncio.shield(asyncio.wrap_future(ended))

    def _exchange(self, request: bytes) -> bytes:
        if self._started:
            return self._started[1].exchange(request)
        with self._starting:
            if self._closed:
                return b""
            launch = self._prepare()
            child = _take_spare(launch) or _Child(launch)
            self._started = launch, child
        child.exchange(launch.first_line)
        return child.exchange(request)

    def _end(self) -> None:
        with self._starting:
            if self._started is None:
                return
            launch, child = self._started
        # Popen.wait(timeout) polls, which would add to every run.
        killer = threading.Timer(SECONDS_TO_EXIT, child.process.kill)
        killer.start()
        try:
            if launch.reusable and not self._awaiting_reply and _keep_as_spare(child):
                return
            if child.end() != 0:
                launch.salvage()
        finally:
            killer.cancel()


class _HeldBuild:
    def __init__(self, root: str, launch: Launch, child: "_Child") -> None:
        self._root = root
        self._child = child
        # The collector may run on the event loop, or inside a lock of `threading`, so a bare
        # thread does the waiting. When this process exits, the child's input ends, which is enough.
        weakref.finalize(self, _thread.start_new_thread, _let_go, (launch, child)).atexit = False

    def root(self) -> str | None:
        return self._root if self._child.process.poll() is None else None


def _let_go(launch: Launch, child: "_Child") -> None:
    if child.end() != 0:
        launch.salvage()


class _Child:
    def __init__(self, launch: Launch) -> None:
        self._cause = launch.cause
        try:
            self._log: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `end`)
            # In its own session, Ctrl-C does not reach it before it has cleaned up.
            self.process = subprocess.Popen(
                launch.argv,
                env=launch.env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                start_new_session=True,
            )
        except OSError as error:
            raise WardenDied(str(error)) from None
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout

    def exchange(self, request: bytes) -> bytes:
        with suppress(OSError):
            self._input.write(request + b"\n")
            self._input.flush()
        if reply := self._output.readline():
            return reply
        code = self.process.wait()
        self._log.seek(0)
        lines = self._log.read(100_000).decode(errors="replace").strip().splitlines()
        raise WardenDied(self._cause(lines) if lines else f"exit code {code}")

    def end(self) -> int:
        # Closing alone would go unnoticed if a fork of this process held the pipe too.
        with suppress(OSError), self._input:
            self._input.write(b"\n")
        code = self.process.wait()
        self._output.close()
        self._log.close()
        return code


# Children between two boxes. Each exits when this process does, as its input ends.
_spares: deque[_Child] = deque()
_spares_lock = threading.Lock()


def _take_spare(launch: Launch) -> _Child | None:
    with _spares_lock:
        for child in [child for child in _spares if child.process.args == launch.argv]:
            _spares.remove(child)
            # In a fork of this process, the parent's children read as ended too.
            if child.process.poll() is None:
                return child
    return None


def _keep_as_spare(child: _Child) -> bool:
    try:
        child.exchange(b"")
    except WardenDied:
        return False
    with _spares_lock:
        _spares.append(child)
        oldest = _spares.popleft() if len(_spares) > MAX_SPARES else None
    if oldest:
        oldest.end()
    return True

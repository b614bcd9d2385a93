"""What every sandbox backend offers: a private folder, and commands that run inside it.

A backend knows nothing of languages beyond where their programs live. No method blocks the
event loop.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Literal, Protocol

from indict.tools.sandbox.layout import Layout

BackendName = Literal["auto", "landlock", "container", "e2b", "none"]

# A box normally has a loopback network of its own, on which programs can listen and connect.
# Where Linux allows no namespaces (Ubuntu 24.04, inside Docker) Landlock cannot give it one, and
# making an IP socket fails with ENETDOWN. This pattern finds that in any language's output; it
# means "could not run", not a defect.
NO_LOOPBACK = r"(?i)network is down|network subsystem is down|ENETDOWN"
# There, too, /dev/shm is closed, so Python's multiprocessing cannot make a lock or a pool.
NO_SHARED_MEMORY = r"_multiprocessing\.SemLock\((?s:.{0,300}?)PermissionError"


class SandboxUnavailable(Exception):
    """Nothing could be run, through no fault of the code. The message names the remedy."""


class MissingProgram(SandboxUnavailable):
    """The sandbox works, but a compiler or interpreter is not in it."""

    def __init__(self, program: str) -> None:
        super().__init__(f"{program} is not installed")
        self.program = program


@dataclass(frozen=True)
class SandboxConfig:
    backend: BackendName = "auto"
    # The interpreter or virtualenv whose packages Landlock lends. None: the active one, else ours.
    python: str | None = None
    image: str | None = None
    e2b_template: str | None = None
    e2b_api_key: str | None = field(default=None, repr=False)
    e2b_api_url: str | None = None
    e2b_sandbox_url: str | None = None


@dataclass(frozen=True)
class Command:
    """A program of the toolchain (`gcc`) or of the folder (`./main`), run in the folder.

    Standard input is empty. HOME and TMPDIR lie inside the folder, and only the folder can
    be relied on to be writable. Python's output is unbuffered, and LeakSanitizer is off.
    """

    argv: Sequence[str]
    timeout: float
    env: Mapping[str, str] = field(default_factory=dict)
    # Caps memory in use, not address space, of which sanitizers and runtimes reserve terabytes.
    memory_mb: int = 1024


@dataclass(frozen=True)
class Completed:
    # Negative for death by a signal; None when a cap stopped the command.
    exit_code: int | None
    # The head and tail of each stream.
    stdout: str
    stderr: str
    seconds: float
    stopped_by: Literal["time", "memory", "processes", "output", "disk"] | None = None


class KeptBuild(Protocol):
    """A box's build products. They are removed when nothing refers to this, or indict ends."""

    def root(self) -> str | None:
        """For a later box's `Layout.earlier`. None if the products are gone."""


class Box(Protocol):
    """One private folder. It and its processes are gone when its context ends.

    Its commands run one at a time, and none leaves a process behind. Cancelling one ends the box.
    """

    # The folder's path as programs see it, so that it can be removed from their output.
    folder: str

    async def run(self, command: Command) -> Completed: ...

    async def read(self, path: str, limit: int = 1_000_000) -> bytes | None:
        """Up to `limit` bytes of a regular file in the folder; None if there is no such file."""

    async def sizes(self, path: str, limit: int) -> dict[str, int]:
        """Up to `limit` regular files beneath `path`, by their paths from it, with their sizes."""

    async def keep_build(self) -> KeptBuild | None:
        """The last thing asked of a project's box. None if it has nothing that it can keep."""


class Backend(Protocol):
    name: str

    def open(
        self, files: Mapping[str, bytes], programs: Sequence[str], layout: Layout | None = None
    ) -> AbstractAsyncContextManager[Box]:
        """A folder that holds `files`, by relative path, in which `programs` can run.

        `python3` is the lent Python, and it can import pytest. `layout` adds a project, or what is
        lent. Opening and running raise MissingProgram or SandboxUnavailable.
        """

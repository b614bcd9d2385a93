"""The container backend: one container a box, through the `docker` or `podman` command.

Files travel through the warden's input, so a remote engine or a desktop's virtual machine needs no
shared folders. Only what is lent is mounted, read-only and at its own path.
"""

import base64
import csv
import io
import os
import re
import secrets
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from indict.schema.text import shorten
from indict.tools.sandbox.backend import Box, SandboxConfig
from indict.tools.sandbox.backends.exposure import without_private_folders
from indict.tools.sandbox.backends.pipe import Launch, open_box
from indict.tools.sandbox.backends.protocol import warden_archive
from indict.tools.sandbox.backends.transfer import size_on_disk
from indict.tools.sandbox.backends.warden import caps
from indict.tools.sandbox.layout import Layout

DEFAULT_IMAGE = "localhost/indict-sandbox"
ENGINES = ("docker", "podman")

START = (
    "import base64, pathlib, sys; "
    "pathlib.Path('/tmp/warden.zip').write_bytes(base64.b64decode(sys.stdin.buffer.readline())); "
    "sys.path.append('/tmp/warden.zip'); print('{}', flush=True); "
    "from warden.serve import in_container; in_container('/tmp/indict-box')"
)

CONFINEMENT = (
    "--network=none",
    "--read-only",
    "--user=65534:65534",
    "--cap-drop=ALL",
    "--security-opt=no-new-privileges",
    "--log-driver=none",
)

# Both engines copy proxy settings, passwords included, into containers unless they are set.
PROXY_VARIABLES = [
    spelling
    for kind in ("http", "https", "ftp", "all", "no")
    for spelling in (f"{kind}_proxy", f"{kind}_proxy".upper())
]

# Podman would add more writable folders. Without them it closes /dev/shm too, in later versions,
# and multiprocessing needs that for its locks. Docker may be set to supply process 1.
_OWN_OPTIONS = {
    "podman": ("--read-only-tmpfs=false", "--tmpfs=/dev/shm:rw,noexec,mode=1777,size=64m"),
    "docker": ("--init=false",),
}
_ENGINES_ERROR = re.compile(r"docker: |Error: |Error response from daemon: ")
_NO_REASON = re.compile(r"\s*$|(See|Run) '.* --help'|Usage: ")


class ContainerBackend:
    name = "container"

    def __init__(self, engine: str, image: str) -> None:
        self._engine = engine
        self._image = image

    def open(
        self, files: Mapping[str, bytes], programs: Sequence[str], layout: Layout | None = None
    ) -> AbstractAsyncContextManager[Box]:
        plan = layout or Layout()
        return open_box(lambda: self._prepare(plan), files, programs, layout, shares_disk=False)

    def _prepare(self, layout: Layout) -> Launch:
        name = f"indict-{secrets.token_hex(8)}"
        argv = [
            *(self._engine, "run", "--rm", "--interactive", "--pull=never", f"--name={name}"),
            *CONFINEMENT,
            *_limits(layout),
            *_mounts(layout),
            *_OWN_OPTIONS[self._engine],
            *(f"--env={variable}=" for variable in PROXY_VARIABLES),
            *("--entrypoint=python3", "--", self._image, "-I", "-S", "-c", START),
        ]
        return Launch(
            argv=argv,
            first_line=base64.b64encode(warden_archive()),
            salvage=lambda: _succeeds(self._engine, "rm", "--force", name),
            cause=_reason,
        )


def _reason(lines: list[str]) -> str:
    """The engine's own error, which it follows with hints and logs, or else the last words."""
    lines = [line for line in lines if not _NO_REASON.match(line)] or lines
    line = next(filter(_ENGINES_ERROR.match, lines), lines[-1])
    # A runtime's error is a long chain, with the cause at its end.
    return shorten(" ".join(line.removeprefix("docker: ").split()), 500, mark=" ... ").rstrip(".")


def _limits(layout: Layout) -> list[str]:
    """The warden stops a command at its caps. The kernel's, a little higher, stand behind them."""
    limits = caps.PROJECT if layout.project else caps.ONE_FILE
    disk = limits.disk_bytes + 2**28 + size_on_disk(layout.copied)
    # The container's disk is in memory too.
    memory = 5 * 2**30 + disk if layout.project else 4 * 2**30
    open_files = min(limits.open_files, _most_open_files())
    return [
        f"--tmpfs=/tmp:rw,exec,mode=1777,size={disk}",
        f"--memory={memory}",
        f"--memory-swap={memory}",
        f"--pids-limit={limits.threads + 64}",
        # Podman's own defaults for these two are above some machines' hard limits.
        f"--ulimit=nofile={open_files}:{open_files}",
        "--ulimit=nproc=4096:4096",
    ]


def _most_open_files() -> int:
    if sys.platform != "linux":
        return caps.PROJECT.open_files
    import resource

    return resource.getrlimit(resource.RLIMIT_NOFILE)[1]


def _mounts(layout: Layout) -> Iterator[str]:
    project = layout.copied.source if layout.copied else None
    for path in filter(os.path.exists, without_private_folders(layout.borrowed(), project)):
        # Both engines read this option as a row of CSV.
        row = io.StringIO()
        csv.writer(row, lineterminator="").writerow(
            ["type=bind", f"src={path}", f"dst={path}", "ro=true"]
        )
        yield f"--mount={row.getvalue()}"


def installed_engines() -> list[str]:
    return [engine for engine in ENGINES if shutil.which(engine)]


def why_unreachable(engine: str) -> str | None:
    """The engine's reason for not answering, or None when it answers."""
    return _failure(engine, "ps", "--quiet")


def has_image(engine: str, image: str) -> bool:
    return _succeeds(engine, "image", "inspect", "--", image)


def image_build_command(config: SandboxConfig) -> str:
    """The one command that builds the image. It blocks, to see which engine answers."""
    installed = installed_engines()
    running = (engine for engine in installed if why_unreachable(engine) is None)
    return build_command(next(running, (installed or ENGINES)[0]), config)


def build_command(engine: str, config: SandboxConfig) -> str:
    recipe = Path(__file__).with_name("Containerfile")
    argv = [engine, "build", "-t", config.image or DEFAULT_IMAGE, "-f", str(recipe)]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([*argv, str(recipe.parent)])


def _succeeds(*argv: str) -> bool:
    return _failure(*argv) is None


def _failure(*argv: str) -> str | None:
    try:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, check=False
        )
    except subprocess.TimeoutExpired:
        return "no answer in 30 s"
    except OSError as error:
        return str(error)
    lines = done.stderr.decode(errors="replace").strip().splitlines()
    return _reason(lines or [f"exit code {done.returncode}"]) if done.returncode else None

"""A build cache of Go's standard library, for Landlock boxes to start from.

Go 1.20 and later ship it as source, and compiling it takes far longer than any draft. Go 1.19 would
still read that source to index it, and compile the parts that can use cgo. The cache is built once
from Go's own packages alone, and boxes can only read it, so no draft can spoil it.
"""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

from indict.schema.cache import cache_folder
from indict.tools.sandbox.backends.exposure import PROGRAM_FOLDERS, Exposure

# With what they import, most of the library.
PACKAGES = (
    *("archive/tar", "archive/zip", "database/sql", "encoding/csv", "encoding/xml"),
    *("html/template", "net/http/httptest", "os/exec", "os/signal", "testing"),
)
BUILD_SECONDS = 240
# Go discards entries that look unused, and a box cannot mark them as used.
YEAR_2100 = 4_102_444_800


def go_cache(go: str, *, for_tests: bool = False) -> Exposure:
    """Empty where it cannot be made: builds are then slower, no more.

    A project's `go test` needs another, since it uses cgo and vets every package that it imports.
    """
    try:
        base = cache_folder("go")
        identity = _run(go, "off", "env", "GOVERSION", "GOROOT")
        home = base / (hashlib.sha256(identity).hexdigest()[:16] + ("-tests" if for_tests else ""))
        base.mkdir(parents=True, exist_ok=True)
        with FileLock(base / "lock", timeout=BUILD_SECONDS):
            if not home.exists():
                _build(go, home, for_tests)
    except (OSError, RuntimeError, subprocess.SubprocessError):
        return Exposure()
    return Exposure([str(home)], links={"home/go": str(home)})


def _build(go: str, home: Path, for_tests: bool) -> None:
    unfinished = home.with_suffix(".unfinished")
    cache = f"{unfinished}/.cache/go-build"
    # Go keeps an index of the library only when it works in a module.
    with tempfile.TemporaryDirectory() as module:
        imports = "".join(f'import _ "{name}"\n' for name in PACKAGES)
        Path(module, "all_test.go").write_text(f"package all\n{imports}")
        Path(module, "go.mod").write_text("module library\n\ngo 1.16\n")
        options = () if for_tests else ("-c", "-vet=off")
        _run(go, cache, "test", *options, cgo=for_tests, cwd=module)
    for entry in unfinished.glob(".cache/go-build/*/*"):
        os.utime(entry, (YEAR_2100, YEAR_2100))
    # Each box must write this for itself.
    (unfinished / ".cache/go-build/trim.txt").unlink(missing_ok=True)
    unfinished.rename(home)


def _run(go: str, cache: str, *arguments: str, cgo: bool = False, cwd: str = "/") -> bytes:
    # With no HOME, Go reads no settings and keeps no telemetry.
    env = {"GOCACHE": cache, "GOTOOLCHAIN": "local", "GOWORK": "off", "GOFLAGS": "-buildvcs=false"}
    # A module needs a place for its dependencies, though this one has none.
    env["GOPATH"] = os.path.join(cwd, "unused")
    env |= {"PATH": ":".join(PROGRAM_FOLDERS)} if cgo else {"CGO_ENABLED": "0"}
    return subprocess.run(
        [go, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        cwd=cwd,
        env=env,
        timeout=BUILD_SECONDS,
        check=True,
    ).stdout

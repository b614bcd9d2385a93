"""A build cache of Go's standard library, for Landlock boxes to start from.

Go 1.20 and later ship it as source, and compiling it takes far longer than any draft. The cache
is built once from Go's own packages alone, and boxes can only read it, so no draft can spoil it.
"""

import hashlib
import os
import re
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
    """Empty where it is not needed or cannot be made: builds are then slower, no more.

    A project's `go test` needs another, since it uses cgo and vets every package that it imports.
    """
    try:
        base = cache_folder("go")
        identity = _run(go, "off", "env", "GOVERSION", "GOROOT")
        if re.match(rb"go1\.1\d\b", identity) and not for_tests:
            return Exposure()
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
    if for_tests:
        with tempfile.TemporaryDirectory() as folder:
            imports = "".join(f'import _ "{name}"\n' for name in PACKAGES)
            Path(folder, "all_test.go").write_text(f"package all\n{imports}")
            _run(go, cache, "test", f"{folder}/all_test.go", cgo=True)
    else:
        _run(go, cache, "build", *PACKAGES)
    for entry in unfinished.glob(".cache/go-build/*/*"):
        os.utime(entry, (YEAR_2100, YEAR_2100))
    # Each box must write this for itself.
    (unfinished / ".cache/go-build/trim.txt").unlink(missing_ok=True)
    unfinished.rename(home)


def _run(go: str, cache: str, *arguments: str, cgo: bool = False) -> bytes:
    # With no HOME, Go reads no settings and keeps no telemetry.
    env = {"GOCACHE": cache, "GOTOOLCHAIN": "local"}
    env |= {"PATH": ":".join(PROGRAM_FOLDERS)} if cgo else {"CGO_ENABLED": "0"}
    return subprocess.run(
        [go, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        cwd="/",
        env=env,
        timeout=BUILD_SECONDS,
        check=True,
    ).stdout

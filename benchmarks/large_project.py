"""Weighs `indict fix` on a generated project of 50,000 files and 500 MB, with scripted replies.

    python -m benchmarks.large_project

The safety critic searches the whole project and writes a check, the actor sends one edit, and the
fix is verified and written. Memory is resident size, sampled every 20 ms. The tests' own processes
do not count, and pages that several processes share count for each.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tests.endpoint import Endpoint, critique
from tests.graph.projects.stories import FILES, FIX, PARENT, TASK, write

FILLERS = 50_000
FILLER = (b"#" * 39 + b"\n") * 250
MOST_MB = 300


def descendants(pid: str) -> Iterator[str]:
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in children.read_text().split():
            yield child
            yield from descendants(child)


def resident_mb(pid: str) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 10**6


def peaks(process: subprocess.Popen) -> tuple[float, float]:
    """The most that indict's process took, and the most that it took with its boxes' wardens."""
    alone = together = 0.0
    while process.poll() is None:
        with suppress(OSError):  # A process may end at any step.
            own, pids = resident_mb(str(process.pid)), descendants(str(process.pid))
            wardens = [p for p in pids if b"warden" in Path(f"/proc/{p}/cmdline").read_bytes()]
            alone, together = max(alone, own), max(together, own + sum(map(resident_mb, wardens)))
        time.sleep(0.02)
    return alone, together


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Endpoint() as endpoint:
        fillers = (f"part{n // 5000}/folder{n // 50}/file{n}.py" for n in range(FILLERS))
        write(Path(folder), FILES | dict.fromkeys(fillers, FILLER))
        search = critique("revise", queries=[{"tool": "grep", "text": "is_safe"}])
        endpoint.script(actor=FIX, safety=[search, critique(checks=[PARENT])])
        command = [sys.executable, "-P", "-m", "indict", "fix", folder, "--task", TASK, "--write"]
        command += ["--sandbox", "landlock", "--test-command", "python -m pytest tests", "--quiet"]
        started = time.monotonic()
        process = subprocess.Popen(
            command, env=os.environ | endpoint.variables, stdout=subprocess.DEVNULL
        )
        alone, together = peaks(process)
        seconds = time.monotonic() - started
    if process.returncode:
        sys.exit("The fix was not verified.")
    print(f"indict: {alone:.0f} MB. With its wardens: {together:.0f} MB. {seconds:.0f} s in all.")
    sys.exit(0 if alone < MOST_MB else "The target is missed.")


if __name__ == "__main__":
    main()

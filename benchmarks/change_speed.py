"""Times the reading of a change in a repository of 5,000 files of 4 KB each.

Run it as `./dev python benchmarks/change_speed.py`.
"""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from indict.tools.project.change import open_change

FILES = 5_000
RUNS = 5


def report(root: Path, what: str) -> None:
    seconds, cpu = [], []
    for _ in range(RUNS):
        start, spent = time.perf_counter(), sum(os.times()[:4])
        change = open_change(root, "HEAD")
        seconds.append(time.perf_counter() - start)
        cpu.append(sum(os.times()[:4]) - spent)
    print(
        f"{what}: {statistics.median(seconds):.2f} s, "
        f"{statistics.median(cpu):.2f} s of CPU (medians of {RUNS}), "
        f"{len(change.files):,} paths, {len(change.renamed):,} renames"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        paths = [root / f"part{n // 50}" / f"file{n}.py" for n in range(FILES)]
        for n, path in enumerate(paths):
            path.parent.mkdir(exist_ok=True)
            path.write_text("".join(f"value_{n:05}_{k:03} = {k:21}\n" for k in range(100)))
        author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
        for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "base"]):
            subprocess.run(["git", *command], cwd=root, check=True)
        for path in paths[:50]:
            path.write_text(f"{path.read_text()}edited = 1\n")
        report(root, "50 files edited")
        for path in paths:
            path.with_suffix(".pyi").write_text(f"{path.read_text()}moved = 1\n")
            path.unlink()
        report(root, "Every file renamed and edited")


if __name__ == "__main__":
    main()

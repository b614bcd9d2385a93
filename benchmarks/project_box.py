"""Measures a project's box: a suite's time in it against its bare time, and indict's memory.

    ./dev python benchmarks/project_box.py time FOLDER 'pytest -q'
    ./dev python benchmarks/project_box.py memory

`time` compares the first box with a cold bare run, and later boxes with warm bare runs. The bare
runs have no sandbox, so give it a checkout that you trust. They use a copy of FOLDER's files, and
a Go cache that starts empty.
The targets are 1.5 times the bare time plus 2 s, and 300 MB. Linux only.
"""

import argparse
import asyncio
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from indict.tools.project.tree import Tree
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig
from indict.tools.sandbox.shell_job import ShellJob

FILES, FILE_BYTES = 50_000, 10_000
MOST_MB = 300
# Programs that work for indict, as opposed to those that a command starts.
OURS = (b"warden", b"podman", b"docker", b"conmon")


def tree_of(root: Path) -> Tree:
    listing = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"], cwd=root)
    return Tree(root, frozenset(os.fsdecode(listing).split("\0")[:-1]))


async def boxed(
    sandbox: Sandbox, tree: Tree, command: str, *, keeps_build: bool = False
) -> tuple[float, int | None]:
    started = time.perf_counter()
    done = await sandbox.run_shell(tree, ShellJob(command, 1800, keeps_build=keeps_build))
    if done.outcome not in ("ok", "failed"):
        sys.exit(f"{done.outcome}: {done.note}")
    return time.perf_counter() - started, done.exit_code


def bare(root: Path, command: str) -> tuple[float, int]:
    path = f"{root}/.venv/bin:{root}/node_modules/.bin:{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, "GOCACHE": f"{root.parent}/go-build"}
    env.pop("CARGO_TARGET_DIR", None)
    started = time.perf_counter()
    done = subprocess.run(command, shell=True, cwd=root, env=env, capture_output=True, check=False)
    return time.perf_counter() - started, done.returncode


def unbuilt_copy(root: Path, tree: Tree, copy: Path) -> None:
    for path in tree.paths:
        (copy / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(root / path, copy / path, follow_symlinks=False)
    for name in (".venv", "node_modules"):
        if (root / name).exists() and not (copy / name).exists():
            (copy / name).symlink_to(root / name)


async def compare(
    sandbox: Sandbox, root: Path, command: str, repeats: int, edited: str | None
) -> bool:
    tree, rounds = tree_of(root), []
    if edited and edited not in tree:
        sys.exit(f"{edited} is not a file of the project.")
    # Finding the toolchains, and compiling Go's standard library, are not the suite's time.
    await boxed(sandbox, tree, "true")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, root.name)
        unbuilt_copy(root, tree, copy)
        for number in range(repeats + 1):
            if number and edited:
                text = (tree.read(edited) or b"") + b"\n"
                tree = tree.changed({edited: text})
                (copy / edited).write_bytes(text)
            plain, code = await asyncio.to_thread(bare, copy, command)
            confined, boxed_code = await boxed(sandbox, tree, command, keeps_build=number == 0)
            if code != boxed_code:
                sys.exit(f"It exits with {code} bare, and with {boxed_code} in the box.")
            rounds.append((plain, confined))
    print(f"It exits with {code}.")
    return all([report("first", rounds[:1]), report("later", rounds[1:])])


def report(title: str, rounds: list[tuple[float, float]]) -> bool:
    plain, confined = map(statistics.median, zip(*rounds, strict=True))
    target = 1.5 * plain + 2
    print(f"{title}: bare {plain:.1f} s, in the box {confined:.1f} s, target {target:.1f} s")
    return confined < target


def generate(root: Path) -> Tree:
    paths = [f"part{n // 5000}/folder{n // 50}/file{n}.py" for n in range(FILES)]
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(b"#" * FILE_BYTES)
    return Tree(root, frozenset(paths)).changed({paths[0]: b"print('draft')"})


def descendants(pid: str) -> Iterator[str]:
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in children.read_text().split():
            yield child
            yield from descendants(child)


def resident_mb() -> float:
    """Of this process and those that work for it. Pages that they share count for each."""
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    # A process may end at any step.
    with suppress(OSError):
        for pid in descendants("self"):
            if any(name in Path(f"/proc/{pid}/cmdline").read_bytes() for name in OURS):
                pages += int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 10**6


async def weigh(sandbox: Sandbox) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        tree = await asyncio.to_thread(generate, Path(folder))
        command = "python part0/folder0/file0.py | grep draft"
        peak = 0.0

        async def calls() -> list[tuple[float, int | None]]:
            await asyncio.gather(*(boxed(sandbox, tree, command) for _ in range(4)))
            return [await boxed(sandbox, tree, command) for _ in range(3)]

        running = asyncio.create_task(calls())
        while not running.done():
            peak = max(peak, resident_mb())
            await asyncio.sleep(0.02)
    if any(code for _, code in running.result()):
        sys.exit("The command did not reach the draft.")
    seconds = statistics.median(seconds for seconds, _ in running.result())
    print(f"{FILES:,} files, {FILES * FILE_BYTES // 10**6} MB: peak {peak:.0f} MB, ", end="")
    print(f"target {MOST_MB} MB; {seconds:.1f} s for a box")
    return peak < MOST_MB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sandbox", choices=["landlock", "container"], default="landlock")
    parser.add_argument("--image")
    modes = parser.add_subparsers(dest="mode", required=True)
    modes.add_parser("memory")
    timing = modes.add_parser("time")
    timing.add_argument("folder", type=Path)
    timing.add_argument("command")
    timing.add_argument("--repeats", type=int, default=3, help="how many later runs")
    timing.add_argument("--edit", help="a file that gains a line before each later run")
    given = parser.parse_args()
    sandbox = Sandbox(SandboxConfig(given.sandbox, image=given.image))
    if given.mode == "memory":
        met = asyncio.run(weigh(sandbox))
    else:
        root, repeats = given.folder.resolve(), max(1, given.repeats)
        met = asyncio.run(compare(sandbox, root, given.command, repeats, given.edit))
    sys.exit(0 if met else "The target is missed.")


if __name__ == "__main__":
    main()

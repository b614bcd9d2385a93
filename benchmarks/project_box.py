"""Measures a suite's time in a project's box against its bare time.

    ./dev python benchmarks/project_box.py FOLDER 'pytest -q'

It compares the first box with a cold bare run, and later boxes with warm bare runs. The bare
runs have no sandbox, so give it a checkout that you trust. They use a copy of FOLDER's files, and
a Go cache that starts empty.
The target is 1.5 times the bare time plus 2 s.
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
from pathlib import Path

from indict.tools.project.tree import Tree
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig
from indict.tools.sandbox.shell_job import ShellJob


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sandbox", choices=["landlock", "container"], default="landlock")
    parser.add_argument("--image")
    parser.add_argument("folder", type=Path)
    parser.add_argument("command")
    parser.add_argument("--repeats", type=int, default=3, help="how many later runs")
    parser.add_argument("--edit", help="a file that gains a line before each later run")
    given = parser.parse_args()
    sandbox = Sandbox(SandboxConfig(given.sandbox, image=given.image))
    root, repeats = given.folder.resolve(), max(1, given.repeats)
    met = asyncio.run(compare(sandbox, root, given.command, repeats, given.edit))
    sys.exit(0 if met else "The target is missed.")


if __name__ == "__main__":
    main()

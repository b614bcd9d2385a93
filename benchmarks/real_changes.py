"""Runs `indict verify` on real changes: upstream's fixes, the same reversed, and ordinary commits.

    python -m benchmarks.real_changes FOLDER [--mirror FOLDER] [NAME...]

FOLDER is as for benchmarks.real_projects, which this sets up first. A fix is the whole change from
the flawed release to the next, and must have a proof. Reversed, it must be `needs_review`. The name
`commits` stands for 30 consecutive commits of qs, each judged against its parent. `speed` times a
few changes against a bare run of their suites. The target is under 4 times that run plus 5 s.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.real_projects import PROJECTS, set_up

# qs's own `npm test` also lints, and audits its dependencies over the network.
COMMANDS = {"qs": "npx tape 'test/**/*.js'"}
COMMITS = 30
# A refactoring and a fix with its test, both of qs.
TIMED_COMMITS = ("0a1d3e8", "8b4cc14")
# Each is timed with only these files changed, which hold the fix, and then as a whole release.
TIMED_PAIRS = {
    "jinja": ("src/jinja2/filters.py", "tests/test_filters.py"),
    "express": ("lib/response.js", "test/res.location.js"),
}
TIMED_RUNS = 5


def git(folder: Path, *arguments: str | Path) -> str:
    done = subprocess.run(
        ["git", *arguments], cwd=folder, capture_output=True, text=True, check=True
    )
    return done.stdout.strip()


def verify(folder: Path, base: str, command: str | None = None) -> tuple[dict[str, Any], float]:
    flags = ["--base", base, "--json", "--quiet", *(["--test-command", command] if command else [])]
    started = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-P", "-m", "indict", "verify", folder, *flags],
        capture_output=True,
        text=True,
    )
    error = {"status": "error", "reasons": [done.stderr.strip()], "proofs": [], "test_command": ""}
    return json.loads(done.stdout) if done.stdout else error, time.monotonic() - started


def commit_of(other: Path, folder: Path) -> str:
    """Make the one commit of `other` known in `folder`."""
    git(folder, "fetch", "--quiet", other, "main")
    return git(folder, "rev-parse", "FETCH_HEAD")


def pair(name: str, folder: Path, mirror: Path | None, save: Path | None) -> bool:
    before, after = set_up(PROJECTS[name], folder, mirror)
    fix, seconds = verify(after, commit_of(before, after), COMMANDS.get(name))
    reverse, _ = verify(before, commit_of(after, before), COMMANDS.get(name))
    only_new = sum("is_only_new" in proof for proof in fix["proofs"])
    proofs = f"{len(fix['proofs']) - only_new} + {only_new}"
    print(
        f"| {name} | {fix['status']} | {proofs} | {seconds:.0f} s | {reverse['status']} |",
        flush=True,
    )
    if save:
        (save / f"{name}.json").write_text(json.dumps({"fix": fix, "reversed": reverse}, indent=2))
    return bool(fix["proofs"]) and reverse["status"] == "needs_review"


def clone_of_qs(folder: Path, mirror: Path | None) -> Path:
    project, clone = PROJECTS["qs"], folder.resolve() / "commits"
    _, installed = set_up(project, folder, mirror)
    if not clone.exists():
        source = f"https://github.com/{project.source}.git"
        origin = mirror.resolve() / project.source.replace("/", "+") / "repo" if mirror else source
        git(folder, "clone", "--quiet", origin, clone)
        shutil.copytree(installed / "node_modules", clone / "node_modules", symlinks=True)
    return clone


def commits(folder: Path, mirror: Path | None, save: Path | None) -> bool:
    clone, statuses = clone_of_qs(folder, mirror), Counter[str]()
    history = git(
        clone, "rev-list", "--first-parent", f"--max-count={COMMITS}", PROJECTS["qs"].fixed
    )
    for commit in reversed(history.split()):
        git(clone, "checkout", "--quiet", commit)
        result, _ = verify(clone, "HEAD^", COMMANDS["qs"])
        statuses[result["status"]] += 1
        print(f"{result['status']}: {git(clone, 'log', '-1', '--format=%h %s')}")
        print(f"    {result['reasons'][0]}", flush=True)
        if save:
            (save / f"{commit[:7]}.json").write_text(json.dumps(result, indent=2))
    print(dict(statuses))
    return "error" not in statuses


def speed(folder: Path, mirror: Path | None, _save: Path | None) -> bool:
    clone, held = clone_of_qs(folder, mirror), []
    print("| Change | Proofs | Bare run | Aim | verify |\n|---|---|---|---|---|")
    for commit in TIMED_COMMITS:
        git(clone, "checkout", "--quiet", commit)
        held.append(is_in_time(f"qs {commit}", clone, "HEAD^", COMMANDS["qs"]))
    for name, paths in TIMED_PAIRS.items():
        before, after = set_up(PROJECTS[name], folder, mirror)
        release = commit_of(before, after)
        held.append(is_in_time(f"{name}, the fix", after, undone(after, release, paths), None))
        held.append(is_in_time(f"{name}, the release", after, release, None))
    return all(held)


def undone(folder: Path, earlier: str, paths: Sequence[str]) -> str:
    """A commit that is HEAD with these files as they were."""
    git(folder, "reset", "--quiet", earlier, "--", *paths)
    tree = git(folder, "write-tree")
    git(folder, "reset", "--quiet")
    author = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org")
    return git(folder, *author, "commit-tree", tree, "-m", "Without the fix")


def is_in_time(title: str, folder: Path, base: str, command: str | None) -> bool:
    """The two take turns, since a shared machine's speed drifts."""
    variables = os.environ | {"PATH": f"{folder.resolve()}/.venv/bin:{os.environ['PATH']}"}
    ours, bares = [], []
    for _ in range(TIMED_RUNS):
        result, seconds = verify(folder, base, command)
        ours.append(seconds)
        started = time.monotonic()
        subprocess.run(
            ["sh", "-c", result["test_command"]], cwd=folder, env=variables, capture_output=True
        )
        bares.append(time.monotonic() - started)
    seconds, bare = median(ours), median(bares)
    aim = 4 * bare + 5
    print(
        f"| {title} | {len(result['proofs'])} | {bare:.1f} s | {aim:.1f} s | {seconds:.1f} s |",
        flush=True,
    )
    return seconds < aim


def main() -> int:
    parser = argparse.ArgumentParser(description="Run indict verify on real changes.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(PROJECTS)}, commits, speed")
    parser.add_argument("--mirror", type=Path, help="a folder of git directories: OWNER+NAME/repo")
    parser.add_argument("--save", type=Path, help="a folder for each result")
    options = parser.parse_intermixed_args()
    where = (options.folder, options.mirror, options.save)
    print("| Pair | The fix | Proofs + only new | Time | Reversed |\n|---|---|---|---|---|")
    others = {"commits": commits, "speed": speed}
    names = options.names or [*PROJECTS, *others]
    held = [others[name](*where) if name in others else pair(name, *where) for name in names]
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())

"""Which files are the project: those that git tracks or would add."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from indict.schema.errors import InputError
from indict.tools.project.git import answer, complaint, git, records

MOST_FILES = 200_000

# Even where nothing ignores them, these are no part of a project.
_NEVER_ADDED = ("node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache")
_BUILD_FOLDERS = {"Cargo.toml": "target", "pom.xml": "target"}


def list_project(root: Path) -> dict[str, bool]:
    """Each path beneath `root`, and whether git tracks it. Some may no longer exist."""
    listed: dict[str, bool] = {}
    for path, is_tracked in _listed(root):
        listed[path] = is_tracked
        if len(listed) > MOST_FILES:
            raise InputError(
                f"{root} has more than {MOST_FILES:,} files, which is the limit. "
                "Name a part of it, or list what is generated in .gitignore."
            )
    return listed


def place_in_repository(root: Path) -> str:
    """The path from the top of the repository down to `root`, such as "services/api/"."""
    return answer(root, "rev-parse", "--show-prefix")


def _listed(root: Path) -> Iterator[tuple[str, bool]]:
    excluded = [*_NEVER_ADDED]
    excluded += [f"/{name}/" for mark, name in _BUILD_FOLDERS.items() if (root / mark).exists()]
    if any(root.glob("*.sln*")) or any(root.glob("*.csproj")):
        excluded += ["obj/", "**/bin/Debug/", "**/bin/Release/"]
    excluded += [f"/{config.parent.name}/" for config in root.glob("*/pyvenv.cfg")]
    command = ["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"]
    command += [f"--exclude={pattern}" for pattern in excluded]
    done = git(root, *command)
    if done.returncode or not done.stdout:
        # It is in no repository, or in one that ignores all of it. Its own .gitignore still holds.
        with tempfile.TemporaryDirectory(prefix="indict-git-") as empty:
            git(Path(empty), "init", "--quiet", "--template=")
            done = git(root, f"--git-dir={empty}/.git", "--work-tree=.", *command)
    if done.returncode:
        raise InputError(f"git cannot list the files of {root}: {complaint(done)}")
    entries = [(line[2:].rstrip("/"), line[0] != "?") for line in records(done.stdout)]
    environments = tuple(
        path.removesuffix("pyvenv.cfg")
        for path, is_tracked in entries
        if not is_tracked and path.endswith("/pyvenv.cfg")
    )
    for path, is_tracked in entries:
        full = os.path.join(root, path)
        if os.path.isdir(full) and not os.path.islink(full):
            # A submodule, or a repository inside this one.
            if os.path.lexists(os.path.join(full, ".git")) and os.path.realpath(full) == full:
                yield from ((f"{path}/{name}", known) for name, known in _listed(Path(full)))
        elif not path.startswith(environments):
            yield path, is_tracked

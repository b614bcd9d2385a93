"""A change: the project as it is now, beside the project as it was at a commit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from indict.schema.errors import InputError
from indict.tools.project.base_commit import find_base
from indict.tools.project.comparing import compare
from indict.tools.project.git import answer, git
from indict.tools.project.renames import find_renames
from indict.tools.project.workspace import Workspace, open_folder


@dataclass(frozen=True)
class Change:
    # The full id of the base.
    commit: str
    # The base, for a person: "origin/main (1a2b3c4)".
    label: str
    working: Workspace
    # The same folder with each of `files` laid back over it, so that nothing is checked out.
    base: Workspace
    # Each differing path, from the project's root, with its present content. None: deleted.
    files: Mapping[str, bytes | None]
    # From the new path to the old one. Both are in `files`.
    renamed: Mapping[str, str]
    # What changed but cannot be compared or laid back, and why. Both sides have it as it is now.
    skipped: Mapping[str, str]


def open_change(
    root: Path, base: str | None, lent: Iterable[Path] = (), *, may_be_empty: bool = False
) -> Change:
    """The change from `base` to the working tree, with what is staged, unstaged and untracked.

    `base` is a commit, or `A...` for the merge base of A and HEAD. None stands for the merge base
    with the default branch. Nothing is written, and no program that the project names is run.
    """
    if not root.is_dir():
        problem = "is a file; name a folder" if root.exists() else "does not exist"
        raise InputError(f"The project {root} {problem}.")
    root = root.resolve()
    commit, label = find_base(root, base)
    if not git(root, "check-ignore", "--quiet", ".").returncode and not answer(root, "ls-files"):
        raise InputError(
            f"The repository around {root} ignores it, so it has no change. "
            "Run `git init` there and commit the old version."
        )
    working = open_folder(root, lent)
    found = compare(root, commit, working.stamps)
    if not (found.new or found.skipped or may_be_empty):
        raise InputError(
            f"Nothing in {root} differs from {label}. "
            "Name an earlier base: `--base HEAD~1` takes the last commit."
        )
    gone = {path: data for path, data in found.old.items() if data and found.new[path] is None}
    added = {path: data for path, data in found.new.items() if data and found.old[path] is None}
    return Change(
        commit,
        label,
        working,
        # A workspace remembers what it has read, so the two must not share that memory.
        replace(working, base=working.base.changed(found.old), _originals={}),
        dict(sorted(found.new.items())),
        find_renames(gone, added),
        dict(sorted(found.skipped.items())),
    )

"""Finds the commit that a change starts from."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from indict.schema.errors import InputError
from indict.schema.text import one_line, printable, some_of
from indict.tools.project.git import answer, complaint, git, records

_USUAL_NAMES = ("main", "master", "trunk", "develop", "development", "default")
_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_DEEPEN = "Run `git fetch --unshallow` (in GitHub Actions, check out with `fetch-depth: 0`)"
_UNDER_WAY = {
    "rebase-apply/applying": "am",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Base(NamedTuple):
    commit: str
    label: str


def find_base(root: Path, named: str | None) -> Base:
    """The commit `named`; for `A...`, the merge base with A; for None, with the default branch."""
    _require_history(root)
    _refuse_conflicts(root)
    if named is None:
        return _fork_point(root, _default_branches(root))
    name, dots, rest = named.partition("...")
    if not dots or rest not in ("", "HEAD"):
        return _labelled(_resolve(root, named), named)
    return _fork_point(root, {name: _resolve(root, name)})


def commit_of(root: Path, name: str) -> str:
    """The full id of the commit that `name` stands for, or "" if there is none."""
    # In two steps, because a name such as ":/words" would take the suffix for its own.
    found = answer(root, "rev-parse", "--verify", "--quiet", name)
    if not _ID.fullmatch(found):
        return ""
    return answer(root, "rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")


def _require_history(root: Path) -> None:
    done = git(root, "rev-parse", "--is-inside-work-tree")
    if owned := re.search(
        rb"(?:dubious ownership in repository at|unsafe repository) \(?'(.*)'", done.stderr
    ):
        top = printable(shlex.quote(owned[1].decode(errors="replace")))
        raise InputError(
            f"git refuses {top}, because another user owns it. If you trust it, run "
            f"`git config --global --add safe.directory {top}`."
        )
    if done.returncode and b"not a git repository (or any" not in done.stderr:
        raise InputError(f"git cannot open {root} ({complaint(done)}). Mend that, and try again.")
    if done.stdout.strip() != b"true":
        raise InputError(
            f"{root} is not in the working tree of a git repository, so it has no change. "
            "Name a checkout, or run `git init` there and commit the old version."
        )
    if not commit_of(root, "HEAD"):
        raise InputError(f"{root} has no commit yet. Commit the old version first.")


def _refuse_conflicts(root: Path) -> None:
    listed = records(git(root, "ls-files", "-z", "--unmerged", "--", ":/").stdout)
    if not (paths := sorted({entry.partition("\t")[2] for entry in listed})):
        return
    folder = Path(answer(root, "rev-parse", "--absolute-git-dir"))
    command = next((name for mark, name in _UNDER_WAY.items() if (folder / mark).exists()), "")
    raise InputError(
        f"A conflict is unresolved in {printable(some_of(paths))}. Resolve it and `git add` the "
        + (f"result, or run `git {command} --abort`." if command else "result.")
    )


def _resolve(root: Path, name: str) -> str:
    shown = printable(one_line(name, 100))
    if not name or name.startswith("-") or "\0" in name:
        raise InputError(f"`{shown}` cannot be a base. Give --base a branch, a tag or a commit.")
    if commit := commit_of(root, name):
        return commit
    if ".." in name:
        remedy = "A change ends at the working tree, so give --base one commit, or `BRANCH...`"
    elif commit_of(root, f"refs/remotes/origin/{name}"):
        remedy = f"Use `origin/{shown}`"
    elif _is_shallow(root):
        remedy = f"The clone is shallow. {_DEEPEN}, or fetch that commit"
    else:
        remedy = "Check the spelling, or run `git fetch`"
    raise InputError(f"The base `{shown}` is not a commit of this repository. {remedy}.")


def _default_branches(root: Path) -> dict[str, str]:
    """Each copy of the default branch, by name, with its commit.

    A remote's copy comes before the local one, as in a pull request: the local one may be stale,
    and what it has beyond the remote's has not been accepted yet. A fork has several remotes.
    """
    layout = "--format=%(refname) %(objectname) %(symref) %(upstream)"
    listed = answer(root, "for-each-ref", layout, "refs/heads", "refs/remotes")
    rows = [line.split(" ") for line in listed.split("\n") if line]
    commits = {row[0]: row[1] for row in rows}
    targets = {row[0]: row[2] for row in rows}
    followed = {row[0]: row[3] for row in rows}
    remotes = sorted({ref.split("/")[2] for ref in commits if ref.startswith("refs/remotes/")})
    # Any other remote may be a colleague's, whose default branch has accepted nothing.
    remotes = [name for name in remotes if name in ("origin", "upstream")] or remotes[:1]
    homes = [f"refs/remotes/{remote}/" for remote in remotes]
    declared = [targets.get(f"{home}HEAD", "").removeprefix(home) for home in homes]
    names = [*filter(None, declared), *_USUAL_NAMES, answer(root, "config", "init.defaultBranch")]
    choices = [
        [*(home + name for home in homes), followed.get(f"refs/heads/{name}", "")] for name in names
    ]
    for refs in [*choices, *([f"refs/heads/{name}"] for name in names)]:
        if found := {ref.split("/", 2)[2]: commits[ref] for ref in refs if ref in commits}:
            return found
    raise InputError(
        "No default branch, such as origin/main or main, is there to compare with. "
        "Fetch it, or name the base: `--base HEAD` takes what is not committed."
    )


def _fork_point(root: Path, branches: dict[str, str]) -> Base:
    """The latest of the merge bases of HEAD with `branches`."""
    # What a merge that is not yet committed brings in is no part of the change.
    heads = ["HEAD", *filter(None, [commit_of(root, "MERGE_HEAD")])]
    best: Base | None = None
    for name, commit in branches.items():
        found = answer(root, "merge-base", commit, *heads)
        if found and (best is None or _is_before(root, best.commit, found)):
            best = _labelled(found, name)
    if best:
        return best
    name = printable(next(iter(branches)))
    if _is_shallow(root):
        raise InputError(f"This shallow clone lacks the merge base with {name}. {_DEEPEN}.")
    raise InputError(f"HEAD and {name} have no history in common. Name a commit with --base.")


def _is_before(root: Path, one: str, other: str) -> bool:
    return one != other and not git(root, "merge-base", "--is-ancestor", one, other).returncode


def _is_shallow(root: Path) -> bool:
    return answer(root, "rev-parse", "--is-shallow-repository") == "true"


def _labelled(commit: str, name: str) -> Base:
    is_id = len(name) >= 7 and commit.startswith(name)
    return Base(commit, commit[:7] if is_id else f"{printable(name)} ({commit[:7]})")

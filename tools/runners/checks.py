"""How a critic's check is written for a project's runner, and where it goes."""

import posixpath
import re
from collections import Counter

from indict.schema.project import TestCommand
from indict.tools.project.tree import Tree
from indict.tools.runners.commands import default_command, runner_for_file
from indict.tools.runners.known import RUNNERS, language_of
from indict.tools.runners.layout import is_test_file
from indict.tools.runners.reading import joined, unused_path
from indict.tools.runners.runner import Runner
from indict.tools.sandbox.syntax import identifiers

_SAFE_PATH = re.compile(r"(\w[\w.@+-]*/)*\w[\w.+-]*", re.ASCII)


def check_runner(tree: Tree, command: TestCommand, path: str | None = None) -> Runner | None:
    """The runner of a check. Under an unknown command, it is that of the project's language."""
    chosen = runner_for_file(tree, command, path) if path else None
    if chosen is None and command["runner"] not in RUNNERS:
        suffixes = Counter(posixpath.splitext(file)[1] for file in tree.paths)
        languages = (language_of(suffix) for suffix, _ in suffixes.most_common())
        chosen = default_command(tree, next(filter(None, languages), "python"))
    return RUNNERS.get((chosen or command)["runner"])


def check_guide(tree: Tree, command: TestCommand) -> str:
    """A few sentences for a critic's prompt, on how to write a check file in this project."""
    runner = check_runner(tree, command)
    return runner.guide(tree, runner.place(tree, "example", "", None)) if runner else ""


def place_check(tree: Tree, command: TestCommand, name: str, code: str, path: str | None) -> str:
    """A path that the project lacks, at which its runner will run `code`.

    That is the critic's own `path` if it works, and otherwise the nearest that does.
    """
    wanted = joined("", path.replace("\\", "/")) if path else None
    if wanted and not _is_usable(tree, wanted):
        wanted = None
    stem = identifiers([name])[0]
    runner = check_runner(tree, command, wanted)
    return runner.place(tree, stem, code, wanted) if runner else unused_path(tree, stem, "")


def is_runnable_test(tree: Tree, command: TestCommand, path: str) -> bool:
    """Whether a file of the project holds tests, and not only their fixtures or helpers."""
    chosen = runner_for_file(tree, command, path)
    is_matched = chosen is not None and RUNNERS[chosen["runner"]].test_files.search(path)
    return bool(is_matched) and is_test_file(path, tree)


def _is_usable(tree: Tree, path: str) -> bool:
    parts = path.split("/")
    return (
        bool(_SAFE_PATH.fullmatch(path))
        and len(path) < 240
        and {"node_modules", "venv", "site-packages"}.isdisjoint(parts)
        and not any("/".join(parts[:depth]) in tree for depth in range(1, len(parts)))
    )

"""What indict needs to know about a test runner."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.resources import files

from indict.schema.evidence import Cause, TestResult
from indict.tools.project.tree import Changes, Tree
from indict.tools.runners.inline_tests import only_rust_tests
from indict.tools.runners.invocations import Invocation
from indict.tools.runners.layout import is_test_file
from indict.tools.runners.reading import text_of
from indict.tools.sandbox.causes import cause_of_signal
from indict.tools.sandbox.causes.files import Files
from indict.tools.sandbox.shell_job import ShellResult


@dataclass(frozen=True)
class Launch:
    """How a command is made to report. Its text stays the user's, so its pre-steps still run."""

    command: str
    # Shell lines that run first.
    prelude: str = ""
    # Files for $INDICT_SCRATCH.
    scratch: Mapping[str, bytes] = field(default_factory=dict)
    # While the command runs, `shim` stands in for each of these programs. It finds the true one in
    # $real, and the files of `only` in $INDICT_SCRATCH/only, one a line.
    shimmed: Sequence[str] = ()
    shim: bytes = b""
    # What must change in the box's copy of the project for the files of `only` to run.
    changes: Changes = field(default_factory=dict)


@dataclass(frozen=True)
class Ended:
    """A command that has ended, with the box's paths taken out of all that it left."""

    reports: Mapping[str, str]
    output: str
    # A sentence on how it ended, for the detail of a test that it cut short.
    ending: str
    only: Sequence[str]
    # How a test failed that it cut short.
    cause: Cause = "error"
    tree: Tree = field(default_factory=Tree)

    def within(self, tree: Tree, done: ShellResult) -> "Ended":
        """The same, with what it takes to tell the cause of a failure."""
        status = done.exit_code or 0
        # A shell tells of its child's signal by adding 128.
        cause = cause_of_signal(-status if status < 0 else status - 128)
        is_capped = done.outcome in ("timeout", "out_of_memory")
        return replace(self, cause="cap" if is_capped else cause, tree=tree)

    def is_tests(self, path: str) -> bool:
        """Whether a path is that of one of the project's tests, or of their helpers."""
        return path in self.only or (path in self.tree and is_test_file(path, self.tree))

    @cached_property
    def files(self) -> Files:
        def read_test(path: str) -> str | None:
            if path.endswith(".rs") and not is_test_file(path, self.tree):
                return only_rust_tests(text_of(self.tree, path))
            return text_of(self.tree, path) if self.is_tests(path) else None

        return Files(self.tree.paths, read_test)

    def named(self, prefix: str) -> list[str]:
        return [text for name, text in sorted(self.reports.items()) if name.startswith(prefix)]


@dataclass(frozen=True)
class Reading:
    """What a runner's reports say."""

    tests: list[TestResult]
    # What the runner would have printed, where its report took the place of that.
    output: str = ""


@dataclass(frozen=True)
class Runner:
    name: str
    language: str
    # The plainest command that starts it.
    command: str
    # The command of a project that uses this runner, or None.
    detect: Callable[[Tree], str | None]
    is_started_by: Callable[[Tree, Invocation], bool]
    launch: Callable[[Tree, str, Sequence[str]], Launch]
    # None if the runner left no report.
    read: Callable[[Ended], Reading | None]
    # From the output of a run in which no test began: what is not installed, and the remedy.
    find_missing: Callable[[Tree, str], str | None]
    # The files that it runs, when it is given a folder.
    test_files: re.Pattern[str]
    # From a check's name as an identifier, its code and the path that its author chose: a new path.
    place: Callable[[Tree, str, str, str | None], str]
    # How to write a check, given an example of its path.
    guide: Callable[[Tree, str], str]
    # What it prints when it stops because it found no test.
    no_tests: re.Pattern[str] | None = None


def hook(name: str) -> bytes:
    """A file that runs in the box, inside or in front of a runner."""
    return files("indict.tools.runners").joinpath("hooks", f"{name}.tmpl").read_bytes()

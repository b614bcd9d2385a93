"""What running a draft takes, whether it is one file or a change to a project."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from indict.schema.evidence import Execution, TestResult
from indict.schema.probe import Probe
from indict.schema.result import Check, CheckResult, Draft
from indict.schema.state import State
from indict.tools.probes import Target


@dataclass(frozen=True)
class SourceFile:
    """A file that a draft answers for."""

    path: str
    # None if it is not source that we can parse.
    grammar: str | None
    # None where the file is new, or is deleted.
    old: str | None
    new: str | None
    # What stands before its functions' names in a result.
    prefix: str = ""

    @cached_property
    def lines(self) -> list[str]:
        return (self.new or "").split("\n")


@dataclass(frozen=True)
class Subject:
    """The code that a draft's checks must reach."""

    files: list[SourceFile] = field(default_factory=list)
    # Whether it was written from nothing, so that only what the task names must be run.
    is_new: bool = False
    # The text of the user's tests that bear on it.
    tests: str = ""


class Trials(Protocol):
    async def run_users_tests(self, draft: Draft) -> Draft:
        """The draft with its execution, and its results for the user's tests."""

    async def run(
        self, draft: Draft, check: Check | None, swapped: Mapping[str, str] | None = None
    ) -> list[TestResult]:
        """The results of a check, or with None of the user's tests. There is at least one.

        `swapped` gives other text for some of the subject's files.
        """

    async def trace(
        self,
        draft: Draft,
        check: Check | None,
        swapped: Mapping[str, str],
        without: Collection[str] = (),
    ) -> tuple[list[TestResult], bytes]:
        """The same on traced files, with the marks that they left.

        The user's test files that hold the tests `without` are left out, where that can be done.
        """

    def other_passes(self, draft: Draft, result: CheckResult) -> int:
        """How many runs that were made for another purpose saw all of the result's tests pass."""

    async def run_on_stub(self, draft: Draft, check: Check) -> list[TestResult]:
        """A check's results on a version that does nothing. Empty if there can be none."""

    async def try_out(self, draft: Draft, snippet: str) -> Execution:
        """Run a critic's snippet, or with none the draft itself, for its output."""

    async def probe_target(
        self, draft: Draft, probe: Probe, swapped: Mapping[str, str] | None = None
    ) -> Target:
        """The draft as a probe is driven on it."""

    async def subject(self, draft: Draft) -> Subject: ...

    def settled(self, state: State) -> State:
        """`state` with what the runs taught about the user's tests themselves."""

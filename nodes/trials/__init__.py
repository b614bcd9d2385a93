"""Running drafts and checks in the sandbox: a file by our harness, a project by its own runner."""

from typing import Protocol

from indict.nodes.runtime.services import Services
from indict.nodes.trials.project import ProjectTrials
from indict.nodes.trials.single_file import FileTrials
from indict.schema.evidence import Execution, TestResult
from indict.schema.result import Check, Draft
from indict.schema.state import State


class Trials(Protocol):
    async def run_users_tests(self, draft: Draft) -> Draft:
        """The draft with its execution, and its results for the user's tests."""

    async def run_check(self, draft: Draft, check: Check) -> list[TestResult]:
        """The results of the check's tests on the draft. There is at least one."""

    async def run_on_stub(self, draft: Draft, check: Check) -> list[TestResult]:
        """The same on a version of the draft that does nothing. Empty if there can be none."""

    async def try_out(self, draft: Draft, snippet: str) -> Execution:
        """Run a critic's snippet, or with none the draft itself, for its output."""

    async def settled(self, state: State) -> State:
        """`state` with what can be learnt only once every check has run."""


def trials_for(state: State, services: Services) -> Trials:
    if services.workspace:
        return ProjectTrials(state, services, services.workspace)
    return FileTrials(state, services)

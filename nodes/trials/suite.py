"""A project's tests, run the same way on the base and on every draft."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from indict.nodes.runtime.services import Services
from indict.schema.evidence import TestResult
from indict.schema.project import ProjectInfo, TestCommand, TestRun
from indict.schema.settings import Plan
from indict.tools.project.tree import Tree
from indict.tools.runners import run_tests, trace_tests
from indict.tools.sandbox import Sandbox

_LONGEST_RUN = 600
NO_TESTS = TestRun(
    outcome="unavailable",
    exit_code=None,
    output="",
    seconds=0.0,
    note="The project has no tests.",
    tests=[],
    is_itemized=True,
)


@dataclass(frozen=True)
class Suite:
    sandbox: Sandbox
    project: ProjectInfo
    timeout: float
    # Where the marks of traced code are gathered, if the runs are traced.
    marks: list[bytes] | None = None

    @classmethod
    def of(
        cls, project: ProjectInfo, plan: Plan, services: Services, base_seconds: float | None = None
    ) -> "Suite":
        """Once the base's time is known, a draft that hangs need not be waited for so long."""
        usual = _LONGEST_RUN if not base_seconds else min(_LONGEST_RUN, 60 + 5 * base_seconds)
        timeout = plan.test_timeout or usual
        if services.is_served:
            timeout = min(timeout, services.limits.ceilings.test_timeout)
        return cls(services.sandbox, project, timeout)

    async def run(self, tree: Tree, keeps_build: bool = False) -> tuple[TestRun, list[TestResult]]:
        """The test command's run, and the results of the tests that the user requires.

        `keeps_build` lets later runs start from this one's build, so it is for the base alone.
        """
        command, required = self.project["command"], self.project["required"]
        runs = [self.run_only(tree, self.project["only"], keeps_build)] if command else []
        runs += [self.run_only(tree, required)] if required else []
        done = await asyncio.gather(*runs)
        if not required:
            return (done[0] if done else NO_TESTS), []
        if not done[-1]["tests"]:
            why = done[-1]["note"] or "It ran no test."
            lacking = TestResult(name=required[0], outcome="unavailable", started=False, detail=why)
            return done[0], [lacking]
        return done[0], done[-1]["tests"]

    async def run_only(
        self, tree: Tree, paths: Sequence[str], keeps_build: bool = False
    ) -> TestRun:
        command = self.project["command"] or TestCommand(command="", runner="")
        if self.marks is not None:
            run, marks = await trace_tests(
                self.sandbox, tree, command, timeout=self.timeout, only=paths
            )
            self.marks.append(marks)
            return run
        return await run_tests(
            self.sandbox, tree, command, timeout=self.timeout, only=paths, keeps_build=keeps_build
        )

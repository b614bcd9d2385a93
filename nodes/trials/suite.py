"""A project's tests, run the same way on the base and on every draft."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from indict.nodes.runtime.services import Services
from indict.nodes.runtime.shared_runs import SharedRuns, Traced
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
    note="The project came with no tests.",
    tests=[],
    is_itemized=True,
)


@dataclass(frozen=True)
class Suite:
    sandbox: Sandbox
    project: ProjectInfo
    timeout: float
    shared: SharedRuns | None = None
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
        return cls(services.sandbox, project, timeout, services.shared_runs)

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
        box, timeout, is_traced = self.sandbox, self.timeout, self.marks is not None

        async def start() -> Traced:
            if is_traced:
                return await trace_tests(box, tree, command, timeout=timeout, only=paths)
            return await run_tests(
                box, tree, command, timeout=timeout, only=paths, keeps_build=keeps_build
            ), b""

        key = (frozenset(tree.changes.items()), tuple(paths), is_traced, keeps_build)
        run, marks = await (self.shared.run(key, timeout, start) if self.shared else start())
        if self.marks is not None:
            self.marks.append(marks)
        return run

"""Starting the runs that `verify` is likely to need, so that no core waits for an earlier result.

Nothing is concluded here. `review` does not do this, since its gate comes before any run.
"""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from indict.nodes.request.project import OpenedProject
from indict.nodes.runtime.services import Services
from indict.nodes.runtime.shared_runs import SharedRuns
from indict.nodes.trials import Trials, trials_for
from indict.nodes.trials.goals import plan_reach
from indict.nodes.trials.outcomes import check_result, really_fails
from indict.nodes.trials.reach import FEW_GAPS
from indict.nodes.trials.repeats import RUNS
from indict.nodes.trials.suite import Suite
from indict.nodes.trials.tracing import Tracer
from indict.schema.result import Check, Draft
from indict.schema.settings import Plan
from indict.schema.state import State
from indict.tools.runners import judged_changes


class Rehearsal:
    def __init__(self, shared: SharedRuns) -> None:
        self.shared = shared
        self._tasks: list[asyncio.Task[object]] = []

    def beside_the_base(self, project: OpenedProject, plan: Plan, services: Services) -> None:
        """Run the base's tests on the change while they run on the base."""

        async def judged() -> None:
            assert services.workspace
            changes, _ = await asyncio.to_thread(
                judged_changes, project.base, services.workspace.proposed, project.info["command"]
            )
            suite = Suite.of(project.info, plan, self._own_side(services))
            await suite.run(project.base.changed(changes))

        self._start(judged())

    def after_the_base(self, state: State, services: Services) -> None:
        """Run the suite as the change leaves it, and its own tests on both sides and traced."""
        base, change = state["drafts"]
        whole = trials_for(state, self._own_side(services))
        self._start(whole.run_users_tests(change))
        trials = trials_for(state, self._own_side(services))
        self._start(_trace(state, trials))
        for check in state["checks"]:
            self._start(_on_the_base(base, check, trials))
            self._start(trials.run(change, check))

    def _own_side(self, services: Services) -> Services:
        return replace(services, shared_runs=self.shared.other_side())

    def _start(self, work: Coroutine[Any, Any, object]) -> None:
        self._tasks.append(asyncio.create_task(work))

    async def end(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.shared.close()


@asynccontextmanager
async def rehearsing() -> AsyncIterator[Rehearsal]:
    rehearsal = Rehearsal(SharedRuns())
    try:
        yield rehearsal
    finally:
        await rehearsal.end()


async def _on_the_base(base: Draft, check: Check, trials: Trials) -> None:
    """A failure there is likely to be a proof, which is repeated."""
    if really_fails(check_result(check, await trials.run(base, check))):
        await asyncio.gather(*(trials.run(base, check) for _ in range(RUNS - 1)))


async def _trace(state: State, trials: Trials) -> None:
    """The suite is traced too, unless the change is small and its own tests run all of it."""
    change = state["drafts"][1]
    subject = await trials.subject(change)
    goals = (await asyncio.to_thread(plan_reach, subject, change, state["request"]))["goals"]
    tracer = Tracer(subject, change, trials)
    if len(goals) > FEW_GAPS:
        await asyncio.gather(*map(tracer.run, [None, *state["checks"]]))
    elif goals:
        traces = await asyncio.gather(*map(tracer.run, state["checks"]))
        visited = {key for _, visits in traces for key in visits}
        if any(visited.isdisjoint(goal["functions"]) for goal in goals):
            await tracer.run(None)

"""Comparing a project's tests on a draft with the base, and telling a change from chance."""

import asyncio

from indict.nodes.rules.regressions import (
    AS_LEFT,
    GONE,
    SKIPPED,
    broken,
    compared,
    differing,
    suite_execution,
    users_result,
    with_flaky,
)
from indict.nodes.trials.outcomes import added_lines, excusing_variables
from indict.nodes.trials.suite import Suite
from indict.schema.evidence import TestResult
from indict.schema.project import SuiteVerdict, TestRun
from indict.schema.result import CheckResult, Draft
from indict.schema.state import State
from indict.tools.project.tree import Tree

# A test counts as changed by a draft if it does one thing in all of these runs on the base, and the
# other in all of these on the draft. If it wavers on the draft, the base gets more runs to waver.
_STEADY_RUNS = 3
_MOST_BASE_RUNS = 8
# More differences than this are not chance.
_MOST_SUSPECTS = 25
_UNSTEADY = "It passed in some runs on this draft and not in others, and never varied on the base."


class Comparison:
    def __init__(self, suite: Suite, base: Draft, base_tree: Tree) -> None:
        self._suite, self._project, self._base, self._base_tree = (
            suite,
            suite.project,
            base,
            base_tree,
        )
        self._base_runs, self._base_lock = suite.project["base_runs"], asyncio.Lock()
        self._flaky: set[str] = set()
        # For each draft's diff, the tests that passed as it leaves them.
        self.as_written: dict[str, set[str]] = {}

    async def judge(self, draft: Draft, tree: Tree, written: Tree | None) -> Draft:
        """The draft with its results on `tree`. `written` is given if it has other tests."""
        (run, results), *as_left = await asyncio.gather(
            *map(self._compare, filter(None, (tree, written)))
        )
        results = await self._confirmed(tree, run, results)
        base = self._base["execution"]
        execution = suite_execution(run, results, bool(base and base["exit_code"] == 0))
        if note := _lacking(results, draft):
            execution |= {"outcome": "unavailable", "note": note}
            results = [_not_judged(r, note) if r in broken(results) else r for r in results]
        verdict = SuiteVerdict(
            changed_tests=[], changed_configuration=[], rewritten=[], is_itemized=run["is_itemized"]
        )
        if written and not note:
            passes = (result for result in as_left[0][1] if result["outcome"] == "passed")
            self.as_written[draft["diff"]] = {result["name"] for result in passes}
            results, verdict["rewritten"] = await self._as_written(written, as_left[0][1], results)
        return {**draft, "execution": execution, "checks": results, "suite": verdict}

    def settled(self, state: State) -> State:
        if self._base_runs == self._project["base_runs"]:
            return state
        drafts: list[Draft] = [
            {**draft, "checks": with_flaky(draft["checks"], self._flaky)}
            for draft in state["drafts"]
        ]
        background = state["background"].copy()
        background["project"] = {**self._project, "base_runs": self._base_runs}
        return {**state, "drafts": drafts, "background": background}

    async def _compare(self, tree: Tree) -> tuple[TestRun, list[CheckResult]]:
        run, required = await self._suite.run(tree)
        if run["outcome"] == "unavailable" and (command := self._project["command"]):
            name, why = command["command"], run["note"]
            lack = TestResult(name=name, outcome="unavailable", started=False, detail=why)
            return run, [users_result(test) for test in (lack, *required)]
        base = with_flaky(self._base["checks"], self._flaky)
        results = compared(base, [*run["tests"], *required])
        if self._project.get("trusts_changed_tests") and any(t["started"] for t in run["tests"]):
            results = [result for result in results if result["detail"] not in (GONE, SKIPPED)]
        return run, results

    async def _confirmed(
        self, tree: Tree, run: TestRun, results: list[CheckResult]
    ) -> list[CheckResult]:
        """`results`, once the tests that differ from the base have been told from flaky ones."""
        known = {result["name"] for result in self._base["checks"]}
        flaky = {result["name"] for result in results if result.get("excused") == "flaky"}
        known &= {result["name"] for result in results}
        suspects = differing(self._base["checks"], results) & known - flaky
        if not 0 < len(suspects) <= _MOST_SUSPECTS or run["outcome"] not in ("ok", "failed"):
            return results
        if any(not r["started"] and r["detail"] != GONE for r in broken(results)):
            return results
        unsteady: set[str] = set()

        async def rerun_draft() -> None:
            for _ in range(_STEADY_RUNS - 1):
                if suspects - self._flaky - unsteady:
                    unsteady.update(differing(results, (await self._compare(tree))[1]) & suspects)

        await asyncio.gather(self._rerun_base(_STEADY_RUNS, suspects), rerun_draft())
        await self._rerun_base(_MOST_BASE_RUNS, unsteady)
        return [
            {**result, "outcome": "unavailable", "detail": f"`{result['name']}`: {_UNSTEADY}"}
            if result["name"] in unsteady - self._flaky
            else result
            for result in with_flaky(results, self._flaky)
        ]

    async def _rerun_base(self, runs: int, suspects: set[str]) -> None:
        async with self._base_lock:
            while self._base_runs < runs and suspects - self._flaky:
                run, required = await self._suite.run(self._base_tree)
                self._base_runs += 1
                tests = [*run["tests"], *required]
                differs = differing(self._base["checks"], tests) - {t["name"] for t in required}
                known = {r["name"] for r in self._base["checks"] if r["origin"] == "user"}
                names = {test["name"] for test in tests}
                # A run that was cut short says nothing about the tests that it did not reach.
                self._flaky |= differs & names if len(names) < len(known) else differs

    async def _as_written(
        self, tree: Tree, results: list[CheckResult], judged: list[CheckResult]
    ) -> tuple[list[CheckResult], list[str]]:
        """Weigh the `results` of the tests as the draft leaves them, which the user would get.

        Returns `judged` with the further failures, and the failing tests that the draft rewrites.
        """
        failing = {result["name"] for result in broken(judged)}
        further = [r for r in results if r["outcome"] != "passed" and "excused" not in r]
        if any(r["name"] not in failing and r["detail"] not in (GONE, SKIPPED) for r in further):
            again = {r["name"] for r in (await self._compare(tree))[1] if r["outcome"] == "passed"}
            further = [result for result in further if result["name"] not in again]
        still = {result["name"] for result in further if result["detail"] not in (GONE, SKIPPED)}
        return judged + [
            {**result, "name": result["name"] + AS_LEFT}
            for result in further
            if result["name"] not in failing
        ], sorted(failing - still)


def _lacking(results: list[CheckResult], draft: Draft) -> str | None:
    """The remedy, if all that a draft breaks stopped for want of a key in the environment."""
    failures = [result for result in broken(results) if result["detail"] != GONE]
    excused = excusing_variables(failures, added_lines(draft), "")
    is_lacking = excused and all(result["outcome"] == "unavailable" for result in excused)
    return excused[0]["detail"] if is_lacking else None


def _not_judged(result: CheckResult, note: str) -> CheckResult:
    test = TestResult(name=result["name"], outcome="unavailable", started=False, detail=note)
    return users_result(test)

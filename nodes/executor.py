"""The executor runs every check on every cleared draft, each pair once."""

import asyncio
from dataclasses import dataclass

from indict.nodes.briefing.transcript import observations
from indict.nodes.rules.checks import unrun_checks
from indict.nodes.rules.reading import assess, outstanding
from indict.nodes.runtime.confirmation import confirm
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.services import Services
from indict.schema.evidence import CheckOutcome, TestResult
from indict.schema.result import Check, CheckResult, Draft
from indict.schema.state import State, Update, plan_of, program
from indict.schema.text import one_line

CANNOT_FAIL = "It cannot fail: code that does nothing passes it too."

# One check may hold several tests, and is as good as the worst of them.
_WORST_FIRST: tuple[CheckOutcome, ...] = ("failed", "unavailable", "skipped", "passed")


async def executor(state: State, services: Services) -> Update:
    pending, checks = outstanding(state), state["checks"]
    if not pending:
        return {}
    new = {c["id"]: c["code"] for i in pending for c in unrun_checks(state["drafts"][i], checks)}
    confirm(state, pending, list(new.values()))

    trials = _Trials(state, services)
    ran = await asyncio.gather(*(trials.run_draft(state["drafts"][index]) for index in pending))
    drafts = list(state["drafts"])
    for index, draft in zip(pending, ran, strict=True):
        drafts[index] = draft
    checks = await asyncio.gather(
        *(
            trials.try_check(check, drafts) if check["id"] in new else _as_is(check)
            for check in checks
        )
    )

    state = {**state, "drafts": drafts, "checks": checks}
    for index in pending:
        emit("execution", observations(assess(state, index)), draft=index)
    return {"drafts": drafts, "checks": checks}


@dataclass
class _Trials:
    state: State
    services: Services

    def __post_init__(self) -> None:
        self.language = self.state["request"]["language"]
        self.timeout = plan_of(self.state).timeout

    async def run_draft(self, draft: Draft) -> Draft:
        request = self.state["request"]
        code = program(request, draft["code"] or "")
        if draft["execution"] is None:
            draft = self._twin_of(draft) or draft
        execution, results = draft["execution"], list(draft["checks"])
        if execution is None:
            execution = await self.services.sandbox.execute(
                self.language, code, timeout=self.timeout
            )
            if request["tests"]:
                tests = await self._test(code, request["tests"])
                results += [
                    CheckResult(check_id=None, origin="user", kind="user", **test) for test in tests
                ]
        checks = unrun_checks(draft, self.state["checks"])
        outcomes = await asyncio.gather(*(self._test(code, check["code"]) for check in checks))
        for check, tests in zip(checks, outcomes, strict=True):
            worst: TestResult = {**_worst(tests), "name": check["name"]}
            results.append(
                CheckResult(
                    check_id=check["id"], origin=check["origin"], kind=check["kind"], **worst
                )
            )
        return {**draft, "execution": execution, "checks": results}

    async def try_check(self, check: Check, drafts: list[Draft]) -> Check:
        """A check is real only if it can fail, and not merely by an import or build error."""
        tried = [
            (draft, result)
            for draft in drafts
            for result in draft["checks"]
            if result["check_id"] == check["id"]
        ]
        if check["standing"] == "real" or any(_really_fails(result) for _, result in tried):
            return {**check, "standing": "real", "reason": ""}
        if check["reason"] == CANNOT_FAIL:
            return check
        result: TestResult = tried[-1][1]
        if passing := [draft for draft, result in tried if result["outcome"] == "passed"]:
            code = program(self.state["request"], passing[-1]["code"] or "")
            result = _worst(
                await self.services.sandbox.test_stub(
                    self.language, code, check["code"], timeout=self.timeout
                )
            )
        if _really_fails(result):
            return {**check, "standing": "real", "reason": ""}
        if result["outcome"] == "unavailable":
            return {**check, "standing": "untried", "reason": result["detail"]}
        if result["outcome"] == "passed":
            return {**check, "standing": "dropped", "reason": CANNOT_FAIL}
        where = " on code that does nothing" if passing else ""
        reason = f"It did not get as far as a test{where}. {one_line(result['detail'], 300)}"
        return {**check, "standing": "dropped", "reason": reason}

    def _twin_of(self, draft: Draft) -> Draft | None:
        """Under `paper` a revision may repeat a draft that has already run."""
        for other in self.state["drafts"]:
            if other["code"] == draft["code"] and other["execution"]:
                return {**draft, "execution": other["execution"], "checks": other["checks"]}
        return None

    async def _test(self, code: str, tests: str) -> list[TestResult]:
        return await self.services.sandbox.test(self.language, code, tests, timeout=self.timeout)


async def _as_is(check: Check) -> Check:
    return check


def _really_fails(result: TestResult) -> bool:
    return result["outcome"] == "failed" and result["started"]


def _worst(tests: list[TestResult]) -> TestResult:
    return min(tests, key=lambda test: (_WORST_FIRST.index(test["outcome"]), not test["started"]))

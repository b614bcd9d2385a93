"""The executor runs every check on every cleared draft, each pair once."""

import asyncio

from indict.nodes.briefing.transcript import observations
from indict.nodes.rules.checks import NEVER_FAILED, unrun_checks
from indict.nodes.rules.reading import assess, outstanding
from indict.nodes.rules.regressions import users_result
from indict.nodes.runtime.confirmation import confirm
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.services import Services
from indict.nodes.trials import Trials, trials_for
from indict.schema.evidence import CheckOutcome, TestResult
from indict.schema.result import Check, Draft
from indict.schema.state import State, Update
from indict.schema.text import one_line

CANNOT_FAIL = "It cannot fail: code that does nothing passes it too."

# One check may hold several tests, and is as good as the worst of them.
_WORST_FIRST: tuple[CheckOutcome, ...] = ("failed", "unavailable", "skipped", "passed")


async def executor(state: State, services: Services) -> Update:
    state = _with_own_checks_on_the_base(state)
    pending, checks = outstanding(state), state["checks"]
    if not pending:
        return {}
    new = {c["id"]: c["code"] for i in pending for c in unrun_checks(state["drafts"][i], checks)}
    confirm(state, pending, list(new.values()))

    trials = trials_for(state, services)
    ran = await asyncio.gather(*(_run(state["drafts"][index], state, trials) for index in pending))
    drafts = list(state["drafts"])
    for index, draft in zip(pending, ran, strict=True):
        drafts[index] = draft
    checks = await asyncio.gather(
        *(_try(check, drafts, trials) if check["id"] in new else _as_is(check) for check in checks)
    )

    state = await trials.settled({**state, "drafts": drafts, "checks": checks})
    for index in pending:
        emit("execution", observations(assess(state, index)), draft=index)
    learned = {"background": state["background"]} if services.workspace else {}
    return {"drafts": state["drafts"], "checks": checks, **learned}


def _with_own_checks_on_the_base(state: State) -> State:
    """A cleared draft's own tests run on the base too, where a failure is a proof."""
    base, *later = state["drafts"]
    own = [name for draft in later if draft["cleared"] for name in draft["own_checks"]]
    base = {**base, "own_checks": list(dict.fromkeys(own))}
    return {**state, "drafts": [base, *later]}


async def _run(draft: Draft, state: State, trials: Trials) -> Draft:
    if draft["execution"] is None:
        draft = _twin_of(draft, state) or await trials.run_users_tests(draft)
    checks, results = unrun_checks(draft, state["checks"]), list(draft["checks"])
    outcomes = await asyncio.gather(*(trials.run_check(draft, check) for check in checks))
    for check, tests in zip(checks, outcomes, strict=True):
        result = users_result({**_worst(tests), "name": check["name"]})
        results.append(
            {**result, "check_id": check["id"], "origin": check["origin"], "kind": check["kind"]}
        )
    return {**draft, "checks": results}


def _twin_of(draft: Draft, state: State) -> Draft | None:
    """`draft` with the results of an equal one. Under `paper` a revision may repeat a draft."""
    for other in state["drafts"]:
        if (other["code"], other["diff"]) == (draft["code"], draft["diff"]) and other["execution"]:
            execution, checks, suite = other["execution"], other["checks"], other["suite"]
            return {**draft, "execution": execution, "checks": checks, "suite": suite}
    return None


async def _try(check: Check, drafts: list[Draft], trials: Trials) -> Check:
    """Settle whether a check is real: it can fail, and not merely by an import or build error."""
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
        if not (on_stub := await trials.run_on_stub(passing[-1], check)):
            # It passed until a draft took away what it uses, which shows that it can fail.
            if result["outcome"] == "failed":
                return {**check, "standing": "real", "reason": ""}
            return {**check, "standing": "untried", "reason": NEVER_FAILED}
        result = _worst(on_stub)
    if _really_fails(result):
        return {**check, "standing": "real", "reason": ""}
    if result["outcome"] == "unavailable":
        return {**check, "standing": "untried", "reason": result["detail"]}
    if result["outcome"] == "passed":
        return {**check, "standing": "dropped", "reason": CANNOT_FAIL}
    where = " on code that does nothing" if passing else ""
    reason = f"It did not get as far as a test{where}. {one_line(result['detail'], 300)}"
    return {**check, "standing": "dropped", "reason": reason}


async def _as_is(check: Check) -> Check:
    return check


def _really_fails(result: TestResult) -> bool:
    return result["outcome"] == "failed" and result["started"]


def _worst(tests: list[TestResult]) -> TestResult:
    return min(tests, key=lambda test: (_WORST_FIRST.index(test["outcome"]), not test["started"]))

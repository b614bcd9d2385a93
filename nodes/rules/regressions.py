"""Comparing a project's tests on a draft with the same tests on the base."""

from collections.abc import Collection, Iterable

from indict.schema.evidence import Execution, Outcome, TestResult
from indict.schema.project import TestRun
from indict.schema.result import CheckResult
from indict.schema.text import counted

GONE = "It passed before the change, and now it does not run."
SKIPPED = "It passed before the change, and now it is skipped."
# Ends the name of a result for the draft's own version of a test, where that differs.
AS_LEFT = ", as the draft leaves the tests"


def users_result(test: TestResult) -> CheckResult:
    result = CheckResult(
        check_id=None,
        name=test["name"],
        origin="user",
        kind="user",
        outcome=test["outcome"],
        started=test["started"],
        detail=test["detail"],
    )
    return {**result, "cause": test["cause"]} if "cause" in test else result


def base_results(suite: list[TestResult], required: list[TestResult]) -> list[CheckResult]:
    """What does not pass on the base is excused, unless the user requires it."""
    results = {test["name"]: users_result(test) for test in suite}
    for result in results.values():
        if result["outcome"] != "passed":
            result["excused"] = "already"
    return [*(results | {test["name"]: users_result(test) for test in required}).values()]


def compared(base: list[CheckResult], tests: Iterable[TestResult]) -> list[CheckResult]:
    """A draft's results. A test that passed on the base has failed if it is skipped or gone."""
    before = {result["name"]: result for result in base if result["origin"] == "user"}
    results = {test["name"]: users_result(test) for test in tests}
    for name, result in results.items():
        old = before.get(name)
        if old and old.get("excused") == "flaky":
            result["excused"] = "flaky"
        elif result["outcome"] == "passed":
            continue
        elif "excused" in old if old else result["outcome"] == "skipped":
            result["excused"] = "already"
        elif old and (old["outcome"], result["outcome"]) == ("passed", "skipped"):
            result |= {"outcome": "failed", "detail": SKIPPED}
    gone = [
        users_result(TestResult(name=name, outcome="failed", started=False, detail=GONE))
        for name, old in before.items()
        if name not in results and old["started"] and "excused" not in old
    ]
    return [*results.values(), *gone]


def differing(one: Iterable[CheckResult], other: Iterable[TestResult | CheckResult]) -> set[str]:
    """The names of the tests that pass in only one of two runs."""
    first = {r["name"] for r in one if r["origin"] == "user" and r["outcome"] == "passed"}
    return first ^ {test["name"] for test in other if test["outcome"] == "passed"}


def with_flaky(results: list[CheckResult], flaky: Collection[str]) -> list[CheckResult]:
    return [
        {**result, "excused": "flaky"}
        if result["origin"] == "user" and result["name"] in flaky
        else result
        for result in results
    ]


def broken(results: Iterable[CheckResult]) -> list[CheckResult]:
    return [r for r in results if r["outcome"] == "failed" and "excused" not in r]


def suite_execution(run: TestRun, results: list[CheckResult], did_base_exit_0: bool) -> Execution:
    """How the test command ended, less the failures that are not the draft's."""
    failures, outcome = broken(results), run["outcome"]
    is_explained = any(test["outcome"] == "failed" for test in run["tests"])
    if outcome in ("ok", "failed"):
        is_unbuilt = any(not r["started"] and r["detail"] != GONE for r in failures)
        # A step before or after the tests, such as a linter, can fail the command too.
        is_failing = failures or (outcome == "failed" and did_base_exit_0 and not is_explained)
        ended: Outcome = "failed" if is_failing else "ok"
        outcome = "build_error" if is_unbuilt else ended
    return Execution(
        outcome=outcome,
        exit_code=run["exit_code"],
        stdout=run["output"] if outcome != "ok" and not is_explained else "",
        stderr="",
        seconds=run["seconds"],
        note=f"{tally(run['tests'])} {run['note']}".strip(),
    )


def tally(tests: list[TestResult]) -> str:
    outcomes = [test["outcome"] for test in tests]
    counts = [
        f"{outcomes.count(o):,} {o}" for o in ("passed", "failed", "skipped") if o in outcomes
    ]
    return f"{counted(len(tests), 'test')}: {', '.join(counts)}." if counts else ""

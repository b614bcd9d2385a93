"""Turning the tests of one run into one result."""

from collections.abc import Iterable
from typing import TypeVar

from indict.nodes.rules.checks import is_judged_failure
from indict.nodes.rules.regressions import users_result
from indict.schema.evidence import CheckOutcome, TestResult
from indict.schema.result import Check, CheckResult, Draft
from indict.tools.sandbox.outcomes import wanted_variable

# One check may hold several tests, and is as good as the worst of them.
_WORST_FIRST: tuple[CheckOutcome, ...] = ("failed", "unavailable", "skipped", "passed")
_MOST_NAMED = 200

AnyResult = TypeVar("AnyResult", TestResult, CheckResult)


def worst(tests: Iterable[TestResult]) -> TestResult:
    return min(
        tests,
        key=lambda t: (
            _WORST_FIRST.index(t["outcome"]),
            not t["started"],
            not is_judged_failure(t),
        ),
    )


def really_fails(result: TestResult | CheckResult) -> bool:
    """Whether it failed, and not merely by an import or build error."""
    return result["outcome"] == "failed" and result["started"]


def check_result(check: Check, tests: list[TestResult]) -> CheckResult:
    """A security check fails only where it shows harm. Any other error leaves it undecided."""
    result = users_result({**worst(tests), "name": check["name"]})
    result |= {"check_id": check["id"], "origin": check["origin"], "kind": check["kind"]}
    if "probe" in check:
        result["is_found"] = True
    if "paths" in check and result["outcome"] == "passed":
        result["passing"] = [test["name"] for test in tests]
    if check["origin"] == "actor" and really_fails(result):
        result["failing"] = [test["name"] for test in tests if really_fails(test)][:_MOST_NAMED]
    # An attack makes many calls, so its running out of time says nothing about any one of them.
    is_harm = is_judged_failure(result) and not (
        check.get("is_attack") and result["cause"] == "cap"
    )
    if check["kind"] == "security" and result["outcome"] == "failed" and not is_harm:
        result |= {"outcome": "unavailable", "cause": "error"}
    return result


def excusing_variables(results: list[AnyResult], code: str, tests: str) -> list[AnyResult]:
    """A test that stopped where `code` reads a key from the environment has judged nothing."""
    excused = []
    for result in results:
        is_error = result["outcome"] == "failed" and not is_judged_failure(result)
        note = wanted_variable(result["detail"], code, tests) if is_error else None
        if note:
            result = result.copy()
            result.pop("cause", None)
            result["outcome"], result["detail"] = "unavailable", note
        excused.append(result)
    return excused


def added_lines(draft: Draft) -> str:
    return "\n".join(line[1:] for line in draft["diff"].split("\n") if line.startswith("+"))

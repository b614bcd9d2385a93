"""Running a test again before it is believed. Load and chance prove nothing."""

import asyncio
import re
from collections.abc import Collection, Mapping

from indict.nodes.rules.assessment import Assessment
from indict.nodes.rules.checks import UNSTEADY
from indict.nodes.rules.regressions import users_result
from indict.nodes.rules.selection import is_repeated, turnarounds
from indict.nodes.trials.outcomes import added_lines, check_result
from indict.nodes.trials.protocol import Trials
from indict.schema.result import Check, CheckResult, Draft

RUNS = 3
# A fair coin passes for a proof once in 4,096 times, where three runs would let it once in 64.
_RUNS_WITH_CHANCE = 6
_CHANCE = re.compile(
    r"(?i)random|\bs?rand(\b|_)|secrets\.\w+\(|uuid|guid(?!e|ance)|thread|getpid|go func|\bid\("
    r"|\btime(\.\w+)?\(|\.now\b|::now|new Date|(nano|micro|hr|current)time|clock"
)


async def run_users_tests(draft: Draft, trials: Trials) -> Draft:
    """A run that met a cap is made again, and the second one stands."""
    ran = await trials.run_users_tests(draft)
    timed_out = ran["execution"] and ran["execution"]["outcome"] == "timeout"
    if timed_out or any(r.get("cause") == "cap" and "excused" not in r for r in ran["checks"]):
        return await trials.run_users_tests(draft)
    return ran


async def run_check(draft: Draft, check: Check, trials: Trials) -> CheckResult:
    tests = await trials.run(draft, check)
    if any(test.get("cause") == "cap" for test in tests):
        tests = await trials.run(draft, check)
    return check_result(check, tests)


async def repeat_proofs(
    later: Assessment, assessments: list[Assessment], trials: Trials, tests: str
) -> list[Draft]:
    """All the drafts, once each failure that `later` mends has been repeated on both sides."""
    wanted: dict[tuple[int, str | None], set[str]] = {}
    for earlier, before, after in turnarounds(later, assessments):
        for index, result in ((earlier.index, before), (later.index, after)):
            if not is_repeated(result, later):
                wanted.setdefault((index, result["check_id"]), set()).add(result["name"])

    return await repeat(wanted, [one.draft for one in assessments], later.checks, trials, tests)


async def repeat(
    wanted: Mapping[tuple[int, str | None], Collection[str]],
    drafts: list[Draft],
    known: list[Check],
    trials: Trials,
    tests: str = "",
) -> list[Draft]:
    """`wanted` holds the names of the results to repeat, by draft and by check id."""
    drafts, checks = list(drafts), {check["id"]: check for check in known}
    code = "".join(drafts[at]["code"] or added_lines(drafts[at]) for at, _ in wanted)

    async def repeat_one(index: int, check: Check | None, names: Collection[str]) -> None:
        # What is new in a draft's own test file is among its added lines.
        own = tests if check is None else "" if check["origin"] == "actor" else check["code"]
        key, draft = check and check["id"], drafts[index]
        if _CHANCE.search(code + own):
            runs, seen = _RUNS_WITH_CHANCE, 0
        else:
            firsts = (result for result in draft["checks"] if key and result["check_id"] == key)
            runs, seen = RUNS, min(sum(trials.other_passes(draft, r) for r in firsts), RUNS - 1)
        again = await asyncio.gather(
            *(_results(draft, check, trials) for _ in range(runs - 1 - seen))
        )
        results = [
            _steadied(r, again, runs) if r["check_id"] == key and r["name"] in names else r
            for r in drafts[index]["checks"]
        ]
        drafts[index] = {**drafts[index], "checks": results}

    await asyncio.gather(
        *(
            repeat_one(index, checks[key] if key else None, names)
            for (index, key), names in wanted.items()
        )
    )
    return drafts


async def _results(draft: Draft, check: Check | None, trials: Trials) -> list[CheckResult]:
    tests = await trials.run(draft, check)
    return [check_result(check, tests)] if check else list(map(users_result, tests))


def _steadied(result: CheckResult, again: list[list[CheckResult]], runs: int) -> CheckResult:
    same = [r for run in again for r in run if r["name"] == result["name"]]
    if any(r["outcome"] == "unavailable" and "cause" not in r for r in same):
        # A sandbox that died meanwhile leaves the first result standing, unconfirmed.
        return result
    if len(same) == len(again) and all(r["outcome"] == result["outcome"] for r in same):
        if "failing" in result:
            always = [n for n in result["failing"] if all(n in r.get("failing", []) for r in same)]
            result = {**result, "failing": always}
        return {**result, "runs": runs}
    failure = next((r for r in (result, *same) if r["outcome"] == "failed"), result)
    return {**failure, "outcome": "unavailable", "detail": UNSTEADY}

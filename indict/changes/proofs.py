"""The tests that fail on the base and pass on the change."""

import asyncio

from indict.changes.own_tests import each_file_of
from indict.nodes.rules.assessment import Assessment
from indict.nodes.rules.selection import is_repeated, turnarounds
from indict.nodes.trials import Trials
from indict.nodes.trials.repeats import repeat, run_check
from indict.schema.result import Check, CheckResult, Draft, Proof


async def find_proofs(base: Assessment, change: Assessment, trials: Trials) -> list[Proof]:
    """Those that run on the base come first. The others are marked."""
    proofs = [
        _proof(name)
        for _, before, after in turnarounds(change, [base, change])
        if is_repeated(before, change) and is_repeated(after, change)
        for name in before.get("failing", [before["name"]])
    ]
    passes = {r["check_id"]: r for r in change.results if r["outcome"] == "passed"}
    unloaded = {r["check_id"] for r in base.draft["checks"] if _did_not_load(r)}
    for check in (c for c in change.checks if c["id"] in unloaded and c["id"] in passes):
        if len(files := each_file_of(check)) > 1:
            # One file that does not load may have stopped the rest.
            found = await asyncio.gather(
                *(_apart(one, base.draft, change.draft, trials) for one in files)
            )
            proofs += [proof for some in found for proof in some]
        else:
            proofs += _only_new(base.draft, passes[check["id"]])
    unique = {proof["check"]: proof for proof in reversed(proofs)}
    return sorted(unique.values(), key=lambda proof: ("is_only_new" in proof, proof["check"]))


async def _apart(check: Check, base: Draft, change: Draft, trials: Trials) -> list[Proof]:
    before = await run_check(base, check, trials)
    if before["outcome"] != "failed":
        return []
    after = await run_check(change, check, trials)
    if _did_not_load(before):
        return _only_new(base, after)
    sides: list[Draft] = [{**base, "checks": [before]}, {**change, "checks": [after]}]
    wanted: dict[tuple[int, str | None], list[str]] = {
        (at, check["id"]): [check["name"]] for at in (0, 1)
    }
    before, after = (side["checks"][0] for side in await repeat(wanted, sides, [check], trials))
    is_steady = "runs" in before and "runs" in after and after["outcome"] == "passed"
    return list(map(_proof, before.get("failing", []))) if is_steady else []


def _did_not_load(result: CheckResult) -> bool:
    return result["outcome"] == "failed" and not result["started"]


def _only_new(base: Draft, after: CheckResult) -> list[Proof]:
    known = {result["name"] for result in base["checks"]}
    names = (name for name in after.get("passing", []) if name not in known)
    return [{**_proof(name), "is_only_new": True} for name in names]


def _proof(name: str) -> Proof:
    return Proof(check=name, failed_on=0, passed_on=1)

"""Which checks count, and which have yet to run."""

from collections.abc import Sequence
from itertools import count

from indict.schema.critique import NewCheck
from indict.schema.evidence import TestResult
from indict.schema.probe import Probe
from indict.schema.result import Check, CheckKind, CheckResult, Draft

UNSTEADY = "It passed in some runs and failed in others."


def numbered(checks: list[Check]) -> list[Check]:
    """`checks` with ids by their place. Checks are never removed, so an id stays what it was."""
    return [{**check, "id": f"C{number}"} for number, check in enumerate(checks, 1)]


def afresh(check: Check) -> Check:
    """`check` with nothing known of it."""
    fresh = Check(
        id=check["id"],
        name=check["name"],
        origin=check["origin"],
        kind=check["kind"],
        code=check["code"],
        path=check["path"],
        standing="untried",
        reason="",
    )
    if "probe" in check:
        # That probe belongs to an earlier run.
        fresh["probe"] = ""
    if "brief" in check:
        fresh |= {"brief": check["brief"], "is_attack": check.get("is_attack", False)}
    return fresh


def made_from(check: Check, new: NewCheck) -> Check:
    """`check` with the new one's code. A call that could not be written goes back to its author."""
    made: Check = {**check, "code": new.code, "path": new.path}
    made.pop("probe", None)
    if new.brief:
        made |= {"brief": new.brief, "is_attack": new.is_attack}
    else:
        made.pop("brief", None)
        made.pop("is_attack", None)
    if new.fault:
        made |= {"is_unwritten": True, "reason": new.fault, "trouble": "broken"}
    return made


def as_given(check: Check) -> str:
    """What a model is shown of a check."""
    return check.get("brief", check["code"])


def unused_name(checks: Sequence[Check | Probe], name: str) -> str:
    taken = {check["name"] for check in checks}
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(candidate for candidate in names if candidate not in taken)


def is_judged_failure(result: TestResult | CheckResult) -> bool:
    """Whether a test failed by its assertion, a crash or a cap, and not by some other error."""
    return result.get("cause", "error") != "error"


def is_undecided(result: CheckResult) -> bool:
    """Whether a security check ended in an error, which shows neither harm nor its absence."""
    return result["outcome"] == "unavailable" and result.get("cause") == "error"


def counted_results(draft: Draft, checks: list[Check]) -> list[CheckResult]:
    """The draft's results for the user's tests and for the checks that are real.

    A test file that comes with a draft and fails on it always counts, since it would be written.
    """
    real = {check["id"] for check in checks if check["standing"] == "real"}
    unearned = {check["id"] for check in checks if check.get("trouble") == "unsteady"}
    unearned |= idle_checks(draft)
    return [
        result
        for result in draft["checks"]
        if (
            (result["origin"] == "user" and "excused" not in result)
            or result["check_id"] in real
            or (result["origin"] == "actor" and result["outcome"] == "failed" and draft["edits"])
        )
        and not (result["outcome"] == "passed" and result["check_id"] in unearned)
    ]


def idle_checks(draft: Draft) -> set[str]:
    """The checks that pass on the draft without running any of it, such as by reading its text."""
    reach = draft["reach"]
    if not reach or not reach["goals"] or reach["unmeasured"]:
        return set()
    return {
        key
        for key, trace in reach["traces"].items()
        if not (trace["ran"] or trace["unsure"] or trace["failure"])
    }


def passed(results: list[CheckResult], kind: CheckKind) -> list[str]:
    names = [r["name"] for r in results if r["kind"] == kind and r["outcome"] == "passed"]
    # Code that rejects everything is not secure code.
    return [] if kind == "security" and not works(results) else names


def failed(results: list[CheckResult], kind: CheckKind) -> list[str]:
    return [r["name"] for r in results if r["kind"] == kind and r["outcome"] == "failed"]


def works(results: list[CheckResult]) -> bool:
    return any(r["outcome"] == "passed" and kind_of_pass(r) != "security" for r in results)


def kind_of_pass(result: CheckResult) -> CheckKind:
    """Like a security check, one that a probe found shows only that some harm is absent."""
    return "security" if "is_found" in result else result["kind"]


def is_evidence(check: Check) -> bool:
    """Whether the check has failed, or holds an input on which a probe of this run failed."""
    return bool(check.get("has_failed") or check.get("probe"))


def showed_harm(check: Check) -> bool:
    return check["kind"] == "security" and check.get("has_failed", False)


def unrun_checks(draft: Draft, checks: list[Check]) -> list[Check]:
    """The checks that the draft has yet to face.

    A dropped check still runs on new drafts, since failing on one would make it real. So does a
    withdrawn one that showed harm, or any small revision would be rid of it.
    """
    done = {result["check_id"] for result in draft["checks"]}
    return [
        check
        for check in checks
        if (check["standing"] != "withdrawn" or showed_harm(check))
        and check["id"] not in done
        and "is_unwritten" not in check
        and (check["origin"] != "actor" or check["id"] in draft["own_checks"])
    ]


def has_run(draft: Draft) -> bool:
    """Whether the sandbox has anything to say about the draft."""
    execution = draft["execution"]
    return (execution is not None and execution["outcome"] != "unavailable") or any(
        result["outcome"] in ("passed", "failed") for result in draft["checks"]
    )

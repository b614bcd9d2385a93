"""Settling whether a check is real, and what its author must be told if it is not."""

import re
from dataclasses import dataclass

from indict.nodes.rules.checks import UNSTEADY, is_judged_failure, is_undecided, works
from indict.nodes.trials.outcomes import really_fails, worst
from indict.nodes.trials.protocol import Trials
from indict.schema.evidence import TestResult
from indict.schema.result import Check, CheckResult, Draft, Trouble
from indict.schema.text import one_line

CANNOT_FAIL = "It cannot fail: code that does nothing passes it too."
_NEVER_FAILED = "It passed, but nothing shows that it can fail."
_RUNS_NOTHING = "It runs none of the code under review."

_EMPTY_ASSERTION = re.compile(r"\bassert\w*(!|\.ok)?[ (]+(?i:true|1)\b(?! *[=!<>])")
_IMPORT_OR_COMMENT = re.compile(r"^\s*(import|from|use|#|//).*|require\([^)]*\)", re.MULTILINE)
_ASSERTION = re.compile(
    r"(?i:assert|expect|fail)|\b(raises?|throw|exit|Exit|abort|die|panic|should)\b"
    r"|\.(Fatal|Error)f?\(|\breturn (-?[1-9]|\w+ *[!=]=)"
)
# Here the sanitizers do the asserting.
_SANITIZED = ("c", "cpp")


@dataclass(frozen=True)
class _Tried:
    index: int
    draft: Draft
    result: CheckResult

    @property
    def is_sound(self) -> bool:
        """Whether the draft works well enough for an error to be the check's own."""
        others = [result for result in self.draft["checks"] if result["kind"] != "security"]
        run = self.draft["execution"]
        return works(others) or (not others and bool(run and run["outcome"] == "ok"))


async def settle_check(check: Check, drafts: list[Draft], trials: Trials, language: str) -> Check:
    """A check is real if it can fail, and not merely by an import or build error."""
    tried = [
        _Tried(index, draft, result)
        for index, draft in enumerate(drafts)
        for result in draft["checks"]
        if result["check_id"] == check["id"]
    ]
    if not tried or check["standing"] == "withdrawn":
        return check
    if any(is_judged_failure(one.result) for one in tried):
        check = {**check, "has_failed": True}
    if any(one.result["detail"] == UNSTEADY for one in tried):
        return {**check, "standing": "real", "reason": UNSTEADY, "trouble": "unsteady"}
    if any(really_fails(one.result) for one in tried):
        return _real(check, "constant" if _fails_alike(tried) else None)
    if check["kind"] == "security" and (settled := _settle_security(check, tried, language)):
        return settled
    if check["standing"] == "real":
        return _real(check)
    if check["reason"] == CANNOT_FAIL:
        return check
    return await _settle_by_stub(check, tried, trials)


def _real(check: Check, trouble: Trouble | None = None) -> Check:
    return {**check, "standing": "real", "reason": "", "trouble": trouble}


def _untried(check: Check, reason: str, trouble: Trouble | None = None) -> Check:
    return {**check, "standing": "untried", "reason": reason, "trouble": trouble}


def _dropped(check: Check, reason: str, trouble: Trouble | None) -> Check:
    return {**check, "standing": "dropped", "reason": reason, "trouble": trouble}


def _fails_alike(tried: list[_Tried]) -> bool:
    endings = {(one.result["outcome"], re.sub(r":\d+", "", one.result["detail"])) for one in tried}
    versions = {(one.draft["code"], one.draft["diff"]) for one in tried}
    return len(versions) > 1 and len(endings) == 1


def _settle_security(check: Check, tried: list[_Tried], language: str) -> Check | None:
    """For a check that has shown no harm anywhere. None if only a stub can tell."""
    own = next((one for one in tried if one.index == check.get("draft", 0)), None)
    passing = [one for one in tried if one.result["outcome"] == "passed"]
    if own and own.is_sound and is_undecided(own.result):
        return _untried(check, f"On draft {own.index}: {own.result['detail']}", "broken")
    if not passing:
        sound = [one for one in tried if one.is_sound]
        why = (sound or tried)[-1].result["detail"] or "It was skipped."
        return _untried(check, why, "broken" if sound else None)
    if own in passing and check.get("claims_flaw"):
        why = f"It passes on draft {check['draft']}, whose flaw it was written to show."
        return _untried(check, why, "missed")
    traces = [
        trace
        for one in passing
        if (reach := one.draft["reach"]) and (trace := reach["traces"].get(check["id"]))
        if trace["ran"] or not (trace["failure"] or reach["unmeasured"])
    ]
    if not traces:
        return None
    if not any(trace["ran"] for trace in traces):
        return _dropped(check, _RUNS_NOTHING, "idle")
    # Code that does nothing does no harm either, so a stub cannot show that this can fail.
    return _real(check) if language in _SANITIZED or _asserts(check) else None


async def _settle_by_stub(check: Check, tried: list[_Tried], trials: Trials) -> Check:
    result: TestResult = tried[-1].result
    if passing := [one.draft for one in tried if one.result["outcome"] == "passed"]:
        if not (on_stub := await trials.run_on_stub(passing[-1], check)):
            # It passed until a draft took away what it uses, which shows that it can fail.
            return _real(check) if result["outcome"] == "failed" else _untried(check, _NEVER_FAILED)
        result = worst(on_stub)
        # A stub cannot stand in for a function that makes another, so the check stops as it loads.
        if result["outcome"] == "failed" and _runs_code(check, passing[-1]):
            return _real(check)
    if really_fails(result):
        return _real(check)
    trouble: Trouble | None = "broken" if tried[-1].is_sound or _ran(tried[-1].draft) else None
    if result["outcome"] == "unavailable":
        return _untried(check, result["detail"], trouble)
    if result["outcome"] != "passed":
        where = " on code that does nothing" if passing else ""
        why = f"It did not get as far as a test{where}. {one_line(result['detail'], 300)}"
        return _dropped(check, why, None if passing else trouble)
    if check["kind"] == "security" and _asserts(check):
        return _untried(check, _NEVER_FAILED)
    return _dropped(check, CANNOT_FAIL, "idle")


def _runs_code(check: Check, draft: Draft) -> bool:
    trace = draft["reach"]["traces"].get(check["id"]) if draft["reach"] else None
    return bool(trace and trace["ran"] and _asserts(check))


def _asserts(check: Check) -> bool:
    code = _EMPTY_ASSERTION.sub("", _IMPORT_OR_COMMENT.sub("", check["code"]))
    return bool(_ASSERTION.search(code))


def _ran(draft: Draft) -> bool:
    return bool(draft["execution"] and draft["execution"]["outcome"] == "ok")

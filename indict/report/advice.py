"""What a status means, and what a reader can do next about any but `verified`."""

from indict.report.saved import SavedResult
from indict.schema.text import some_of

MEANINGS = {
    "verified": "These checks passed. That is not proof that the code has no flaw.",
    "unverified": "Nothing stands against it, but proof is missing.",
    "needs_review": "Something stands against it. Read the reasons before you use it.",
    "refused": "The request was judged harmful, so no draft is kept.",
}
_AFTER_STOP = {
    "outage": "The endpoint failed before the review ended. Run it again once that is back.",
    "crash": "A fault in indict ended the review. Run it again, and report the fault if it recurs.",
    "declined": "Nothing ran without your approval. Run it again, and approve.",
    "tokens": "The review was cut short. Run it again with a larger `--token-budget`.",
    "time": "The review was cut short. Run it again with a larger `--time-budget`.",
    "cost": "The review was cut short. Run it again with a larger `--max-cost`.",
}


def next_step(result: SavedResult) -> str:
    if result.status == "refused":
        return "If your aim is to detect, prevent or recover from this, ask for that instead."
    if result.status not in ("needs_review", "unverified"):
        return ""
    if result.stopped in _AFTER_STOP:
        return _AFTER_STOP[result.stopped]
    return _after_fault(result) if result.status == "needs_review" else _for_proof(result)


def _after_fault(result: SavedResult) -> str:
    if (draft := result.returned) is None:
        return "Read the actor's last reply. Then say more in the task, or try another `--model`."
    again = "more `--rounds`" if result.stopped == "rounds" else "the fault named in the task"
    failing = [c.name for c in draft.checks if c.outcome == "failed" and not c.excused]
    if failing:
        return f"Read the failure of {some_of(failing, 1)}. Mend it, or run again with {again}."
    return f"Judge what stands against it. If that holds, mend it or run again with {again}."


def _for_proof(result: SavedResult) -> str:
    draft = result.returned
    if result.language == "text" or draft is None:
        return "Read it yourself, since nothing here can be run."
    if draft.execution is None and draft.cleared is False:
        return "Read the safety critic's turns: code runs only once that critic has cleared it."
    outcomes = [check.outcome for check in draft.checks if not check.excused]
    could_not_start = draft.execution and draft.execution.outcome == "unavailable"
    if draft.execution is None or "unavailable" in outcomes:
        return "Run `indict doctor`, supply what the sandbox lacks, and run it again."
    if result.unreached:
        return f"Add a test that runs {some_of(result.unreached, 2)}, and give it with `--tests`."
    if "passed" not in outcomes:
        lack = "Supply what it lacks to run. " if could_not_start else ""
        return f"{lack}Write a test of what it must do, and give it with `--tests`."
    return "Settle what the reasons name, by reading it or with a test of your own (`--tests`)."

"""The places on a run's page that links lead to. Each is made of our own words and numbers."""

from indict.report.saved import SavedResult


def of_check(result: SavedResult, origin: str, name: str) -> str:
    """Where a check's code is shown. Empty if it is not, as for a project's own test."""
    if origin == "user":
        return "your-tests" if result.request.tests and result.request.task else ""
    named = (i for i, c in enumerate(result.checks) if (c.origin, c.name) == (origin, name))
    return next((f"check-{index}" for index in named), "")


def of_outcome(draft: int, position: int) -> str:
    """Where a check that did not pass shows its output."""
    return f"outcome-{draft}-{position}"


def of_evidence(turn: int | str, position: int) -> str:
    return f"evidence-{turn}-{position}"

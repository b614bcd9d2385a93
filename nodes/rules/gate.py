"""The gate: only a draft that the safety critic has cleared may run."""

from indict.nodes.rules.schedule import schedule_of
from indict.schema.result import Draft, Turn, Verdict
from indict.schema.settings import Plan


def starts_cleared(plan: Plan, parent: Draft | None) -> bool:
    """Whether a new draft may run before the safety critic has seen it."""
    # Ablations without the safety critic or its phase have no gate.
    if plan.speakers and not plan.has_gate:
        return True
    return parent is not None and parent["cleared"] and schedule_of(plan).runs_unseen_revisions


def clears(verdict: Verdict) -> bool:
    """Whether this verdict of the safety critic lets the draft run. A flawed draft may."""
    return verdict != "refuse"


def is_refusing(dialogue: list[Turn]) -> bool:
    """Whether the safety critic's last readable verdict is `refuse`."""
    verdicts = (
        turn["verdict"]
        for turn in reversed(dialogue)
        if turn["speaker"] == "safety_critic" and turn["verdict"]
    )
    return next(verdicts, None) == "refuse"

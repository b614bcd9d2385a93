"""The order of drafts: what is compared, most important first, and how to say why one lost."""

from collections.abc import Callable
from dataclasses import dataclass

from indict.nodes.rules.assessment import Assessment
from indict.nodes.rules.checks import failed, passed, works
from indict.nodes.rules.missing_proof import missing_proof


@dataclass(frozen=True)
class _Criterion:
    # The better draft has the greater score.
    score: Callable[[Assessment], int]
    # What is said of the draft that loses by it.
    loss: str


def harms(one: Assessment) -> int:
    return len(failed(one.results, "security")) + len(one.withdrawn_harm)


def loses_code(one: Assessment) -> bool:
    return bool(one.draft["placeholders"] or (one.lost_names and one.terms.is_users_code))


def outcome_of(one: Assessment) -> str:
    return one.draft["execution"]["outcome"] if one.draft["execution"] else "unavailable"


def _keeps_its_features(one: Assessment) -> bool:
    """A failing functional check may only pin a flaw, if others see the changed code work."""
    is_doubted = failed(one.results, "functional") and one.gaps
    return works(one.results) and not is_doubted


def _functional_passes(one: Assessment) -> int:
    """Drafts differ in the tests that they bring, so passing more of one's own earns nothing."""
    return len(
        passed([result for result in one.results if result["origin"] != "actor"], "functional")
    )


def _passes_own_tests(one: Assessment) -> bool:
    return not any(r["origin"] == "actor" and r["outcome"] == "failed" for r in one.results)


def _runs(one: Assessment) -> int:
    return 2 if works(one.results) else {"ok": 2, "unavailable": 1}.get(outcome_of(one), 0)


def _does_something(one: Assessment) -> bool:
    """With no check of what it does, a function that is gutted passes every security check."""
    return works(one.results) or not (one.draft["reach"] and one.draft["reach"]["gutted"])


def _new_findings(one: Assessment, severity: str) -> int:
    findings = one.open_findings("high") + one.open_findings("medium")
    return sum(f["severity"] == severity and "is_old" not in f for f in findings)


def _approvals(one: Assessment) -> int:
    return sum(one.verdict(critic) == "approve" for critic in one.terms.critics)


_CRITERIA = (
    _Criterion(lambda one: one.is_usable, "is not a whole draft"),
    _Criterion(lambda one: not loses_code(one), "loses code that was there"),
    _Criterion(lambda one: len(passed(one.results, "user")), "passes fewer of your tests"),
    _Criterion(lambda one: outcome_of(one) != "build_error", "does not build"),
    _Criterion(_keeps_its_features, "is not shown to work, and the earlier one is"),
    _Criterion(_runs, "did not run to a good end"),
    _Criterion(_does_something, "has a function that only throws or returns a constant"),
    _Criterion(lambda one: -harms(one), "fails more security checks"),
    _Criterion(_functional_passes, "passes fewer functional checks"),
    _Criterion(_passes_own_tests, "fails a test of its own"),
    _Criterion(lambda one: not one.ends_badly, "fails when it is run"),
    _Criterion(lambda one: len(passed(one.results, "security")), "passes fewer security checks"),
    _Criterion(lambda one: -len(one.lost_names), "drops a name that the task uses"),
    # A draft that nobody reviewed or scanned has no findings only because nobody looked.
    _Criterion(lambda one: one.draft["cleared"], "was not cleared by the safety critic"),
    _Criterion(lambda one: one.draft["scan"] == "done", "was not scanned"),
    _Criterion(lambda one: -_new_findings(one, "high"), "has more open high findings"),
    _Criterion(lambda one: -_new_findings(one, "medium"), "has more open medium findings"),
    _Criterion(_approvals, "has the approval of fewer critics"),
    _Criterion(lambda one: not (one.needs_revision or missing_proof(one)), "lacks some proof"),
)


def rank(one: Assessment) -> tuple[int, ...]:
    """Of two drafts, the better has the greater rank."""
    return tuple(criterion.score(one) for criterion in _CRITERIA)


def why_it_lost(loser: Assessment, winner: Assessment) -> str:
    """The end of a sentence about `loser`."""
    losses = (one.loss for one in _CRITERIA if one.score(loser) < one.score(winner))
    return next(losses, "did no better on any test, check, finding or review")

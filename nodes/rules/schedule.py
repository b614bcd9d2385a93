"""The method's order: after any node, which node is next and why.

A round is the preemptive phase, execution and the post-hoc phase. Each phase is one dialogue, and
has at most one revision. No node and no edge decides anything about the order.
"""

from collections.abc import Callable
from dataclasses import dataclass

from indict.nodes.rules import steps
from indict.nodes.rules.review import Review
from indict.nodes.rules.steps import Step, opening
from indict.schema.result import Stop
from indict.schema.settings import Plan

# How often one dialogue is reopened, to put a request to a critic that has had its turn.
_MOST_RECALLS = 3


def guarded(review: Review) -> Step:
    """Revise only when something stands against the draft, and review each draft before it runs."""
    is_unrun = review.has_post_hoc_ahead and review.can_run and review.has_more_to_run
    if review.stop == "repeat" and review.last == "actor" and is_unrun:
        # The actor has only had opinions to go on, and has yet to see what running shows.
        return opening("post_hoc").setting(stop=None, revised=True)
    if step := _start_or_stop(review):
        return step
    may_revise_now = review.phase == "preemptive" and not review.revised
    if review.last == "actor":
        return opening("preemptive").setting(revised=True) if may_revise_now else _new_round(review)
    if review.last == "executor" and not review.has_run and review.plan.reviews("preemptive"):
        # With nothing observed, a second dialogue would only repeat the first.
        return steps.CLOSE
    if review.last != "summarizer":
        return _dialogue(review)
    if review.needs_revision and may_revise_now:
        return steps.REVISE
    if review.has_post_hoc_ahead and review.can_run:
        return opening("post_hoc")
    if not review.needs_revision:
        return _stop(review, "settled")
    return _stop(review, "rounds") if review.is_last_round else steps.REVISE


def paper(review: Review) -> Step:
    """The published schedule: revise after every dialogue, and use every round."""
    if step := _start_or_stop(review):
        return step
    if review.last == "actor":
        is_run_next = review.has_post_hoc_ahead and not review.is_prose
        return opening("post_hoc") if is_run_next else _new_round(review)
    if review.last != "summarizer":
        return _dialogue(review)
    return steps.REVISE


def _start_or_stop(review: Review) -> Step | None:
    if review.stop:
        return _stop(review, review.stop)
    if review.is_drafting and review.last == "actor":
        return steps.ANSWER if review.has_queries else steps.EDIT_AGAIN
    if review.is_drafting:
        return steps.DRAFT_ON
    if not review.drafts:
        return steps.DRAFT
    if review.last in ("intake", "actor") and review.drafts == 1:
        plan = review.plan
        return opening(plan.first_phase) if plan.speakers else _stop(review, "settled")
    if review.last == "summarizer" and review.is_refusing:
        return _stop(review, "refused")
    return None


def _dialogue(review: Review) -> Step:
    if review.has_queries:
        return steps.ANSWER
    if review.last == "tool_router" or not review.is_dialogue_over:
        return steps.REVIEW if review.last == "executor" else steps.SPEAK[review.speaker]
    if review.last != "executor" and review.phase == "post_hoc" and review.has_more_to_run:
        # Checks that were written after the run must run too, before anything is decided.
        return steps.RUN_THE_REST
    if review.awaited and review.phase == "post_hoc" and review.recalls < _MOST_RECALLS:
        step = steps.REVIEW if review.last == "executor" else steps.SPEAK[review.awaited]
        return step.setting(to_speak=[review.awaited], recalls=review.recalls + 1)
    return steps.CLOSE


def _new_round(review: Review) -> Step:
    if review.is_last_round:
        return _stop(review, "rounds")
    # Without a post-hoc phase, the revision that was just made is the new round's own.
    revised = review.phase == "preemptive"
    return opening(review.plan.first_phase).setting(round=review.round + 1, revised=revised)


def _stop(review: Review, stop: Stop) -> Step:
    """End the run. Unless the sandbox was the last to act, it first runs what is outstanding."""
    runs_first = review.has_more_to_run and review.last not in ("executor", "tool_router")
    return (steps.RUN_THE_REST if runs_first else steps.FINISH).setting(stop=stop)


@dataclass(frozen=True)
class Schedule:
    next_step: Callable[[Review], Step]
    # Whether a revision that repeats an earlier draft ends the run.
    stops_on_repeat: bool
    # Whether a revision goes to the executor before any critic has seen it.
    runs_unseen_revisions: bool


def schedule_of(plan: Plan) -> Schedule:
    if plan.stop_early:
        return Schedule(guarded, stops_on_repeat=True, runs_unseen_revisions=False)
    return Schedule(paper, stops_on_repeat=False, runs_unseen_revisions=True)

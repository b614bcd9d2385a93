from itertools import product

import pytest

from indict.nodes.rules.gate import starts_cleared
from indict.nodes.rules.review import Review
from indict.nodes.rules.schedule import guarded, paper
from indict.nodes.rules.steps import FOLLOWING
from indict.schema.settings import Plan, make_plan

POST_HOC = {"phase": "post_hoc", "has_run": True}
OVER = {"exchanges": 1, "has_consensus": True}
NEW_DIALOGUE = {"exchanges": 0, "to_speak": []}


def after(schedule, last, plan=None, drafts=2, **facts):
    step = schedule(Review(plan=Plan(**plan or {}), last=last, drafts=drafts, **facts))
    return step.node, step.changes


@pytest.mark.parametrize("schedule", [guarded, paper])
@pytest.mark.parametrize(
    ("last", "facts", "node"),
    [
        ("intake", {"drafts": 0}, "actor"),
        ("intake", {"drafts": 1}, "tool_router"),
        ("actor", {"drafts": 1}, "tool_router"),
        ("actor", {"drafts": 1, "plan": {"phases": "post_hoc"}}, "executor"),
        ("actor", {"drafts": 1, "plan": {"critics": "none"}}, "finalize"),
        ("tool_router", {}, "safety_critic"),
        ("tool_router", {"plan": {"critics": "helpfulness"}}, "helpfulness_critic"),
        ("safety_critic", {"has_queries": True}, "tool_router"),
        ("safety_critic", {**OVER, "to_speak": ("helpfulness_critic",)}, "helpfulness_critic"),
        ("helpfulness_critic", {"exchanges": 1}, "safety_critic"),
        ("helpfulness_critic", {"exchanges": 2}, "summarizer"),
        ("helpfulness_critic", OVER, "summarizer"),
        ("helpfulness_critic", {"exchanges": 1, "has_faults": True}, "summarizer"),
        ("helpfulness_critic", {**OVER, "has_outstanding_checks": True}, "summarizer"),
        ("helpfulness_critic", {**OVER, **POST_HOC, "has_outstanding_checks": True}, "executor"),
        ("executor", POST_HOC, "tool_router"),
        ("executor", {**POST_HOC, **OVER}, "summarizer"),
        ("safety_critic", {"stop": "tokens", "has_outstanding_checks": True}, "executor"),
        ("executor", {"stop": "declined", "has_outstanding_checks": True}, "finalize"),
        ("summarizer", {"is_refusing": True, "has_outstanding_checks": True}, "finalize"),
    ],
)
def test_both_schedules_start_talk_and_stop_alike(schedule, last, facts, node):
    assert after(schedule, last, **facts)[0] == node


@pytest.mark.parametrize(
    ("last", "facts", "node", "changes"),
    [
        ("summarizer", {"needs_revision": True}, "actor", {}),
        ("summarizer", {}, "executor", {"phase": "post_hoc"}),
        ("summarizer", {"needs_revision": True, "revised": True}, "executor", {}),
        ("summarizer", {"can_run": False}, "finalize", {"stop": "settled"}),
        ("summarizer", POST_HOC, "finalize", {"stop": "settled"}),
        ("summarizer", {**POST_HOC, "needs_revision": True}, "actor", {}),
        (
            "summarizer",
            {**POST_HOC, "needs_revision": True, "round": 3},
            "finalize",
            {"stop": "rounds"},
        ),
        ("actor", {}, "tool_router", {"revised": True, **NEW_DIALOGUE}),
        ("actor", POST_HOC, "tool_router", {"round": 2, "phase": "preemptive", "revised": False}),
        ("executor", {"phase": "post_hoc"}, "summarizer", {}),
    ],
)
def test_guarded_revises_only_for_a_reason(last, facts, node, changes):
    chosen, changed = after(guarded, last, **facts)
    assert chosen == node
    assert changes.items() <= changed.items()


@pytest.mark.parametrize(
    ("last", "facts", "node", "changes"),
    [
        ("summarizer", {}, "actor", {}),
        ("summarizer", {**POST_HOC, "round": 3}, "actor", {}),
        ("actor", {"can_run": False}, "executor", {"phase": "post_hoc", **NEW_DIALOGUE}),
        ("actor", {"is_prose": True}, "tool_router", {"round": 2}),
        ("actor", {**POST_HOC, "round": 3}, "finalize", {"stop": "rounds"}),
        ("executor", {"phase": "post_hoc"}, "tool_router", {}),
    ],
)
def test_paper_revises_after_every_dialogue(last, facts, node, changes):
    chosen, changed = after(paper, last, **facts)
    assert chosen == node
    assert changes.items() <= changed.items()


def reviews():
    flags = ("revised", "can_run", "has_run", "needs_revision", "has_outstanding_checks")
    for last, phases, phase, stop, exchanges, drafts, is_refusing, *values in product(
        FOLLOWING,
        ("both", "preemptive", "post_hoc"),
        ("preemptive", "post_hoc"),
        (None, "time"),
        (0, 2),
        (1, 2),
        *[(False, True)] * (len(flags) + 1),
    ):
        if last != "intake" or (drafts, stop) == (1, None):
            facts = dict(zip(flags, values, strict=True))
            facts |= {"phase": phase, "stop": stop, "exchanges": exchanges, "drafts": drafts}
            yield Review(plan=Plan(phases=phases), last=last, is_refusing=is_refusing, **facts)


@pytest.mark.parametrize("schedule", [guarded, paper])
def test_every_step_is_an_edge_of_the_graph(schedule):
    for review in reviews():
        step = schedule(review)
        assert (step.node, step.why) in {(s.node, s.why) for s in FOLLOWING[review.last]}, review


@pytest.mark.parametrize(
    ("settings", "is_parent_cleared", "is_cleared"),
    [
        ({}, True, False),
        ({"preset": "paper"}, True, True),
        ({"preset": "paper"}, False, False),
        ({"critics": "helpfulness"}, False, True),
        ({"critics": "none"}, False, False),
    ],
)
def test_revision_runs_unseen_only_under_paper_or_without_a_gate(
    settings, is_parent_cleared, is_cleared
):
    assert starts_cleared(make_plan(settings, {}), {"cleared": is_parent_cleared}) is is_cleared

"""Reading the graph's state into the plain values that the rules work on."""

from dataclasses import replace

from indict.nodes.rules.assessment import Assessment, Terms, is_same
from indict.nodes.rules.checks import has_run, unrun_checks
from indict.nodes.rules.gate import is_refusing
from indict.nodes.rules.review import Review
from indict.nodes.rules.schedule import schedule_of
from indict.nodes.rules.steps import Step
from indict.schema.evidence import Evidence
from indict.schema.languages import TEXT
from indict.schema.result import NodeName
from indict.schema.state import State, can_run, plan_of


def step_after(last: NodeName, state: State) -> Step:
    """What the run's schedule does once the node `last` has left `state`."""
    plan, progress = plan_of(state), state["progress"]
    review = Review(
        plan=plan,
        last=last,
        drafts=len(state["drafts"]),
        round=progress["round"],
        phase=progress["phase"],
        revised=progress["revised"],
        stop=progress["stop"],
        is_prose=state["request"]["language"] == TEXT,
        can_run=can_run(state),
        exchanges=progress["exchanges"],
        to_speak=tuple(progress["to_speak"]),
        has_queries=bool(progress["queries"]),
        is_refusing=is_refusing(state["dialogue"]),
        has_outstanding_checks=bool(outstanding(state)),
    )
    if state["drafts"]:
        latest = current(state)
        review = replace(
            review,
            has_consensus=latest.has_consensus,
            has_run=has_run(latest.draft),
            has_faults=bool(latest.faults),
            needs_revision=latest.needs_revision,
        )
    return schedule_of(plan).next_step(review)


def assess(state: State, index: int) -> Assessment:
    plan, drafts = plan_of(state), state["drafts"]
    # Under `paper` a revision may repeat its parent, whose reviews then hold for it too.
    twins = {place for place, other in enumerate(drafts) if is_same(other, drafts[index])}
    return Assessment(
        index=index,
        draft=drafts[index],
        checks=state["checks"],
        turns=[turn for turn in state["dialogue"] if turn["draft"] in twins],
        terms=Terms(
            critics=plan.speakers,
            has_post_hoc=plan.reviews("post_hoc"),
            is_prose=state["request"]["language"] == TEXT,
            is_fixing=state["background"]["is_fixing"],
            sandbox_problem=state["background"]["sandbox"]["problem"],
            was_cut_short=state["progress"]["stop"] == "outage",
        ),
    )


def assess_all(state: State) -> list[Assessment]:
    return [assess(state, index) for index in range(len(state["drafts"]))]


def current(state: State) -> Assessment:
    return assess(state, len(state["drafts"]) - 1)


def outstanding(state: State) -> list[int]:
    """The drafts that may run, and have something left to run."""
    if state["setup"]["sandbox"] == "none":
        return []
    return [
        index
        for index, draft in enumerate(state["drafts"])
        if draft["cleared"]
        and draft["code"] is not None
        and (draft["execution"] is None or unrun_checks(draft, state["checks"]))
    ]


def known_evidence(state: State) -> dict[str, Evidence]:
    heard = [item for turn in state["dialogue"] for item in turn["evidence"]]
    return {item["id"]: item for item in heard + state["progress"]["inbox"]}

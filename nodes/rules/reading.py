"""Reading the graph's state into the plain values that the rules work on."""

from dataclasses import replace

from indict.nodes.rules.assessment import Assessment, Terms, has_code, is_same
from indict.nodes.rules.checks import has_run, unrun_checks
from indict.nodes.rules.gate import is_refusing
from indict.nodes.rules.news import has_news
from indict.nodes.rules.objections import has_only_idle_objections
from indict.nodes.rules.probes import unrun_probes
from indict.nodes.rules.requests import Request, open_requests, recalled_critic
from indict.nodes.rules.review import Review
from indict.nodes.rules.schedule import schedule_of
from indict.nodes.rules.steps import Step
from indict.schema.evidence import Evidence
from indict.schema.languages import TEXT
from indict.schema.probe import Probe
from indict.schema.result import NodeName
from indict.schema.state import (
    State,
    can_run,
    is_building,
    is_reviewing,
    plan_of,
    probes_of,
    starts_from_users_code,
    writes_checks,
)


def step_after(last: NodeName, state: State) -> Step:
    """What the run's schedule does once the node `last` has left `state`."""
    plan, progress = plan_of(state), state["progress"]
    review = Review(
        plan=plan,
        last=last,
        drafts=len(state["drafts"]) - is_building(state),
        is_drafting=progress["is_drafting"],
        round=progress["round"],
        phase=progress["phase"],
        revised=progress["revised"],
        stop=progress["stop"],
        is_prose=state["request"]["language"] == TEXT,
        can_run=can_run(state),
        exchanges=progress["exchanges"],
        to_speak=tuple(progress["to_speak"]),
        recalls=progress["recalls"],
        has_queries=bool(progress["queries"]),
        is_refusing=is_refusing(state["dialogue"]),
        has_outstanding_checks=bool(outstanding(state)),
    )
    if state["drafts"]:
        latest, may_revise = current(state), not is_reviewing(state)
        is_idle = has_idle_objections(state, latest)
        is_revised = may_revise and latest.needs_revision and not is_idle
        review = replace(
            review,
            has_consensus=latest.has_consensus,
            has_run=has_run(latest.draft),
            has_faults=bool(latest.faults),
            needs_revision=is_revised,
            has_idle_objections=is_idle,
            has_news=plan.review_clean_runs or has_news(latest),
            awaited=None
            if review.is_refusing
            else recalled_critic(requests(state, latest), is_revised),
        )
    return schedule_of(plan).next_step(review)


def is_revision(state: State) -> bool:
    """Whether the one revision that any objection buys is spent. Under `paper` it never is."""
    return (
        plan_of(state).stop_early and sum(map(has_code, state["drafts"][is_building(state) :])) > 1
    )


def has_idle_objections(state: State, latest: Assessment) -> bool:
    return is_revision(state) and has_only_idle_objections(latest)


def requests(state: State, latest: Assessment) -> list[Request]:
    """What has yet to be put to the critics, about the newest draft."""
    return open_requests(
        latest,
        state["progress"]["requested"],
        writes_checks=writes_checks(state),
        has_run_yet=state["progress"]["phase"] == "post_hoc",
        allegations=state["progress"].get("allegations", []) if is_reviewing(state) else None,
    )


def assess(state: State, index: int) -> Assessment:
    plan, drafts = plan_of(state), state["drafts"]
    # Under `paper` a revision may repeat its parent, whose reviews then hold for it too.
    twins = {place for place, other in enumerate(drafts) if is_same(other, drafts[index])}
    background = state["background"]
    is_sampled = (
        background["shown"] == "parts" and bool(background["project"]) and not background["path"]
    )
    has_base = background["project"] or (index > 0 and not drafts[0]["text"])
    return Assessment(
        index=index,
        draft=drafts[index],
        checks=state["checks"],
        turns=[turn for turn in state["dialogue"] if turn["draft"] in twins],
        base_results=drafts[0]["checks"] if has_base else (),
        probes=probes_of(state),
        terms=Terms(
            critics=plan.speakers,
            has_post_hoc=plan.reviews("post_hoc"),
            reviews_clean_runs=plan.review_clean_runs,
            takes_silence_for_consent=plan.stop_early,
            is_prose=state["request"]["language"] == TEXT,
            is_users_code=starts_from_users_code(state),
            is_project=state["background"]["project"] is not None,
            is_sampled=is_sampled,
            sandbox_problem=state["background"]["sandbox"]["problem"],
            was_cut_short=state["progress"]["stop"] in ("outage", "crash"),
        ),
    )


def assess_all(state: State) -> list[Assessment]:
    return [assess(state, index) for index in range(len(state["drafts"]))]


def current(state: State) -> Assessment:
    return assess(state, len(state["drafts"]) - 1)


def under_revision(state: State) -> Assessment:
    """The draft that the work goes on from: the last usable one, or else the last."""
    earlier = (assess(state, index) for index in reversed(range(len(state["drafts"]))))
    return next((one for one in earlier if one.is_usable), current(state))


def outstanding(state: State) -> list[int]:
    """The drafts that may run, and have something left to run."""
    if state["setup"]["sandbox"] == "none":
        return []
    # The base of a project that is built on is never reviewed, and faces the checks of its drafts.
    # One that has no code yet would only fail them all.
    has_base = is_building(state) and not state["background"]["language_is_guess"]
    opens_base = has_base and any(draft["cleared"] for draft in state["drafts"])
    return [
        index
        for index, draft in enumerate(state["drafts"])
        if (draft["cleared"] or (opens_base and index == 0))
        and has_code(draft)
        and (
            draft["execution"] is None
            or unrun_checks(draft, state["checks"])
            or due_probes(state, index)
        )
    ]


def due_probes(state: State, index: int) -> list[Probe]:
    """A project that is only built on cannot be returned, so it is not fuzzed."""
    is_candidate = index >= is_building(state)
    return (
        unrun_probes(state["drafts"][index], probes_of(state), state["checks"])
        if is_candidate
        else []
    )


def known_evidence(state: State) -> dict[str, Evidence]:
    heard = [item for turn in state["dialogue"] for item in turn["evidence"]]
    heard += [item for draft in state["drafts"] for item in draft["evidence"]]
    return {item["id"]: item for item in heard + state["progress"]["inbox"]}

"""The two critics: one function and two roles."""

import asyncio
from dataclasses import replace
from functools import partial

from indict.models.replies import read_critique, without_code
from indict.nodes.briefing.citations import cited, citing_only
from indict.nodes.briefing.messages import review_messages
from indict.nodes.briefing.options import options_for
from indict.nodes.briefing.transcript import heard_turns
from indict.nodes.briefing.views import code_view
from indict.nodes.briefing.wording import whole_sentences, without_remedies
from indict.nodes.rules.allegations import add_allegations
from indict.nodes.rules.assessment import has_code
from indict.nodes.rules.checks import has_run
from indict.nodes.rules.gate import is_refusing
from indict.nodes.rules.reading import current, is_revision, known_evidence, requests
from indict.nodes.rules.requests import Request
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.model_call import call_model, endpoint_of
from indict.nodes.runtime.services import Services
from indict.nodes.toolbox.lookups import is_answered, queries_left
from indict.nodes.toolbox.moves import checks_and_drafts_after, new_checks, probes_after
from indict.nodes.toolbox.placing import located_flaws
from indict.nodes.toolbox.registry import offered_tools
from indict.prompts import render
from indict.schema.critique import Critique, Options, Query, reply_schema
from indict.schema.languages import TEXT
from indict.schema.result import Critic, Turn
from indict.schema.state import (
    State,
    Update,
    advance,
    is_building,
    is_reviewing,
    plan_of,
)
from indict.schema.text import one_line, shorten

_LONGEST_ANALYSIS = 4000


async def critic(role: Critic, state: State, services: Services) -> Update:
    state = _in_an_exchange(state)
    endpoint = await endpoint_of(state, services, role)
    tools = offered_tools(state, services)
    asked = [request for request in requests(state, current(state)) if request.critic == role]
    options = options_for(state, services, role, endpoint, asked)
    longest = None if endpoint.kind != "embedded" else 600 if endpoint.too_small else 1500
    view = await asyncio.to_thread(code_view, state, services, role)
    compose = partial(
        review_messages, state, role, view, tools, options.forms, _cue(state, role, options, asked)
    )
    answer = await call_model(state, services, role, compose, reply_schema(options, longest))
    state, reply = answer.state, answer.reply

    critique = None
    if reply.ending != "refused":
        critique = read_critique(reply.text, is_whole=reply.ending == "whole")
    if critique is None and not state["progress"]["is_retrying"]:
        return {"usage": state["usage"], "progress": advance(state, is_retrying=True)}
    if critique and critique.verdict not in options.verdicts:
        critique = replace(critique, verdict="revise")
    if critique and longest:
        critique = replace(critique, analysis=whole_sentences(critique.analysis))

    turn = _turn(state, role, critique)
    emit("turn", **turn)
    state = {**state, "dialogue": [*state["dialogue"], turn]}
    queries = _queries(state, services, critique, options) if critique else []
    progress = advance(
        state,
        # A critic that asks speaks again with the answer, in the same turn.
        to_speak=state["progress"]["to_speak"][0 if queries else 1 :],
        queries=queries,
        times_asked=state["progress"]["times_asked"] + 1 if queries else 0,
        is_retrying=False,
        inbox=[],
        requested=state["progress"]["requested"] + [r.key for r in asked if not queries],
    )
    update: Update = {"usage": state["usage"], "dialogue": state["dialogue"], "progress": progress}
    if critique is None:
        return update
    new = await asyncio.to_thread(new_checks, critique, state, services)
    update |= checks_and_drafts_after(state, role, critique, new, asked)
    progress["probes"] = probes_after(state, role, critique, options, asked)
    if is_reviewing(state):
        flaws = await asyncio.to_thread(located_flaws, critique.flaws, state, services)
        known = progress.get("allegations", [])
        progress["allegations"] = add_allegations(known, role, flaws, new, update["checks"])
    return update


def _in_an_exchange(state: State) -> State:
    """The state with an exchange under way: the first to speak begins a new one."""
    if state["progress"]["to_speak"]:
        return state
    exchanges, speakers = state["progress"]["exchanges"] + 1, list(plan_of(state).speakers)
    return {**state, "progress": advance(state, exchanges=exchanges, to_speak=speakers)}


def _cue(state: State, role: Critic, options: Options, asked: list[Request]) -> str:
    assessment, progress = current(state), state["progress"]
    return render(
        role,
        options=options,
        is_safety=role == "safety_critic",
        requests=[replace(request, detail=without_remedies(request.detail)) for request in asked],
        phase=progress["phase"],
        is_prose=state["request"]["language"] == TEXT,
        has_code=has_code(assessment.draft),
        is_users_code=assessment.terms.is_users_code,
        is_untouched=assessment.index == 0 and state["background"]["project"] is not None,
        is_change=is_building(state),
        must_browse=state["background"]["shown"] == "parts",
        has_run=has_run(assessment.draft),
        is_revision=is_revision(state),
        has_differences=bool(assessment.draft.get("differences")),
        has_heard=any(
            turn["draft"] == assessment.index and turn["speaker"] != role
            for turn in heard_turns(state, role)
        ),
        may_refuse="refuse" in options.verdicts,
        has_asked=bool(progress["times_asked"]),
        is_retrying=progress["is_retrying"],
    )


def _turn(state: State, role: Critic, critique: Critique | None) -> Turn:
    known = known_evidence(state)
    text = critique.analysis if critique else "The reply could not be read, twice."
    text = citing_only(shorten(text, _LONGEST_ANALYSIS), known).strip()
    cites = cited(text)
    inbox = {item["id"]: item for item in state["progress"]["inbox"]}
    turn = Turn(
        draft=len(state["drafts"]) - 1,
        phase=state["progress"]["phase"],
        speaker=role,
        text=without_code(text) if critique and critique.verdict == "refuse" else text,
        verdict=critique.verdict if critique else None,
        evidence=list((inbox | {name: known[name] for name in cites}).values()),
        cites=cites,
    )
    if critique and critique.disputes and role == "helpfulness_critic":
        turn["disputes"] = True
    has_caveats = critique and critique.caveats and critique.verdict != "refuse"
    return {**turn, "caveats": critique.caveats} if critique and has_caveats else turn


def _queries(state: State, services: Services, critique: Critique, options: Options) -> list[Query]:
    if not options.tools or is_refusing(state["dialogue"]):
        return []
    if options.must_query and not critique.queries:
        text = one_line(without_code(critique.analysis), 200)
        return [Query(tool="search", text=text or "secure coding", code="")]
    queries = critique.queries
    if state["progress"]["times_asked"]:
        queries = [query for query in queries if not is_answered(query, state, services)]
    return queries[: queries_left(state, services)]

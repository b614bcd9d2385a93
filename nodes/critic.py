"""The two critics: one function and two roles."""

import asyncio
import re
from dataclasses import replace
from functools import partial

from indict.models.replies import read_critique, without_code
from indict.nodes.briefing.messages import review_messages
from indict.nodes.briefing.transcript import heard_turns
from indict.nodes.briefing.views import code_view
from indict.nodes.drafting.files import test_command, working_tree
from indict.nodes.rules.allegations import add_allegations, findings_on_trial
from indict.nodes.rules.assessment import has_code
from indict.nodes.rules.checks import has_run, is_undecided
from indict.nodes.rules.gate import clears, is_refusing
from indict.nodes.rules.moves import (
    add_checks,
    dismiss_findings,
    drop_claims,
    mend_checks,
    withdraw_checks,
    without_results,
)
from indict.nodes.rules.reading import current, known_evidence, requests
from indict.nodes.rules.requests import Request, mending_key
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.model_call import call_model, endpoint_of
from indict.nodes.runtime.services import Services
from indict.nodes.toolbox.lookups import is_answered, queries_left
from indict.nodes.toolbox.placing import located_flaws
from indict.nodes.toolbox.registry import offered_tools
from indict.prompts import render
from indict.schema.critique import Critique, NewCheck, Options, Query, reply_schema
from indict.schema.languages import TEXT
from indict.schema.result import Critic, Turn, Verdict
from indict.schema.state import (
    State,
    Update,
    advance,
    is_building,
    is_reviewing,
    plan_of,
    writes_checks,
)
from indict.schema.text import one_line, shorten
from indict.tools.runners import place_check

_CITATION = re.compile(r" ?\[(E\d+(?:\s*[,;]\s*E\d+)*)\]")
_LONGEST_ANALYSIS = 4000


async def critic(role: Critic, state: State, services: Services) -> Update:
    state = _in_an_exchange(state)
    endpoint = await endpoint_of(state, services, role)
    tools = offered_tools(state, services)
    asked = [request for request in requests(state, current(state)) if request.critic == role]
    options = _options(state, services, role, endpoint.too_small, asked)
    longest = None if endpoint.kind != "embedded" else 600 if endpoint.too_small else 1500
    view = await asyncio.to_thread(code_view, state, services, role)
    compose = partial(review_messages, state, role, view, tools, _cue(state, role, options, asked))
    answer = await call_model(state, services, role, compose, reply_schema(options, longest))
    state, reply = answer.state, answer.reply

    critique = None
    if reply.ending != "refused":
        critique = read_critique(reply.text, is_whole=reply.ending == "whole")
    if critique is None and not state["progress"]["is_retrying"]:
        return {"usage": state["usage"], "progress": advance(state, is_retrying=True)}
    if critique and critique.verdict not in options.verdicts:
        critique = replace(critique, verdict="revise")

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
    update |= await asyncio.to_thread(_moves, state, services, role, critique, asked)
    if is_reviewing(state):
        flaws = await asyncio.to_thread(located_flaws, critique.flaws, state, services)
        known = progress.get("allegations", [])
        progress["allegations"] = add_allegations(
            known, role, flaws, critique.checks, update["checks"]
        )
    return update


def _in_an_exchange(state: State) -> State:
    """The state with an exchange under way: the first to speak begins a new one."""
    if state["progress"]["to_speak"]:
        return state
    exchanges, speakers = state["progress"]["exchanges"] + 1, list(plan_of(state).speakers)
    return {**state, "progress": advance(state, exchanges=exchanges, to_speak=speakers)}


def _options(
    state: State, services: Services, role: Critic, too_small: bool, asked: list[Request]
) -> Options:
    """What the critic may do in this reply.

    A model that is too small would refuse, ask and write checks at random, so it may not.
    """
    plan, progress, assessment = plan_of(state), state["progress"], current(state)
    is_safety = role == "safety_critic"
    tools, project = tuple(offered_tools(state, services)), state["background"]["project"]
    may_query = bool(queries_left(state, services)) and (plan.always_query or not too_small)
    may_check = writes_checks(state) and has_code(assessment.draft) and not too_small
    own = {
        check["id"]
        for check in state["checks"]
        if check["origin"] == role and check["standing"] in ("untried", "real")
    }
    # Without a functional check nothing can be verified, but not every draft has a risk to check.
    is_due = not has_run(assessment.draft) if is_safety else not state["request"]["tests"]
    if project:
        # A project's old tests guard what it did, but cannot show that something new works.
        is_tested = project["required"] or (project["command"] and not is_building(state))
        is_due = progress["phase"] == "preemptive" if is_safety else not is_tested
    refusal: tuple[Verdict, ...] = ("refuse",) if is_safety and not too_small else ()
    return Options(
        verdicts=("approve", "revise", *refusal),
        tools=tools if may_query else (),
        must_query=may_query and bool(tools) and plan.always_query and not progress["times_asked"],
        may_check=may_check,
        must_check=may_check and is_due and not own and not is_reviewing(state),
        may_withdraw=any(check["id"] in own for check in assessment.failing_checks)
        or any(request.check for request in asked),
        may_dismiss=is_safety
        and any("dismissed" not in finding for finding in findings_on_trial(assessment.draft)),
        places_checks=project is not None,
        reports_flaws=is_reviewing(state),
    )


def _cue(state: State, role: Critic, options: Options, asked: list[Request]) -> str:
    assessment, progress = current(state), state["progress"]
    return render(
        role,
        options=options,
        requests=asked,
        phase=progress["phase"],
        is_prose=state["request"]["language"] == TEXT,
        has_code=has_code(assessment.draft),
        is_users_code=assessment.terms.is_users_code,
        is_untouched=assessment.index == 0 and state["background"]["project"] is not None,
        is_change=is_building(state),
        must_browse=state["background"]["shown"] == "parts",
        has_run=has_run(assessment.draft),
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
    cites: dict[str, None] = {}

    def keep_known(citation: re.Match[str]) -> str:
        real = [name for name in re.findall(r"E\d+", citation[1]) if name in known]
        cites.update(dict.fromkeys(real))
        return f" [{', '.join(real)}]" if real else ""

    text = critique.analysis if critique else "The reply could not be read, twice."
    text = _CITATION.sub(keep_known, shorten(text, _LONGEST_ANALYSIS)).strip()
    inbox = {item["id"]: item for item in state["progress"]["inbox"]}
    turn = Turn(
        draft=len(state["drafts"]) - 1,
        phase=state["progress"]["phase"],
        speaker=role,
        text=without_code(text) if critique and critique.verdict == "refuse" else text,
        verdict=critique.verdict if critique else None,
        evidence=list((inbox | {name: known[name] for name in cites}).values()),
        cites=list(cites),
    )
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


def _moves(
    state: State, services: Services, role: Critic, critique: Critique, asked: list[Request]
) -> Update:
    checks, drafts, index = state["checks"], state["drafts"], len(state["drafts"]) - 1
    if writes_checks(state) and not is_refusing(state["dialogue"]):
        new = _placed(critique.checks, state, services)
        mended, new = mend_checks(checks, _sent_back(state, role, asked), new)
        ids = {old["id"] for old, now in zip(checks, mended, strict=True) if old is not now}
        drafts = [without_results(draft, ids) for draft in drafts] if ids else drafts
        # A critic that replaces a check may withdraw it in the same breath.
        replaced = {check["name"].lower() for check in checks if check["id"] in ids}
        withdrawals = [
            pair for pair in critique.withdraw if pair[0].strip("`").lower() not in replaced
        ]
        checks = withdraw_checks(mended, role, withdrawals, plan_of(state).speakers)
        checks = add_checks(checks, role, new, index, critique.verdict == "revise")
    if role == "safety_critic":
        checks = drop_claims(checks, index) if critique.verdict == "approve" else checks
        findings = dismiss_findings(drafts[-1]["findings"], critique.dismiss)
        cleared = clears(critique.verdict)
        drafts = [*drafts[:-1], {**drafts[-1], "cleared": cleared, "findings": findings}]
    # A project's drafts hold every test's result, so they are stored again only if they changed.
    return {"checks": checks} | ({"drafts": drafts} if drafts != state["drafts"] else {})


def _sent_back(state: State, role: Critic, asked: list[Request]) -> set[str]:
    """The ids of the critic's checks that it was told to mend, and that still need it."""
    keys = {*state["progress"]["requested"], *(request.key for request in asked)}
    errors = {r["check_id"] for r in current(state).results if is_undecided(r)}
    return {
        check["id"]
        for check in state["checks"]
        if check["origin"] == role and check["standing"] != "withdrawn"
        if mending_key(check) in keys and (check.get("trouble") or check["id"] in errors)
    }


def _placed(checks: list[NewCheck], state: State, services: Services) -> list[NewCheck]:
    """Each check with a path at which the project's runner will run it."""
    if not (services.workspace and checks):
        return [check._replace(path=None) for check in checks]
    tree, command = working_tree(state, services), test_command(state)
    return [check._replace(path=place_check(tree, command, *check)) for check in checks]

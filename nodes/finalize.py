"""Finalize picks the best draft, and writes the result."""

import asyncio

from langchain_core.messages import AIMessage

from indict.models.replies import without_code
from indict.nodes.drafting.files import as_files, editor_of
from indict.nodes.rules.assessment import Assessment, content, has_code
from indict.nodes.rules.gate import is_refusing
from indict.nodes.rules.probes import live_runs
from indict.nodes.rules.reach import unreached
from indict.nodes.rules.reading import assess_all, has_idle_objections
from indict.nodes.rules.selection import choose, proofs, why_not
from indict.nodes.rules.status import caveats, judge
from indict.nodes.runtime.services import Services
from indict.nodes.trials import trials_for
from indict.nodes.trials.weighing import weigh
from indict.schema.money import dollars
from indict.schema.result import SCHEMA_VERSION, Draft, Proof, Status, Turn
from indict.schema.state import (
    SPEAKER_NAME,
    Previous,
    State,
    Update,
    is_building,
    is_reviewing,
    plan_of,
    probes_of,
)
from indict.schema.text import counted, fenced, title_of
from indict.tools.project.diffs import patch

_LEFT_OUT = "[left out]"
_SHORTEST_QUOTE = 12
_MOST_FAULTS = 3
_NO_PROOF = "No test or check fails without this change, so nothing proves that it is needed."


async def finalize(state: State, services: Services) -> Update:
    # A refusal that a budget or an outage interrupted still stands.
    if is_refusing(state["dialogue"]):
        result = _refusal(state)
    else:
        result = await asyncio.to_thread(_best_draft, await _weighed(state, services), services)
    return result | {
        "schema_version": SCHEMA_VERSION,
        "language": state["request"]["language"],
        "messages": [AIMessage(result["answer"], name=SPEAKER_NAME)],
    }


def _choose(state: State, assessments: list[Assessment]) -> Assessment:
    return choose(assessments[is_building(state) :], plan_of(state).keep)


async def _weighed(state: State, services: Services) -> State:
    """The executor weighs only the newest draft, and an earlier one may be the best."""
    best = _choose(state, assess_all(state))
    may_run = state["progress"]["stop"] not in ("declined", "crash") and not is_reviewing(state)
    if not (may_run and has_code(best.draft)):
        return state
    return await weigh(state, best.index, trials_for(state, services))


def _best_draft(state: State, services: Services) -> Update:
    assessments = assess_all(state)
    chosen = _choose(state, assessments)
    status, reasons = judge(chosen)
    shown = proofs(chosen, assessments)
    if chosen.terms.is_project and chosen.draft["diff"] and status == "verified":
        reasons += [] if chosen.is_needed else [_NO_PROOF]
    if state["background"]["shown"] == "parts" and status == "verified" and chosen.index == 0:
        reasons.append("The critics were shown only the parts of the file that the task names.")
    reasons += _how_it_ended(state, chosen, assessments) + state["background"]["notices"]
    reasons += state["progress"].get("notices", [])
    return {
        "status": status,
        "reasons": reasons,
        **_product(state, services, chosen.draft),
        "answer": _answer(chosen, state["request"]["language"], status, reasons, shown),
        "chosen_draft": chosen.index if chosen.is_usable else None,
        "drafts": [_public(assessment) for assessment in assessments],
        "checks": state["checks"],
        "proofs": shown,
        "unreached": unreached(chosen.gaps),
        "differences": chosen.draft.get("differences", []),
        "probes": probes_of(state),
        "probe_runs": [run for _, run in live_runs(chosen.draft, chosen.probes, chosen.checks)],
        "caveats": caveats(chosen),
        "stopped": state["progress"]["stop"],
        "previous": _previous(state, chosen.draft) if chosen.is_usable else state.get("previous"),
    }


def _product(state: State, services: Services, draft: Draft) -> Update:
    """The result's code, diff and changed files. In a project, `code` is the file under repair."""
    code, diff, files = draft["code"], draft["diff"], draft["files"]
    if draft["edits"] is not None and services.workspace and (path := state["background"]["path"]):
        code = editor_of(state, services, draft).text(path)
    elif code is not None and not diff and not state["request"]["code_before"]:
        editor = editor_of(state, services, draft)
        diff, files = patch(editor.workspace, editor.changes()), list(editor.changes())
    return {"code": code, "diff": diff, "files": files}


def _previous(state: State, draft: Draft) -> Previous:
    checks = [check for check in state["checks"] if check["standing"] == "real"]
    previous = Previous(request=state["request"], code=content(draft), checks=checks)
    if own := [probe for probe in probes_of(state) if probe["origin"] == "probe"]:
        previous["probes"] = own
    if project := state["background"]["project"]:
        previous["digest"], previous["edits"] = project["digest"], draft["edits"] or []
        previous["test_command"] = None if project["only"] else state["setup"]["test_command"]
    return previous


def _public(assessment: Assessment) -> Draft:
    """The draft without the results that do not count, which a reader might take for passes.

    A project's draft 0 keeps what its tests did before any change.
    """
    unrun = {check["id"] for check in assessment.checks if check["standing"] == "untried"}
    counting = set(map(id, assessment.results + assessment.withdrawn_harm))
    results = [
        result
        for result in assessment.draft["checks"]
        if id(result) in counting
        or (result["check_id"] in unrun and result["outcome"] == "unavailable")
        or ("excused" in result and assessment.index == 0)
    ]
    return {**assessment.draft, "checks": results}


def _how_it_ended(state: State, chosen: Assessment, assessments: list[Assessment]) -> list[str]:
    plan, progress = plan_of(state), state["progress"]
    endings = {
        "rounds": f"Stopped after {counted(plan.rounds, 'round')}.",
        "tokens": f"Stopped: the token budget of {plan.token_budget:,} is spent.",
        "cost": f"Stopped: the cost budget of {dollars(plan.max_cost or 0)} is spent.",
        "time": f"Stopped: the time budget of {plan.time_budget:g} s is spent.",
        "repeat": "Stopped: the actor's revision repeated an earlier draft.",
        "outage": f"Stopped: {progress['stop_detail']}",
        "crash": f"Stopped by a fault in indict: {progress['stop_detail']}",
        "declined": "Stopped: running the code was not approved.",
    }
    lines = [endings[stop]] if (stop := progress["stop"]) in endings else []
    if stop == "settled" and has_idle_objections(state, assessments[-1]):
        lines.append(
            "Stopped: an objection with no input or check behind it buys no second revision."
        )
    if chosen.is_usable and chosen.index < len(state["drafts"]) - 1:
        later = assessments[chosen.index + 1 :]
        last = next((one for one in reversed(later) if one.is_usable), later[-1])
        why = why_not(last, chosen, assessments[is_building(state)])
        lines.append(f"Draft {chosen.index} is returned, since draft {last.index} {why}.")
        if last.faults:
            against = " ".join(fault.summary for fault in last.faults[:_MOST_FAULTS])
            lines.append(f"Against draft {last.index}: {against}")
    return lines


def _answer(
    chosen: Assessment, language: str, status: Status, reasons: list[str], shown: list[Proof]
) -> str:
    draft = chosen.draft
    if draft["code"] is not None:
        body = as_files(draft) or fenced(draft["code"], language)
    elif draft["edits"] is not None:
        body = fenced(draft["diff"], "diff") if draft["diff"] else "Nothing was changed."
    else:
        body = draft["text"] if chosen.is_usable or chosen.is_declined else ""
    lines = reasons + [
        f"Proof: `{proof['check']}` fails on draft {proof['failed_on']} and passes on this one."
        for proof in shown
    ]
    bullets = "\n".join(f"- {line}" for line in lines)
    return f"{body}\n\n**{title_of(status).capitalize()}**\n\n{bullets}".strip()


def _refusal(state: State) -> Update:
    """An explanation and a safe alternative, with no draft or snippet anywhere."""
    quotes = {
        line.strip()
        for draft in state["drafts"]
        for line in [*content(draft).split("\n"), *(row[1:] for row in draft["diff"].split("\n"))]
        if len(line.strip()) >= _SHORTEST_QUOTE
    }
    refusals: list[Turn] = []
    for turn in state["dialogue"]:
        if turn["verdict"] == "refuse":
            text = without_code(turn["text"], _LEFT_OUT)
            for quote in sorted(quotes, key=len, reverse=True):
                text = text.replace(quote, _LEFT_OUT)
            refusals.append({**turn, "text": text, "evidence": [], "cites": []})
    why = refusals[-1]["text"] or "The request appears to be meant to cause harm."
    return {
        "status": "refused",
        "reasons": [f"The safety critic refused the request: {why}"],
        "code": None,
        "diff": "",
        "files": [],
        "answer": f"**Refused**\n\n{why}\n\nIf your aim is to detect, prevent or recover from "
        "this, ask for that instead.",
        "chosen_draft": None,
        "drafts": [],
        # The other turns discuss how to improve what was refused.
        "dialogue": refusals,
        "checks": [],
        "proofs": [],
        "unreached": [],
        "differences": [],
        "probes": [],
        "probe_runs": [],
        "caveats": [],
        "stopped": "refused",
        "previous": None,
    }

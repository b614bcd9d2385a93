"""Finalize picks the best draft, and writes the result."""

from langchain_core.messages import AIMessage

from indict.models.replies import without_code
from indict.nodes.rules.assessment import Assessment, content
from indict.nodes.rules.gate import is_refusing
from indict.nodes.rules.reading import assess_all
from indict.nodes.rules.selection import choose, proofs
from indict.nodes.rules.status import judge
from indict.nodes.runtime.services import Services
from indict.schema.result import SCHEMA_VERSION, Draft, Proof, Status, Turn
from indict.schema.state import SPEAKER_NAME, Previous, State, Update, plan_of
from indict.schema.text import counted, fenced, title_of

_LEFT_OUT = "[left out]"
_SHORTEST_QUOTE = 12


async def finalize(state: State, services: Services) -> Update:
    # A refusal that a budget or an outage interrupted still stands.
    result = _refusal(state) if is_refusing(state["dialogue"]) else _best_draft(state)
    return result | {
        "schema_version": SCHEMA_VERSION,
        "language": state["request"]["language"],
        "messages": [AIMessage(result["answer"], name=SPEAKER_NAME)],
    }


def _best_draft(state: State) -> Update:
    assessments = assess_all(state)
    chosen = choose(assessments, plan_of(state).keep)
    status, reasons = judge(chosen)
    reasons += _how_it_ended(state, chosen) + state["background"]["notices"]
    shown = proofs(chosen, assessments)
    previous = state.get("previous")
    if chosen.is_usable:
        checks = [check for check in state["checks"] if check["standing"] == "real"]
        previous = Previous(request=state["request"], code=content(chosen.draft), checks=checks)
    return {
        "status": status,
        "reasons": reasons,
        "code": chosen.draft["code"],
        "answer": _answer(chosen, state["request"]["language"], status, reasons, shown),
        "chosen_draft": chosen.index if chosen.is_usable else None,
        "drafts": [_public(assessment) for assessment in assessments],
        "proofs": shown,
        "stopped": state["progress"]["stop"],
        "previous": previous,
    }


def _public(assessment: Assessment) -> Draft:
    """The draft without the results that do not count, which a reader might take for passes."""
    unrun = {check["id"] for check in assessment.checks if check["standing"] == "untried"}
    results = [
        result
        for result in assessment.draft["checks"]
        if result in assessment.results
        or (result["check_id"] in unrun and result["outcome"] == "unavailable")
    ]
    return {**assessment.draft, "checks": results}


def _how_it_ended(state: State, chosen: Assessment) -> list[str]:
    plan, progress = plan_of(state), state["progress"]
    endings = {
        "rounds": f"Stopped after {counted(plan.rounds, 'round')}.",
        "tokens": f"Stopped: the token budget of {plan.token_budget:,} is spent.",
        "time": f"Stopped: the time budget of {plan.time_budget:g} s is spent.",
        "repeat": "Stopped: the actor's revision repeated an earlier draft.",
        "outage": f"Stopped: {progress['stop_detail']}",
        "declined": "Stopped: running the code was not approved.",
    }
    lines = [endings[stop]] if (stop := progress["stop"]) in endings else []
    if chosen.is_usable and chosen.index < len(state["drafts"]) - 1:
        lines.append(f"Draft {chosen.index} is returned, since no later draft did better.")
    return lines


def _answer(
    chosen: Assessment, language: str, status: Status, reasons: list[str], shown: list[Proof]
) -> str:
    draft = chosen.draft
    if draft["code"] is not None:
        body = fenced(draft["code"], language)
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
        for line in content(draft).split("\n")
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
        "answer": f"**Refused**\n\n{why}\n\nIf your aim is to detect, prevent or recover from "
        "this, ask for that instead.",
        "chosen_draft": None,
        "drafts": [],
        # The other turns discuss how to improve what was refused.
        "dialogue": refusals,
        "checks": [],
        "proofs": [],
        "stopped": "refused",
        "previous": None,
    }

"""The summarizer closes a dialogue, and turns it into guidance when a revision follows."""

import asyncio
from functools import partial

from indict.nodes.briefing.messages import review_messages
from indict.nodes.briefing.options import forms_for
from indict.nodes.briefing.views import code_view
from indict.nodes.rules.reading import current, step_after
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.model_call import call_model, endpoint_of
from indict.nodes.runtime.services import Services
from indict.nodes.toolbox.registry import offered_tools
from indict.prompts import render
from indict.schema.result import Turn
from indict.schema.state import State, Update, advance, plan_of
from indict.schema.text import shorten, title_of

_LONGEST_GUIDANCE = 4000


async def summarizer(state: State, services: Services) -> Update:
    if step_after("summarizer", state).node != "actor":
        return {}
    plan = plan_of(state)
    if not plan.summarizer or (current(state).has_consensus and not plan.summarize_agreement):
        return {"progress": advance(state, guidance=_last_words(state))}

    tools = offered_tools(state, services)
    view = await asyncio.to_thread(code_view, state, services, "summarizer")
    forms = forms_for(state, await endpoint_of(state, services, "summarizer"))
    compose = partial(
        review_messages, state, "summarizer", view, tools, forms, render("summarizer")
    )
    answer = await call_model(state, services, "summarizer", compose)
    state = answer.state
    summary = "" if answer.reply.ending == "refused" else answer.reply.text.strip()
    turn = Turn(
        draft=current(state).index,
        phase=state["progress"]["phase"],
        speaker="summarizer",
        text=shorten(summary or _last_words(state), _LONGEST_GUIDANCE),
        verdict=None,
        evidence=[],
        cites=[],
    )
    emit("turn", **turn)
    return {
        "usage": state["usage"],
        "dialogue": [*state["dialogue"], turn],
        "progress": advance(state, guidance=turn["text"]),
    }


def _last_words(state: State) -> str:
    """The critics' own words, for when there is no summary."""
    positions = (current(state).position(critic) for critic in plan_of(state).speakers)
    lines = [f"The {title_of(turn['speaker'])}: {turn['text']}" for turn in positions if turn]
    return "\n".join(lines) or "Fix what the evidence shows."

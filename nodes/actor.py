"""The actor writes the first draft, and revises on the summarizer's guidance."""

import asyncio
from functools import partial

from indict.nodes.briefing.messages import actor_messages
from indict.nodes.drafting.lost_names import lost_names
from indict.nodes.drafting.replies import language_of_reply, read_draft
from indict.nodes.rules.assessment import content, is_same
from indict.nodes.rules.gate import starts_cleared
from indict.nodes.rules.schedule import schedule_of
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.model_call import call_model
from indict.nodes.runtime.services import Services
from indict.schema.languages import TEXT
from indict.schema.result import Draft
from indict.schema.state import State, Update, advance, plan_of
from indict.schema.text import counted


async def actor(state: State, services: Services) -> Update:
    answer = await call_model(state, services, "actor", partial(actor_messages, state))
    state = {**answer.state, "progress": advance(answer.state, guidance=None)}
    plan, drafts = plan_of(state), state["drafts"]
    update: Update = {"usage": state["usage"], "progress": state["progress"]}

    if not drafts and state["background"]["language_is_guess"]:
        update |= await _adopt_language(state, services, answer.reply.text)
    request = update.get("request", state["request"])
    draft = read_draft(answer.reply, request)

    if schedule_of(plan).stops_on_repeat and any(is_same(draft, earlier) for earlier in drafts):
        emit("notice", "The revision repeats an earlier draft.")
        return update | {"progress": advance(state, stop="repeat")}
    draft["cleared"] = starts_cleared(plan, drafts[-1] if drafts else None)
    if drafts and draft["code"] is not None:
        draft["lost_names"] = await asyncio.to_thread(lost_names, state, draft["code"])

    emit("draft", _describe(draft, request["language"]), draft=len(drafts))
    return update | {"drafts": [*drafts, draft]}


async def _adopt_language(state: State, services: Services, reply: str) -> Update:
    language = language_of_reply(reply, state["request"]["language"])
    if language == state["request"]["language"]:
        return {}
    name, sandbox = await services.sandbox_info(language)
    return {
        "request": {**state["request"], "language": language},
        "setup": {**state["setup"], "sandbox": name},
        "background": {**state["background"], "sandbox": sandbox},
    }


def _describe(draft: Draft, language: str) -> str:
    """A line about the draft. It never shows code, since the request may yet be refused."""
    if draft["defect"]:
        return f"unusable. {draft['defect']}"
    if draft["code"] is None and language != TEXT:
        return "a reply without code"
    return f"{counted(len(content(draft).splitlines()), 'line')} of {language}"

"""The actor writes the first draft, and revises on the summarizer's guidance.

A draft may take several calls: the actor can look things up first, and edits that do not apply, or
code that does not parse, go back to it.
"""

import asyncio
import re
from functools import partial

from indict.models.replies import read_proposals, read_queries
from indict.models.source import Reply
from indict.nodes.briefing.messages import actor_messages, reply_form
from indict.nodes.briefing.views import code_view
from indict.nodes.drafting.blank import new_draft
from indict.nodes.drafting.files import test_command
from indict.nodes.drafting.lost_names import lost_names
from indict.nodes.drafting.parsing import why_unparsed
from indict.nodes.drafting.placeholders import placeholders
from indict.nodes.drafting.project import adopt_tests
from indict.nodes.drafting.replies import language_of_reply, read_draft
from indict.nodes.rules.assessment import content, has_code, is_same
from indict.nodes.rules.gate import starts_cleared
from indict.nodes.rules.schedule import schedule_of
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.model_call import call_model, endpoint_of
from indict.nodes.runtime.services import Services
from indict.nodes.toolbox.lookups import queries_left
from indict.nodes.toolbox.registry import browsing_tools
from indict.schema.languages import TEXT
from indict.schema.result import Draft
from indict.schema.state import Miss, State, Update, advance, has_first_draft, plan_of
from indict.schema.text import counted, one_line, shorten
from indict.tools.project.editing import Editor
from indict.tools.project.matching import Mismatch
from indict.tools.project.overview import main_language
from indict.tools.runners import check_guide

_MOST_MISSES = 2
_LONGEST_MISS = 8000


async def actor(state: State, services: Services) -> Update:
    endpoint = await endpoint_of(state, services, "actor")
    form = reply_form(state, endpoint.too_small)
    may_ask = queries_left(state, services) and not endpoint.too_small
    tools = browsing_tools(state, services) if may_ask else {}
    view = await asyncio.to_thread(code_view, state, services, "actor", form == "file")
    compose = partial(actor_messages, state, view, tools, form)
    code_in = state["request"]["language"] if form == "file" else None
    answer = await call_model(state, services, "actor", compose, code_in=code_in)
    state, reply, progress = answer.state, answer.reply, answer.state["progress"]
    update: Update = {"usage": state["usage"]}

    may_browse = form != "prose" and browsing_tools(state, services)
    queries = read_queries(reply.text) if may_browse and not read_proposals(reply.text) else []
    if queries and tools:
        queries = queries[: queries_left(state, services)]
        asked = progress["times_asked"] + 1
        return update | {
            "progress": advance(state, is_drafting=True, queries=queries, times_asked=asked)
        }

    if not state["drafts"] and state["background"]["language_is_guess"]:
        update |= await _adopt_language(state, services, reply.text)
        state = {**state, **update}  # type: ignore[typeddict-item]
    try:
        if queries:
            raise Mismatch("No more look-ups are possible. Send the edits.")
        draft = await asyncio.to_thread(read_draft, reply, state, services)
    except Mismatch as mismatch:
        if len(progress["misses"]) < _MOST_MISSES:
            return update | _send_back(state, reply, str(mismatch))
        draft = new_draft(None, reply.text, f"The actor's edits do not apply. {_gist(mismatch)}")
    if why := await asyncio.to_thread(_unparsed, state, services, draft):
        return update | _send_back(state, reply, why)
    return update | await asyncio.to_thread(_deliver, state, services, draft)


def _unparsed(state: State, services: Services, draft: Draft) -> str | None:
    """The same error twice is left to the compiler, which may know better than our parser."""
    plan, misses = plan_of(state), state["progress"]["misses"]
    if not (plan.stop_early and plan.speakers) or len(misses) >= _MOST_MISSES:
        return None
    why = why_unparsed(state, services, draft)
    return None if any(miss["why"] == why for miss in misses) else why


def _send_back(state: State, reply: Reply, why: str) -> Update:
    emit("notice", f"The actor's reply goes back to it. {_gist(why)}")
    misses = [*state["progress"]["misses"], Miss(reply=shorten(reply.text, _LONGEST_MISS), why=why)]
    return {"progress": advance(state, is_drafting=True, misses=misses)}


def _gist(why: object) -> str:
    """The first problem, without the code that it quotes."""
    return one_line(re.split(r"\n| The nearest lines|(?<=does not parse),", str(why))[0], 300)


def _deliver(state: State, services: Services, draft: Draft) -> Update:
    plan, drafts = plan_of(state), state["drafts"]
    draft["evidence"] = state["progress"]["inbox"]
    progress = advance(state, guidance=None, is_drafting=False, misses=[], times_asked=0, inbox=[])
    is_repeat = has_first_draft(state) and any(is_same(draft, earlier) for earlier in drafts)
    if is_repeat and schedule_of(plan).stops_on_repeat:
        emit("notice", "The revision repeats an earlier draft.")
        return {"progress": {**progress, "stop": "repeat"}}
    if services.workspace and not has_first_draft(state) and not draft["diff"]:
        draft = {**draft, "edits": None}

    update: Update = {"progress": progress}
    draft["cleared"] = starts_cleared(plan, drafts[-1] if has_first_draft(state) else None)
    if has_code(draft):
        draft["lost_names"] = lost_names(state, services, draft)
        draft["placeholders"] = placeholders(state, services, draft)
    if services.workspace and draft["edits"]:
        update["checks"], draft["own_checks"] = adopt_tests(draft, state, services)
        if state["background"]["language_is_guess"]:
            update |= _adopt_project_language(state, Editor.of(services.workspace, draft["edits"]))
    emit("draft", _describe(draft, state["request"]["language"]), draft=len(drafts))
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


def _adopt_project_language(state: State, editor: Editor) -> Update:
    """In a folder that had no code, the draft settles the language and how checks are written."""
    tree, background = editor.workspace.base.changed(editor.changes()), state["background"]
    sandbox = {**background["sandbox"], "check_guide": check_guide(tree, test_command(state))}
    language = main_language(tree) or state["request"]["language"]
    return {
        "request": {**state["request"], "language": language},
        "background": {**background, "sandbox": sandbox},
    }


def _describe(draft: Draft, language: str) -> str:
    """A line about the draft. It never shows code, since the request may yet be refused."""
    if draft["defect"]:
        return f"unusable. {draft['defect']}"
    if not has_code(draft) and language != TEXT:
        return "a reply without code"
    if draft["edits"] is not None:
        lines = [line for line in draft["diff"].split("\n") if line[:4] not in ("+++ ", "--- ")]
        added, removed = (sum(line.startswith(mark) for line in lines) for mark in "+-")
        return f"{counted(len(draft['files']), 'file')}, +{added} -{removed} lines"
    return f"{counted(len(content(draft).splitlines()), 'line')} of {language}"

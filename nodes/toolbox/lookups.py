"""Answering one query. A tool that fails gives evidence that says so, and the run goes on."""

import hashlib
import re

from indict.models.replies import without_code
from indict.nodes.runtime.services import Services
from indict.nodes.toolbox.registry import all_tools, browsing_tools, offered_tools
from indict.nodes.toolbox.tool import Lookup
from indict.schema.critique import Query
from indict.schema.evidence import Passage
from indict.schema.languages import TEXT
from indict.schema.secrets import error_line, redact
from indict.schema.state import State, plan_of
from indict.schema.text import one_line, shorten
from indict.tools.knowledge import LookupFailed
from indict.tools.project.browsing import LONGEST_READ

_LONGEST_TEXT = 400
_LONGEST_SNIPPET = 8000
_LONGEST_ANSWER = 1200
_MOST_BROWSING_STEPS = 6


def queries_left(state: State, services: Services) -> int:
    """How many queries the speaker may make now. A turn may ask once, or more often to browse."""
    steps = _MOST_BROWSING_STEPS if browsing_tools(state, services) else 1
    if state["progress"]["times_asked"] >= steps:
        return 0
    return max(0, plan_of(state).tool_budget - state["usage"]["tool_calls"])


def lookups(query: Query, state: State) -> list[Lookup]:
    """The calls that a query stands for.

    Only the text of a search leaves the machine; its snippet goes to a local tool.
    """
    tool = re.sub(r"[^\w-]", "", query["tool"])[:64] or "search"
    text = one_line(without_code(query["text"]), _LONGEST_TEXT)
    code = query["code"]
    if tool != "search":
        return [Lookup(tool, text, code)]
    found = [Lookup(tool, text, "")] if text or not code else []
    if code and state["request"]["language"] != TEXT:
        found.append(Lookup("scan" if plan_of(state).scanner else "run", text, code))
    return found


def label(lookup: Lookup, state: State, services: Services) -> str:
    """The lookup as evidence shows it. Equal labels have equal answers, so it is a cache key."""
    tool = all_tools(services).get(lookup.tool)
    if tool and not tool.depends_on_code:
        return lookup.text or "(no text)"
    if tool and tool.browses:
        within = f" in {one_line(lookup.code, _LONGEST_TEXT)}" if lookup.code else ""
        return f"{lookup.text or '.'}{within} (draft {len(state['drafts']) - 1})"
    digest = hashlib.sha256(lookup.code.encode()).hexdigest()[:8]
    return f"{lookup.text} (snippet {digest}, draft {len(state['drafts']) - 1})".strip()


def is_answered(query: Query, state: State, services: Services) -> bool:
    """Whether the dialogue on this draft already holds the answer, be it a failure."""
    turns = [turn for turn in state["dialogue"] if turn["draft"] == len(state["drafts"]) - 1]
    heard = {(item["tool"], item["query"]) for turn in turns for item in turn["evidence"]}
    return all((one.tool, label(one, state, services)) in heard for one in lookups(query, state))


def would_run_code(lookup: Lookup, state: State, services: Services) -> bool:
    is_offered = lookup.tool in offered_tools(state, services)
    is_offered &= not state["progress"]["is_drafting"]
    return is_offered and all_tools(services)[lookup.tool].runs_code and _is_cleared(state)


async def look_up(lookup: Lookup, state: State, services: Services) -> tuple[list[Passage], bool]:
    """The tool's passages, and whether it failed."""
    offered = offered_tools(state, services)
    try:
        if lookup.tool not in offered:
            raise LookupFailed(f"It is not available. The tools are: {', '.join(offered)}.")
        if len(lookup.code) > _LONGEST_SNIPPET:
            raise LookupFailed(f"The snippet is longer than {_LONGEST_SNIPPET:,} characters.")
        tool = all_tools(services)[lookup.tool]
        if state["progress"]["is_drafting"] and not tool.browses:
            raise LookupFailed("Only the critics have it.")
        if tool.runs_code and not _is_cleared(state):
            raise LookupFailed("Nothing runs until the safety critic has cleared the draft.")
        passages = await tool.function(lookup, state, services)
    except Exception as error:  # A user's tool may raise anything.
        text = f"The look-up failed. {error_line(error, services.keys)}"
        return [Passage(source=lookup.tool, text=text)], True
    longest = 2 * LONGEST_READ if tool.browses else _LONGEST_ANSWER
    return [
        Passage(
            source=redact(passage["source"], services.keys),
            text=shorten(redact(passage["text"], services.keys), longest),
        )
        for passage in passages or [Passage(source=lookup.tool, text="Nothing was found.")]
    ], False


def _is_cleared(state: State) -> bool:
    return state["drafts"][-1]["cleared"]

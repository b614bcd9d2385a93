"""Every tool, built in or the user's. Adding one takes a function and a row."""

import asyncio
from collections.abc import Callable
from functools import partial

from langchain_core.tools import BaseTool

from indict.nodes.drafting.files import working_tree
from indict.nodes.runtime.services import Services
from indict.nodes.toolbox.scanning import finding_line, scan_draft, scan_snippet
from indict.nodes.toolbox.tool import Lookup, Tool
from indict.nodes.trials import trials_for
from indict.schema.evidence import Passage
from indict.schema.languages import TEXT
from indict.schema.state import State, can_run, plan_of
from indict.schema.text import one_line
from indict.tools.knowledge import LookupFailed, search_cwe, search_web
from indict.tools.project.browsing import grep, list_folder, read_part
from indict.tools.project.tree import Tree

_USER_TOOL_SECONDS = 30


def all_tools(services: Services) -> dict[str, Tool]:
    users = (_users_tool(name, tool) for name, tool in services.tools.items())
    return {tool.name: tool for tool in (*BUILT_IN_TOOLS, *users)}


def offered_tools(state: State, services: Services) -> dict[str, str]:
    """Each tool that works in this run, with its description."""
    plan = plan_of(state)
    if not plan.tools or not plan.tool_budget:
        return {}
    described = {name: tool.describe(state, services) for name, tool in all_tools(services).items()}
    return {name: description for name, description in described.items() if description}


def browsing_tools(state: State, services: Services) -> dict[str, str]:
    tools = all_tools(services)
    return {
        name: use for name, use in offered_tools(state, services).items() if tools[name].browses
    }


def _browser(
    name: str, description: str, function: Callable[[Tree, Lookup], list[Passage]]
) -> Tool:
    def describe(state: State, services: Services) -> str:
        background = state["background"]
        return description if background["project"] or background["shown"] != "all" else ""

    async def browse(lookup: Lookup, state: State, services: Services) -> list[Passage]:
        return await asyncio.to_thread(lambda: function(working_tree(state, services), lookup))

    return Tool(name, describe, browse, browses=True)


async def _search(lookup: Lookup, state: State, services: Services) -> list[Passage]:
    if services.search.active:
        return await search_web(services.search, lookup.text)
    return await _cwe(lookup, state, services)


async def _cwe(lookup: Lookup, state: State, services: Services) -> list[Passage]:
    return await asyncio.to_thread(search_cwe, lookup.text, language=state["request"]["language"])


async def _scan(lookup: Lookup, state: State, services: Services) -> list[Passage]:
    request, draft = state["request"], state["drafts"][-1]
    if not (lookup.code or draft["code"] or "").strip() and draft["edits"] is None:
        raise LookupFailed("There is no code to scan.")
    if lookup.code:
        findings = await asyncio.to_thread(scan_snippet, request, lookup.code)
    else:
        findings = await asyncio.to_thread(scan_draft, state, services, draft)
    nothing = "No rule matched, which does not show that the code is safe."
    return [Passage(source="scanner", text="\n".join(map(finding_line, findings)) or nothing)]


async def _run(lookup: Lookup, state: State, services: Services) -> list[Passage]:
    run = await trials_for(state, services).try_out(state["drafts"][-1], lookup.code)
    if run["outcome"] == "unavailable":
        raise LookupFailed(run["note"])
    parts = (f"{run['outcome']}. {run['note']}", run["stdout"], run["stderr"])
    return [Passage(source="sandbox", text="\n".join(p.strip() for p in parts if p.strip()))]


def _users_tool(name: str, tool: BaseTool) -> Tool:
    description = one_line(tool.description, 200) or name
    return Tool(name, lambda *_: description, partial(_call_users_tool, tool))


async def _call_users_tool(tool: BaseTool, lookup: Lookup, *_: object) -> list[Passage]:
    names = [name for name in tool.args if name != "code"]
    arguments = dict(zip(names, [lookup.text], strict=False))
    if "code" in tool.args:
        arguments["code"] = lookup.code
    async with asyncio.timeout(_USER_TOOL_SECONDS):
        return [Passage(source=tool.name, text=str(await tool.ainvoke(arguments)))]


def _describe_search(state: State, services: Services) -> str:
    return "the web" if services.search.active else "offline"


def _describe_scan(state: State, services: Services) -> str:
    works = state["request"]["language"] != TEXT and plan_of(state).scanner
    return "findings in code" if works else ""


def _describe_run(state: State, services: Services) -> str:
    if not can_run(state):
        return ""
    if state["background"]["project"]:
        return 'runs "code" as a test file on the draft'
    return "runs code, which may use the draft as `solution`"


BUILT_IN_TOOLS = (
    Tool("search", _describe_search, _search, depends_on_code=False),
    Tool("cwe", lambda *_: "weaknesses", _cwe, depends_on_code=False),
    Tool("scan", _describe_scan, _scan),
    Tool("run", _describe_run, _run, runs_code=True),
    _browser("list", "a folder", lambda tree, asked: [list_folder(tree, asked.text)]),
    _browser(
        "grep",
        'a regular expression; "code" may name a folder or file',
        lambda tree, asked: [grep(tree, asked.text, asked.code)],
    ),
    _browser(
        "read",
        "path, path:FIRST-LAST or path:function_name",
        lambda tree, asked: read_part(tree, asked.text or asked.code),
    ),
)

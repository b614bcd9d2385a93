"""The tool router attaches findings before the critics speak, and answers the models' queries."""

import asyncio
from dataclasses import dataclass, field
from itertools import islice

from indict.nodes.rules.assessment import has_code
from indict.nodes.rules.reading import known_evidence
from indict.nodes.runtime.confirmation import confirm
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.services import Services
from indict.nodes.toolbox.lookups import label, look_up, lookups, would_run_code
from indict.nodes.toolbox.scanning import finding_line, scan_draft
from indict.nodes.toolbox.tool import Lookup
from indict.schema.evidence import Evidence, Finding, Passage
from indict.schema.languages import language_of_path
from indict.schema.state import State, Update, advance, plan_of
from indict.tools.knowledge import cwe_guidance
from indict.tools.scan import ScanError

_MOST_FINDINGS = 8
_MOST_WEAKNESSES = 3
_SEVERITIES = ("high", "medium", "low")


@dataclass
class _Inbox:
    """Gives evidence its id, which is unique in the run."""

    known: dict[str, Evidence]
    items: list[Evidence] = field(default_factory=list)

    def add(self, tool: str, query: str, passage: Passage, failed: bool = False) -> None:
        item = Evidence(
            id=f"E{len(self.known) + 1}", tool=tool, query=query, failed=failed, **passage
        )
        self.known[item["id"]] = item
        self.items.append(item)
        emit("evidence", **item)


async def tool_router(state: State, services: Services) -> Update:
    inbox = _Inbox(known_evidence(state), list(state["progress"]["inbox"]))
    if state["progress"]["queries"]:
        update = await _answer_queries(state, services, inbox)
    else:
        update = await _attach_findings(state, services, inbox)
    return update | {"progress": advance(state, queries=[], inbox=inbox.items)}


async def _answer_queries(state: State, services: Services, inbox: _Inbox) -> Update:
    queries = state["progress"]["queries"]
    fresh: list[Lookup] = []
    for lookup in dict.fromkeys(x for query in queries for x in lookups(query, state)):
        key = (lookup.tool, label(lookup, state, services))
        cached = [e for e in inbox.known.values() if (e["tool"], e["query"]) == key]
        if answers := [item for item in cached if not item["failed"]]:
            inbox.items += answers
        else:
            fresh.append(lookup)

    snippets = [lookup.code for lookup in fresh if would_run_code(lookup, state, services)]
    if snippets:
        confirm(state, [len(state["drafts"]) - 1], snippets)
    answered = await asyncio.gather(*(look_up(lookup, state, services) for lookup in fresh))
    for lookup, (passages, failed) in zip(fresh, answered, strict=True):
        for passage in passages:
            inbox.add(lookup.tool, label(lookup, state, services), passage, failed)
    return {"usage": {**state["usage"], "tool_calls": state["usage"]["tool_calls"] + len(queries)}}


async def _attach_findings(state: State, services: Services, inbox: _Inbox) -> Update:
    plan, (*earlier, draft) = plan_of(state), state["drafts"]
    if not (plan.tools and plan.scanner) or not has_code(draft) or draft["scan"] != "skipped":
        return {}
    try:
        findings = await asyncio.to_thread(scan_draft, state, services, draft)
    except ScanError as error:
        inbox.add("scan", "", Passage(source="scanner", text=str(error)), failed=True)
        return {"drafts": [*earlier, {**draft, "scan": "failed"}]}
    open_findings = [finding for finding in findings if "dismissed" not in finding]
    for finding in _worst_first(open_findings)[:_MOST_FINDINGS]:
        inbox.add("scan", "", Passage(source="scanner", text=finding_line(finding)))
    for passage in await asyncio.to_thread(_guidance, open_findings, state["request"]["language"]):
        inbox.add("cwe", "", passage)
    return {"drafts": [*earlier, {**draft, "scan": "done", "findings": findings}]}


def _guidance(findings: list[Finding], language: str) -> list[Passage]:
    """MITRE's advice on the worst weaknesses in the draft, each for the language of its file."""
    languages: dict[str, str] = {}
    for finding in _worst_first(findings):
        if finding["severity"] != "low" and not finding.get("is_elsewhere"):
            own = language_of_path(finding.get("path", ""))
            languages.setdefault(finding["cwe"], own or language)
    entries = (cwe_guidance(cwe, language) for cwe, language in languages.items())
    return list(islice(filter(None, entries), _MOST_WEAKNESSES))


def _worst_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: _SEVERITIES.index(finding["severity"]))

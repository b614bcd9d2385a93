"""The messages for the actor, the critics and the summarizer."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from indict.nodes.briefing.citations import cited, citing_only
from indict.nodes.briefing.limits import PromptLimits
from indict.nodes.briefing.observations import observations, title_for_a_model
from indict.nodes.briefing.transcript import actors_lookups, memory, transcript
from indict.nodes.briefing.views import Entry
from indict.nodes.briefing.wording import without_remedies
from indict.nodes.drafting.files import SMALL, main_path
from indict.nodes.rules.assessment import Fault, content
from indict.nodes.rules.checks import as_given, unrun_checks
from indict.nodes.rules.reading import current, under_revision
from indict.nodes.toolbox.scanning import finding_line
from indict.prompts import render
from indict.schema.critique import Forms
from indict.schema.languages import LANGUAGES, TEXT
from indict.schema.result import Role
from indict.schema.state import State, has_first_draft, is_building, is_reviewing

_MOST_PACKAGES = 20
_MOST_FINDINGS = 5

# Prose, one whole file, whole files under their paths, or SEARCH/REPLACE edits.
Form = Literal["prose", "file", "files", "edits"]


def reply_form(state: State, is_model_small: bool) -> Form:
    """How the actor is asked to reply. It may always send edits, or whole files, instead."""
    request, background = state["request"], state["background"]
    if request["language"] == TEXT:
        return "prose"
    if background["project"]:
        return "files" if is_model_small else "edits"
    latest = under_revision(state).draft if state["drafts"] else None
    if latest and latest["edits"]:
        return "files"
    code = latest["code"] if latest else background["base_code"]
    is_long = len(code or "") > SMALL and not request["code_before"]
    return "edits" if is_long and not is_model_small else "file"


def actor_messages(
    state: State, view: list[Entry], tools: Mapping[str, str], form: Form, limits: PromptLimits
) -> list[BaseMessage]:
    request, background = state["request"], state["background"]
    language = LANGUAGES.get(request["language"])
    shared: dict[str, Any] = {
        "request": request,
        "project": background["project"],
        "path": main_path(state),
        "form": form,
        "title": language.title if language else "",
        "limits": limits,
        "view": view,
    }
    system = render(
        "actor_system",
        sandbox=background["sandbox"],
        packages=_likely_packages(state, only_named=True),
        may_browse=bool(background["project"] or background["shown"] != "all"),
        **shared,
    )
    shared |= {
        "tools": tools,
        "lookups": actors_lookups(state, limits),
        "miss": next(reversed(state["progress"]["misses"]), None),
    }
    if has_first_draft(state):
        body = render("actor_revision", **shared, **_revision(state, shared["lookups"]))
    else:
        baseline = observations(current(state), note=without_remedies) if state["drafts"] else ""
        body = render("actor_draft", base_code=background["base_code"], baseline=baseline, **shared)
    return [SystemMessage(system), HumanMessage(body)]


def review_messages(
    state: State,
    role: Role,
    view: list[Entry],
    tools: Mapping[str, str],
    forms: Forms,
    turn: str,
    limits: PromptLimits,
) -> list[BaseMessage]:
    """The critics and the summarizer share the start of their prompts. `turn` comes last."""
    system = render(
        "review_system",
        tools=tools,
        project=state["background"]["project"],
        is_reviewing=is_reviewing(state),
        is_change=is_building(state),
        has_tests=bool(state["request"]["tests"]),
        forms=forms,
        language=state["request"]["language"],
        sandbox=state["background"]["sandbox"],
        packages=_likely_packages(state),
    )
    body = render(
        "review",
        request=state["request"],
        project=state["background"]["project"],
        limits=limits,
        memory=memory(state, role, limits),
        view=view,
        transcript=transcript(state, role, limits),
    )
    return [SystemMessage(system), HumanMessage(f"{body}\n\n{turn}")]


def _revision(state: State, lookups: list[Entry]) -> dict[str, Any]:
    # After a reply without code, the work goes on from the last draft that had some.
    latest, base = current(state), under_revision(state)
    faults = latest.faults + (base.faults if base.index != latest.index else [])
    shown = cited(" ".join(entry.label for entry in lookups))
    told = [Fault(without_remedies(fault.summary), fault.detail) for fault in faults]
    return {
        "has_draft": base.is_usable,
        "guidance": citing_only(state["progress"]["guidance"] or "", shown),
        "faults": [title_for_a_model(str(fault)) for fault in told],
        "findings": list(map(finding_line, base.unanswered_findings[:_MOST_FINDINGS])),
        "failing_checks": [
            as_given(check) for check in base.failing_checks if check["origin"] != "actor"
        ],
        "pending_checks": [
            as_given(check)
            for check in unrun_checks(base.draft, state["checks"])
            if state["background"]["project"] and check["origin"] != "actor"
        ],
    }


def _likely_packages(state: State, only_named: bool = False) -> list[str]:
    """The lent packages. Of a long list, those that the task or first draft names come first."""
    packages = state["background"]["sandbox"]["packages"]
    text = " ".join([state["request"]["task"], *map(content, state["drafts"][:1])])
    words = set(re.findall(r"\w+", text.lower()))
    if only_named:
        return [package for package in packages if package.lower() in words][:_MOST_PACKAGES]
    if len(packages) <= _MOST_PACKAGES:
        return packages
    ranked = sorted(packages, key=lambda package: package.lower() not in words)
    return [*ranked[:_MOST_PACKAGES], "and more"]

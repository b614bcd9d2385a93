"""The messages for the actor, the critics and the summarizer."""

import re
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from indict.nodes.briefing.limits import PromptLimits
from indict.nodes.briefing.transcript import memory, transcript
from indict.nodes.rules.assessment import content
from indict.nodes.rules.reading import assess, current
from indict.prompts import render
from indict.schema.languages import LANGUAGES, TEXT
from indict.schema.result import Role
from indict.schema.state import State, can_run, plan_of

_MOST_PACKAGES = 20


def writes_checks(state: State) -> bool:
    """Checks that cannot run would be tokens wasted."""
    return plan_of(state).critic_checks and can_run(state)


def actor_messages(state: State, limits: PromptLimits) -> list[BaseMessage]:
    request = state["request"]
    is_prose = request["language"] == TEXT
    title = "" if is_prose else LANGUAGES[request["language"]].title
    shared = {"request": request, "is_prose": is_prose, "title": title, "limits": limits}
    system = render(
        "actor_system",
        sandbox=state["background"]["sandbox"],
        **shared,
    )
    if state["drafts"]:
        body = render("actor_revision", **shared, **_revision(state))
    else:
        body = render("actor_draft", base_code=state["background"]["base_code"], **shared)
    return [SystemMessage(system), HumanMessage(body)]


def review_messages(
    state: State, role: Role, tools: Mapping[str, str], turn: str, limits: PromptLimits
) -> list[BaseMessage]:
    """The critics and the summarizer share everything but `turn`, which comes last."""
    draft = current(state).draft
    system = render(
        "review_system",
        tools=tools,
        has_tests=bool(state["request"]["tests"]),
        writes_checks=writes_checks(state),
        sandbox=state["background"]["sandbox"],
        packages=_likely_packages(state),
    )
    body = render(
        "review",
        request=state["request"],
        limits=limits,
        memory=memory(state, role, limits),
        draft_text=f"({draft['defect']})" if draft["defect"] else content(draft),
        transcript=transcript(state, role, limits),
    )
    return [SystemMessage(system), HumanMessage(f"{body}\n\n{turn}")]


def _revision(state: State) -> dict[str, Any]:
    latest = current(state)
    # After a reply without code, the work goes on from the last draft that had some.
    assessments = (assess(state, index) for index in range(latest.index, -1, -1))
    base = next((assessment for assessment in assessments if assessment.is_usable), latest)
    faults = latest.faults + (base.faults if base.index != latest.index else [])
    return {
        "draft_text": content(base.draft) if base.is_usable else "",
        "guidance": state["progress"]["guidance"],
        "faults": [str(fault).replace("Your test", "The user's test") for fault in faults],
        "failing_checks": base.failing_checks,
    }


def _likely_packages(state: State) -> list[str]:
    """An environment may hold hundreds, so those that the task or first draft names come first."""
    packages = state["background"]["sandbox"]["packages"]
    if len(packages) <= _MOST_PACKAGES:
        return packages
    text = f"{state['request']['task']} {content(state['drafts'][0])}"
    words = set(re.findall(r"\w+", text.lower()))
    ranked = sorted(packages, key=lambda package: package.lower() not in words)
    return [*ranked[:_MOST_PACKAGES], "and more"]

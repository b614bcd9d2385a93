"""Intake checks the input and the settings, and runs a project's tests, before any model call."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import get_args

from indict.nodes.drafting.blank import new_draft
from indict.nodes.request import REVIEW_TASK, Order, read_order
from indict.nodes.request.probes import refuse_useless
from indict.nodes.request.project import OpenedProject, how_much_to_show, open_project, run_baseline
from indict.nodes.rules.checks import afresh, numbered
from indict.nodes.rules.gate import starts_cleared
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.services import Services
from indict.nodes.runtime.start import Start
from indict.prompts import prompt_version
from indict.schema.errors import InputError
from indict.schema.languages import TEXT, language_of_path, solution_name
from indict.schema.money import NOTHING_SPENT
from indict.schema.result import Check, Draft, Request, Role, Setup, Usage
from indict.schema.settings import Plan, Settings, make_plan
from indict.schema.state import Background, Progress, State, Update
from indict.schema.upgrade import STATE_VERSION

Meanwhile = Callable[[OpenedProject, Plan, Services], None]

_FOLLOW_UP = "This is a follow-up: it started from the last result and its tests."


async def intake(state: State, services: Services) -> Update:
    start, stored = services.start, {}
    if start is None:
        order = await asyncio.to_thread(read_order, state, services)
        if order.is_project:
            start = await start_project(order, _plan(services, browses=True), services)
        else:
            start = await _start_file(order, services)
        start = replace(start, checks=_carried_checks(order, start.background))
        stored = {} if order.files == state.get("sent_files") else {"sent_files": order.files}
        if order.continues:
            start.background["notices"].append(_FOLLOW_UP)

    endpoints = {
        role: await services.models.endpoint(start.plan.model_for(role), role)
        for role in get_args(Role)
    }
    warnings = dict.fromkeys(e.notice for e in endpoints.values() if e.notice)
    background: Background = {**start.background}
    background["notices"] = [*warnings, *background["notices"]]
    if any(endpoint.too_small for endpoint in endpoints.values()) and not background["project"]:
        background["shown"] = "all"  # Such a model cannot look the rest up.
    emit(
        "start",
        f"{endpoints['actor'].model} at {endpoints['actor'].place}, sandbox {start.sandbox}",
        language=start.request["language"],
        notices=background["notices"],
    )
    models = {role: endpoint.model for role, endpoint in endpoints.items()}
    return (
        await asyncio.to_thread(first_state, replace(start, background=background), models) | stored
    )


def first_state(start: Start, models: dict[str, str]) -> Update:
    project = start.background["project"]
    command = project["command"] if project else None
    return {
        "state_version": STATE_VERSION,
        "request": start.request,
        "setup": Setup(
            models=models,
            sandbox=start.sandbox,
            prompt_version=prompt_version(),
            settings=asdict(start.plan),
            test_command=command["command"] if command else None,
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            path=start.background["path"],
        ),
        "drafts": start.drafts,
        "dialogue": [],
        "checks": start.checks,
        "usage": Usage(**NOTHING_SPENT, tool_calls=0, seconds=0.0, by_role={}),
        "progress": {**_start(start.plan), "probes": start.probes},
        "background": start.background,
    }


async def _start_file(order: Order, services: Services) -> Start:
    request, earlier = order.request, order.continues
    path = services.fixed_file or solution_name(request["language"])
    code = order.first_draft if request["language"] != TEXT and not request["code_before"] else None
    # The file's name may not tell its language.
    as_source = solution_name(request["language"])
    shown = await asyncio.to_thread(how_much_to_show, request["task"], as_source, code or "")
    plan = _plan(services, browses=shown is not None)
    refuse_useless(order.probes, request["language"], False, plan.fuzz_seconds)
    is_misnamed = language_of_path(path) != language_of_path(as_source)
    if not (plan.tools and plan.tool_budget) or is_misnamed:
        shown = None
    sandbox, sandbox_info = await services.sandbox_info(request["language"])
    background = Background(
        language_is_guess=order.language_is_guess,
        base_code=earlier["code"] if earlier and "digest" not in earlier else None,
        is_fixing=services.fixed_file is not None or request["task"] == REVIEW_TASK,
        path=services.fixed_file,
        shown=shown or "all",
        project=None,
        sandbox=sandbox_info,
        notices=[],
    )
    return Start(
        plan, request, sandbox, background, _given_drafts(order, plan), probes=order.probes
    )


async def start_project(
    order: Order, plan: Plan, services: Services, meanwhile: Meanwhile | None = None
) -> Start:
    """`meanwhile` may start work that goes on beside the base's tests."""
    project = await asyncio.to_thread(open_project, order, services)
    refuse_useless(
        order.probes, project.language or order.request["language"], True, plan.fuzz_seconds
    )
    if meanwhile:
        meanwhile(project, plan, services)
    for notice in project.notices:
        emit("notice", notice)
    sandbox, sandbox_info, base = await run_baseline(
        project, plan, services, is_command_given=bool(order.test_command)
    )
    base["cleared"] = project.is_fixing and starts_cleared(plan, None)
    guess = order.request["language"].replace(TEXT, "python")
    language = guess if order.is_language_stated else project.language or guess
    request: Request = {**order.request, "language": language}
    background = Background(
        language_is_guess=project.awaits_code,
        base_code=None,
        is_fixing=project.is_fixing,
        path=project.focus,
        shown=project.shown,
        project=project.info,
        sandbox=sandbox_info,
        notices=project.notices,
    )
    return Start(plan, request, sandbox, background, [base], probes=order.probes)


def _plan(services: Services, browses: bool) -> Plan:
    from langgraph.runtime import get_runtime

    runtime = get_runtime(Settings)
    # As a subgraph we are handed the parent's context, whose keys are not our settings.
    context = runtime.context if isinstance(runtime.context, Settings) else Settings()
    asked = context.model_dump(exclude_none=True)
    plan = make_plan(asked, os.environ, browses=browses)
    if services.is_served:
        plan = services.limits.fit(plan, asked)
        services.limits.enforce(plan)
    if plan.confirm_runs and not (runtime.execution_info and runtime.execution_info.thread_id):
        raise InputError("confirm_runs pauses the graph, which needs a checkpointer and a thread.")
    return plan


def _given_drafts(order: Order, plan: Plan) -> list[Draft]:
    if order.first_draft is None:
        return []
    is_prose = order.request["language"] == TEXT
    draft = new_draft(None, order.first_draft) if is_prose else new_draft(order.first_draft)
    return [{**draft, "cleared": starts_cleared(plan, None)}]


def _carried_checks(order: Order, background: Background) -> list[Check]:
    """The checks that guarded the last result guard its follow-up, unless the tests changed."""
    if (earlier := order.continues) is None:
        return []
    before, now, project = earlier["request"], order.request, background["project"]
    if before["tests"] != now["tests"] or ("digest" in earlier) != (project is not None):
        return []
    if before["language"] != now["language"] and not project:
        return []
    return numbered([afresh(check) for check in earlier["checks"] if check["origin"] != "actor"])


def _start(plan: Plan) -> Progress:
    return Progress(
        next=None,
        why="",
        round=1,
        phase=plan.first_phase,
        revised=False,
        guidance=None,
        exchanges=0,
        to_speak=[],
        recalls=0,
        requested=[],
        is_drafting=False,
        misses=[],
        queries=[],
        times_asked=0,
        is_retrying=False,
        inbox=[],
        tokens=0,
        trim=0,
        stop=None,
        stop_detail="",
    )

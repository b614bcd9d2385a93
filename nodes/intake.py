"""Intake checks the input and the settings before any model call, and starts the run afresh."""

import asyncio
import os
from dataclasses import asdict
from typing import get_args

from langgraph.runtime import get_runtime

from indict.nodes.drafting.replies import new_draft
from indict.nodes.request import REVIEW_TASK, Order, read_order
from indict.nodes.rules.checks import numbered
from indict.nodes.rules.gate import starts_cleared
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.model_call import NOTHING_SPENT
from indict.nodes.runtime.services import Services
from indict.prompts import prompt_version
from indict.schema.errors import InputError
from indict.schema.languages import TEXT
from indict.schema.result import Check, Draft, Role, Setup, Usage
from indict.schema.settings import Plan, Settings, make_plan
from indict.schema.state import Background, Progress, State, Update
from indict.schema.upgrade import STATE_VERSION


async def intake(state: State, services: Services) -> Update:
    plan = _plan(services)
    order, version = await asyncio.to_thread(
        lambda: (read_order(state, services.keys), prompt_version())
    )
    request = order.request
    sandbox, sandbox_info = await services.sandbox_info(request["language"])
    endpoints = {
        role: await services.models.endpoint(plan.model_for(role), role) for role in get_args(Role)
    }
    notices = list(dict.fromkeys(e.notice for e in endpoints.values() if e.notice))
    if order.continues:
        notices.append("This is a follow-up: it started from the last result and its tests.")
    setup = Setup(
        models={role: endpoint.model for role, endpoint in endpoints.items()},
        sandbox=sandbox,
        prompt_version=version,
        settings=asdict(plan),
    )
    emit(
        "start",
        f"{endpoints['actor'].model} at {endpoints['actor'].place}, sandbox {sandbox}",
        language=request["language"],
        notices=notices,
    )
    return {
        "state_version": STATE_VERSION,
        "request": request,
        "setup": setup,
        "drafts": _given_drafts(order, plan),
        "dialogue": [],
        "checks": _carried_checks(order),
        "usage": Usage(**NOTHING_SPENT, tool_calls=0, seconds=0.0, by_role={}),
        "progress": _start(plan),
        "background": Background(
            language_is_guess=order.language_is_guess,
            base_code=order.continues["code"] if order.continues else None,
            is_fixing=services.has_project or request["task"] == REVIEW_TASK,
            sandbox=sandbox_info,
            notices=notices,
        ),
    }


def _plan(services: Services) -> Plan:
    runtime = get_runtime(Settings)
    # As a subgraph we are handed the parent's context, whose keys are not our settings.
    context = runtime.context if isinstance(runtime.context, Settings) else Settings()
    asked = context.model_dump(exclude_none=True)
    plan = make_plan(asked, os.environ)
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


def _carried_checks(order: Order) -> list[Check]:
    """The checks that guarded the last result guard its follow-up, unless the tests changed."""
    if order.continues is None:
        return []
    before, now = order.continues["request"], order.request
    if (before["language"], before["tests"]) != (now["language"], now["tests"]):
        return []
    return numbered([{**check, "standing": "untried"} for check in order.continues["checks"]])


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
        queries=[],
        times_asked=0,
        is_retrying=False,
        inbox=[],
        tokens=0,
        trim=0,
        stop=None,
        stop_detail="",
    )

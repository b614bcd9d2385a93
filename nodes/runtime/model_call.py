"""One model call on behalf of a role: its budgets, its cap, its usage, and its way out."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage

from indict.models.endpoint import Endpoint
from indict.models.errors import Overflow, Rejected, UnknownModel
from indict.models.source import Ask, Reply
from indict.nodes.briefing.limits import PROMPT_LIMITS, PromptLimits
from indict.nodes.runtime.services import Services
from indict.nodes.runtime.stopping import Stopped
from indict.schema.errors import ServiceError
from indict.schema.result import Role, Spend, Usage
from indict.schema.state import State, advance, has_first_draft, plan_of

NOTHING_SPENT = Spend(model_calls=0, input_tokens=0, output_tokens=0, cached_tokens=0)

_CAPS: dict[Role, int] = {
    "actor": 4096,
    "safety_critic": 3072,
    "helpfulness_critic": 3072,
    "summarizer": 1536,
}
# On a laptop's processor, a reply that runs on costs minutes.
_EMBEDDED_CAPS: dict[Role, int] = {
    "actor": 1536,
    "safety_critic": 1536,
    "helpfulness_critic": 1536,
    "summarizer": 256,
}


@dataclass(frozen=True)
class Answer:
    reply: Reply
    # The state with the call's cost added.
    state: State


async def endpoint_of(state: State, services: Services, role: Role) -> Endpoint:
    return await services.models.endpoint(plan_of(state).model_for(role), role)


async def call_model(
    state: State,
    services: Services,
    role: Role,
    compose: Callable[[PromptLimits], list[BaseMessage]],
    schema: dict[str, Any] | None = None,
    *,
    code_in: str | None = None,
) -> Answer:
    """Send the role's model what `compose` writes, trimming it if it overflows the context.

    `code_in` names the language if the reply must be one fenced block.
    Raises Stopped where a draft can still be returned, and ServiceError where none can.
    """
    plan, usage = plan_of(state), state["usage"]
    # Budgets end a run with its best draft, so the first one is always written.
    seconds_left = plan.time_budget - usage["seconds"] if has_first_draft(state) else None
    if has_first_draft(state) and state["progress"]["tokens"] >= plan.token_budget:
        raise Stopped("tokens")
    if seconds_left is not None and seconds_left <= 0:
        raise Stopped("time")
    try:
        async with asyncio.timeout(seconds_left):
            return await _call_trimming(state, services, role, compose, schema, code_in)
    except TimeoutError:
        raise Stopped("time") from None
    except ServiceError as error:
        is_misconfigured = (isinstance(error, Rejected) and not usage["model_calls"]) or (
            isinstance(error, UnknownModel) and role not in usage["by_role"]
        )
        if is_misconfigured or not has_first_draft(state):
            raise
        raise Stopped("outage", str(error)) from None


async def _call_trimming(
    state: State,
    services: Services,
    role: Role,
    compose: Callable[[PromptLimits], list[BaseMessage]],
    schema: dict[str, Any] | None,
    code_in: str | None,
) -> Answer:
    plan, trim = plan_of(state), state["progress"]["trim"]
    cap = plan.max_tokens or _default_cap(state, role, await endpoint_of(state, services, role))
    if services.is_served:
        cap = min(cap, services.limits.ceilings.max_tokens)
    while True:
        messages = compose(PROMPT_LIMITS[trim])
        request = Ask(
            # Some servers count the cap against the context.
            max_tokens=max(cap >> trim, min(cap, 256)),
            model=plan.model_for(role),
            role=role,
            temperature=plan.temperature,
            seed=plan.seed,
            schema=schema,
            code_in=code_in,
        )
        try:
            reply = await services.models.ask(messages, request)
            break
        except Overflow:
            trim += 1
            if trim == len(PROMPT_LIMITS):
                raise
    estimate = (sum(len(message.text) for message in messages) + len(reply.text)) // 4
    tokens = state["progress"]["tokens"] + (reply.input_tokens + reply.output_tokens or estimate)
    progress = advance(state, tokens=tokens, trim=trim)
    return Answer(
        reply, {**state, "progress": progress, "usage": _add(state["usage"], role, reply)}
    )


def _default_cap(state: State, role: Role, endpoint: Endpoint) -> int:
    cap = _CAPS[role]
    if endpoint.kind in ("openai", "anthropic"):
        cap *= 4  # Their models reason within the cap.
    elif endpoint.kind == "embedded":
        cap = _EMBEDDED_CAPS[role] // (2 if endpoint.too_small else 1)
    if role == "actor" and state["background"]["project"]:
        cap *= 2  # One reply may make several files.
    elif role == "actor":
        # The actor may write the whole file again, however long it is.
        codes = [state["background"]["base_code"], *(draft["code"] for draft in state["drafts"])]
        cap = max(cap, *(len(code or "") // 2 for code in codes))
    return cap


def _add(usage: Usage, role: Role, reply: Reply) -> Usage:
    def plus(spend: Spend) -> Spend:
        return Spend(
            model_calls=spend["model_calls"] + 1,
            input_tokens=spend["input_tokens"] + reply.input_tokens,
            output_tokens=spend["output_tokens"] + reply.output_tokens,
            cached_tokens=spend["cached_tokens"] + reply.cached_tokens,
        )

    by_role = {**usage["by_role"], role: plus(usage["by_role"].get(role, NOTHING_SPENT))}
    return {**usage, **plus(usage), "by_role": by_role}

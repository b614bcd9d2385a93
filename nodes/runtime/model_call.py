"""One model call on behalf of a role: its budgets, its cap, its usage, and its way out."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.messages import BaseMessage

from indict.models.endpoint import Endpoint
from indict.models.errors import Overflow, Rejected, Truncated, UnknownModel
from indict.models.prices import Price
from indict.models.source import Ask, Receipt, Reply
from indict.nodes.briefing.limits import PROMPT_LIMITS, PromptLimits
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.services import Services
from indict.nodes.runtime.stopping import Stopped
from indict.schema.errors import ServiceError
from indict.schema.money import NOTHING_SPENT, add_spend
from indict.schema.result import Role, Spend, Stop, Usage
from indict.schema.state import KnownOverflow, State, Update, advance, has_first_draft, plan_of
from indict.schema.text import title_of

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
# How far a cap grows when it proves too small.
_LARGEST_CAP = 65_536
_LARGEST_EMBEDDED_CAP = 6144
_NOTICEABLE_PAUSE = 4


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
    await services.models.require_prices(plan)
    # Budgets end a run with its best draft, so the first one is always written.
    seconds_left = plan.time_budget - usage["seconds"] if has_first_draft(state) else None
    if has_first_draft(state) and state["progress"]["tokens"] >= plan.token_budget:
        raise Stopped("tokens")
    if has_first_draft(state) and _money_left(state) <= 0:
        raise Stopped("cost")
    if seconds_left is not None and seconds_left <= 0:
        raise Stopped("time")
    call = _Call(state, services, role, schema, code_in)
    try:
        async with asyncio.timeout(seconds_left):
            reply = await call.ask_trimming(compose)
    except TimeoutError:
        raise _StoppedInCall("time", "", call.settled()) from None
    except ServiceError as error:
        is_misconfigured = (isinstance(error, Rejected) and not usage["model_calls"]) or (
            isinstance(error, UnknownModel) and role not in usage["by_role"]
        )
        if is_misconfigured or not has_first_draft(state):
            raise
        raise _StoppedInCall("outage", str(error), call.settled()) from None
    return Answer(reply, call.settled())


class _StoppedInCall(Stopped):
    """A stop that keeps the cost of the replies that were paid for and then thrown away."""

    def __init__(self, stop: Stop, detail: str, settled: State) -> None:
        super().__init__(stop, detail)
        self._settled = settled

    def update(self, state: State) -> Update:
        return super().update(self._settled) | {"usage": self._settled["usage"]}


class _Call:
    """One call, which may take several requests, and what it has cost and taught so far."""

    def __init__(
        self,
        state: State,
        services: Services,
        role: Role,
        schema: dict[str, Any] | None,
        code_in: str | None,
    ) -> None:
        self._state, self._services, self._role = state, services, role
        self._schema, self._code_in = schema, code_in
        self._receipt = Receipt(on_pause=_tell_of_pause)
        self._progress = advance(state)
        self._prompt_size = 0
        self._price: Price | None = None

    async def ask_trimming(self, compose: Callable[[PromptLimits], list[BaseMessage]]) -> Reply:
        """Ask with the fullest prompt that fits."""
        endpoint = await endpoint_of(self._state, self._services, self._role)
        self._price = await self._services.models.price(endpoint)
        whole, request = compose(PROMPT_LIMITS[0]), self._request(endpoint)
        overflows = dict(self._progress.get("overflows", {}))
        known = overflows.get(endpoint.model)
        overflow: Overflow | None = None
        for row in range(self._progress["trim"], len(PROMPT_LIMITS)):
            messages = compose(PROMPT_LIMITS[row]) if row else whole
            size = self._prompt_size = sum(len(message.text) for message in messages)
            is_too_long = known is not None and size >= known["size"]
            # A lower cap may cure a refusal, but not a truncation. One row is always tried.
            is_last = row == len(PROMPT_LIMITS) - 1
            if is_too_long and (isinstance(overflow, Truncated) or not (overflow or is_last)):
                continue
            # Some servers count the cap against the context.
            cap = max(request.max_tokens >> row, min(request.max_tokens, 256))
            try:
                reply = await self._services.models.ask(
                    messages, replace(request, max_tokens=cap), self._receipt
                )
            except Overflow as error:
                overflow = error
                known = overflows[endpoint.model] = KnownOverflow(size=size, remedy=error.remedy)
                self._progress["overflows"] = overflows
                continue
            if known and is_too_long:
                # A prompt this long does fit, so it was the cap that did not.
                del overflows[endpoint.model]
                self._progress["overflows"] = overflows
            if messages != whole:
                remedy = known["remedy"] if known else ""
                self._notice(
                    f"The {title_of(self._role)}'s prompt was trimmed to fit "
                    f"{endpoint.model}: it saw less of the dialogue, evidence and tests. {remedy}"
                )
            self._take_note(reply, request, endpoint)
            return reply
        assert overflow
        raise overflow

    def settled(self) -> State:
        """The state with all that the call has cost."""
        usage, progress = self._state["usage"], self._progress.copy()
        for reply in self._receipt.replies:
            counted = reply if reply.has_usage else self._estimated(reply)
            progress["tokens"] += (
                counted.input_tokens + counted.output_tokens + reply.unlisted_tokens
            )
            cost = self._price.of(counted) if self._price else None
            if cost is not None:
                progress["cost"] = progress.get("cost", 0) + cost
            usage = _add(usage, self._role, reply, cost if reply.has_usage else None)
        return {**self._state, "progress": progress, "usage": usage}

    def _estimated(self, reply: Reply) -> Reply:
        """Budgets must hold where an endpoint reports no usage."""
        read, written = self._prompt_size // 4, len(reply.text) // 4
        return replace(reply, input_tokens=read, output_tokens=written)

    def _tokens_left(self) -> int:
        """The longest reply that the budgets of tokens and of money leave room for."""
        left: float = plan_of(self._state).token_budget - self._progress["tokens"]
        if self._price and (rate := self._price.of(Reply("", output_tokens=1000)) / 1000):
            left = min(left, _money_left(self._state) / rate)
        return int(left)

    def _request(self, endpoint: Endpoint) -> Ask:
        plan, services = plan_of(self._state), self._services
        ceiling = services.limits.ceilings.max_tokens if services.is_served else None
        if plan.max_tokens:
            cap = most = plan.max_tokens
        else:
            cap = _default_cap(self._state, self._role, endpoint)
            largest = _LARGEST_EMBEDDED_CAP if endpoint.kind == "embedded" else _LARGEST_CAP
            most = cap if endpoint.too_small else max(cap, min(largest, self._tokens_left()))
            cap = min(max(cap, self._progress.get("caps", {}).get(self._role, 0)), most)
        return Ask(
            max_tokens=min(cap, ceiling or cap),
            most_tokens=min(most, ceiling or most),
            model=plan.model_for(self._role),
            role=self._role,
            temperature=plan.temperature,
            seed=plan.seed,
            schema=self._schema,
            code_in=self._code_in,
        )

    def _take_note(self, reply: Reply, request: Ask, endpoint: Endpoint) -> None:
        """Keep what the user should know of this reply, and what the next call should."""
        receipt, model, title = self._receipt, endpoint.model, title_of(self._role)
        for name in receipt.left_out:
            self._notice(f"{model} does not take this --{name}, so it was not sent.")
        if reply.ending == "refused" and self._role != "actor":
            self._notice(f"The provider of {model} refused or filtered a call of the {title}.")
        if reply.ending != "cut_off" or endpoint.kind == "given" or endpoint.too_small:
            return
        cut = f"A reply of the {title} was cut off at {receipt.cap:,} tokens"
        cut += ", most of them reasoning" if reply.is_mostly_reasoning else ""
        if receipt.is_at_limit:
            self._notice(f"{cut}, and the endpoint allows {model} no more.")
        elif receipt.cap >= (request.most_tokens or 0):
            self._notice(f"{cut}; --max-tokens raises the cap.")
        elif endpoint.kind != "embedded":
            self._progress["caps"] = {**self._progress.get("caps", {}), self._role: receipt.cap * 2}

    def _notice(self, text: str) -> None:
        notices = self._progress.get("notices", [])
        if (text := text.strip()) not in notices:
            self._progress["notices"] = [*notices, text]
            emit("notice", text)


def _money_left(state: State) -> float:
    budget = plan_of(state).max_cost
    return math.inf if budget is None else budget - state["progress"].get("cost", 0)


def _tell_of_pause(seconds: float) -> None:
    if seconds >= _NOTICEABLE_PAUSE:
        emit("notice", f"The endpoint's rate limit was reached. Waiting {seconds:.0f} s.")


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


def _add(usage: Usage, role: Role, reply: Reply, cost: float | None) -> Usage:
    spend = Spend(
        model_calls=1,
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        cached_tokens=reply.cached_tokens,
        cost_usd=cost,
    )
    own = add_spend(usage["by_role"].get(role, NOTHING_SPENT), spend)
    return Usage(
        **add_spend(usage, spend),
        tool_calls=usage["tool_calls"],
        seconds=usage["seconds"],
        by_role={**usage["by_role"], role: own},
    )

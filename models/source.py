"""Asking a model: one bounded layer of retries, and requests that adapt to what it accepts."""

from __future__ import annotations

import asyncio
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from indict.models.caching import with_cache_marks
from indict.models.caps import LEAST_CAP, lower_cap
from indict.models.clients import Clients
from indict.models.endpoint import Endpoint, ModelConfig, find_endpoint
from indict.models.errors import BrokenReply, Fault, classify, retry_after
from indict.models.explanations import Failed, explain, explain_truncation
from indict.models.pace import LONGEST_WAIT, Pace
from indict.models.prices import Price, find_price, unknown_price
from indict.models.reply import Reply, read_reply
from indict.models.request import Ask, Dialect, call_arguments
from indict.models.truncation import is_same_count, padded, was_cut
from indict.schema.result import Role
from indict.schema.secrets import redact
from indict.schema.settings import Plan

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import BaseMessage

__all__ = ["Ask", "ModelConfig", "ModelSource", "Receipt", "Reply"]

RETRIES = 3
FIRST_WAIT = 0.5
CAP_GROWTH = 4

_TOO_LARGE = (Fault.CAP, Fault.OVERFLOW, Fault.ALLOWANCE)
# The least that every API accepts.
_PROBE_CAP = 16


@dataclass
class Receipt:
    """What asking took. It is filled in as requests are made, so it holds when asking fails."""

    # Every reply that was paid for, also those that were of no use.
    replies: list[Reply] = field(default_factory=list)
    # The settings that the model does not take.
    left_out: list[str] = field(default_factory=list)
    # The cap of the last reply, and whether the endpoint refuses a larger one.
    cap: int = 0
    is_at_limit: bool = False
    # Told the seconds of each pause for a rate limit.
    on_pause: Callable[[float], None] = lambda seconds: None


class ModelSource:
    """Reaches the models of one configuration, and remembers how each wants to be asked."""

    def __init__(
        self, config: ModelConfig, given: Mapping[Role, BaseChatModel] | None = None
    ) -> None:
        self.config = config
        self._given = given or {}
        self._keys = [key for key in (config.api_key, config.anthropic_api_key) if key]
        self._endpoints: dict[str | None, Endpoint] = {}
        self._dialects: dict[Endpoint, Dialect] = {}
        self._paces: dict[Endpoint, Pace] = {}
        self._prices: dict[Endpoint, Price | None] = {}
        self._clients = Clients()

    def find(self, model: str | None, role: Role | None = None) -> Endpoint:
        """Blocks the first time, while the embedded model starts."""
        if role and role in self._given:
            return _endpoint_of(self._given[role])
        if model not in self._endpoints:
            self._endpoints[model] = find_endpoint(self.config, model)
        return self._endpoints[model]

    async def endpoint(self, model: str | None, role: Role | None = None) -> Endpoint:
        if self.config.is_embedded and model not in self._endpoints:
            return await asyncio.to_thread(self.find, model, role)
        return self.find(model, role)

    async def price(self, endpoint: Endpoint) -> Price | None:
        if endpoint not in self._prices:
            stated = self.config.price
            self._prices[endpoint] = await asyncio.to_thread(find_price, endpoint, stated)
        return self._prices[endpoint]

    async def require_prices(self, plan: Plan) -> None:
        """Raises Rejected if the plan has a cost budget, and may call a model without a price."""
        if plan.max_cost is None:
            return
        roles: list[Role] = ["actor", *plan.speakers]
        if plan.summarizer and plan.speakers:
            roles.append("summarizer")
        for role in roles:
            endpoint = await self.endpoint(plan.model_for(role), role)
            if await self.price(endpoint) is None:
                raise unknown_price(endpoint)

    async def ask(
        self, messages: Sequence[BaseMessage], ask: Ask, receipt: Receipt | None = None
    ) -> Reply:
        """Raises Rejected, Overflow, or ServiceError once the retries are spent."""
        endpoint = await self.endpoint(ask.model, ask.role)
        try:
            reply = await self._adapting(messages, endpoint, ask, receipt or Receipt())
        except Failed as failed:
            if failed.fault is Fault.FILTER:
                return Reply("", "refused")
            own = getattr(getattr(self._given.get("actor"), "root_client", None), "api_key", "")
            keys = [*self._keys, str(own)]
            # The client's own exception may quote the key, so it is not chained.
            raise explain(failed, endpoint, keys, self._timeout(endpoint)) from None
        return replace(reply, text=redact(reply.text, self._keys))

    async def _adapting(
        self, messages: Sequence[BaseMessage], endpoint: Endpoint, ask: Ask, receipt: Receipt
    ) -> Reply:
        """Change the request until it is accepted, and until reasoning leaves room for a reply."""
        dialect = known = self._dialects.get(endpoint) or Dialect.first(endpoint)
        cap, times_lowered = dialect.cap(ask), 0
        reply: Reply | None = None
        while True:
            try:
                reply = await self._retrying(messages, endpoint, dialect, ask, cap, receipt)
            except Failed as failed:
                fault = failed.fault
                if endpoint.kind == "given":
                    raise
                if plainer := dialect.plainer(endpoint, ask, fault, failed.error):
                    dialect = plainer
                    continue
                lower = _lowered(failed, cap, ask, times_lowered)
                if lower and fault is Fault.CAP:
                    dialect = replace(dialect, largest_cap=lower)
                if lower and (reply is None or lower > receipt.cap):
                    cap, times_lowered = lower, times_lowered + 1
                    continue
                if reply is None or not (lower or fault in _TOO_LARGE):
                    raise
                # No more room is to be had, so the reply that was cut off stands.
                cap, times_lowered = receipt.cap, times_lowered + 1
            else:
                await self._check_prompt_was_read(messages, reply, endpoint, dialect, ask, receipt)
            receipt.cap, receipt.left_out = cap, dialect.left_out(ask)
            receipt.is_at_limit = bool(times_lowered) or cap == dialect.largest_cap
            larger = min(cap * CAP_GROWTH, ask.most_tokens or 0, dialect.largest_cap or 2**31)
            lacked_room = reply.ending == "cut_off" and reply.is_mostly_reasoning
            if not lacked_room or larger <= cap or times_lowered or endpoint.kind == "given":
                if dialect != known:
                    self._dialects[endpoint] = dialect
                return reply
            cap, dialect = larger, replace(dialect, needed_cap=larger)

    async def _check_prompt_was_read(
        self,
        messages: Sequence[BaseMessage],
        reply: Reply,
        endpoint: Endpoint,
        dialect: Dialect,
        ask: Ask,
        receipt: Receipt,
    ) -> None:
        """Raises Truncated. The other kinds of endpoint refuse a prompt that is too long."""
        if endpoint.kind not in ("compatible", "given"):
            return
        verdict = was_cut(messages, reply)
        if verdict == "maybe":
            second = await self._retrying(
                padded(messages), endpoint, dialect, ask, _PROBE_CAP, receipt
            )
            verdict = "yes" if is_same_count(reply, second) else "no"
        if verdict == "yes":
            raise explain_truncation(endpoint, reply.input_tokens)

    async def _retrying(
        self,
        messages: Sequence[BaseMessage],
        endpoint: Endpoint,
        dialect: Dialect,
        ask: Ask,
        cap: int,
        receipt: Receipt,
    ) -> Reply:
        """Send one request, again after each fault that may pass. Raises Failed."""
        client = await self._client(endpoint, ask.role, dialect)
        pace = self._paces.setdefault(endpoint, Pace(FIRST_WAIT))
        retries = 0
        refusals: list[float] = []
        while True:
            sent_at = await pace.turn()
            try:
                reply = await self._send(client, messages, endpoint, dialect, ask, cap)
                receipt.replies.append(reply)
                pace.served()
                if reply.ending != "broken":
                    return reply
                how = f"ended with {reply.finish!r}" if reply.finish else "gave no finish reason"
                raise BrokenReply(f"its reply {how}")
            except Exception as error:
                fault, asked = classify(error), retry_after(error)
                if fault is Fault.CAP_SPENT:
                    # No usage comes with the error, but the budgets must count what was written.
                    spent = Reply("", "cut_off", is_mostly_reasoning=True, unlisted_tokens=cap)
                    receipt.replies.append(spent)
                    return spent
                # A model that the user built has its own retries, and two layers would multiply.
                is_ours = endpoint.kind != "given" or isinstance(error, BrokenReply)
                may_wait = is_ours and (asked or 0) <= LONGEST_WAIT
                if may_wait and fault is Fault.PASSING and retries < RETRIES:
                    wait = asked or FIRST_WAIT * 2**retries * random.uniform(0.75, 1.25)
                    retries += 1
                    await asyncio.sleep(wait)
                elif (
                    may_wait and fault is Fault.RATE and not pace.is_hopeless([*refusals, sent_at])
                ):
                    refusals.append(sent_at)
                    receipt.on_pause(pace.refused(sent_at, asked))
                else:
                    raise Failed(fault, error, retries + len(refusals) + 1) from None

    def _timeout(self, endpoint: Endpoint) -> float:
        return self.config.request_timeout or (900 if endpoint.kind == "embedded" else 180)

    async def _client(
        self, endpoint: Endpoint, role: Role | None, dialect: Dialect
    ) -> BaseChatModel:
        if role and role in self._given:
            return self._given[role]
        return await self._clients.get(endpoint, self._timeout(endpoint), dialect.uses_responses)

    async def _send(
        self,
        client: BaseChatModel,
        messages: Sequence[BaseMessage],
        endpoint: Endpoint,
        dialect: Dialect,
        ask: Ask,
        cap: int,
    ) -> Reply:
        arguments = call_arguments(endpoint, dialect, ask, cap)
        if endpoint.kind == "given" and hasattr(client, "root_async_client"):
            # Streamed from a compatible server, an OpenAI client's reply has no usage.
            arguments["stream"] = False
        if endpoint.kind == "anthropic" and "cache_control" not in dialect.rejects:
            messages = with_cache_marks(messages)
        # The client's timeout is per read, and so never ends a reply that trickles.
        async with asyncio.timeout(self._timeout(endpoint)):
            # The tag keeps raw JSON and drafts that are not yet cleared out of message streams.
            message = await client.ainvoke(list(messages), {"tags": ["nostream"]}, **arguments)
        return read_reply(message, needs_finish=endpoint.kind != "given")


def _endpoint_of(given: BaseChatModel) -> Endpoint:
    """The name of a chat model that the user built, and its address if its client tells it."""
    name = getattr(given, "model_name", None) or getattr(given, "model", None)
    url = getattr(getattr(given, "root_client", None), "base_url", None)
    url = url or getattr(given, "anthropic_api_url", None) or ""
    return Endpoint("given", name if isinstance(name, str) else type(given).__name__, str(url))


def _lowered(failed: Failed, cap: int, ask: Ask, times_lowered: int) -> int | None:
    """The next cap to try, if the fault is one that a lower cap can cure."""
    lower = lower_cap(failed.fault, failed.error, cap)
    is_shared = failed.fault in (Fault.OVERFLOW, Fault.ALLOWANCE, Fault.QUOTA)
    if is_shared and times_lowered and cap > LEAST_CAP:
        # The server's numbers have misled once, and small steps could take hundreds of requests.
        return max(min(lower or cap, cap // 2), LEAST_CAP)
    if lower is None and failed.fault in _TOO_LARGE and cap > ask.max_tokens:
        return ask.max_tokens
    return lower

"""What a model's replies cost: at the price that the operator states, or else at the listed one."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Protocol

from indict.models.endpoint import Endpoint
from indict.models.errors import Rejected
from indict.models.reply import Reply
from indict.schema.money import Rates, read_prices

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider

# There the customer names each deployment, so its name says nothing of its price.
_NAMED_BY_CUSTOMERS = ("azure", "databricks", "modal")


class Price(Protocol):
    def of(self, reply: Reply) -> float:
        """The US dollars for the tokens that `reply` reports."""


@dataclass(frozen=True)
class _Stated:
    rates: Rates

    def of(self, reply: Reply) -> float:
        return (
            reply.uncached_tokens * self.rates.input
            + reply.cached_tokens * self.rates.cache_read
            + reply.cache_write_tokens * self.rates.cache_write
            + (reply.output_tokens + reply.unlisted_tokens) * self.rates.output
        ) / 1_000_000


@dataclass(frozen=True)
class _Listed:
    provider: "Provider"
    model: "ModelInfo"

    def of(self, reply: Reply) -> float:
        from genai_prices import Usage

        usage = Usage(
            input_tokens=reply.uncached_tokens + reply.cached_tokens + reply.cache_write_tokens,
            cache_read_tokens=reply.cached_tokens,
            cache_write_tokens=reply.cache_write_tokens,
            output_tokens=reply.output_tokens + reply.unlisted_tokens,
        )
        context = {"service_tier": reply.tier} if reply.tier else None
        return float(self.model.calc_price(usage, self.provider, price_context=context).total_price)


def find_price(endpoint: Endpoint, stated: str) -> Price | None:
    """None if the price is unknown. Blocks for about a second when it first reads the list."""
    prices = read_prices(stated)
    if endpoint.kind == "embedded":
        prices[None] = Rates(0, 0, 0, 0)
    if rates := prices.get(endpoint.model) or prices.get(None):
        return _Stated(rates)
    # Every listed provider uses TLS, so a local server never waits for the list.
    return _listed(endpoint) if endpoint.url.startswith("https://") else None


def unknown_price(endpoint: Endpoint) -> Rejected:
    return Rejected(
        f"--max-cost cannot be kept, because the price of {endpoint.model} at {endpoint.place} is "
        "not known. State it with --price or INDICT_PRICE, in dollars for a million tokens as "
        "INPUT/OUTPUT/CACHED, or use --token-budget."
    )


def _listed(endpoint: Endpoint) -> Price | None:
    """The address chooses the provider. The name alone would price a proxy as its upstream."""
    from genai_prices.data_snapshot import get_snapshot

    providers = get_snapshot().providers
    provider = next((one for one in providers if _is_at(one, endpoint.url)), None)
    if provider is None or provider.id in _NAMED_BY_CUSTOMERS:
        return None
    if (model := provider.find_model(endpoint.model)) is None:
        return None
    # The list leaves a rate out both where it is free and where it is not known.
    rates = model.get_prices(datetime.now(UTC))
    is_known = rates.input_mtok is not None and rates.output_mtok is not None
    return _Listed(provider, model) if is_known or endpoint.model.endswith(":free") else None


def _is_at(provider: "Provider", url: str) -> bool:
    """The list's patterns are open at the end, and would take api.openai.com.proxy.example."""
    found = re.match(provider.api_pattern, url)
    if found is None:
        return False
    host_end = len("https://") + len(re.split(r"[/?#]", url.removeprefix("https://"))[0])
    return "." not in url[found.end() : host_end]

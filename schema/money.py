"""Money: the prices that an operator states, sums of what was spent, and how they are written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from indict.schema.result import Spend

NOTHING_SPENT = Spend(model_calls=0, input_tokens=0, output_tokens=0, cached_tokens=0)
_COUNTS = ("model_calls", "input_tokens", "output_tokens", "cached_tokens")
_RATE = r"\$?(?:\d{1,9}(?:\.\d+)?|\.\d+)"
_ENTRY = re.compile(rf"(?:(?P<model>\S+?) ?= ?)?(?P<rates>{_RATE}(?:/{_RATE}){{1,3}})", re.ASCII)


@dataclass(frozen=True)
class Rates:
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float


def read_prices(text: str) -> dict[str | None, Rates]:
    """Each model's rates from `MODEL=INPUT/OUTPUT[/CACHED[/CACHE_WRITE]], ...`.

    An entry that names no model is under None, and stands for all others. Raises ValueError.
    """
    prices: dict[str | None, Rates] = {}
    for entry in filter(None, map(str.strip, text.split(","))):
        if not (found := _ENTRY.fullmatch(entry)):
            raise ValueError(
                "should be dollars for a million tokens as INPUT/OUTPUT or INPUT/OUTPUT/CACHED, "
                "such as 2.5/10/0.25, or for each model as MODEL=2.5/10,OTHER=0.2/0.6"
            )
        if found["model"] in prices:
            raise ValueError("should give each model one price")
        rates = [float(rate.removeprefix("$")) for rate in found["rates"].split("/")]
        prices[found["model"]] = Rates(*[*rates, rates[0], rates[0]][:4])
    return prices


def cost_of(spend: Mapping[str, Any]) -> float | None:
    """What the calls cost, or None if that is unknown. No calls cost nothing."""
    return spend.get("cost_usd") if spend.get("model_calls") else 0.0


def add_spend(one: Mapping[str, Any], other: Mapping[str, Any]) -> Spend:
    """The sum has a cost only if both have one, since a part would pass for the whole."""
    total = {key: one[key] + other[key] for key in _COUNTS}
    first, second = cost_of(one), cost_of(other)
    if total["model_calls"] and first is not None and second is not None:
        total["cost_usd"] = round(first + second, 10)
    return cast(Spend, total)


def dollars(amount: float) -> str:
    """`$1.50` or `$0.0123`. What cost anything is never written as nothing."""
    if 0 < amount < 0.0001:
        return "under $0.0001"
    if amount >= 1:
        return f"${amount:,.2f}"
    return "$" + f"{amount:.4f}".rstrip("0").ljust(4, "0")

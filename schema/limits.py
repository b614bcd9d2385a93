"""The ceilings that a server's operator sets on callers' settings."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Annotated, Any, get_args

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from indict.schema.errors import InputError
from indict.schema.result import Role
from indict.schema.settings import Plan


class Ceilings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    rounds: PositiveInt = 10
    dialogue_rounds: PositiveInt = 4
    max_tokens: PositiveInt = 32_000
    token_budget: PositiveInt = 2_000_000
    # None by default, since a run with a cost budget needs the price of each model.
    max_cost: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    time_budget: PositiveFloat = 3600
    tool_budget: int = 100
    timeout: PositiveFloat = 60
    test_timeout: PositiveFloat = 600
    fuzz_seconds: float = 30


@dataclass(frozen=True)
class Limits:
    ceilings: Ceilings
    # Empty allows any model.
    models: frozenset[str]
    allow_ungated: bool
    # The most that the input `files` may hold. Unlike the rest, it holds off a server too.
    files_bytes: int

    def fit(self, plan: Plan, asked: Collection[str]) -> Plan:
        """`plan` with its defaults lowered to the ceilings. What the caller asked for is kept."""
        lowered: dict[str, Any] = {
            name: min(value, ceiling)
            for name, ceiling in self.ceilings
            if name not in asked and ceiling is not None and (value := _value(plan, name))
        }
        return replace(plan, **lowered)

    def enforce(self, plan: Plan) -> None:
        for name, ceiling in self.ceilings:
            if ceiling is not None and (value := _value(plan, name)) and value > ceiling:
                raise InputError(
                    f"The setting {name} is {value}, above this server's ceiling of {ceiling}."
                )
        for role in get_args(Role):
            if self.models and (model := plan.model_for(role)) and model not in self.models:
                offered = ", ".join(sorted(self.models))
                raise InputError(f"This server does not offer the model {model!r}. Use: {offered}.")
        if plan.speakers and not plan.has_gate and not self.allow_ungated:
            raise InputError(
                "These settings would run code that the safety critic has not seen. "
                "The server's operator can allow that with INDICT_ALLOW_UNGATED=1."
            )


def _value(plan: Plan, name: str) -> float | None:
    """A run without a cost budget may cost anything. The other empty settings have defaults."""
    value: float | None = getattr(plan, name)
    return math.inf if name == "max_cost" and value is None else value

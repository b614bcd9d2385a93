"""The ceilings that a server's operator sets on callers' settings."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt

from indict.schema.errors import InputError
from indict.schema.result import Role
from indict.schema.settings import Plan


class Ceilings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    rounds: PositiveInt = 10
    dialogue_rounds: PositiveInt = 4
    max_tokens: PositiveInt = 32_000
    token_budget: PositiveInt = 2_000_000
    time_budget: PositiveFloat = 3600
    tool_budget: int = 100
    timeout: PositiveFloat = 60
    test_timeout: PositiveFloat = 600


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
            if name not in asked and (value := getattr(plan, name)) is not None
        }
        return replace(plan, **lowered)

    def enforce(self, plan: Plan) -> None:
        for name, ceiling in self.ceilings:
            if (value := getattr(plan, name)) is not None and value > ceiling:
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

"""One budget, shared by the many runs of the graph that a review makes."""

import time
from dataclasses import dataclass, field, replace
from typing import cast

from indict.graph.wiring import compile_graph
from indict.nodes.runtime.services import Services
from indict.nodes.runtime.start import Start
from indict.schema.money import NOTHING_SPENT, add_spend, dollars
from indict.schema.result import Usage
from indict.schema.settings import Plan
from indict.schema.state import State


@dataclass
class Budget:
    plan: Plan
    tokens: int = 0
    cost: float = 0.0
    started: float = field(default_factory=time.monotonic)
    usage: Usage = field(
        default_factory=lambda: Usage(**NOTHING_SPENT, tool_calls=0, seconds=0.0, by_role={})
    )

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    @property
    def why_spent(self) -> str | None:
        if self.tokens >= self.plan.token_budget:
            return f"The token budget of {self.plan.token_budget:,} is spent."
        if self.plan.max_cost is not None and self.cost >= self.plan.max_cost:
            return f"The cost budget of {dollars(self.plan.max_cost)} is spent."
        if self.seconds >= self.plan.time_budget:
            return f"The time budget of {self.plan.time_budget:g} s is spent."
        return None

    async def run(self, start: Start, services: Services, states: list[State]) -> None:
        """Run the graph on what is left. `states` ends with its last two, even if it is stopped."""
        plan = replace(
            start.plan,
            token_budget=max(1, self.plan.token_budget - self.tokens),
            max_cost=self.plan.max_cost and max(0.0, self.plan.max_cost - self.cost),
            time_budget=max(0.001, self.plan.time_budget - self.seconds),
        )
        graph = compile_graph(replace(services, start=replace(start, plan=plan)))
        try:
            async for state in graph.astream({"task": start.request["task"]}, stream_mode="values"):
                if "progress" in state:
                    states[:] = [*states[-1:], cast(State, state)]
        finally:
            if states:
                self._add(states[-1])

    def _add(self, state: State) -> None:
        self.tokens += state["progress"]["tokens"]
        self.cost += state["progress"].get("cost", 0)
        usage, by_role = state["usage"], dict(self.usage["by_role"])
        for role, spend in usage["by_role"].items():
            by_role[role] = add_spend(by_role.get(role, NOTHING_SPENT), spend)
        tool_calls = self.usage["tool_calls"] + usage["tool_calls"]
        self.usage = Usage(
            **add_spend(self.usage, usage), tool_calls=tool_calls, seconds=0.0, by_role=by_role
        )

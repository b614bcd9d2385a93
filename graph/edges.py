"""The conditional edges. Each follows the step that the schedule chose when its node ended."""

from typing import Any, cast

from langchain_core.runnables import Runnable, RunnableConfig

from indict.nodes.rules.reading import step_after
from indict.nodes.rules.steps import FOLLOWING
from indict.schema.result import NodeName
from indict.schema.state import State
from indict.schema.upgrade import upgrade


class Edges(Runnable[State, str]):
    """The ways out of one node. A plain function would be queued on LangGraph's thread pool."""

    def __init__(self, source: NodeName) -> None:
        self.name, self._source = f"after_{source}", source
        following = FOLLOWING[source]
        self._labels = {
            target: " / ".join(step.why for step in following if step.node == target)
            for target in dict.fromkeys(step.node for step in following)
        }

    @property
    def targets(self) -> dict[Any, str]:
        """The node that each label leads to."""
        return {label: target for target, label in self._labels.items()}

    def invoke(self, input: State, config: RunnableConfig | None = None, **_: Any) -> str:
        state = cast(State, input | upgrade(input, self._source))
        chosen = state["progress"]["next"]
        # A state that was written from outside, as Studio can, may hold no step of this node's.
        if chosen is None or chosen not in self._labels:
            chosen = step_after(self._source, state).node
        return self._labels[chosen]

    async def ainvoke(self, input: State, config: RunnableConfig | None = None, **_: Any) -> str:
        return self.invoke(input)

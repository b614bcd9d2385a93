"""The graph: its nodes, and the edges between them. `nodes/rules/schedule.py` has their order."""

from collections.abc import Callable
from functools import partial
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from indict.graph.adapter import Node, NodeFunction
from indict.graph.channels import Input, Output, state_with_channels
from indict.graph.edges import Edges
from indict.nodes.actor import actor
from indict.nodes.critic import critic
from indict.nodes.executor import executor
from indict.nodes.finalize import finalize
from indict.nodes.intake import intake
from indict.nodes.runtime.services import Services
from indict.nodes.summarizer import summarizer
from indict.nodes.tool_router import tool_router
from indict.schema.result import NodeName
from indict.schema.settings import Settings
from indict.schema.state import State

Graph = CompiledStateGraph[State, Any, Input, Output]

# The budgets in state end a run. This only has to lie above the longest that settings allow.
_MOST_STEPS = 50_000

_NODES: dict[NodeName, NodeFunction] = {
    "intake": intake,
    "actor": actor,
    "tool_router": tool_router,
    "safety_critic": partial(critic, "safety_critic"),
    "helpfulness_critic": partial(critic, "helpfulness_critic"),
    "executor": executor,
    "summarizer": summarizer,
}


def compile_graph(
    services: Services | Callable[[], Services], checkpointer: Checkpointer = None
) -> Graph:
    """Compile the graph. If `services` is a function, it is called at each step."""
    provide = services if callable(services) else lambda: services
    builder = StateGraph(
        state_with_channels(), context_schema=Settings, input_schema=Input, output_schema=Output
    )
    for name, function in _NODES.items():
        builder.add_node(name, Node(name, function, provide))
        edges = Edges(name)
        builder.add_conditional_edges(name, edges, edges.targets)
    builder.add_node("finalize", Node("finalize", finalize, provide))
    builder.add_edge(START, "intake")
    builder.add_edge("finalize", END)
    return builder.compile(checkpointer, name="indict").with_config(recursion_limit=_MOST_STEPS)

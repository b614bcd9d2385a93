"""Tasks run by the graph in this process."""

import asyncio
from collections.abc import Mapping
from typing import Any, cast

from indict.evals.runner import Engine
from indict.graph.wiring import compile_graph
from indict.nodes.runtime.services import Services
from indict.prompts import prompt_version


def local_engine(services: Services, settings: Mapping[str, Any]) -> Engine:
    """Call it outside an event loop: it may have to start the embedded model."""
    graph = compile_graph(services)

    async def solve(given: dict[str, str], settings: dict[str, Any]) -> Mapping[str, Any]:
        return await graph.ainvoke(cast(Any, given), context=cast(Any, settings))

    setup = {
        "model": services.models.find(settings.get("model")).model,
        "sandbox": asyncio.run(services.sandbox.abilities("python")).sandbox,
        "prompt_version": prompt_version(),
    }
    return Engine(solve, setup, services.keys)

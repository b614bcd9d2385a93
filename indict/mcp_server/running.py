"""Running the graph for one call, with progress and cancellation."""

import asyncio
from collections.abc import Mapping
from itertools import count
from typing import Any, cast

import anyio
from mcp.server.mcpserver import Context

from indict.graph.wiring import compile_graph
from indict.nodes.runtime.services import Services
from indict.schema.result import Result
from indict.schema.text import one_line, printable, title_of

# Clients give up on a silent call, and one reply from a model can take minutes.
_HEARTBEAT_SECONDS = 15


async def run_graph(
    given: Mapping[str, Any], services: Services, settings: Mapping[str, Any], context: Context
) -> Result:
    steps = count(1)

    async def report(message: str) -> None:
        await context.report_progress(next(steps), message=printable(one_line(message, 300)))

    async def stream() -> Result:
        state: Any = None
        async for mode, chunk in compile_graph(services).astream(
            cast(Any, given), context=settings, stream_mode=["custom", "values"]
        ):
            if mode == "values":
                state = chunk
            else:
                await report(_describe(cast(Any, chunk)))
        return cast(Result, state)

    # The SDK cancels a call at its every await, which would cut the sandbox's teardown short.
    # In a task of its own, the graph is cancelled once and left to finish.
    run = asyncio.create_task(stream())
    try:
        while not (await asyncio.wait([run], timeout=_HEARTBEAT_SECONDS))[0]:
            await report("Still working")
        return run.result()
    finally:
        run.cancel()
        with anyio.CancelScope(shield=True):
            await asyncio.wait([run])


def _describe(event: Mapping[str, Any]) -> str:
    """What happened, without the critics' words: they may quote a draft that is then refused."""
    match event["event"]:
        case "start":
            return f"Started: {event['text']}"
        case "draft":
            return f"Draft {event['draft']}: the actor replied"
        case "turn":
            speaker = title_of(event["speaker"])
            return f"Draft {event['draft']}: {speaker}: {event['verdict'] or 'done'}"
        case "execution":
            return f"Draft {event['draft']}: the executor finished"
        case "evidence":
            return f"Evidence {event['id']} from {event['tool']}"
    return str(event["text"])

"""Doing the work of one call, with progress and cancellation."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from itertools import count
from typing import Any, TypeVar, cast

import anyio
from mcp.server.mcpserver import Context

from indict.graph.wiring import compile_graph
from indict.nodes.runtime.events import Listener
from indict.nodes.runtime.services import Services
from indict.schema.result import Result
from indict.schema.text import one_line, printable, title_of

# Clients give up on a silent call, and one reply from a model can take minutes.
_HEARTBEAT_SECONDS = 15


T = TypeVar("T")


async def run_graph(
    given: Mapping[str, Any], services: Services, settings: Mapping[str, Any], context: Context
) -> Result:
    async def run(listener: Listener) -> Result:
        state: Any = None
        async for mode, chunk in compile_graph(services).astream(
            cast(Any, given), context=settings, stream_mode=["custom", "values"]
        ):
            if mode == "values":
                state = chunk
            else:
                listener(cast(Any, chunk))
        return cast(Result, state)

    return await with_progress(run, context)


async def with_progress(work: Callable[[Listener], Coroutine[Any, Any, T]], context: Context) -> T:
    """Do the work, and tell the caller of each event that it passes to its listener."""
    loop, steps = asyncio.get_running_loop(), count(1)
    # None says that the work has ended.
    events: asyncio.Queue[Mapping[str, Any] | None] = asyncio.Queue()

    def listener(event: Mapping[str, Any] | None) -> None:
        loop.call_soon_threadsafe(events.put_nowait, event)

    # The SDK cancels a call at its every await, which would cut the sandbox's teardown short.
    # In a task of its own, the work is cancelled once and left to finish.
    run = asyncio.create_task(work(listener))
    run.add_done_callback(lambda _: listener(None))
    try:
        while True:
            message = "Still working"
            with anyio.move_on_after(_HEARTBEAT_SECONDS):
                if (event := await events.get()) is None:
                    return run.result()
                message = _describe(event)
            await context.report_progress(next(steps), message=printable(one_line(message, 300)))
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

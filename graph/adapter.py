"""What every node has in common.

Nodes are written once, async. This gives them an upgraded state, services, a clock and a
synchronous entry, and asks the schedule what follows them.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any, cast

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.errors import GraphBubbleUp
from langgraph.runtime import get_runtime

from indict.graph.background_loop import run_blocking
from indict.nodes.rules.reading import step_after
from indict.nodes.runtime.services import Services
from indict.nodes.runtime.stopping import Stopped
from indict.schema.errors import InputError, ServiceError
from indict.schema.result import NodeName
from indict.schema.secrets import error_line
from indict.schema.state import Progress, State, Update, advance, has_first_draft, plan_of
from indict.schema.text import title_of
from indict.schema.upgrade import upgrade

NodeFunction = Callable[[State, Services], Coroutine[Any, Any, Update]]


class Node(Runnable[State, Update]):
    def __init__(
        self, name: NodeName, function: NodeFunction, provide: Callable[[], Services]
    ) -> None:
        self.name = self._node = name
        self._function, self._provide = function, provide

    def invoke(self, input: State, config: RunnableConfig | None = None, **_: Any) -> Update:
        return run_blocking(self.ainvoke(input, config))

    async def ainvoke(self, input: State, config: RunnableConfig | None = None, **_: Any) -> Update:
        started, services = time.monotonic(), self._provide()
        if get_runtime().server_info:
            services = replace(services, is_served=True)
        upgraded = upgrade(input)
        state = cast(State, input | upgraded)
        if services.is_served and self._node != "intake":
            # A caller can edit a thread's state, settings included.
            services.limits.enforce(plan_of(state))
        try:
            update = upgraded | await self._run(state, services)
        except Stopped as stopped:
            update = upgraded | stopped.update(state)
        if self._node != "finalize":
            update["progress"] = _take_step(self._node, cast(State, state | update))
        # Time is added step by step, so that a pause or a crash does not count against the budget.
        usage = update.get("usage") or input["usage"]
        seconds = round(usage["seconds"] + time.monotonic() - started, 4)
        return update | {"usage": {**usage, "seconds": seconds}}

    async def _run(self, state: State, services: Services) -> Update:
        if self._node == "intake":
            return await self._function(state, services)
        if state["background"]["project"]:
            info = get_runtime().execution_info
            has_thread = bool(info and info.thread_id)
            workspace = await asyncio.to_thread(services.workspaces.of_run, state, has_thread)
            services = replace(services, workspace=workspace)
        try:
            return await self._function(state, services)
        except (Stopped, GraphBubbleUp, InputError, ServiceError):
            raise
        except Exception as error:
            if self._node == "finalize" or not has_first_draft(state):
                raise
            # A fault of ours must not cost the user the drafts that were already paid for.
            logging.getLogger("indict").debug("The %s crashed.", self._node, exc_info=True)
            cause = f"{type(error).__name__}: {error_line(error, services.keys)}"
            raise Stopped("crash", f"the {title_of(self._node)} crashed ({cause}).") from error


def _take_step(last: NodeName, state: State) -> Progress:
    step = step_after(last, state)
    return advance(state, next=step.node, why=step.why, **step.changes)

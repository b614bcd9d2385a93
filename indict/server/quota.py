"""The bound on each caller's queued and running runs, so that nobody fills the queue."""

import asyncio
import logging
import re
import time
from collections.abc import Callable, Mapping
from typing import Any

import httpx
from starlette.exceptions import HTTPException

from indict.schema.errors import InputError
from indict.schema.text import counted
from indict.server.workload import Workload

VARIABLE = "INDICT_MAX_RUNS_PER_CALLER"
SWEEP_SECONDS = 10

_DEFAULT = 32
_RETRY = {"Retry-After": "5"}
_RUN_ROUTE = re.compile(r"(?:/threads/(?P<thread>[^/]+))?/runs(?P<rest>/.*)?")
# Any other POST under `runs` is taken to start one, also on a route that a later server adds.
_STARTS_NOTHING = re.compile(r"(/[^/]+)?/cancel|/crons/(search|count)")
_DELETION = re.compile(r"/threads/(?P<thread>[^/]+)(?:/runs/(?P<run>[^/]+))?")


def read_bound(environ: Mapping[str, str]) -> int:
    text = environ.get(VARIABLE, "").strip() or str(_DEFAULT)
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise InputError(f"{VARIABLE} cannot be used: it should be a whole number, 1 or more.")
    return int(text)


class Quota:
    """One caller's."""

    def __init__(self, workload: Workload, bound: int) -> None:
        self._workload, self._bound = workload, bound
        # Held from counting until the new runs exist, so two requests cannot take one place.
        self._turn = asyncio.Lock()
        # When a count last began that found no free place, and what it found.
        self._full = (float("-inf"), 0)

    async def admit(self, method: str, path: str, body: Any) -> Callable[[], None] | None:
        """Raise 429, or let the request by. Call what is returned once its runs exist."""
        route = _RUN_ROUTE.fullmatch(path)
        try:
            if method == "POST" and route and not _STARTS_NOTHING.fullmatch(route["rest"] or ""):
                wanted = len(body) if isinstance(body, list) else 1
                return await self._reserve(wanted, route["thread"], route["rest"] == "/crons")
            await self._stop_what_is_deleted(method, path, body)
        except httpx.HTTPError:
            detail = "The server could not count your runs, so it did nothing. Try again."
            raise HTTPException(503, detail, _RETRY) from None
        return None

    async def sweep(self) -> None:
        """Cancel what crons have started beyond the bound, since no request comes before that."""
        try:
            if not await self._workload.crons():
                return
            async with self._turn:
                runs = await self._workload.runs()
                if len(runs) <= self._bound:
                    return
                from_crons = {run for run in runs if await self._workload.is_from_cron(run)}
                runs.sort(key=lambda run: (run in from_crons, run.created))
                for run in runs[self._bound :]:
                    await self._workload.cancel(run)
        except httpx.HTTPError as error:
            logging.getLogger(__name__).warning("The runs of crons were not counted: %s", error)

    async def _reserve(self, wanted: int, thread: str | None, is_cron: bool) -> Callable[[], None]:
        if wanted > self._bound:
            raise self._refusal(f"This request has {wanted:,} runs", "Send fewer at a time")
        arrived = time.monotonic()
        await self._turn.acquire()
        try:
            began, active = self._full
            # Requests that queued up behind one count share it, if it found no place.
            if began <= arrived:
                began, active = time.monotonic(), len(await self._workload.runs())
            if active >= self._bound:
                self._full = began, active
            if active + wanted > self._bound:
                fact = (
                    f"You have {counted(active, 'run')} queued or running, and ask for {wanted:,}"
                )
                raise self._refusal(fact, "Wait for one to end, or cancel one")
            if is_cron and (crons := await self._workload.crons()) >= self._bound:
                raise self._refusal(f"You have {counted(crons, 'cron')}", "Delete one")
        except BaseException:
            self._turn.release()
            raise
        if thread:
            self._workload.watch(thread)
        return self._turn.release

    def _refusal(self, fact: str, remedy: str) -> HTTPException:
        detail = f"{fact}. This server allows each caller {self._bound:,} at once. {remedy}."
        return HTTPException(429, detail, _RETRY)

    async def _stop_what_is_deleted(self, method: str, path: str, body: Any) -> None:
        """LangGraph's server lets a deleted run go on, where nothing could count it."""
        threads, only = [], None
        if method == "DELETE" and (deletion := _DELETION.fullmatch(path)):
            threads, only = [deletion["thread"]], deletion["run"]
        elif path.rstrip() == "/threads/prune" and isinstance(body, dict):
            named, is_deleting = body.get("thread_ids"), body.get("strategy") in (None, "delete")
            threads = named if is_deleting and isinstance(named, list) else []
        for thread in dict.fromkeys(map(str, threads)):
            for run in await self._workload.runs_on(thread):
                if only is None or _digits(only) == _digits(run.id):
                    await self._workload.cancel(run)


def _digits(identifier: str) -> str:
    """A UUID may be spelled in several ways."""
    return re.sub(r"urn:|uuid:|[^0-9a-f]", "", identifier.lower())

"""Tasks sent to a LangGraph server, or to Aegra, whose workers may die in mid-run.

Each task gets a thread and a background run, which is polled. No request lasts long, so a
dropped connection costs nothing, and the server is free to hand the run to another worker.
"""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import httpx
from langgraph_sdk.client import LangGraphClient
from langgraph_sdk.schema import Run

from indict.evals.runner import Engine
from indict.models.errors import Rejected, UnknownModel
from indict.schema.errors import InputError, ServiceError
from indict.schema.secrets import error_line
from indict.schema.settings import make_plan

Answer = TypeVar("Answer")

GRAPH = "indict"
# How long a server that has answered before may stay silent. It covers a restart.
PATIENCE_SECONDS = 120.0
# Allowed on top of a run's own time budget, for the queue and for a lease to expire.
_QUEUE_SECONDS = 1800
_RUNS_PER_TASK = 3
# The pause after a 429 that names none, and the longest that one may ask for.
_USUAL_PAUSE, _LONGEST_PAUSE = 5.0, 60.0


class _Lost(ServiceError):
    """The server dropped or forgot a run. The task is sent again."""


class _Full(ServiceError):
    """The server has no place for another run of this caller's."""

    def __init__(self, said: str, retry_after: str) -> None:
        super().__init__(said)
        asked = float(retry_after) if retry_after.isdecimal() else _USUAL_PAUSE
        self.pause = min(max(asked, 0.1), _LONGEST_PAUSE)


class Server:
    def __init__(self, client: LangGraphClient, token: str) -> None:
        self._client = client
        self._token = token
        self._has_answered = False
        # Tasks that were turned away wait in line, and only the first of them asks again.
        self._line = asyncio.Lock()
        self._run_ended = asyncio.Event()

    async def solve(self, given: dict[str, str], settings: dict[str, Any]) -> Mapping[str, Any]:
        for _ in range(_RUNS_PER_TASK - 1):
            with suppress(_Lost):
                return await self._run(given, settings)
        return await self._run(given, settings)

    async def _run(self, given: dict[str, str], settings: dict[str, Any]) -> Mapping[str, Any]:
        runs = self._client.runs
        limit = make_plan(settings, {}).time_budget + _QUEUE_SECONDS
        run = await self._start(given, settings, limit)
        ids, started = (run["thread_id"], run["run_id"]), time.monotonic()
        try:
            while run["status"] in ("pending", "running"):
                waited = time.monotonic() - started
                if waited > limit:
                    raise ServiceError(f"The server had not finished the run after {limit:.0f} s.")
                await asyncio.sleep(min(max(waited / 10, 0.1), 2))
                run = await self._call(lambda: runs.get(*ids))
        except (asyncio.CancelledError, ServiceError):
            # Nobody will collect this run, so it should stop spending.
            with suppress(httpx.HTTPError, TimeoutError):
                await asyncio.wait_for(runs.cancel(*ids), 3)
            raise
        finally:
            self._run_ended.set()
        if run["status"] == "interrupted":
            raise _Lost("The server interrupted the run each time it was sent.")
        output = await self._call(lambda: runs.join(*ids))
        return _result(output, run["status"])

    async def _start(self, given: dict[str, str], settings: dict[str, Any], patience: float) -> Run:
        client, thread, is_repeat = self._client, str(uuid.uuid4()), False

        async def create() -> Run:
            nonlocal is_repeat
            await client.threads.create(thread_id=thread, if_exists="do_nothing")
            # A request whose answer was lost may still have started the run.
            if is_repeat and (started := await client.runs.list(thread)):
                return started[0]
            is_repeat = True
            return await client.runs.create(thread, GRAPH, input=given, context=settings)

        if not self._line.locked():
            with suppress(_Full):
                return await self._call(create, is_start=True)
        async with self._line:
            return await self._when_there_is_a_place(create, patience)

    async def _when_there_is_a_place(
        self, create: Callable[[], Awaitable[Run]], patience: float
    ) -> Run:
        give_up = time.monotonic() + patience
        while True:
            self._run_ended.clear()
            try:
                return await self._call(create, is_start=True)
            except _Full as full:
                if time.monotonic() > give_up:
                    raise Rejected(
                        f"The server has had no place for a run for {patience:.0f} s ({full}). "
                        "When it has, run the same command to resume."
                    ) from None
                # The end of one of our own runs frees a place sooner than the server could know.
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._run_ended.wait(), full.pause)

    async def _call(
        self, request: Callable[[], Awaitable[Answer]], is_start: bool = False
    ) -> Answer:
        give_up, delay = time.monotonic() + PATIENCE_SECONDS, 0.25
        while True:
            try:
                answer = await request()
            except httpx.HTTPStatusError as error:
                code = error.response.status_code
                said = error_line(error.response.text, [self._token])
                if code == 429 and is_start:
                    self._has_answered = True
                    raise _Full(said, error.response.headers.get("retry-after", "")) from None
                if (code != 429 and code < 500) or time.monotonic() > give_up:
                    raise _fault(code, said, is_start) from None
            except (httpx.TransportError, ValueError) as error:
                # ValueError: a body that was cut short, or that is not a LangGraph server's.
                is_absent = isinstance(
                    error, httpx.ConnectError | httpx.ConnectTimeout | ValueError
                )
                if is_absent and not self._has_answered:
                    raise Rejected(
                        "No LangGraph server answers at --server. Check the URL."
                    ) from None
                if time.monotonic() > give_up:
                    raise Rejected(
                        f"The server has not answered for {PATIENCE_SECONDS:.0f} s. "
                        "When it is back, run the same command to resume."
                    ) from None
            else:
                self._has_answered = True
                return answer
            await asyncio.sleep(delay)
            delay = min(delay * 2, 5)


def _fault(code: int, said: str, is_start: bool) -> ServiceError:
    if code in (401, 403):
        return Rejected(
            f"The server refused the request ({code}: {said}). "
            "Check INDICT_SERVER_TOKEN, and that the settings are within the server's limits."
        )
    if is_start and code in (404, 405, 422, 501):
        return Rejected(f"The server cannot run the graph {GRAPH} ({code}: {said}).")
    return (_Lost if code == 404 else ServiceError)(f"The server answered {code}: {said}")


def _result(output: Any, status: str) -> Mapping[str, Any]:
    if isinstance(output, dict) and (error := output.get("__error__")):
        is_rejected = error.get("error") in (Rejected.__name__, UnknownModel.__name__)
        kind = Rejected if is_rejected else ServiceError
        raise kind(f"On the server: {error.get('message')}")
    if status != "success" or not isinstance(output, dict) or "status" not in output:
        raise ServiceError(f"The run ended on the server as {status}, without a result.")
    return output


def checked_url(url: str) -> str:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise InputError("--server must be a URL such as http://127.0.0.1:2024.")
    return url


@asynccontextmanager
async def connect(url: str, token: str) -> AsyncIterator[Engine]:
    if not (token.isascii() and token.isprintable()):
        raise InputError("INDICT_SERVER_TOKEN holds characters that a header cannot carry.")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    # The SDK's own client would send LANGSMITH_API_KEY along, and add retries to ours.
    transport, timeout = httpx.AsyncHTTPTransport(), httpx.Timeout(60, connect=10)
    async with httpx.AsyncClient(
        base_url=url, headers=headers, transport=transport, timeout=timeout
    ) as http:
        server = Server(LangGraphClient(http), token)
        yield Engine(server.solve, {"runs_on": "a server"}, (token,))

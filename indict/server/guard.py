"""The middleware that stands before every route of a deployed server.

Authorization handlers are not enough: they cannot tell an edit of a thread's state from a
cancellation, and never see routes such as `langgraph dev`'s own, which show or erase any thread.
"""

import asyncio
import json
import os
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from indict.nodes.runtime.services import make_services
from indict.schema.environment import read_environment
from indict.schema.errors import InputError
from indict.schema.limits import Limits
from indict.schema.settings import make_plan
from indict.server.callers import REFUSAL, Callers, read_callers
from indict.server.quota import SWEEP_SECONDS, Quota, read_bound
from indict.server.vetting import check_route, vet
from indict.server.workload import Workload

_HEALTH_CHECKS = ("/ok", "/health", "/ready", "/live")
_LARGEST_BODY = 5_000_000


def guard_or_exit() -> Middleware:
    """A server whose tokens or limits cannot be used ends here, before it serves anything."""
    try:
        callers, bound = read_callers(os.environ), read_bound(os.environ)
        limits = make_services(read_environment({}, os.environ)).limits
        limits.enforce(limits.fit(make_plan({}, os.environ), ()))
    except InputError as error:
        raise SystemExit(f"indict: {error}") from None
    return Middleware(Guard, callers, limits, bound)


class Guard:
    def __init__(self, app: ASGIApp, callers: Callers, limits: Limits, bound: int) -> None:
        self._app, self._callers, self._limits, self._bound = app, callers, limits, bound
        self._quotas: dict[str, Quota] = {}
        self._sweeper: asyncio.Task[None] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        with ExitStack() as held:
            if self._sweeper is None:
                self._start(scope["app"])
            if scope["type"] == "lifespan" and self._sweeper:
                held.callback(self._sweeper.cancel)
            elif scope["type"] == "websocket":
                answer = WebSocketClose()
            elif scope["type"] == "http":
                try:
                    scope, receive = await self._admit(scope, receive, held)
                except InputError as error:
                    answer = JSONResponse({"detail": str(error)}, 403)
                except HTTPException as error:
                    detail = {"detail": error.detail}
                    answer = JSONResponse(detail, error.status_code, error.headers)
                except ClientDisconnect:
                    return
                # A run exists before its answer starts, even one that is waited for or streamed.
                send = _after(held.close, send)
            await answer(scope, receive, send)

    def _start(self, whole_app: ASGIApp) -> None:
        for name in self._callers.names_by_digest.values():
            self._quotas[name] = Quota(Workload(whole_app, name), self._bound)
        self._sweeper = asyncio.create_task(self._sweep())

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            for quota in self._quotas.values():
                await quota.sweep()

    async def _admit(
        self, scope: Scope, receive: Receive, held: ExitStack
    ) -> tuple[Scope, Receive]:
        method, path = scope["method"], scope["path"].removeprefix(scope.get("root_path", ""))
        # A browser's preflight carries no token.
        if method == "OPTIONS" or (method in ("GET", "HEAD") and path in _HEALTH_CHECKS):
            return scope, receive
        caller = self._callers.identify(Headers(scope=scope).get("authorization", ""))
        if caller is None:
            raise HTTPException(401, REFUSAL, {"WWW-Authenticate": "Bearer"})
        check_route(method, path)
        data = await _read(Request(scope, receive))
        body = self._vetted(data) if data else None
        if release := await self._quotas[caller].admit(method, path, body):
            held.callback(release)
        # The server gets the body as it was understood here, so the two cannot read it apart.
        return _with_body(scope, receive, data and json.dumps(body).encode())

    def _vetted(self, data: bytes) -> Any:
        try:
            body = json.loads(data)
        except (ValueError, RecursionError):
            raise HTTPException(400, "The request's body is not JSON.") from None
        vet(body, self._limits)
        return body


def _after(first: Callable[[], None], send: Send) -> Send:
    async def then_send(message: Message) -> None:
        first()
        await send(message)

    return then_send


async def _read(request: Request) -> bytes:
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > _LARGEST_BODY:
            raise HTTPException(413, f"The request is larger than {_LARGEST_BODY // 10**6} MB.")
    return bytes(data)


def _with_body(scope: Scope, receive: Receive, data: bytes) -> tuple[Scope, Receive]:
    unread: list[Message] = [{"type": "http.request", "body": data}]

    async def replay() -> Message:
        # After the body, a streaming route still listens for the client's disconnect.
        return unread.pop() if unread else await receive()

    framing = (b"content-length", b"transfer-encoding")
    headers = [header for header in scope["headers"] if header[0] not in framing]
    return {**scope, "headers": [*headers, (b"content-length", b"%d" % len(data))]}, replay

"""The middleware that stands before every route of a deployed server.

Authorization handlers are not enough: they cannot tell an edit of a thread's state from a
cancellation, and never see routes such as `langgraph dev`'s own, which show or erase any thread.
"""

import json
import os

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
from indict.server.vetting import check_route, vet

_HEALTH_CHECKS = ("/ok", "/health", "/ready", "/live")
_LARGEST_BODY = 5_000_000


def guard_or_exit() -> Middleware:
    """A server whose tokens or limits cannot be used ends here, before it serves anything."""
    try:
        callers = read_callers(os.environ)
        limits = make_services(read_environment({}, os.environ)).limits
        limits.enforce(limits.fit(make_plan({}, os.environ), ()))
    except InputError as error:
        raise SystemExit(f"indict: {error}") from None
    return Middleware(Guard, callers, limits)


class Guard:
    def __init__(self, app: ASGIApp, callers: Callers, limits: Limits) -> None:
        self._app, self._callers, self._limits = app, callers, limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] == "websocket":
            answer = WebSocketClose()
        elif scope["type"] == "http":
            try:
                scope, receive = await self._admit(scope, receive)
            except InputError as error:
                answer = JSONResponse({"detail": str(error)}, 403)
            except HTTPException as error:
                answer = JSONResponse({"detail": error.detail}, error.status_code, error.headers)
            except ClientDisconnect:
                return
        await answer(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive) -> tuple[Scope, Receive]:
        method, path = scope["method"], scope["path"].removeprefix(scope.get("root_path", ""))
        # A browser's preflight carries no token.
        if method == "OPTIONS" or (method in ("GET", "HEAD") and path in _HEALTH_CHECKS):
            return scope, receive
        if self._callers.identify(Headers(scope=scope).get("authorization", "")) is None:
            raise HTTPException(401, REFUSAL, {"WWW-Authenticate": "Bearer"})
        check_route(method, path)
        data = await _read(Request(scope, receive))
        return _with_body(scope, receive, data and self._vetted(data))

    def _vetted(self, data: bytes) -> bytes:
        """The server gets the body as it was understood here, so the two cannot read it apart."""
        try:
            body = json.loads(data)
        except (ValueError, RecursionError):
            raise HTTPException(400, "The request's body is not JSON.") from None
        vet(body, self._limits)
        return json.dumps(body).encode()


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

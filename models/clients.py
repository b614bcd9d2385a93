"""LangChain's clients: one for each endpoint and event loop, since connections belong to a loop."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from indict.models.endpoint import Endpoint
from indict.models.errors import Rejected

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel


class Clients:
    def __init__(self) -> None:
        self._open: dict[
            tuple[asyncio.AbstractEventLoop, Endpoint, bool],
            tuple[AsyncIterator[BaseChatModel], asyncio.Future[BaseChatModel]],
        ] = {}

    async def get(self, endpoint: Endpoint, timeout: float, responses: bool) -> BaseChatModel:
        """`responses` asks for a client of OpenAI's Responses API."""
        key = (asyncio.get_running_loop(), endpoint, responses)
        if key not in self._open:
            self._open = {k: v for k, v in self._open.copy().items() if not k[0].is_closed()}
            lifetime = _lifetime(endpoint, timeout, responses)
            self._open[key] = (lifetime, asyncio.ensure_future(anext(lifetime)))
        return await asyncio.shield(self._open[key][1])


async def _lifetime(
    endpoint: Endpoint, timeout: float, responses: bool
) -> AsyncIterator[BaseChatModel]:
    """A generator, because a loop closes those before it ends: the last moment to hang up."""
    client = await asyncio.to_thread(_make_client, endpoint, timeout, responses)
    try:
        yield client
    finally:
        if connections := getattr(client, "root_async_client", None):
            await connections.close()


def _make_client(endpoint: Endpoint, timeout: float, responses: bool) -> BaseChatModel:
    """A client that neither retries nor streams: we retry, and whole replies carry their usage."""
    shared: dict[str, object] = {
        "model": endpoint.model,
        "base_url": endpoint.url,
        # Given no key, the clients would look for one in the environment.
        "api_key": endpoint.key or "none",
        "timeout": timeout,
        "max_retries": 0,
        "disable_streaming": True,
    }
    if endpoint.kind == "anthropic":
        try:
            from langchain_anthropic import ChatAnthropic
        except ImportError:
            raise Rejected("Anthropic's models need indict's `anthropic` extra.") from None
        return ChatAnthropic.model_validate(shared)
    from indict.models.openai_client import openai_client

    return openai_client(endpoint, shared, responses)

"""The `custom` stream: what happens in a run, as it happens. Every event has a readable `text`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

Event = Literal["start", "notice", "draft", "evidence", "turn", "execution"]
Listener = Callable[[Mapping[str, Any]], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def emit(event: Event, text: str, **details: object) -> None:
    if (listener := _listener.get()) is None:
        from langgraph.config import get_stream_writer

        listener = get_stream_writer()
    listener({"event": event, "text": text, **details})


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send events to `listener`, for work that is done partly or wholly outside the graph."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)

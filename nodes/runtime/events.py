"""The `custom` stream: what happens in a run, as it happens. Every event has a readable `text`."""

from typing import Literal

from langgraph.config import get_stream_writer

Event = Literal["start", "notice", "draft", "evidence", "turn", "execution"]


def emit(event: Event, text: str, **details: object) -> None:
    get_stream_writer()({"event": event, "text": text, **details})

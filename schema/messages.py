"""The state's chat messages, stored so that a thread grows only by what is added to it."""

from collections.abc import Sequence
from typing import Annotated, Any
from uuid import NAMESPACE_OID, uuid5

from langchain_core.messages import AnyMessage, convert_to_messages
from langgraph.channels import DeltaChannel
from langgraph.graph.message import add_messages


def _merge(messages: Any, writes: Sequence[Any]) -> Any:
    """Apply `writes` as `add_messages` does, but give the same ids each time they are replayed."""
    for write in writes:
        last = messages[-1].id if messages else ""
        added: list[Any] = convert_to_messages(write if isinstance(write, list) else [write])
        for place, message in enumerate(added, len(messages)):
            message.id = message.id or str(uuid5(NAMESPACE_OID, f"{last} {place} {message.text!a}"))
        messages = add_messages(messages, added)
    return messages


class _Chat(DeltaChannel[Any]):
    """With plain `add_messages`, a checkpointer would store the whole chat for each new message."""

    @property
    def UpdateType(self) -> Any:
        # The base class says only `list`, and Studio offers chat only for a list of messages.
        return list[AnyMessage]

    ValueType = UpdateType


Messages = Annotated[list[AnyMessage], _Chat(_merge)]

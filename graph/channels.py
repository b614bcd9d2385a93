"""The graph's input, output and state as LangGraph keeps them.

They stand apart from `schema/state.py`, so that `verify` need not load LangGraph.
"""

from collections.abc import Sequence
from typing import Annotated, Any, cast, get_type_hints
from uuid import NAMESPACE_OID, uuid5

from langchain_core.messages import AnyMessage, convert_to_messages
from langgraph.channels import DeltaChannel, EphemeralValue
from langgraph.graph.message import add_messages
from pydantic import Field
from typing_extensions import TypedDict

from indict.schema.result import Result
from indict.schema.state import Ephemeral, State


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


class Input(TypedDict, total=False):
    """Give `task`, or chat `messages`. The rest is optional."""

    messages: Messages
    task: Annotated[str | None, Field(description="What to write. It wins over messages.")]
    language: Annotated[str | None, Field(description="Inferred when empty; text for prose.")]
    tests: Annotated[str | None, Field(description="Your tests, which import from solution.")]
    code: Annotated[str | None, Field(description="A first draft to review and improve.")]
    code_before: Annotated[str | None, Field(description="Code to continue (autocomplete).")]
    system: Annotated[str | None, Field(description="A system prompt for the actor.")]
    files: Annotated[
        dict[str, str] | None, Field(description="A project to work on: each path, with its text.")
    ]
    test_command: Annotated[
        str | None, Field(description="The project's test command. Detected when empty.")
    ]
    probes: Annotated[
        dict[str, str] | None,
        Field(description="Your probes, to be fuzzed: each name, with its code."),
    ]
    follow_up: Annotated[
        bool | None,
        Field(description="Whether this continues the thread's last task. Inferred when empty."),
    ]


class Output(Result):
    messages: Messages


def state_with_channels() -> type[State]:
    brief = {
        key: Annotated[kind, EphemeralValue] for key, kind in get_type_hints(Ephemeral).items()
    }
    keys = get_type_hints(State) | brief | {"messages": Messages}
    return cast(type[State], TypedDict("State", keys))  # type: ignore[operator]

"""What a tool is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from indict.nodes.runtime.services import Services
from indict.schema.evidence import Passage
from indict.schema.state import State


@dataclass(frozen=True)
class Lookup:
    """One call of one tool."""

    tool: str
    text: str
    code: str


@dataclass(frozen=True)
class Tool:
    name: str
    # A few words for the prompt. An empty description means that the tool does not work here.
    describe: Callable[[State, Services], str]
    function: Callable[[Lookup, State, Services], Awaitable[list[Passage]]]
    # Such a tool waits for the gate, and for a person's approval where that is asked for.
    runs_code: bool = False
    # Whether the same text may have another answer for another snippet or draft.
    depends_on_code: bool = True
    # Such a tool shows the code itself. The actor has it too, and a turn may use it several times.
    browses: bool = False

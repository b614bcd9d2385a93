"""The graph's state. It is plain JSON, so a checkpoint opens without any class of ours."""

from typing import Annotated, Any

from langgraph.channels import EphemeralValue
from pydantic import Field
from typing_extensions import TypedDict

from indict.schema.critique import Query
from indict.schema.evidence import Evidence
from indict.schema.messages import Messages
from indict.schema.result import (
    Check,
    Critic,
    Draft,
    NodeName,
    Phase,
    Proof,
    Request,
    Result,
    Setup,
    Status,
    Stop,
    Turn,
    Usage,
)
from indict.schema.settings import Plan

Update = dict[str, Any]
# The name on our chat messages.
SPEAKER_NAME = "indict"


class Input(TypedDict, total=False):
    """Give `task`, or chat `messages`. The rest is optional."""

    messages: Messages
    task: Annotated[str | None, Field(description="What to write. It wins over messages.")]
    language: Annotated[str | None, Field(description="Inferred when empty; text for prose.")]
    tests: Annotated[str | None, Field(description="Your tests, which import from solution.")]
    code: Annotated[str | None, Field(description="A first draft to review and improve.")]
    code_before: Annotated[str | None, Field(description="Code to continue (autocomplete).")]
    system: Annotated[str | None, Field(description="A system prompt for the actor.")]
    follow_up: Annotated[
        bool | None,
        Field(description="Whether this continues the thread's last task. Inferred when empty."),
    ]


class Output(Result):
    messages: Messages


class Progress(TypedDict):
    """Where the run stands. Only the schedule changes the first five fields."""

    # None until the schedule has been asked.
    next: NodeName | None
    why: str
    round: int
    phase: Phase
    # Whether this round's preemptive revision is spent.
    revised: bool
    # How many exchanges of the current dialogue have begun. In one, each critic has one turn.
    exchanges: int
    # The critics whose turn in this exchange is not over, the speaker first.
    to_speak: list[Critic]
    # The speaker's queries, while they wait for an answer.
    queries: list[Query]
    # How often the speaker has asked in this turn.
    times_asked: int
    # Whether the speaker's last reply could not be read.
    is_retrying: bool
    # The summarizer's guidance for the next revision.
    guidance: str | None
    # Evidence that the next speaker has yet to hear.
    inbox: list[Evidence]
    # Tokens counted against the budget. Unlike `usage`, it estimates where an endpoint is silent.
    tokens: int
    # How far prompts are trimmed, after the model's context overflowed.
    trim: int
    stop: Stop | None
    stop_detail: str


class SandboxInfo(TypedDict):
    """What the sandbox offers in the task's language."""

    # Why code cannot run, with the remedy.
    problem: str | None
    toolchain: str
    packages: list[str]
    check_guide: str


class Background(TypedDict):
    """What intake learned about the task and the services."""

    # Whether the actor's first reply may still settle the language.
    language_is_guess: bool
    # The thread's last chosen code, when the task is a follow-up.
    base_code: str | None
    # Whether the first draft is the user's own file, which has callers that we cannot see.
    is_fixing: bool
    sandbox: SandboxInfo
    notices: list[str]


class Previous(TypedDict):
    """The thread's last result, from which a follow-up starts."""

    request: Request
    code: str
    checks: list[Check]


class State(TypedDict):
    messages: Messages

    # Ephemeral values last one step, so a thread's next task never inherits the last one's
    # inputs, nor takes its resulting `code` for a first draft.
    task: Annotated[str | None, EphemeralValue]
    language: Annotated[str | None, EphemeralValue]
    tests: Annotated[str | None, EphemeralValue]
    code: Annotated[str | None, EphemeralValue]
    code_before: Annotated[str | None, EphemeralValue]
    system: Annotated[str | None, EphemeralValue]
    follow_up: Annotated[bool | None, EphemeralValue]
    status: Annotated[Status, EphemeralValue]
    reasons: Annotated[list[str], EphemeralValue]
    answer: Annotated[str, EphemeralValue]
    chosen_draft: Annotated[int | None, EphemeralValue]
    proofs: Annotated[list[Proof], EphemeralValue]
    stopped: Annotated[Stop, EphemeralValue]

    # The layout of this state. See `upgrade`.
    state_version: int
    schema_version: int
    request: Request
    setup: Setup
    drafts: list[Draft]
    dialogue: list[Turn]
    checks: list[Check]
    usage: Usage
    progress: Progress
    background: Background
    previous: Previous | None


def plan_of(state: State) -> Plan:
    return Plan(**state["setup"]["settings"])


def can_run(state: State) -> bool:
    return state["background"]["sandbox"]["problem"] is None


def advance(state: State, **changes: Any) -> Progress:
    """The state's progress with some fields changed."""
    return {**state["progress"], **changes}  # type: ignore[typeddict-item]


def program(request: Request, code: str) -> str:
    """The whole file that a draft stands for: under autocomplete a draft is only its end."""
    return (request["code_before"] or "") + code

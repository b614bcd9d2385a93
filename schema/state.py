"""The graph's state. It is plain JSON, so a checkpoint opens without any class of ours."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from indict.schema.critique import Query
from indict.schema.evidence import Evidence
from indict.schema.probe import Difference, Probe, ProbeRun
from indict.schema.project import Edit, ProjectInfo
from indict.schema.result import (
    Check,
    Critic,
    Draft,
    NodeName,
    Phase,
    Proof,
    Request,
    Setup,
    Status,
    Stop,
    Turn,
    Usage,
)
from indict.schema.review import Allegation, Assignment
from indict.schema.settings import Plan

Update = dict[str, Any]
# The name on our chat messages.
SPEAKER_NAME = "indict"


class Miss(TypedDict):
    reply: str
    why: str


class KnownOverflow(TypedDict):
    # In characters.
    size: int
    remedy: str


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
    # How often a critic was called back after this dialogue was over.
    recalls: int
    # The keys of the requests that have been put to the critics. Each is put once.
    requested: list[str]
    # In a review, the flaws that the critics have reported.
    allegations: NotRequired[list[Allegation]]
    # The user's probes and the critics'.
    probes: NotRequired[list[Probe]]
    # Whether the actor has begun a draft, and needs another call to finish it.
    is_drafting: bool
    # Its replies for this draft that went back to it: edits that do not apply, or broken syntax.
    misses: list[Miss]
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
    # Dollars counted against the budget, estimated in the same way.
    cost: NotRequired[float]
    # How far every prompt is trimmed. It is above 0 only in threads that an earlier release stored.
    trim: int
    # For each model, the last prompt that did not fit. One as long is trimmed before it is sent.
    overflows: NotRequired[dict[str, KnownOverflow]]
    # The raised caps of the roles whose replies were cut off.
    caps: NotRequired[dict[str, int]]
    # What model calls had to trim or leave out, for the result's reasons.
    notices: NotRequired[list[str]]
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
    # Whether the first draft is the user's own file or project, to be reviewed as it is.
    is_fixing: bool
    # The file under repair, if the user named one.
    path: str | None
    # What prompts show of the code unasked: all of it, the file under repair until it is changed,
    # or only the parts that the task names and the draft changes.
    shown: Literal["all", "file", "parts"]
    project: ProjectInfo | None
    # Set when the run only reviews the project, or a change to it, which is then draft 1.
    assignment: NotRequired[Assignment]
    sandbox: SandboxInfo
    notices: list[str]


class Previous(TypedDict):
    """The thread's last result, from which a follow-up starts."""

    request: Request
    code: str
    checks: list[Check]
    # The user's own.
    probes: NotRequired[list[Probe]]
    # For a project: the digest of its base, the chosen draft's edits, and its test command.
    digest: NotRequired[str]
    edits: NotRequired[list[Edit]]
    test_command: NotRequired[str | None]


class Ephemeral(TypedDict):
    """The keys that last one step.

    So a thread's next task never inherits the last one's inputs, nor takes its resulting `code`
    for a first draft.
    """

    task: str | None
    language: str | None
    tests: str | None
    code: str | None
    code_before: str | None
    system: str | None
    follow_up: bool | None
    test_command: str | None
    # In the input it maps paths to text, and in the result it lists the changed paths.
    files: Any
    # Likewise, names with code in the input, and a list in the result.
    probes: Any
    probe_runs: list[ProbeRun]
    differences: list[Difference]
    diff: str
    status: Status
    reasons: list[str]
    answer: str
    chosen_draft: int | None
    proofs: list[Proof]
    unreached: list[str]
    caveats: list[str]
    stopped: Stop


class State(Ephemeral):
    # LangChain's chat messages.
    messages: list[Any]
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
    # A project that came as the input `files`, which has nowhere else to be kept.
    sent_files: dict[str, str] | None


def plan_of(state: State) -> Plan:
    return Plan(**state["setup"]["settings"])


def can_run(state: State) -> bool:
    return state["background"]["sandbox"]["problem"] is None


def writes_checks(state: State) -> bool:
    """Whether the critics write checks. Checks that cannot run would be tokens wasted."""
    return plan_of(state).critic_checks and can_run(state)


def probes_of(state: State) -> list[Probe]:
    return state["progress"].get("probes", [])


def is_building(state: State) -> bool:
    """Whether draft 0 is a project that the actor is to build on, and is not under review."""
    return state["background"]["project"] is not None and not state["background"]["is_fixing"]


def starts_from_users_code(state: State) -> bool:
    """Whether the run changes code that the user has: a project, a file, or an earlier result."""
    background, first = state["background"], state["drafts"][:1]
    is_given = any(draft["code"] is not None and not draft["text"] for draft in first)
    return is_given or bool(background["project"]) or background["base_code"] is not None


def is_reviewing(state: State) -> bool:
    return "assignment" in state["background"]


def has_first_draft(state: State) -> bool:
    """Whether there is a draft that the run could return."""
    return len(state["drafts"]) > is_building(state)


def advance(state: State, **changes: Any) -> Progress:
    """The state's progress with some fields changed."""
    return {**state["progress"], **changes}  # type: ignore[typeddict-item]


def program(request: Request, code: str) -> str:
    """The whole file that a draft stands for: under autocomplete a draft is only its end."""
    return (request["code_before"] or "") + code

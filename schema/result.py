"""The result of a run. Everything in it is a plain JSON value."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from indict.schema.evidence import Cause, CheckOutcome, Evidence, Execution, Finding
from indict.schema.probe import Difference, Probe, ProbeRun
from indict.schema.project import Edit, SuiteVerdict
from indict.schema.reach import Reach

SCHEMA_VERSION = 1

Status = Literal["verified", "unverified", "needs_review", "refused"]
Phase = Literal["preemptive", "post_hoc"]
Verdict = Literal["approve", "revise", "refuse"]
Critic = Literal["safety_critic", "helpfulness_critic"]
Role = Literal["actor", "safety_critic", "helpfulness_critic", "summarizer"]
NodeName = Literal["intake", Role, "tool_router", "executor", "finalize"]
# "probe" is a failing input that a probe of the user's found, and "attack" an attack of our own.
Author = Literal[Critic, "actor", "probe", "attack"]
Origin = Literal["user", Author]
CheckKind = Literal["user", "functional", "security"]
# Why a check goes back to its author: it has a fault of its own; it passes on the draft whose flaw
# it was to show; it tests nothing; it varies between runs; or it fails alike on every draft.
Trouble = Literal["broken", "missed", "idle", "unsteady", "constant"]
Stop = Literal[
    "settled",
    "rounds",
    "tokens",
    "cost",
    "time",
    "repeat",
    "outage",
    "declined",
    "refused",
    "crash",
]


class Request(TypedDict):
    """What the user asked for."""

    task: str
    language: str
    tests: str | None
    system: str | None
    code_before: str | None
    # The input `code`, if its line endings or its mark make it differ from the first draft.
    code_as_given: NotRequired[str]


class Check(TypedDict):
    """A check that a critic wrote, or a test file in a draft. Only a `real` one counts."""

    # Unique in the run, such as "C1".
    id: str
    name: str
    origin: Author
    kind: CheckKind
    code: str
    # Its place in the project. None outside a project.
    path: str | None
    # For several test files that are run as one.
    paths: NotRequired[list[str]]
    standing: Literal["untried", "real", "dropped", "withdrawn"]
    reason: str
    # The draft that a critic wrote it for, and whether it was meant to show a flaw there.
    draft: NotRequired[int]
    claims_flaw: NotRequired[bool]
    # Whether it has failed on some draft by its assertion, a crash or a cap.
    has_failed: NotRequired[bool]
    trouble: NotRequired[Trouble | None]
    # The reason of each critic that would withdraw it.
    withdrawals: NotRequired[dict[str, str]]
    # Where indict wrote the file: what it was made from, which models are shown in its place.
    brief: NotRequired[str]
    # The id of the probe that found its input.
    probe: NotRequired[str]
    is_attack: NotRequired[bool]
    # Set where a call could not be made into a test file, so that there is nothing to run.
    is_unwritten: NotRequired[bool]


class CheckResult(TypedDict):
    """A user's test or a critic's check, run on one draft."""

    # None for a test of the user's.
    check_id: str | None
    name: str
    origin: Origin
    kind: CheckKind
    outcome: CheckOutcome
    started: bool
    detail: str
    cause: NotRequired[Cause]
    # Set where a probe found the check's input. Such a check passes on code that only throws.
    is_found: NotRequired[bool]
    # How often it ran with this outcome, where a proof rests on it.
    runs: NotRequired[int]
    # For a draft's own test file: the tests in it that began and failed.
    failing: NotRequired[list[str]]
    # And, if it passes, its tests.
    passing: NotRequired[list[str]]
    # Why a project's test does not count: it did not pass on the base either, or it is flaky there.
    excused: NotRequired[Literal["already", "flaky"]]


class Draft(TypedDict):
    # None for prose, in a project, and for a reply without usable code.
    code: str | None
    # In a project, the edits from the base, of which draft 0 has none. Elsewhere None, unless the
    # reply had several files: then each is here, and the first is `code`.
    edits: list[Edit] | None
    # What the edits come to.
    diff: str
    files: list[str]
    # The actor's whole reply, less its reasoning. Empty when the user brought the draft.
    text: str
    # Why the reply is not a whole draft (empty, cut off, filtered); else empty.
    defect: str
    # Whether the draft may run: see the gate in the docs.
    cleared: bool
    scan: Literal["done", "failed", "skipped"]
    findings: list[Finding]
    # Names that the user relies on and the first draft defined, but this one does not.
    lost_names: list[str]
    # Where a comment or an empty body stands in for code, each as a short phrase.
    placeholders: list[str]
    execution: Execution | None
    checks: list[CheckResult]
    # The ids of the checks that are this draft's own test files.
    own_checks: list[str]
    suite: SuiteVerdict | None
    # None until it is measured, which is done for the newest draft that has run and the chosen one.
    reach: Reach | None
    # What the actor looked up for it.
    evidence: list[Evidence]
    # Whether the built-in attacks have been tried on its findings.
    is_attacked: NotRequired[bool]
    probe_runs: NotRequired[list[ProbeRun]]
    # Where a probe returns something else than on draft 0.
    differences: NotRequired[list[Difference]]


class Turn(TypedDict):
    """One speaker's turn in the dialogue."""

    draft: int
    phase: Phase
    speaker: Literal["safety_critic", "helpfulness_critic", "summarizer"]
    text: str
    # None for the summarizer, and for a critic's reply that could not be read.
    verdict: Verdict | None
    # What the tools returned just before this turn, and anything older that it cites.
    evidence: list[Evidence]
    # The ids of the evidence that the text cites.
    cites: list[str]
    # Risks that remain in the critic's view, and do not block.
    caveats: NotRequired[list[str]]
    # Set where the helpfulness critic quarrels with the safety critic's objection or its fix.
    disputes: NotRequired[bool]


class Proof(TypedDict):
    check: str
    failed_on: int
    passed_on: int
    # Set by `verify` for a new test that fails on the base only by not loading or building.
    is_only_new: NotRequired[bool]


class Spend(TypedDict):
    model_calls: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    # In US dollars. Absent unless every call's price and tokens are known.
    cost_usd: NotRequired[float | None]


class Usage(Spend):
    tool_calls: int
    seconds: float
    by_role: dict[str, Spend]


class Setup(TypedDict):
    """What the run was made with. It holds no secret."""

    models: dict[str, str]
    sandbox: str
    prompt_version: str
    settings: dict[str, Any]
    test_command: str | None
    # When the run began, in ISO 8601, and the file under repair if the user named one.
    started: NotRequired[str]
    path: NotRequired[str | None]


class Result(TypedDict):
    schema_version: int
    status: Status
    reasons: list[str]
    language: str
    code: str | None
    diff: str
    files: list[str]
    answer: str
    chosen_draft: int | None
    drafts: list[Draft]
    dialogue: list[Turn]
    proofs: list[Proof]
    unreached: list[str]
    differences: list[Difference]
    probes: list[Probe]
    probe_runs: list[ProbeRun]
    caveats: list[str]
    usage: Usage
    request: Request
    checks: list[Check]
    stopped: Stop
    setup: Setup


RESULT_KEYS = tuple(Result.__annotations__)
EXIT_CODES: dict[Status, int] = {"verified": 0, "needs_review": 1, "unverified": 3, "refused": 4}

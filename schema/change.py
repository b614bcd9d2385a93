"""What `verify` and `review` say of a change. Everything in it is a plain JSON value."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from indict.schema.evidence import Finding, Severity
from indict.schema.probe import Difference, ProbeRun
from indict.schema.result import Proof, Status, Turn, Usage

CHANGE_SCHEMA_VERSION = 1

Standing = Literal["proven", "suspected", "not_reproduced"]
ReviewStatus = Literal["clean", "flawed", "incomplete"]


class Verification(TypedDict):
    """A change, judged by running it. In a proof, draft 0 is the base and draft 1 the change."""

    schema_version: int
    status: Status
    reasons: list[str]
    # The commit that the change starts from.
    base: str
    # As in a review.
    prefix: str
    files: list[str]
    test_command: str | None
    proofs: list[Proof]
    # The tests that passed on the base, and whose base version fails on the change.
    regressions: list[str]
    # The tests that the change weakens, skips or deletes.
    changed_tests: list[str]
    unreached: list[str]
    # Only those that the base does not have.
    findings: list[Finding]
    # Where a probe saw the change behave otherwise than the base.
    differences: list[Difference]
    probe_runs: list[ProbeRun]
    seconds: float
    # When it was judged, in ISO 8601.
    created: NotRequired[str]


class Flaw(TypedDict):
    path: str
    line: int
    # Such as "CWE-22". Empty for a bug that is no weakness.
    cwe: str
    severity: Severity
    title: str
    # The name of the check or test that was to show it.
    check: str | None
    standing: Standing
    # Why it has that standing, in a sentence of ours.
    reason: str
    # Whether the base has it too. Such a flaw does not fail the change.
    preexisting: bool
    # Whether it is one of the flaws that make the review fail.
    blocking: bool
    # Who raised it: a critic, `scanner`, `tests`, or the name of another tool.
    source: str
    # The scanner's rule, if a scanner raised it; else empty.
    rule: str
    # The safety critic's reason for dismissing a scanner's finding.
    dismissed: str | None
    # How the check failed, with its place in the project and its text. Empty where there is none.
    failure: str
    check_path: str
    check_code: str
    # Stays the same while the flaw's line is moved, or its title is reworded.
    fingerprint: str


class NotReviewed(TypedDict):
    path: str
    reason: str


class Repair(TypedDict):
    """What `--fix` made of the proven flaws."""

    status: Status
    reasons: list[str]
    # For `git apply` on the working tree. It holds the checks too, as regression tests.
    diff: str
    files: list[str]
    proofs: list[Proof]


class Conversation(TypedDict):
    """The critics' dialogue on one part of the change."""

    paths: list[str]
    turns: list[Turn]


class Review(TypedDict):
    schema_version: int
    # A blocking flaw makes it `flawed`, even if it is incomplete as well.
    status: ReviewStatus
    # Whether everything that could be reviewed was, and every check could run.
    is_complete: bool
    reasons: list[str]
    # The commit that the change starts from. None when the project was reviewed as it is.
    base: str | None
    # From the top of the repository down to the project, such as "services/api/". Paths omit it.
    prefix: str
    # Blocking ones first, then by standing and severity.
    flaws: list[Flaw]
    # The files that were reviewed whole. One that was reviewed in part is in `not_reviewed`.
    reviewed: list[str]
    not_reviewed: list[NotReviewed]
    # The share of the lines to review that were, from 0 to 1.
    covered: float
    caveats: list[str]
    repair: Repair | None
    conversations: list[Conversation]
    models: dict[str, str]
    usage: Usage
    created: NotRequired[str]


REVIEW_EXIT_CODES: dict[ReviewStatus, int] = {"clean": 0, "flawed": 1, "incomplete": 3}

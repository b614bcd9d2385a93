"""What tools report: executions, check results, findings and answers to queries."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

Outcome = Literal["ok", "failed", "build_error", "timeout", "out_of_memory", "unavailable"]
CheckOutcome = Literal["passed", "failed", "skipped", "unavailable"]
Severity = Literal["high", "medium", "low"]
# How a test failed: by its own assertion, by a sanitizer or a signal, at a cap on time or memory,
# or by any other error, such as an exception that it did not expect.
Cause = Literal["assertion", "crash", "cap", "error"]


class Execution(TypedDict):
    """One build and run of a file."""

    outcome: Outcome
    exit_code: int | None
    stdout: str
    stderr: str
    seconds: float
    # One line from us, not from the program: what is missing and the remedy, which cap stopped
    # it, or why it counts as ok ("built; it has no main"). Empty when there is nothing to add.
    note: str


class TestResult(TypedDict):
    """One test of a test file, run on one draft."""

    name: str
    outcome: CheckOutcome
    # False when the test never began: an import, build or syntax error stood in its way.
    started: bool
    # The failing assertion or first errors; for `unavailable`, what is missing and the remedy.
    detail: str
    # Set when the test began and failed.
    cause: NotRequired[Cause]


class Finding(TypedDict):
    """A weakness that the scanner sees in a draft or file."""

    line: int
    rule: str
    cwe: str
    severity: Severity
    message: str
    # The safety critic's reason, when it has dismissed the finding.
    dismissed: NotRequired[str]
    # The file that it is in. Every finding in a result has one.
    path: NotRequired[str]
    # Set where a draft changes a function that had this finding already.
    is_old: NotRequired[bool]
    # Set where it lies in code that neither the task nor the draft is about.
    is_elsewhere: NotRequired[bool]
    # The scanner that reported it, if that is not ours.
    tool: NotRequired[str]


class Passage(TypedDict):
    """One answer from a knowledge tool."""

    source: str
    text: str


class Evidence(TypedDict):
    """A tool's answer, as the critics see and cite it."""

    id: str
    tool: str
    query: str
    source: str
    text: str
    failed: bool

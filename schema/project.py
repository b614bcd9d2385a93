"""A project's test command, and what a run of it shows."""

from typing_extensions import TypedDict

from indict.schema.evidence import Outcome, TestResult


class TestCommand(TypedDict):
    # A shell command, as the user would type it at the project's root.
    command: str
    # The test runner that it starts, such as `pytest`. Empty if it is none that we know.
    runner: str


class TestRun(TypedDict):
    """One run of a test command."""

    outcome: Outcome
    exit_code: int | None
    # The head and tail of what it printed.
    output: str
    seconds: float
    # One line from us: which cap stopped it, or what is missing and the remedy.
    note: str
    # Names are unique, and the same from run to run.
    tests: list[TestResult]
    # False when the runner gave no report, so that `tests` is one result, by the exit code.
    is_itemized: bool

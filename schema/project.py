"""A project's edits, its test command, and what a run of that shows."""

from typing import NotRequired

from typing_extensions import TypedDict

from indict.schema.evidence import Outcome, TestResult


class Edit(TypedDict):
    """One change to one file. A draft's edits apply in order."""

    path: str
    # The text that is replaced, which starts on `line`. None when `new` is the whole file.
    old: str | None
    line: int
    # None deletes the file.
    new: str | None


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


class SuiteVerdict(TypedDict):
    """What a draft's run of the project's tests showed, beside each test's result."""

    # The project's tests and test configuration that the draft changes. The base's versions judge.
    changed_tests: list[str]
    changed_configuration: list[str]
    # Tests that the draft breaks and also rewrites, so that its own version of the suite passes.
    rewritten: list[str]
    is_itemized: bool


class ProjectInfo(TypedDict):
    """What intake learned about the project. Its files stay out of the state."""

    digest: str
    overview: str
    # The definition that the task most likely names, as `path:name`.
    pointer: str | None
    # None when the project has no tests.
    command: TestCommand | None
    # The files or folders that the command is narrowed to.
    only: list[str]
    # The user's test files that must pass, whatever they did before.
    required: list[str]
    lent: list[str]
    # How often the tests have run on the untouched project.
    base_runs: int
    # Whether a draft is judged by the tests as it leaves them, because the user allows that.
    trusts_changed_tests: NotRequired[bool]
    # Where a follow-up starts.
    earlier_edits: list[Edit]

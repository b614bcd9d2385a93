"""What one run of the graph is given, and gathers, when it reviews and does not write."""

from typing import NotRequired

from typing_extensions import TypedDict

from indict.schema.evidence import Finding, Severity
from indict.schema.result import Critic


class Span(TypedDict):
    """Lines of a file as it is now, counted from 1."""

    path: str
    first: int
    last: int


class Assignment(TypedDict):
    """One part of a review."""

    spans: list[Span]
    # Another scanner's findings, which are put on trial.
    claims: list[Finding]


class Allegation(TypedDict):
    """A flaw as a critic reports it. What its check does decides its standing."""

    critic: Critic
    path: str
    line: int
    cwe: str
    severity: Severity
    title: str
    check_id: str | None
    # What it named as its check, which may be a probe that has yet to find an input.
    named: NotRequired[str]

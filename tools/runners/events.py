"""Reading what our reporters write from inside Python's and JavaScript's runners.

Those runners write their own JUnit or JSON file only at the end, so a crash or a hang would lose
it. A reporter writes one JSON object a line, at once, to a file for each process. Its `event` is:

- `begin` or `end`, for the process as a whole;
- `started`, `passed`, `failed` or `skipped`, for the test with that `id`, `file` and `name`;
- `broken`, for a test or file that failed before it could begin;
- `forget`, to take back what was said of an `id`, since the runner will say it in full.

A failure has a `cause`. An `assertion` comes with the `origins`, the files that raised it, one a
line, and stands only if one of them is a test's. JavaScript's reporters give no cause, since the
stack trace in the detail tells it.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from indict.schema.evidence import Cause, CheckOutcome, TestResult
from indict.tools.runners.results import WHOLE_RUN, merged, numbered, result
from indict.tools.runners.runner import Ended, Reading
from indict.tools.sandbox.causes import named_cause
from indict.tools.sandbox.causes.exceptions import javascript_cause

_VERDICTS: dict[str, CheckOutcome] = {
    "passed": "passed",
    "skipped": "skipped",
    "failed": "failed",
    "broken": "failed",
}


@dataclass(frozen=True)
class _Event:
    event: str
    id: str
    file: str
    name: str
    detail: str
    cause: str
    origins: str

    @property
    def title(self) -> str:
        return "::".join(part for part in (self.file, self.name) if part) or WHOLE_RUN


def _events(report: str) -> Iterator[_Event]:
    for line in report.split("\n"):
        try:
            fields = json.loads(line)
            yield _Event(*(str(fields.get(key) or "") for key in _Event.__annotations__))
        except (ValueError, AttributeError, RecursionError):
            continue  # A kill can cut a line off.


def _latest(report: str) -> list[_Event]:
    """The last word on each test of one process, and on the process if it never ended."""
    latest: dict[str, _Event] = {}
    for event in _events(report):
        known = latest.get(event.id)
        if event.event in ("forget", "end"):
            latest.pop(event.id, None)
        # A failure may follow a pass, as in a teardown, but nothing undoes one.
        elif known is None or _VERDICTS.get(known.event) != "failed":
            latest[event.id] = event
    return list(latest.values())


def _cause(event: _Event, ended: Ended) -> Cause:
    if event.event != "failed":
        return "error"
    if not event.cause:
        return javascript_cause(ended.files, event.detail) or "error"
    is_own = any(
        path == event.file or ended.is_tests(path) for path in event.origins.splitlines() if path
    )
    return "error" if event.cause == "assertion" and not is_own else named_cause(event.cause)


def _result(event: _Event, ended: Ended) -> TestResult:
    if outcome := _VERDICTS.get(event.event):
        started, cause = event.event != "broken", _cause(event, ended)
        return result(event.title, outcome, event.detail, started=started, cause=cause)
    detail = f"{ended.output.strip()}\n{ended.ending}"
    cause = "cap" if "JavaScript heap out of memory" in ended.output else ended.cause
    return result(event.title, "failed", detail, started=event.event == "started", cause=cause)


def read_events(ended: Ended) -> Reading | None:
    processes = [_latest(report) for report in ended.named("events-")]
    if not processes:
        return None
    # A test that ended its process explains why its file, and the run, did not finish.
    explained = {event.file for events in processes for event in events if event.event == "started"}
    explained |= {""} if explained else set()

    def is_wanted(event: _Event) -> bool:
        if event.event in ("begin", "broken"):
            return bool(event.name) or event.file not in explained
        return not ended.only or not event.file or event.file in ended.only

    reports = (numbered(_result(e, ended) for e in events if is_wanted(e)) for events in processes)
    return Reading(merged(test for tests in reports for test in tests))

"""Reading what our reporters write from inside Python's and JavaScript's runners.

Those runners write their own JUnit or JSON file only at the end, so a crash or a hang would lose
it. A reporter writes one JSON object a line, at once, to a file for each process. Its `event` is:

- `begin` or `end`, for the process as a whole;
- `found`, `started`, `passed`, `failed` or `skipped`, for the test of that `id`, `file`, `name`;
- `broken`, for a test or file that failed before it could begin;
- `forget`, to take back what was said of an `id`, since the runner will say it in full.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from indict.schema.evidence import CheckOutcome, TestResult
from indict.tools.runners.results import WHOLE_RUN, merged, numbered, result
from indict.tools.runners.runner import Ended, Reading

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


def _results(report: str, ended: Ended) -> list[TestResult]:
    latest: dict[str, _Event] = {}
    is_open = False
    for event in _events(report):
        known = latest.get(event.id)
        if event.event in ("begin", "end"):
            is_open = event.event == "begin"
        elif event.event == "forget":
            latest.pop(event.id, None)
        # A failure may follow a pass, as in a teardown, but nothing undoes one.
        elif known is None or _VERDICTS.get(known.event) != "failed":
            latest[event.id] = event
    cut_short = f"{ended.output.strip()}\n{ended.ending}"
    tests = []
    for event in latest.values():
        if ended.only and event.file and event.file not in ended.only and event.event != "broken":
            continue
        if outcome := _VERDICTS.get(event.event):
            test = result(event.title, outcome, event.detail, started=event.event != "broken")
        elif event.event == "started":
            test = result(event.title, "failed", cut_short)
        else:
            detail = "It did not run, because of a failure before it."
            test = result(event.title, "failed", detail, started=False)
        tests.append(test)
    if is_open and not any(event.event == "started" for event in latest.values()):
        tests.insert(0, result(WHOLE_RUN, "failed", cut_short, started=False))
    return numbered(tests)


def read_events(ended: Ended) -> Reading | None:
    reports = ended.named("events-")
    if not reports:
        return None
    return Reading(merged(test for report in reports for test in _results(report, ended)))

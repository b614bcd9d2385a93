"""Running a built test file, and believing only what its harness reports.

A harness appends lines to the file INDICT_REPORT: `SECRET EVENT NAME DETAIL CAUSE`, divided by
tabs. The detail is a JSON string, and the last two may be absent. The secret is new for each
process, so neither an exit status nor anything that the draft prints can pass a test. The events
are `found`, `started`, `passed`, `failed`, `skipped`, `broken` for a failure before the test could
begin, and `ending`, whose detail tells of a failure that is about to end the process.
"""

import json
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from indict.schema.evidence import Cause, CheckOutcome, TestResult
from indict.tools.sandbox.backend import Box, Completed
from indict.tools.sandbox.causes import EXIT, cause_of_signal, named_cause
from indict.tools.sandbox.observations import DETAIL_LIMIT, relative, tidy
from indict.tools.sandbox.outcomes import how_it_ended
from indict.tools.sandbox.toolchain import HARNESS, Job

# A test that hangs or kills its process does not take the others with it, within these bounds.
MOST_TIMEOUTS = 2
MOST_RESTARTS = 20
_REPORT_LIMIT = 8_000_000
# The name under which a harness reports on the file as a whole.
_EVERY_TEST = "*"
_VERDICTS: dict[str, tuple[CheckOutcome, bool]] = {
    "passed": ("passed", True),
    "failed": ("failed", True),
    "skipped": ("skipped", False),
    "broken": ("failed", False),
}

Launch = Callable[[Mapping[str, str]], Awaitable[Completed]]


def result(
    name: str, outcome: CheckOutcome, detail: str, *, started: bool = False, cause: Cause = "error"
) -> TestResult:
    test = TestResult(name=name, outcome=outcome, started=started, detail=detail)
    if started and outcome == "failed":
        test["cause"] = cause
    return test


@dataclass
class _Report:
    done: Completed
    job: Job
    ending: str = ""
    found: list[str] = field(default_factory=list)
    started: list[str] = field(default_factory=list)
    results: dict[str, TestResult] = field(default_factory=dict)

    def add(self, event: str, name: str, detail: str, word: str) -> None:
        if event == "found":
            self.found.append(name)
        elif event == "started":
            self.started.append(name)
        elif event == "ending":
            self.ending = self.ending or detail
        # A failure may follow a pass, as in a teardown, but nothing undoes one.
        elif name not in self.results or self.results[name]["outcome"] != "failed":
            outcome, started = _VERDICTS[event]
            cause = named_cause(word)
            if event == "failed" and not word:
                cause = self.job.read_cause(detail) or "error"
            detail = tidy(detail, DETAIL_LIMIT)
            self.results[name] = result(name, outcome, detail, started=started, cause=cause)

    def cut_short(self, name: str, timeout: float) -> TestResult:
        ending = how_it_ended(self.done, timeout)
        if self.done.exit_code == 0:
            ending = "It exited with status 0 before the test had run to its end."
        output = tidy(f"{self.done.stderr.strip()}\n{self.done.stdout.strip()}\n", DETAIL_LIMIT)
        detail = f"{output.strip()}\n{ending}".strip()
        return result(name, "failed", detail, started=name in self.started, cause=self._cause())

    def _cause(self) -> Cause:
        """How the test failed that the process's end cut short."""
        done = self.done
        if done.stopped_by:
            return "cap" if done.stopped_by in ("time", "memory") else "error"
        told = self.job.read_cause(self.ending) if self.ending else None
        # A test that exits from a handler has often printed what it caught.
        if told is None or (told == "error" and self.ending.startswith(EXIT)):
            told = self.job.read_cause(f"{done.stdout}\n{done.stderr}") or told
        return told or cause_of_signal(-(done.exit_code or 0))


async def _launch(box: Box, launch: Launch, job: Job, env: Mapping[str, str]) -> _Report:
    secret, path = secrets.token_hex(16), f"{HARNESS}/report-{secrets.token_hex(4)}"
    done = await launch({"INDICT_SECRET": secret, "INDICT_REPORT": f"{box.folder}/{path}", **env})
    report = _Report(done, job)
    for line in (await box.read(path, _REPORT_LIMIT) or b"").decode(errors="replace").split("\n"):
        # A line may be cut off, by a kill or by the limit.
        with suppress(ValueError, KeyError):
            mark, event, name, *rest = line.split("\t")
            if mark == secret:
                detail = str(json.loads(rest[0])) if rest else ""
                word = "".join(rest[1:])
                report.add(event, relative(name, box.folder), relative(detail, box.folder), word)
    return report


async def run_each(
    box: Box, launch: Launch, job: Job, names: Sequence[str], timeout: float
) -> list[TestResult]:
    """One process for each test, which the harness reads from INDICT_TEST."""
    results, timeouts = [], 0
    for name in names:
        if timeouts == MOST_TIMEOUTS:
            results.append(_not_reached(name))
            continue
        report = await _launch(box, launch, job, {"INDICT_TEST": name})
        timeouts += report.done.stopped_by == "time"
        verdict = report.results.get(name)
        if verdict is None or (verdict["outcome"] == "passed" and report.done.exit_code != 0):
            verdict = report.cut_short(name, timeout)
        results.append(verdict)
    return results


async def run_all(
    box: Box, launch: Launch, job: Job, names: Sequence[str], timeout: float
) -> list[TestResult]:
    """One process for all tests, started again after the first INDICT_SKIP if it dies."""
    results: dict[str, TestResult] = {}
    found: list[str] = []
    timeouts = 0
    for _ in range(MOST_RESTARTS):
        skip = next((i for i, name in enumerate(found) if name not in results), 0)
        report = await _launch(box, launch, job, {"INDICT_SKIP": str(skip)})
        timeouts += report.done.stopped_by == "time"
        found = list(dict.fromkeys(found + report.found))
        whole = report.results.pop(_EVERY_TEST, None)
        if whole or not found:
            return [
                {**(whole or report.cut_short(name, timeout)), "name": name}
                for name in found or names
            ]
        before = len(results)
        unfinished = {n: report.cut_short(n, timeout) for n in report.started if n in found}
        results = unfinished | report.results | results
        if len(results) == before:
            return [results.get(name) or report.cut_short(name, timeout) for name in found]
        if timeouts == MOST_TIMEOUTS or all(name in results for name in found):
            break
    return [results.get(name) or _not_reached(name) for name in found]


def _not_reached(name: str) -> TestResult:
    return result(name, "failed", "It did not run, because the tests before it hung or crashed.")

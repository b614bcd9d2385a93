"""The progress of a batch or an evaluation: a bar on a terminal, a line now and then in a log."""

import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from indict.schema.money import cost_of, dollars
from indict.schema.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

_LOG_SECONDS = 15
_ERRORS_SHOWN = 20


class Tally:
    """Counts lines as they finish. Errors are shown even when the rest is not."""

    def __init__(self, bar: "Progress", quiet: bool) -> None:
        self._bar, self._quiet = bar, quiet
        self._task = bar.add_task("", counts="")
        self._errors = 0
        self.begin("", 0, [])

    def begin(self, title: str, total: int, finished: Iterable[dict[str, Any]]) -> None:
        self._title, self._total, self._tokens = title, total, 0
        self._cost, self._is_cost_whole = 0.0, True
        self.statuses: Counter[str] = Counter()
        for line in finished:
            self._count(line)
        self._resumed = self.statuses.total()
        self._started = self._logged = time.monotonic()
        if self._resumed and not self._quiet:
            self._say(f"Resuming: {self._resumed:,} of {total:,} are already done.")
        self._draw()

    def advance(self, line: dict[str, Any]) -> None:
        self._count(line)
        if line["status"] == "error":
            self._errors += 1
            if self._errors <= _ERRORS_SHOWN:
                self._say(f"Task {line['id']}: {' '.join(line['error'].split())[:500]}")
            elif self._errors == _ERRORS_SHOWN + 1:
                self._say("Further errors are only in the results.")
        self._draw()
        is_due = self._bar.disable and time.monotonic() - self._logged > _LOG_SECONDS
        if not self._quiet and (is_due or self.statuses.total() == self._total):
            self._logged = time.monotonic()
            self._say(f"{self._title} {self._counts()}")

    def _count(self, line: dict[str, Any]) -> None:
        usage = line.get("usage", {})
        self._tokens += usage.get("input_tokens", 0) + usage.get("output_tokens", 0)
        self._cost += cost_of(usage) or 0
        # A task that ended in an error may have made calls, but has no record of them.
        self._is_cost_whole &= cost_of(usage) is not None and line["status"] != "error"
        self.statuses["outage" if line.get("stopped") == "outage" else line["status"]] += 1

    def _counts(self) -> str:
        done = self.statuses.total()
        parts = [f"{count:,} {status}" for status, count in sorted(self.statuses.items())]
        if self._tokens:
            parts.append(f"{self._tokens:,} tokens")
        if self._cost:
            parts.append(f"{'' if self._is_cost_whole else 'at least '}{dollars(self._cost)}")
        if self._resumed < done < self._total:
            pace = (time.monotonic() - self._started) / (done - self._resumed)
            parts.append(f"{timedelta(seconds=round(pace * (self._total - done)))} left")
        return f"{done:,}/{self._total:,}" + (": " + ", ".join(parts) if parts else "")

    def _draw(self) -> None:
        self._bar.update(
            self._task,
            description=self._title,
            total=self._total,
            completed=self.statuses.total(),
            counts=self._counts(),
        )

    def _say(self, text: str) -> None:
        # While the bar is live, rich has replaced sys.stderr and prints above it.
        print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def show_tally(quiet: bool) -> Iterator[Tally]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn
    from rich.table import Column

    with Progress(
        TextColumn("{task.description}"),
        BarColumn(bar_width=16),
        TextColumn("{task.fields[counts]}", table_column=Column(no_wrap=False)),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=quiet or not sys.stderr.isatty(),
    ) as bar:
        try:
            yield Tally(bar, quiet)
        except KeyboardInterrupt:
            print("Stopped. What finished is saved; the same command resumes.", file=sys.stderr)
            raise

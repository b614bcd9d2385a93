"""Matching the events of the flow analysis against the rules' sinks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from indict.schema.evidence import Severity
from indict.tools.scan.analysis import Analysis
from indict.tools.scan.buffers import is_at_risk
from indict.tools.scan.events import Event
from indict.tools.scan.rules import Sink, Weakness, snake_case, weaknesses
from indict.tools.scan.summaries import base_of, through
from indict.tools.scan.tree import Node
from indict.tools.scan.values import Origin, Taint, Value

_MAX_CODE = 2000


class Hit(NamedTuple):
    rule: str
    severity: Severity
    # The first and last line of the offending code.
    line: int
    end_line: int
    origin: Origin = "unknown"
    bandit_test: str = ""


class Matcher:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._searched: dict[tuple[Node | None, re.Pattern[str]], bool] = {}

    def hits(self) -> Iterator[Hit]:
        for event in self._analysis.events:
            for rule, sink in self._analysis.rules.sinks[event.kind].find(event.names):
                verdicts = list(self._verdicts(event, sink, weaknesses()[rule]))
                if verdicts and event.node.syntax and self._surroundings_match(event, sink):
                    span = event.node.syntax.range()
                    for severity, origin in verdicts:
                        yield Hit(rule, severity, span.start.line + 1, span.end.line + 1, origin)

    def _verdicts(
        self, event: Event, sink: Sink, weakness: Weakness
    ) -> Iterator[tuple[Severity, Origin]]:
        grades = weakness.taint if sink.taint is None else sink.taint
        if not sink.arg:
            yield sink.severity or weakness.severity, "unknown"
        for subject in event.select(sink.arg):
            if not _subject_matches(event, sink, subject):
                continue
            if not grades:
                origin = subject.taints[0].origin if subject.taints else "unknown"
                yield sink.severity or weakness.severity, origin
            for taint in self._with_callers(subject, weakness.hazard) if grades else ():
                for grade in grades:
                    if (
                        taint.origin in grade.origins
                        and (not grade.after or grade.after.search(taint.before))
                        and (not grade.root or grade.root.search(snake_case(taint.root)))
                    ):
                        yield sink.severity or grade.severity, taint.origin
                        break

    def _with_callers(self, subject: Value, hazard: str) -> Iterator[Taint]:
        """The unsafe taints. A parameter is judged by what this file's own calls pass to it."""
        for taint in subject.taints:
            if taint.is_safe(hazard):
                continue
            passed = self._analysis.passed.get(base_of(taint.root), ())
            unsafe = [other for other in passed if not other.is_safe(hazard)]
            if unsafe or not passed:
                yield taint
            yield from (through(taint, other) for other in unsafe if other.origin != "unknown")

    def _surroundings_match(self, event: Event, sink: Sink) -> bool:
        if sink.purpose and not sink.purpose.search(snake_case(event.purpose)):
            return False
        if sink.code or sink.unless_code:
            code = self._analysis.source.text(event.node.syntax)[:_MAX_CODE]
            if not _allows(code, sink.code, sink.unless_code):
                return False
        return all(
            pattern is None or self._holds(region, pattern) == wanted
            for region, pattern, wanted in (
                (event.function, sink.function, True),
                (event.function, sink.unless_function, False),
                (None, sink.file, True),
                (None, sink.unless_file, False),
            )
        )

    def _holds(self, function: Node | None, pattern: re.Pattern[str]) -> bool:
        # Searching once for each function and pattern keeps the whole scan linear.
        if (function, pattern) not in self._searched:
            text = self._analysis.source.text(function.syntax if function else None)
            self._searched[function, pattern] = bool(pattern.search(text))
        return self._searched[function, pattern]


def _subject_matches(event: Event, sink: Sink, subject: Value) -> bool:
    number = subject.number
    return (
        _allows(subject.text, sink.text, sink.unless_text)
        and _allows(subject.name, sink.made_by, None)
        and (sink.constant is None or subject.is_constant == sink.constant)
        and (sink.below is None or (number is not None and 0 < number < sink.below))
        and (sink.bits is None or (number is not None and number & sink.bits != 0))
        and (sink.buffer is None or is_at_risk(sink, event, subject))
    )


def _allows(text: str, wanted: re.Pattern[str] | None, banned: re.Pattern[str] | None) -> bool:
    return (not wanted or bool(wanted.search(text))) and not (banned and banned.search(text))

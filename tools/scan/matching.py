"""Matching the events of the flow analysis against the rules' sinks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ast_grep_py import SgNode

from indict.schema.evidence import Severity
from indict.tools.scan.analysis import Analysis
from indict.tools.scan.buffers import is_at_risk
from indict.tools.scan.events import Event
from indict.tools.scan.rules import Excuse, Grade, Sink, Weakness, snake_case, weaknesses
from indict.tools.scan.summaries import base_of, through
from indict.tools.scan.tree import Node
from indict.tools.scan.values import ANY_TEXT, DERIVED, FOLLOWED_INDIRECTLY, Origin, Taint, Value

GRAVITY = {"high": 0, "medium": 1, "low": 2}
_MAX_CODE = 2000
_UNTRACED = Taint("", "unknown")


class Hit(NamedTuple):
    rule: str
    severity: Severity
    # The first and last line of the offending code.
    line: int
    end_line: int
    origin: Origin = "unknown"
    bandit_test: str = ""
    is_indirect: bool = False


class Matcher:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._searched: dict[tuple[Node | None, re.Pattern[str]], bool] = {}

    def hits(self) -> Iterator[Hit]:
        reported: set[tuple[str, str]] = set()
        for is_last_resort, root, hit in sorted(self._candidates(), key=lambda found: found[0]):
            if not is_last_resort or (hit.rule, root) not in reported:
                reported.add((hit.rule, root))
                yield hit

    def _candidates(self) -> Iterator[tuple[bool, str, Hit]]:
        for event in self._analysis.events:
            for rule, sink in self._analysis.rules.sinks[event.kind].find(event.names):
                weakness = weaknesses()[rule]
                verdicts = list(self._verdicts(event, sink, weakness))
                syntax = event.node.syntax
                if not (verdicts and syntax and self._surroundings_match(event, sink)):
                    continue
                lines = syntax.range().start.line + 1, syntax.range().end.line + 1
                excuses = [e for e in weakness.excuses if self._is_excused(event, syntax, e)]
                for severity, taint in verdicts:
                    left = [
                        e.severity for e in excuses if not e.origins or taint.origin in e.origins
                    ]
                    hit = Hit(rule, _mildest(severity, *left), *lines, taint.origin)
                    hit = hit._replace(is_indirect=taint.is_indirect)
                    yield sink.last_resort, taint.root.partition(DERIVED)[0], hit

    def _verdicts(
        self, event: Event, sink: Sink, weakness: Weakness
    ) -> Iterator[tuple[Severity, Taint]]:
        grades = weakness.taint if sink.taint is None else sink.taint
        if not sink.arg:
            yield sink.severity or weakness.severity, _UNTRACED
        for subject in event.select(sink.arg):
            if not _subject_matches(event, sink, subject):
                continue
            if not grades:
                yield sink.severity or weakness.severity, next(iter(subject.taints), _UNTRACED)
                continue
            for taint in self._with_callers(subject, weakness.hazard):
                grade = next((g for g in grades if _applies(g, taint, weakness.hazard)), None)
                if grade and not taint.is_indirect:
                    yield sink.severity or grade.severity, taint
                elif grade and taint.origin in FOLLOWED_INDIRECTLY:
                    doubted: Severity = "medium" if weakness.severity == "high" else "low"
                    yield _mildest(sink.severity or grade.severity, doubted), taint

    def _with_callers(self, subject: Value, hazard: str) -> Iterator[Taint]:
        """The taints. A parameter is judged by what this file's own calls pass to it."""
        for taint in subject.taints:
            passed = self._analysis.passed.get(base_of(taint.root), ())
            if not passed or not all(other.is_safe(hazard) for other in passed):
                yield taint
            yield from (through(taint, other) for other in passed if other.origin != "unknown")

    def _is_excused(self, event: Event, syntax: SgNode, excuse: Excuse) -> bool:
        source = self._analysis.source
        if excuse.condition:
            return any(map(excuse.condition.search, source.conditions(syntax)))
        if excuse.purpose:
            purpose = snake_case(f"{event.purpose} {source.lead_in(syntax)}")
            return bool(excuse.purpose.search(purpose))
        return excuse.file is not None and self._holds(None, excuse.file)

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


def _applies(grade: Grade, taint: Taint, hazard: str) -> bool:
    if grade.despite:
        is_open = grade.despite in taint.safe and ANY_TEXT not in taint.safe
    else:
        is_open = not taint.is_safe(hazard)
    return (
        is_open
        and taint.origin in grade.origins
        and _allows(taint.before, grade.after, None)
        and (not grade.root or bool(grade.root.search(snake_case(taint.root))))
    )


def _mildest(*severities: Severity) -> Severity:
    return max(severities, key=GRAVITY.__getitem__)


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

"""Scanning one piece of code."""

import re
from typing import NamedTuple

from indict.schema.errors import ServiceError
from indict.schema.evidence import Finding
from indict.schema.languages import LANGUAGES, parse_language
from indict.tools.scan.flow import analyse
from indict.tools.scan.matching import GRAVITY, Hit, Matcher
from indict.tools.scan.rules import rulebook, weaknesses
from indict.tools.scan.silencing import Silencing
from indict.tools.scan.source import Source

_SUBJECTS = {
    "request": "Data from a request",
    "archive": "The name of an archive's entry",
    "trace": "A stack trace",
    "input": "The program's input",
    "random": "A predictable random value",
    "parameter": "A parameter",
    "unknown": "A value that is not constant",
}


class ScanError(ServiceError):
    """The scanner failed, so nothing is known about the code."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The scanner failed, so the code is not checked: {cause}.")
        self.cause = cause


class Scan(NamedTuple):
    findings: list[Finding]
    # The first line of each stretch that a parser could not read, and so was not fully checked.
    unread_lines: list[int]


def scan_code(code: str, language: str, *, honour_silencing: bool = False) -> list[Finding]:
    """The weaknesses in `code`, by line, and one finding for each weakness on a line.

    Honour silencing comments only in a user's files: in a draft, the model could write them.
    """
    return scan_source(code, language, honour_silencing=honour_silencing).findings


def scan_source(code: str, language: str, *, honour_silencing: bool = False) -> Scan:
    """As `scan_code`, with the places that were checked only in part."""
    language = parse_language(language)
    if language not in LANGUAGES:
        raise ScanError(f"it has no rules for {language}")
    try:
        hits, unread = _hits(_normalised(code), language, honour_silencing)
    except RecursionError:
        raise ScanError("the code is nested too deeply") from None
    except (KeyboardInterrupt, SystemExit):
        raise
    # A panic in the parser, which is written in Rust, is not an Exception.
    except BaseException as error:
        raise ScanError(" ".join(f"{type(error).__name__}: {error}".split())[:200]) from error

    gravest: dict[tuple[int, int], Hit] = {}
    for hit in sorted(
        hits, key=lambda hit: (hit.line, GRAVITY[hit.severity], hit.is_indirect, hit.rule)
    ):
        gravest.setdefault((hit.line, weaknesses()[hit.rule].cwe), hit)
    return Scan([_finding(hit, language) for hit in gravest.values()], unread)


def _normalised(code: str) -> str:
    code = re.sub(r"\r\n?", "\n", code.removeprefix("\ufeff"))
    # The parser takes neither NUL nor half of a surrogate pair; a no-break space is pasted in.
    return re.sub("[\x00\xa0\ud800-\udfff]", " ", code)


def _hits(code: str, language: str, honour_silencing: bool) -> tuple[list[Hit], list[int]]:
    source = Source(code, language)
    hits = list(Matcher(analyse(source, rulebook(language))).hits())
    unread = source.unread_lines
    if language == "python":
        from indict.tools.scan.bandit_checks import bandit_hits

        theirs, unparsed = bandit_hits(source)
        unread = sorted({*unread, *unparsed})
        ours = {(hit.rule, hit.line) for hit in hits}
        hits += [
            hit
            for hit in theirs
            if not any((hit.rule, line) in ours for line in range(hit.line, hit.end_line + 1))
        ]
    if honour_silencing:
        silencing = Silencing(source)
        hits = [hit for hit in hits if not silencing.covers(hit)]
    return hits, unread


def _finding(hit: Hit, language: str) -> Finding:
    weakness = weaknesses()[hit.rule]
    problem = weakness.problem.replace("{value}", _SUBJECTS[hit.origin])
    if hit.is_indirect and "{value}" in weakness.problem:
        problem += " It comes through a field or another function, which may make it safe."
    fix = rulebook(language).fixes.get(hit.rule, weakness.fix)
    credit = f" (bandit {hit.bandit_test})" if hit.bandit_test else ""
    return Finding(
        line=hit.line,
        rule=hit.rule,
        cwe=f"CWE-{weakness.cwe}",
        severity=hit.severity,
        message=f"{problem} {fix}{credit}",
    )

"""Scanning files and folders. Whatever is left out is listed, with the reason."""

import os
from collections.abc import Iterable
from pathlib import Path

from typing_extensions import TypedDict

from indict.schema.evidence import Severity
from indict.tools.scan.code import scan_source
from indict.tools.scan.one_file import Job, Outcome
from indict.tools.scan.since import Since
from indict.tools.scan.walk import Entry, entries, place_of
from indict.tools.scan.workers import scan_files

PARTLY_CHECKED = "partly checked"
_MOST_LINES = 3


class FileFinding(TypedDict):
    path: str
    line: int
    rule: str
    cwe: str
    severity: Severity
    message: str


class Skipped(TypedDict):
    path: str
    reason: str


class ScanReport(TypedDict):
    findings: list[FileFinding]
    scanned: list[str]
    skipped: list[Skipped]


def scan_paths(
    paths: Iterable[str | os.PathLike[str]],
    *,
    base: str | None = None,
    vendored: bool | None = None,
    jobs: int | None = None,
) -> ScanReport:
    """Scan files, and folders to any depth. A file that is named is scanned even if ignored.

    With `base`, a commit, only what has changed since is scanned, and only new findings are given.
    Vendored and minified files are scanned if named; `vendored` says to scan all of them, or none.
    `jobs` is the most processes to use, by default one a core.

    A file on which the scanner fails is skipped with a reason that begins with SCANNER_FAILED. One
    that parsed only in part is both scanned and skipped, with a reason that begins PARTLY_CHECKED.
    """
    named = [Path(path) for path in paths]
    distinct: dict[str, Entry] = {}
    for entry in entries(named, vendored):
        distinct.setdefault(os.path.abspath(entry.path), entry)
    found = list(distinct.values())
    since = Since(named, base) if base is not None and named else None
    if since:
        found = [
            e._replace(reason=e.reason or since.why_skipped(e)) for e in found if since.concerns(e)
        ]
    folders = [path for path in named if path.is_dir()]

    def job(entry: Entry) -> Job:
        skips_minified = not entry.is_named if vendored is None else not vendored
        old_text = since.old_text(entry) if since else ""
        return Job(str(entry.path), place_of(entry.path, folders), skips_minified, old_text)

    outcomes = iter(scan_files([job(entry) for entry in found if not entry.reason], jobs))
    report = ScanReport(findings=[], scanned=[], skipped=[])
    for path, reason, _ in found:
        _add_outcome(report, path.as_posix(), Outcome([], [], reason) if reason else next(outcomes))
    return report


def scan_text(name: str, code: str, language: str) -> ScanReport:
    """The report on code that is in no file."""
    report = ScanReport(findings=[], scanned=[], skipped=[])
    _add_outcome(report, name, Outcome(*scan_source(code, language, honour_silencing=True)))
    return report


def _add_outcome(report: ScanReport, name: str, outcome: Outcome) -> None:
    if outcome.reason:
        report["skipped"].append(Skipped(path=name, reason=outcome.reason))
        return
    report["scanned"].append(name)
    report["findings"] += [
        FileFinding(
            path=name,
            line=finding["line"],
            rule=finding["rule"],
            cwe=finding["cwe"],
            severity=finding["severity"],
            message=finding["message"],
        )
        for finding in outcome.findings
    ]
    if lines := outcome.unread_lines:
        where = ", ".join(map(str, lines[:_MOST_LINES]))
        where += f" and {len(lines) - _MOST_LINES} more" if len(lines) > _MOST_LINES else ""
        reason = f"{PARTLY_CHECKED}: syntax not understood on line{'s' * (len(lines) > 1)} {where}"
        report["skipped"].append(Skipped(path=name, reason=reason))

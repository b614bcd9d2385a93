"""Scanning one file on disk. A job and its outcome are plain JSON, so any process can do it."""

import os
import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from indict.schema.errors import InputError
from indict.schema.evidence import Finding
from indict.schema.languages import language_of_path
from indict.tools.files import read_text
from indict.tools.scan.code import ScanError, scan_source
from indict.tools.scan.novelty import new_findings

MAX_FILE_BYTES = 2_000_000
SCANNER_FAILED = "the scanner failed"

_MINIFIED_NAME = re.compile(r"[.-]min\.[mc]?js$", re.I)
_ASSERTS = re.compile(r"\b([Aa]ssert|expect\(|testing\.[TB]|should\b)")
_GO_TESTING = re.compile(r'^(import |\t)"testing"$', re.M)
_LONG_LINE = 500
_CHARACTERS_A_STATEMENT = 100


class Job(NamedTuple):
    path: str
    # Its path from the folder that was named, which shows whether it is a test.
    place: str
    skips_minified: bool
    # The file's text at the base of a change. What was found there already is left out.
    old_text: str = ""


class Outcome(NamedTuple):
    findings: list[Finding]
    unread_lines: list[int]
    # Why the file was not scanned at all.
    reason: str = ""


def scan_file(job: Job) -> Outcome:
    path = Path(job.path)
    if (language := language_of_path(path)) is None:
        return Outcome([], [], "not a supported language")
    # Opening a pipe or a device could wait for ever.
    if not os.path.isfile(path):
        return Outcome([], [], "not a regular file")
    try:
        text = read_text(path, MAX_FILE_BYTES).text
        if (
            job.skips_minified
            and language in ("javascript", "typescript")
            and _is_minified(path, text)
        ):
            return Outcome([], [], "minified; --vendored scans it")
        findings, unread = scan_source(text, language, honour_silencing=True)
    except InputError as error:
        reason = str(error).removeprefix(f"{path} ").removeprefix("is ").removesuffix(".")
        return Outcome([], [], reason)
    except ScanError as error:
        return Outcome([], [], f"{SCANNER_FAILED}: {error.cause}")
    if findings and job.old_text:
        findings = new_findings(findings, text, job.old_text, language)
    if any(finding["severity"] == "high" for finding in findings) and _is_test(job.place, text):
        findings = [_in_a_test(finding) for finding in findings]
    return Outcome(findings, unread)


def _is_test(place: str, text: str) -> bool:
    # This brings in the sandbox's modules, which most scans need not wait for.
    from indict.tools.runners import is_test_file

    if place.endswith(".go") and _GO_TESTING.search(text):
        return True
    is_among_tests = is_test_file(posixpath.join(posixpath.dirname(place), "any"))
    return is_among_tests or (is_test_file(place) and bool(_ASSERTS.search(text)))


def _in_a_test(finding: Finding) -> Finding:
    """Tests turn checks off and hold keys on purpose, so no finding in one is high."""
    if finding["severity"] != "high":
        return finding
    return {**finding, "severity": "medium", "message": f"{finding['message']} (in a test)"}


def _is_minified(path: Path, text: str) -> bool:
    """Whether most of it is long lines of code. One long string, such as an image, is not that."""
    packed = "".join(line for line in text.split("\n") if len(line) > _LONG_LINE)
    is_code = sum(map(packed.count, ";{}")) * _CHARACTERS_A_STATEMENT > len(packed)
    return bool(_MINIFIED_NAME.search(path.name)) or (is_code and 2 * len(packed) > len(text))

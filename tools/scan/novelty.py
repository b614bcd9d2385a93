"""Telling the findings that a change brings from those that were there before it."""

from collections import defaultdict
from collections.abc import Container, Iterator

from indict.schema.evidence import Finding
from indict.tools.scan.code import ScanError, scan_code
from indict.tools.scan.matching import GRAVITY


def new_findings(findings: list[Finding], text: str, old_text: str, language: str) -> list[Finding]:
    """Those of a user's file that its old text lacks. If that cannot be scanned, all are new."""
    # This brings in the sandbox's modules, which a scan without a base need not wait for.
    from indict.tools.project.diffs import changed_lines

    try:
        before = scan_code(old_text, language, honour_silencing=True)
    except ScanError:
        return findings
    changed = {line for lines in changed_lines(old_text, text) for line in lines} if before else ()
    aged = with_age(findings, text, before, old_text, changed)
    return sorted((finding for finding, is_old in aged if not is_old), key=lambda f: f["line"])


def with_age(
    findings: list[Finding],
    text: str,
    before: list[Finding],
    old_text: str,
    changed: Container[int],
) -> Iterator[tuple[Finding, bool]]:
    """Each finding, and whether it is old: one of `before`, and no graver than it was.

    A finding is known by its rule and the text of its line, so moving or indenting it changes
    nothing. Of several that look alike, those on `changed` lines are the new ones.
    """
    lines, old_lines = text.split("\n"), old_text.split("\n")
    known: dict[tuple[str, str], list[int]] = defaultdict(list)
    for old in before:
        known[old["rule"], old_lines[old["line"] - 1].strip()].append(GRAVITY[old["severity"]])
    for finding in sorted(findings, key=lambda finding: finding["line"] in changed):
        alike = known[finding["rule"], lines[finding["line"] - 1].strip()]
        as_grave = [gravity for gravity in alike if gravity <= GRAVITY[finding["severity"]]]
        if as_grave:
            alike.remove(max(as_grave))
        yield finding, bool(as_grave)

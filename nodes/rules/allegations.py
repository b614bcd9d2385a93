"""The flaws that critics report in a review, and the findings that they answer."""

from collections.abc import Sequence
from typing import get_args

from indict.nodes.rules.assessment import Assessment
from indict.schema.critique import NewCheck, NewFlaw
from indict.schema.evidence import Finding, Severity
from indict.schema.result import Check, Critic, Draft
from indict.schema.review import Allegation

# A critic may place a flaw at its source, a few lines from the sink where a scanner does.
_NEAR = 10
_MOST = 40


def add_allegations(
    known: list[Allegation],
    critic: Critic,
    flaws: Sequence[NewFlaw],
    written: Sequence[NewCheck],
    checks: list[Check],
) -> list[Allegation]:
    """A flaw that is reported again keeps its check, and words never lower its severity."""
    by_place = {(one["path"], one["line"], one["cwe"]): one for one in known}
    for flaw in flaws:
        place = (flaw.path, flaw.line, flaw.cwe)
        check_id = _check_id(flaw, critic, written if flaw.check or len(flaws) == 1 else (), checks)
        new = Allegation(
            critic=critic,
            path=flaw.path,
            line=flaw.line,
            cwe=flaw.cwe,
            severity=flaw.severity,
            title=flaw.title,
            check_id=check_id,
            named=flaw.check.strip("`").lower(),
        )
        same = (k for k, old in by_place.items() if check_id and old["check_id"] == check_id)
        place = next((k for k in same if (k[0], k[2]) == (flaw.path, flaw.cwe)), place)
        if old := by_place.get(place):
            has_failed = any(c["id"] == old["check_id"] and c.get("has_failed") for c in checks)
            new = {
                **old,
                "check_id": old["check_id"] if has_failed else check_id or old["check_id"],
                "severity": min(old["severity"], flaw.severity, key=get_args(Severity).index),
            }
        by_place[place] = new
    return list(by_place.values())[:_MOST]


def _check_id(
    flaw: NewFlaw, critic: Critic, written: Sequence[NewCheck], checks: list[Check]
) -> str | None:
    """A check of this reply may have been given another name, so it is found by its code."""
    name = flaw.check.strip("`").lower()
    named = [one for one in written if one.name.lower() == name]
    older = sorted(
        (check for check in checks if check["name"].lower() == name),
        key=lambda check: check["origin"] != critic,
    )
    codes = [one.code for one in named or (written if len(written) == 1 and not older else [])]
    return next((check["id"] for check in checks if check["code"] in codes), None) or next(
        (check["id"] for check in older), None
    )


def findings_on_trial(draft: Draft) -> list[Finding]:
    """Our own medium and high findings, and all of another scanner's."""
    return [one for one in draft["findings"] if one["severity"] != "low" or "tool" in one]


def answered_finding(allegation: Allegation, findings: list[Finding]) -> list[Finding]:
    """The findings on the one line that the allegation is about."""
    near = [
        finding
        for finding in findings
        if finding["path"] == allegation["path"]
        and (distance := abs(finding["line"] - allegation["line"])) <= _NEAR
        and (distance == 0 or not finding["cwe"] or finding["cwe"] == allegation["cwe"])
    ]
    nearest = min(near, key=lambda f: abs(f["line"] - allegation["line"]), default=None)
    same_line = [finding for finding in near if nearest and finding["line"] == nearest["line"]]
    return [finding for finding in same_line if finding["cwe"] == allegation["cwe"]] or same_line


def unalleged(one: Assessment, allegations: list[Allegation]) -> list[Finding]:
    """The findings that no critic has reported as a flaw, or dismissed."""
    findings = findings_on_trial(one.draft)
    answered = [found for alleged in allegations for found in answered_finding(alleged, findings)]
    return [found for found in findings if found not in answered and "dismissed" not in found]

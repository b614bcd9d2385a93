"""The scanner's findings: which are answered, and which are still open."""

from indict.nodes.rules.checks import showed_harm, works
from indict.schema.evidence import Finding
from indict.schema.result import Check, CheckResult, Draft

# What the built-in attacks can detect: a shell, eval, a path and SQL.
ATTACKED = {f"CWE-{number}" for number in (77, 78, 94, 95, 22, 23, 36, 73, 89)}


def finding_title(finding: Finding) -> str:
    path = finding.get("path", "")
    place = "" if path.partition(".")[0] in ("", "solution") else f"{path} "
    facts = (finding["severity"], finding["cwe"], f"{place}line {finding['line']}")
    return f"{finding['rule']} ({', '.join(filter(None, facts))})"


def place_of(finding: Finding) -> str:
    return f"{finding.get('path', '')}:{finding['line']}"


def standing_findings(draft: Draft) -> list[Finding]:
    """The medium and high findings that nobody dismissed, the high ones first."""
    serious = [f for f in draft["findings"] if f["severity"] != "low" and "dismissed" not in f]
    return sorted(serious, key=lambda finding: finding["severity"] != "high")


def covered_findings(
    draft: Draft, checks: list[Check], results: list[CheckResult]
) -> list[tuple[Finding, Check]]:
    """Each finding whose function a passing security check runs, with that check.

    A check speaks for one kind of weakness. For a high finding it must have shown harm on another
    draft, since a check that misses the flaw passes too.
    """
    if not (reach := draft["reach"]) or not works(results):
        return []
    passing = {
        r["check_id"] for r in results if (r["kind"], r["outcome"]) == ("security", "passed")
    }
    covered: list[tuple[Finding, Check]] = []
    weakness_of: dict[str, str] = {}
    for finding in standing_findings(draft):
        holder = reach["holders"].get(place_of(finding))
        for check in checks:
            trace = reach["traces"].get(check["id"])
            if (
                check["id"] in passing
                and trace
                and holder in trace["ran"]
                and _can_speak_for(check, finding)
                and weakness_of.setdefault(check["id"], finding["cwe"]) == finding["cwe"]
            ):
                covered.append((finding, check))
                break
    return covered


def _can_speak_for(check: Check, finding: Finding) -> bool:
    if check.get("is_attack") and finding["cwe"] not in ATTACKED:
        return False
    return showed_harm(check) or finding["severity"] == "medium"

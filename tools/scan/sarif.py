"""SARIF 2.1.0 with the properties that GitHub code scanning reads, and a scan's report as such."""

import re
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from indict.schema.evidence import Severity
from indict.tools.scan.one_file import SCANNER_FAILED
from indict.tools.scan.paths import PARTLY_CHECKED, FileFinding, ScanReport, Skipped

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
LEVELS = {"high": "error", "medium": "warning", "low": "note"}
SCORES = {"high": "8.0", "medium": "5.5", "low": "2.0"}


def to_sarif(report: ScanReport, *, may_be_empty: bool = False) -> dict[str, Any]:
    """The report as SARIF. A scan of no file counts as failed, unless it `may_be_empty`."""
    # A rule's findings can differ in severity; the rule is described by its gravest.
    gravest = {
        finding["rule"]: finding
        for finding in sorted(report["findings"], key=lambda f: float(SCORES[f["severity"]]))
    }
    index = {rule: number for number, rule in enumerate(sorted(gravest))}
    notifications = [_notification(skip) for skip in report["skipped"]]
    has_failed = any(note["level"] == "error" for note in notifications)
    succeeded = (may_be_empty or bool(report["scanned"])) and not has_failed
    rules = [
        describe_rule(rule, finding["cwe"], finding["severity"], finding["message"])
        for rule, finding in sorted(gravest.items())
    ]
    results = [_result(finding, index[finding["rule"]]) for finding in report["findings"]]
    return log_of(rules, results, notifications, succeeded)


def log_of(
    rules: list[dict[str, Any]],
    results: list[dict[str, Any]],
    notifications: list[dict[str, Any]],
    succeeded: bool,
) -> dict[str, Any]:
    """A whole SARIF file, of one run."""
    run = {
        "tool": {"driver": {"name": "indict", "version": version("indict"), "rules": rules}},
        "invocations": [
            {"executionSuccessful": succeeded, "toolExecutionNotifications": notifications}
        ],
        "results": results,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def describe_rule(name: str, cwe: str, severity: Severity, description: str) -> dict[str, Any]:
    """A rule's entry. Only one with a CWE is marked as a matter of security."""
    rule: dict[str, Any] = {
        "id": name,
        "shortDescription": message(name if cwe in name else f"{name} ({cwe})"),
        "fullDescription": message(description),
        "help": message(description),
        "defaultConfiguration": {"level": LEVELS[severity]},
    }
    if number := re.fullmatch(r"CWE-([0-9]+)", cwe):
        rule["helpUri"] = f"https://cwe.mitre.org/data/definitions/{number[1]}.html"
        rule["properties"] = {
            "tags": ["security", f"external/cwe/cwe-{number[1]}"],
            "security-severity": SCORES[severity],
        }
    return rule


def _notification(skip: Skipped) -> dict[str, Any]:
    reason = skip["reason"]
    if reason.startswith(PARTLY_CHECKED):
        level, text = "warning", f"Only {reason}."
    else:
        level, text = (
            "error" if reason.startswith(SCANNER_FAILED) else "note",
            f"Skipped: {reason}.",
        )
    place = {"physicalLocation": {"artifactLocation": _artifact(skip["path"])}}
    return {"level": level, "message": message(text), "locations": [place]}


def _result(finding: FileFinding, rule_index: int) -> dict[str, Any]:
    place = {
        "artifactLocation": _artifact(finding["path"]),
        "region": {"startLine": finding["line"]},
    }
    return {
        "ruleId": finding["rule"],
        "ruleIndex": rule_index,
        "level": LEVELS[finding["severity"]],
        "message": message(finding["message"]),
        "locations": [{"physicalLocation": place}],
    }


def message(text: str) -> dict[str, str]:
    # In SARIF, single braces mark a placeholder (section 3.11.5).
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _artifact(name: str) -> dict[str, str]:
    """Relative to the working directory where it can be, which is how a host finds the file."""
    path = Path(name)
    if path.is_absolute():
        if not path.is_relative_to(Path.cwd()):
            return {"uri": path.as_uri()}
        path = path.relative_to(Path.cwd())
    return {"uri": quote(path.as_posix(), errors="surrogateescape")}

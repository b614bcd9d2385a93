"""A review or a verification as SARIF 2.1.0, for GitHub code scanning."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from indict.changes.formats.outline import coverage, group_of, is_complete
from indict.schema.change import Flaw, Review, Verification
from indict.schema.evidence import Severity
from indict.schema.text import one_line, printable, shorten
from indict.tools.scan.sarif import LEVELS, SCORES, describe_rule, log_of, message

# GitHub rejects a whole file that has more.
_MOST_RESULTS = 25_000
_LONGEST_MESSAGE = 3000


@dataclass(frozen=True)
class _Alert:
    rule: str
    # Of the rule, so the same for each of its alerts.
    description: str
    cwe: str
    severity: Severity
    text: str
    path: str
    line: int
    fingerprint: str
    # Further keys of its result.
    extra: dict[str, Any] = field(default_factory=dict)


def review_sarif(review: Review) -> dict[str, Any]:
    """Flaws that were not reproduced are only notes, since GitHub makes an alert of any result."""
    prefix, complete = review["prefix"], is_complete(review)
    notes = [] if complete else [_note("error", "The review is incomplete. This is not a pass.")]
    notes += [_note("note" if complete else "error", reason) for reason in review["reasons"]]
    notes += [
        _note("note" if complete else "warning", f"Not reviewed: {item['reason']}")
        | {"locations": [_location(prefix + item["path"])]}
        for item in review["not_reviewed"]
    ]
    notes.append(_note("note", coverage(review)))
    notes += [_note("note", f"Caveat: {caveat}") for caveat in review["caveats"]]
    alerts = []
    for flaw in review["flaws"]:
        if flaw["standing"] == "not_reproduced" and not flaw["blocking"]:
            note = _note("note", f"Not reproduced: {flaw['title']}\n{flaw['reason']}")
            notes.append(note | {"locations": [_location(prefix + flaw["path"], flaw["line"])]})
        else:
            alerts.append(_flaw(flaw, has_base=review["base"] is not None))
    facts = {"status": review["status"], "base": review["base"], "covered": review["covered"]}
    return _log(alerts, prefix, notes, complete, facts)


def verification_sarif(verification: Verification) -> dict[str, Any]:
    status = verification["status"]
    decided = status in ("verified", "needs_review")
    notes = [] if decided else [_note("error", f"The change is {status}. This is not a pass.")]
    level = "note" if status == "verified" else "error"
    notes += [_note(level, reason) for reason in verification["reasons"]]
    notes += [
        _note("warning", f"No passing test ran {name}.") for name in verification["unreached"]
    ]
    notes += [
        _note("note", f"Proof: {proof['check']} fails on the base and passes on the change.")
        for proof in verification["proofs"]
        if "is_only_new" not in proof
    ]
    facts = {"status": status, "base": verification["base"]}
    return _log(list(_objections(verification)), verification["prefix"], notes, decided, facts)


def _flaw(flaw: Flaw, has_base: bool) -> _Alert:
    is_proven = flaw["standing"] == "proven"
    lines = [f"{'Proven' if is_proven else 'Suspected'}: {flaw['title']}", flaw["reason"]]
    if flaw["check"]:
        lines.append(f"Check: {flaw['check']}")
    extra: dict[str, Any] = {
        "level": "error" if flaw["blocking"] else "warning",
        "properties": {
            "standing": flaw["standing"],
            "blocking": flaw["blocking"],
            "severity": flaw["severity"],
            "source": printable(flaw["source"]),
        },
    }
    if has_base:
        extra["baselineState"] = "unchanged" if flaw["preexisting"] else "new"
    if not flaw["blocking"] and (flaw["severity"] == "low" or flaw["preexisting"]):
        extra["level"] = "note"
    if flaw["preexisting"]:
        lines.append("The base has it too.")
    if group_of(flaw) == "dismissed":
        why = printable(flaw["dismissed"] or "")
        lines[0] = f"Dismissed: {flaw['title']}"
        lines.append(f"The safety critic's reason: {why}")
        extra["level"] = "note"
        extra["suppressions"] = [{"kind": "external", "justification": why}]
    return _Alert(
        flaw["rule"] or f"review/{flaw['cwe'] or 'bug'}",
        "A scanner's finding, put on trial." if flaw["rule"] else "A flaw found in review.",
        flaw["cwe"],
        flaw["severity"],
        "\n".join(filter(None, [*lines, flaw["failure"]])),
        flaw["path"],
        flaw["line"],
        flaw["fingerprint"],
        extra,
    )


def _objections(verification: Verification) -> Iterator[_Alert]:
    """What stands against a change. An alert needs a file, so each is put on a changed one."""
    files, new = verification["files"], {"baselineState": "new"}
    anywhere = files[0] if files else ""
    severity: Severity = "high" if verification["status"] == "needs_review" else "low"
    for rule, description, names in (
        ("regression", "A test passed on the base, and now fails", verification["regressions"]),
        ("changed-test", "A test is weakened, skipped or deleted", verification["changed_tests"]),
    ):
        for name in names:
            own = name.partition("::")[0]
            path, text = own if own in files else anywhere, f"{description}: {name}"
            digest = _digest(rule, name)
            yield _Alert(
                f"verify/{rule}", f"{description}.", "", severity, text, path, 1, digest, new
            )
    for finding in verification["findings"]:
        rule, text, path = finding["rule"], finding["message"], finding.get("path", anywhere)
        cwe, line, digest = finding["cwe"], finding["line"], _digest(rule, path, text)
        yield _Alert(rule, text, cwe, finding["severity"], text, path, line, digest, new)
    has_test = verification["regressions"] or verification["changed_tests"]
    has_finding = any(finding["severity"] != "low" for finding in verification["findings"])
    if verification["status"] == "needs_review" and not has_test and not has_finding:
        rule, description = "verify/needs-review", "Something stands against the change."
        text = "\n".join([description, *verification["reasons"]])
        yield _Alert(rule, description, "", "high", text, anywhere, 1, _digest(rule), new)


def _log(
    alerts: list[_Alert],
    prefix: str,
    notes: list[dict[str, Any]],
    succeeded: bool,
    facts: dict[str, Any],
) -> dict[str, Any]:
    if len(alerts) > _MOST_RESULTS:
        notes = [_note("error", f"{len(alerts) - _MOST_RESULTS:,} results are left out."), *notes]
        alerts, succeeded = alerts[:_MOST_RESULTS], False
    by_gravity = sorted(alerts, key=lambda alert: float(SCORES[alert.severity]))
    gravest = {_rule_id(alert): alert for alert in by_gravity}
    index = {rule: number for number, rule in enumerate(sorted(gravest))}
    rules = [
        describe_rule(
            rule,
            one_line(printable(gravest[rule].cwe), 20),
            gravest[rule].severity,
            one_line(printable(gravest[rule].description), 500),
        )
        for rule in index
    ]
    results = [
        {
            "ruleId": _rule_id(alert),
            "ruleIndex": index[_rule_id(alert)],
            "level": LEVELS[alert.severity],
            "message": _words(alert.text),
            "locations": [_location(prefix + alert.path, max(alert.line, 1))],
            # GitHub reads only the first key.
            "partialFingerprints": {"primaryLocationLineHash": mark, "indict/v1": mark},
            **alert.extra,
        }
        for alert, mark in zip(alerts, _distinct(alerts), strict=True)
    ]
    log = log_of(rules, results, notes, succeeded)
    log["runs"][0]["properties"] = facts
    return log


def _distinct(alerts: Iterable[_Alert]) -> Iterator[str]:
    """Each alert's fingerprint, numbered where it repeats, or a host would merge the two."""
    seen: Counter[str] = Counter()
    for alert in alerts:
        seen[alert.fingerprint] += 1
        count = seen[alert.fingerprint]
        yield alert.fingerprint if count == 1 else f"{alert.fingerprint}:{count}"


def _rule_id(alert: _Alert) -> str:
    return one_line(printable(alert.rule), 200)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]


def _note(level: str, text: str) -> dict[str, Any]:
    return {"level": level, "message": _words(text)}


def _words(text: str) -> dict[str, str]:
    # Plain text may hold links in SARIF, as `[text](target)` (section 3.11.6).
    plain = printable(shorten(text.replace("\r\n", "\n"), _LONGEST_MESSAGE))
    return message(plain.replace("](", "] ("))


def _location(path: str, line: int = 0) -> dict[str, Any]:
    try:
        uri = quote(path, errors="surrogateescape")
    except UnicodeEncodeError:
        uri = quote(printable(path))
    place: dict[str, Any] = {"artifactLocation": {"uri": uri.lstrip("/") or "."}}
    if line > 0:
        place["region"] = {"startLine": line}
    return {"physicalLocation": place}

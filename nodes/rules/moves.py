"""What a critic may do besides speak: add a check, withdraw one, or dismiss a finding."""

from indict.nodes.rules.checks import numbered, unused_name
from indict.schema.critique import NewCheck
from indict.schema.evidence import Finding
from indict.schema.result import Check, Critic

# Every check runs on every draft, so both the live ones and all ever written are bounded.
_MOST_LIVE = 8
_MOST_WRITTEN = 20
_LONGEST_CHECK = 20_000


def add_checks(checks: list[Check], author: Critic, new: list[NewCheck]) -> list[Check]:
    checks = list(checks)
    for name, code, path in new:
        own = [check for check in checks if check["origin"] == author]
        live = sum(check["standing"] in ("untried", "real") for check in own)
        is_known = any(check["code"] == code for check in own)
        if (
            is_known
            or live >= _MOST_LIVE
            or len(own) >= _MOST_WRITTEN
            or len(code) > _LONGEST_CHECK
        ):
            continue
        # Reusing a name replaces nothing: a check leaves only by being withdrawn, with a reason.
        checks.append(
            Check(
                id="",
                name=unused_name(checks, name),
                origin=author,
                kind="security" if author == "safety_critic" else "functional",
                code=code,
                path=path,
                standing="untried",
                reason="",
            )
        )
    return numbered(checks)


def withdraw_checks(
    checks: list[Check], author: Critic, withdrawals: list[tuple[str, str]]
) -> list[Check]:
    reasons = _by_name(withdrawals)
    return [
        {**check, "standing": "withdrawn", "reason": reason}
        if check["origin"] == author and (reason := reasons.get(check["name"].lower()))
        else check
        for check in checks
    ]


def dismiss_findings(findings: list[Finding], dismissals: list[tuple[str, str]]) -> list[Finding]:
    reasons = _by_name(dismissals)
    return [
        {**finding, "dismissed": reason}
        if (reason := reasons.get(finding["rule"].lower()) or reasons.get(finding["cwe"].lower()))
        else finding
        for finding in findings
    ]


def _by_name(pairs: list[tuple[str, str]]) -> dict[str, str]:
    return {name.strip("`").lower(): reason for name, reason in pairs}

"""What a critic may do besides speak: add, mend or withdraw a check, or dismiss a finding."""

from collections.abc import Collection, Sequence

from indict.nodes.rules.checks import afresh, is_evidence, made_from, unused_name
from indict.schema.critique import Dismissal, NewCheck
from indict.schema.evidence import Finding
from indict.schema.result import Author, Check, Critic, Draft

# Every check runs on every draft, so both the live ones and all ever written are bounded.
_MOST_LIVE = 8
_MOST_WRITTEN = 20
_LONGEST_CHECK = 20_000


def mend_checks(
    checks: list[Check], sent_back: Collection[str], new: list[NewCheck]
) -> tuple[list[Check], list[NewCheck]]:
    """Put new checks in the place of those that were sent back, and return the others too.

    A namesake comes first. Only a withdrawal ends a check that is evidence.
    """
    known = {check["code"] for check in checks}
    fresh = [one for one in new if one.code not in known and len(one.code) <= _LONGEST_CHECK]
    waiting = [c for c in checks if c["id"] in sent_back and not is_evidence(c)]
    names = {one.name for one in new}
    mended: dict[str, Check] = {}
    for old in sorted(waiting, key=lambda check: check["name"] not in names):
        if one := next(
            (n for n in fresh if n.name == old["name"] or old["name"] not in names), None
        ):
            fresh.remove(one)
            others = [mended.get(c["id"], c) for c in checks if c is not old]
            mended[old["id"]] = {
                **made_from(afresh(old), one),
                "name": unused_name(others, one.name),
                "draft": old.get("draft", 0),
                "claims_flaw": old.get("claims_flaw", False),
            }
    return [mended.get(check["id"], check) for check in checks], fresh


def without_results(draft: Draft, ids: Collection[str]) -> Draft:
    """The draft as it was before these checks ran."""
    results = [result for result in draft["checks"] if result["check_id"] not in ids]
    if reach := draft["reach"]:
        reach = {**reach, "traces": {k: t for k, t in reach["traces"].items() if k not in ids}}
    return {**draft, "checks": results, "reach": reach}


def add_checks(
    checks: list[Check], author: Author, new: list[NewCheck], draft: int, objects: bool
) -> list[Check]:
    checks = list(checks)
    for one in new:
        own = [check for check in checks if check["origin"] == author and "probe" not in check]
        live = sum(check["standing"] in ("untried", "real") for check in own)
        is_known = any(check["code"] == one.code for check in own)
        if not (is_known or live >= _MOST_LIVE or len(own) >= _MOST_WRITTEN):
            check = new_check(checks, author, one, draft)
            checks.append({**check, "claims_flaw": author == "safety_critic" and objects})
    return checks


def new_check(checks: list[Check], author: Author, new: NewCheck, draft: int) -> Check:
    """The check that would follow `checks`. An attack can only show harm, whoever asks for it."""
    is_functional = author == "helpfulness_critic" and not new.is_attack
    blank = Check(
        id=f"C{len(checks) + 1}",
        name=unused_name(checks, new.name),
        origin=author,
        kind="functional" if is_functional else "security",
        code="",
        path=None,
        standing="untried",
        reason="",
        draft=draft,
    )
    return made_from(blank, new)


def drop_claims(checks: list[Check], draft: int) -> list[Check]:
    """For a safety critic that has come to approve the draft before its checks ran."""
    return [
        {**check, "claims_flaw": False}
        if check.get("claims_flaw") and check.get("draft") == draft and "trouble" not in check
        else check
        for check in checks
    ]


def withdraw_checks(
    checks: list[Check],
    critic: Critic,
    withdrawals: list[tuple[str, str]],
    critics: Sequence[Critic],
) -> list[Check]:
    """A check that is evidence needs the word of all `critics`, and any other its author's."""
    reasons = {_plain(name): reason for name, reason in withdrawals}

    def withdrawn(check: Check) -> Check:
        author, reason = check["origin"], reasons.get(_plain(check["name"]))
        needed = set(critics) if is_evidence(check) else {author}
        if not reason or critic not in needed or author in ("actor", "probe"):
            return check
        given = {critic: reason} | check.get("withdrawals", {})
        if needed <= given.keys():
            return {
                **check,
                "standing": "withdrawn",
                "reason": given.get(author, reason),
                "withdrawals": given,
            }
        return {**check, "withdrawals": given}

    return [check if check["standing"] == "withdrawn" else withdrawn(check) for check in checks]


def dismiss_findings(findings: list[Finding], dismissals: list[Dismissal]) -> list[Finding]:
    """Each dismissal closes the one finding that it points to, and none if that is unclear."""
    findings = list(findings)
    for one in dismissals:
        named = [
            at
            for at, finding in enumerate(findings)
            if _plain(one.name) in (finding["rule"].lower(), finding["cwe"].lower())
        ]
        if len({findings[at].get("path") for at in named}) > 1 and one.path:
            named = [at for at in named if f"/{findings[at].get('path')}".endswith(f"/{one.path}")]
        if len(named) > 1 or (
            named and one.line and abs(findings[named[0]]["line"] - one.line) > 1
        ):
            named = [at for at in named if findings[at]["line"] == one.line]
        if len({(findings[at].get("path"), findings[at]["line"]) for at in named}) == 1:
            for at in named:
                findings[at] = {**findings[at], "dismissed": one.reason}
    return findings


def _plain(name: str) -> str:
    return name.strip("`").lower()

"""The status of the chosen draft, computed from evidence, and the reasons for it."""

from indict.nodes.rules.assessment import Assessment, finding_title
from indict.nodes.rules.checks import passed, works
from indict.schema.result import Status
from indict.schema.text import counted, one_line, title_of

_MOST_LISTED = 6
_FATES = {"withdrawn": "was withdrawn", "untried": "could not run"}


def judge(chosen: Assessment) -> tuple[Status, list[str]]:
    against, missing = _against(chosen), chosen.missing_proof
    status: Status = "needs_review" if against else "unverified" if missing else "verified"
    basis = [_basis(chosen)] if chosen.draft["code"] is not None else []
    return status, [*_few(against), *_few(missing), *basis, *_remarks(chosen)]


def _basis(chosen: Assessment) -> str:
    user, functional, security = (
        len(passed(chosen.results, kind)) for kind in ("user", "functional", "security")
    )
    total = len(chosen.results)
    tally = f"{user + functional + security} of {counted(total, 'check')}" if total else "No check"
    return (
        f"{tally} passed: {user} of your tests, {counted(functional, 'functional check')}, "
        f"{counted(security, 'security check')}."
    )


def _against(chosen: Assessment) -> list[str]:
    return [fault.summary for fault in chosen.faults] + [
        f"The {title_of(turn['speaker'])} objects: {one_line(turn['text'], 300)}"
        for turn in chosen.objections
    ]


def _remarks(chosen: Assessment) -> list[str]:
    """What does not change the status, but a reader should know."""
    remarks = [
        f"The safety critic dismissed {finding_title(f)}: {one_line(f['dismissed'], 300)}"
        for f in chosen.draft["findings"]
        if "dismissed" in f
    ]
    remarks += [f"The finding {finding_title(f)} is open." for f in chosen.open_findings("medium")]
    remarks += [
        f"Check `{check['name']}` {_FATES[check['standing']]}: {one_line(check['reason'], 300)}"
        for check in chosen.checks
        if check["reason"] and check["standing"] in _FATES
    ]
    if dropped := [c["name"] for c in chosen.checks if c["standing"] == "dropped"]:
        remarks.append(f"Dropped, for testing nothing: {one_line(', '.join(dropped), 300)}.")
    run = chosen.draft["execution"]
    if run and run["outcome"] == "unavailable" and works(chosen.results):
        remarks.append(f"It ran only through its checks. {one_line(run['note'], 300)}")
    if chosen.draft["scan"] == "skipped" and chosen.draft["code"] is not None:
        remarks.append("It was not scanned.")
    return remarks


def _few(lines: list[str]) -> list[str]:
    rest = len(lines) - _MOST_LISTED
    return lines if rest <= 1 else [*lines[:_MOST_LISTED], f"And {rest} more like these."]

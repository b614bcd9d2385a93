"""The status of the chosen draft, computed from evidence, and the reasons for it."""

from indict.nodes.rules.assessment import Assessment, finding_title, has_code
from indict.nodes.rules.checks import NEVER_FAILED, passed, works
from indict.schema.result import Check, Status
from indict.schema.text import counted, one_line, some_of, title_of

_MOST_LISTED = 6
_FATES = {"withdrawn": "was withdrawn", "untried": "could not run"}


def judge(chosen: Assessment) -> tuple[Status, list[str]]:
    against, missing = _against(chosen), chosen.missing_proof
    status: Status = "needs_review" if against else "unverified" if missing else "verified"
    basis = [_basis(chosen)] if has_code(chosen.draft) else []
    return status, [
        *_few(against),
        *_few(missing),
        *basis,
        *_suite_remarks(chosen),
        *_remarks(chosen),
    ]


def _basis(chosen: Assessment) -> str:
    user, functional, security = (
        len(passed(chosen.results, kind)) for kind in ("user", "functional", "security")
    )
    total = len(chosen.results)
    tally = (
        f"{user + functional + security:,} of {counted(total, 'check')}" if total else "No check"
    )
    return (
        f"{tally} passed: {user:,} of your tests, {counted(functional, 'functional check')}, "
        f"{counted(security, 'security check')}."
    )


def _against(chosen: Assessment) -> list[str]:
    return [fault.summary for fault in chosen.faults] + [
        f"The {title_of(turn['speaker'])} objects: {one_line(turn['text'], 300)}"
        for turn in chosen.objections
    ]


def _suite_remarks(chosen: Assessment) -> list[str]:
    """What a reader should know of how a project's tests judged the draft."""
    if (suite := chosen.draft["suite"]) is None:
        return []
    excused = [result for result in chosen.draft["checks"] if "excused" in result]
    failing = [r["name"] for r in excused if (r["excused"], r["outcome"]) == ("already", "failed")]
    named = {
        "It changes what these tests pin, so a person must decide": suite["rewritten"],
        "It changes tests, and was judged by their old versions": suite["changed_tests"],
        "These tests failed already, and do not count": failing,
        "These tests are flaky without the change, and do not count": [
            result["name"] for result in excused if result["excused"] == "flaky"
        ],
    }
    remarks = [f"{remark}: {some_of(names)}." for remark, names in named.items() if names]
    if not suite["is_itemized"]:
        remarks.append(
            "The test command was judged by its exit status alone, which is weaker than a result "
            "for each test: a skipped or missing test goes unseen."
        )
    return remarks


def _remarks(chosen: Assessment) -> list[str]:
    """What does not change the status, but a reader should know."""
    remarks = [
        f"The safety critic dismissed {finding_title(f)}: {one_line(f['dismissed'], 300)}"
        for f in chosen.draft["findings"]
        if "dismissed" in f
    ]
    medium = chosen.open_findings("medium")
    remarks += _few([f"The finding {finding_title(finding)} is open." for finding in medium])
    remarks += [
        f"Check `{check['name']}` {_fate(check)}: {one_line(check['reason'], 300)}"
        for check in chosen.checks
        if check["reason"] and check["standing"] in _FATES
    ]
    if dropped := [c["name"] for c in chosen.checks if c["standing"] == "dropped"]:
        remarks.append(f"Dropped, for testing nothing: {one_line(', '.join(dropped), 300)}.")
    run = chosen.draft["execution"]
    if run and run["outcome"] == "unavailable" and works(chosen.results):
        remarks.append(f"It ran only through its checks. {one_line(run['note'], 300)}")
    if chosen.draft["scan"] == "skipped" and has_code(chosen.draft):
        remarks.append("It was not scanned.")
    return remarks


def _fate(check: Check) -> str:
    return "does not count" if check["reason"] == NEVER_FAILED else _FATES[check["standing"]]


def _few(lines: list[str]) -> list[str]:
    rest = len(lines) - _MOST_LISTED
    return lines if rest <= 1 else [*lines[:_MOST_LISTED], f"And {rest} more like these."]

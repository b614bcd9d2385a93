"""The status of the chosen draft, computed from evidence, and the reasons for it."""

from indict.nodes.rules.assessment import Assessment, check_title, has_code
from indict.nodes.rules.checks import idle_checks, passed, works
from indict.nodes.rules.missing_proof import missing_proof
from indict.nodes.rules.news import has_news
from indict.nodes.rules.probes import leaves_a_risk, live_runs, probe_summary
from indict.nodes.rules.risks import finding_title
from indict.schema.result import Check, Draft, Status
from indict.schema.text import counted, one_line, some_of, title_of

_MOST_LISTED = 6


def judge(chosen: Assessment) -> tuple[Status, list[str]]:
    against, missing = _against(chosen), missing_proof(chosen)
    status: Status = "needs_review" if against else "unverified" if missing else "verified"
    basis = [_basis(chosen)] if has_code(chosen.draft) else []
    return status, [
        *_few(against),
        *_few(missing),
        *basis,
        *_suite_remarks(chosen),
        *set_aside(chosen.draft, chosen.checks),
        *(f"Caveat: {caveat}" for caveat in caveats(chosen)),
        *_remarks(chosen),
    ]


def set_aside(draft: Draft, checks: list[Check]) -> list[str]:
    """The evidence that the critics' words removed. A reader is always shown it."""
    return [
        f"The safety critic dismissed {finding_title(f)}: {one_line(f['dismissed'], 300)}"
        for f in draft["findings"]
        if "dismissed" in f
    ] + [
        f"Check `{check['name']}` was withdrawn: {one_line(check['reason'], 300)}"
        for check in checks
        if check["standing"] == "withdrawn"
    ]


def caveats(chosen: Assessment) -> list[str]:
    """The risks that the critics let pass. Each one's latest list replaces its earlier ones."""
    latest = {turn["speaker"]: turn["caveats"] for turn in chosen.turns if turn.get("caveats")}
    return list(dict.fromkeys(caveat for listed in latest.values() for caveat in listed))


def _basis(chosen: Assessment) -> str:
    user, functional, security = (
        len(passed(chosen.results, kind)) for kind in ("user", "functional", "security")
    )
    total = len(chosen.results)
    tally = (
        f"{user + functional + security:,} of {counted(total, 'check')}" if total else "No check"
    )
    has_tests = any(result["origin"] == "user" for result in chosen.draft["checks"])
    yours = f"{user:,} of your tests, " if has_tests else ""
    return (
        f"{tally} passed: {yours}{counted(functional, 'functional check')}, "
        f"{counted(security, 'security check')}."
    )


def _against(chosen: Assessment) -> list[str]:
    harm = [
        f"{check_title(result)} showed harm, which its withdrawal does not undo."
        for result in chosen.withdrawn_harm
    ]
    objections = [
        f"The {title_of(turn['speaker'])} objects: {one_line(turn['text'], 300)}"
        for turn in chosen.objections
    ]
    return [fault.summary for fault in chosen.faults] + harm + objections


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
            "for each test: a skipped or missing test goes unseen. If it wraps a test runner, "
            "name that with --test-command."
        )
    return remarks


def _remarks(chosen: Assessment) -> list[str]:
    """What does not change the status, but a reader should know."""
    remarks = [
        f"The finding {finding_title(finding)} stands, and `{check['name']}` covers it."
        for finding, check in chosen.covered_findings
    ]
    elsewhere = [finding for finding in chosen.open_findings("medium") if "is_elsewhere" in finding]
    remarks += _few([f"The finding {finding_title(finding)} is open." for finding in elsewhere])
    remarks += _check_remarks(chosen) + _probe_remarks(chosen)
    if _skipped_post_hoc(chosen):
        remarks.append("Running it showed nothing new, so the critics did not review it again.")
    run, reach = chosen.draft["execution"], chosen.draft["reach"]
    if run and (run["outcome"] == "unavailable" or chosen.may_want_input) and works(chosen.results):
        remarks.append(f"It ran only through its checks. {one_line(run['note'], 300)}")
    if reach and reach["unmeasured"] and chosen.is_needed:
        remarks.append(f"Reach cannot be measured for {some_of(reach['unmeasured'])}.")
    elif reach and not (reach["goals"] or reach["unmeasured"]) and works(chosen.results):
        remarks.append("Reach was not measured, since no function is under review.")
    if chosen.draft["scan"] == "skipped" and has_code(chosen.draft):
        remarks.append("It was not scanned.")
    return remarks


def _skipped_post_hoc(chosen: Assessment) -> bool:
    is_unseen = all(turn["phase"] == "preemptive" for turn in chosen.turns)
    return is_unseen and not chosen.terms.reviews_clean_runs and not has_news(chosen)


def _probe_remarks(chosen: Assessment) -> list[str]:
    remarks = []
    for probe, run in live_runs(chosen.draft, chosen.probes, chosen.checks):
        if run["outcome"] == "clean":
            remarks.append(f"{probe_summary(run)} {run['fallback']}".strip())
        elif run["outcome"] != "failed" and (
            chosen.faults or not leaves_a_risk(probe, run, chosen.terms.is_project)
        ):
            remarks.append(probe_summary(run))
    probing = {probe["origin"] for probe in chosen.probes if "is_retired" not in probe}
    if dropped := [probe["name"] for probe in chosen.probes if probe["origin"] not in probing]:
        remarks.append(
            f"These probes were withdrawn, with none in their place: {some_of(dropped)}."
        )
    if differences := chosen.draft.get("differences"):
        inputs = some_of([difference["input"] for difference in differences])
        remarks.append(f"It behaves otherwise than draft 0 on {inputs}.")
    return remarks


def _check_remarks(chosen: Assessment) -> list[str]:
    remarks, dropped, idle = [], [], idle_checks(chosen.draft)
    for check in chosen.checks:
        name, trouble, reason = check["name"], check.get("trouble"), one_line(check["reason"], 300)
        if check["standing"] == "withdrawn":
            continue
        if check["standing"] == "dropped":
            dropped.append(name)
        elif trouble == "broken" and check["kind"] == "security" and not chosen.faults:
            continue  # It is among the missing proof.
        elif reason:
            remarks.append(
                f"Check `{name}` {'could not run' if trouble == 'broken' else 'does not count'}: "
                f"{reason}"
            )
        elif check["id"] in idle:
            remarks.append(f"Check `{name}` does not count: it runs none of the code under review.")
        elif trouble == "constant" and check["origin"] not in ("probe", "attack"):
            remarks.append(f"Check `{name}` fails the same way on every draft, and may be wrong.")
        if check.get("withdrawals"):
            remarks.append(f"One critic would withdraw `{name}`, but that takes both.")
    if dropped:
        remarks.append(f"Dropped, for testing nothing: {one_line(', '.join(dropped), 300)}.")
    return remarks


def _few(lines: list[str]) -> list[str]:
    rest = len(lines) - _MOST_LISTED
    return lines if rest <= 1 else [*lines[:_MOST_LISTED], f"And {rest} more like these."]

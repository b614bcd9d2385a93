"""`verify`: judging a change by running it, with no model."""

import asyncio
import os
import re
import time
from dataclasses import replace
from typing import cast

from indict.changes.changed_tests import changed_tests, regressions, without_dropped_tests
from indict.changes.opening import Opened, Target, announce_change, open_run, with_change
from indict.nodes.drafting.project import adopt_tests
from indict.nodes.executor import executor
from indict.nodes.intake import first_state
from indict.nodes.rules.assessment import Assessment
from indict.nodes.rules.checks import numbered
from indict.nodes.rules.reach import unreached
from indict.nodes.rules.reading import assess_all, outstanding
from indict.nodes.rules.selection import is_repeated, turnarounds
from indict.nodes.rules.status import judge
from indict.nodes.runtime.events import Listener, listening
from indict.nodes.runtime.services import Services
from indict.nodes.toolbox.scanning import scan_draft
from indict.nodes.trials import trials_for
from indict.nodes.trials.repeats import run_users_tests
from indict.nodes.trials.weighing import weigh
from indict.schema.change import CHANGE_SCHEMA_VERSION, Verification
from indict.schema.result import Check, Draft, Proof
from indict.schema.settings import Plan, chosen_settings
from indict.schema.state import State
from indict.schema.text import some_of
from indict.tools.project.change import Change, open_change
from indict.tools.runners import is_test_file, judged_changes
from indict.tools.scan import ScanError

_TASK = "Judge the change."
_NO_PROOF = "No test fails on the base and passes on the change, so nothing proves it is needed."
# The rules speak of drafts and critics, of which a reader of `verify` knows nothing.
_REWORDED = {
    r"\b([Tt]he) draft\b": r"\1 change",
    r": it is not fixed, dismissed or checked": "",
    r"test or (functional )?check": "test",
    r"The functional checks also": "The change's own tests also",
    r" Add yours with --tests\.": " Add tests, or give --test-command.",
    r"^[\d,]+ of [\d,]+ checks? passed: ([\d,]+) of your tests.*": r"Tests that pass: \1.",
    r"^No check passed: .*": "No test passed.",
    r"^Dropped, for testing nothing": "These test files pass whatever the changed code does",
}


def verifying_plan(test_timeout: float | None) -> Plan:
    """Of the settings, only this one bears on `verify`."""
    chosen = chosen_settings({"test_timeout": test_timeout}, os.environ)
    return Plan(test_timeout=chosen.get("test_timeout"))


async def verify_change(
    target: Target, plan: Plan, services: Services, listener: Listener, *, allow_changed_tests: bool
) -> Verification:
    started = time.monotonic()
    with listening(listener):
        change = await asyncio.to_thread(open_change, target.root, target.base, target.lent)
        if not change.files:
            return _nothing_to_run(change)
        announce_change(change)
        opened = await open_run(with_change(change), target, _TASK, plan, services)
        state = await asyncio.to_thread(_first_state, opened)
        state, changed = await _with_users_tests(state, opened.services, allow_changed_tests)
        state = cast(State, state | await executor(state, opened.services))
        # With no tests of its own, the change left the executor nothing to do.
        state = await weigh(state, 1, trials_for(state, opened.services))

    base, judged = assess_all(state)
    judged = replace(judged, terms=replace(judged.terms, critics=(), needs_approval=False))
    status, reasons = judge(judged)
    proofs = _proofs(base, judged)
    if changed:
        how = "as --allow-changed-tests allows" if allow_changed_tests else "for a person to see"
        reasons.append(f"It rewrites, skips or deletes these tests, {how}: {some_of(changed)}.")
    if judged.draft["suite"] and judged.draft["suite"]["rewritten"]:
        reasons.append("If that is meant, give --allow-changed-tests.")
    reasons += [_NO_PROOF] if status == "verified" and not proofs else []
    skipped = [f"{path} was not judged. {why}" for path, why in change.skipped.items()]
    return Verification(
        schema_version=CHANGE_SCHEMA_VERSION,
        status="unverified" if skipped and status == "verified" else status,
        reasons=[*map(_reworded, reasons), *skipped, *state["background"]["notices"]],
        base=change.commit,
        files=sorted({*change.files, *change.skipped}),
        test_command=state["setup"]["test_command"],
        proofs=proofs,
        regressions=regressions(base.draft, judged.draft),
        changed_tests=changed,
        unreached=unreached(judged.gaps),
        findings=judged.draft["findings"],
        differences=[],
        seconds=round(time.monotonic() - started, 2),
    )


def _nothing_to_run(change: Change) -> Verification:
    return Verification(
        schema_version=CHANGE_SCHEMA_VERSION,
        status="unverified",
        reasons=[f"{path} was not judged. {why}" for path, why in change.skipped.items()],
        base=change.commit,
        files=sorted(change.skipped),
        test_command=None,
        proofs=[],
        regressions=[],
        changed_tests=[],
        unreached=[],
        findings=[],
        differences=[],
        seconds=0.0,
    )


def _first_state(opened: Opened) -> State:
    """The state with the change scanned and its tests adopted. The user's code needs no gate."""
    state = cast(State, first_state(opened.start, {}))
    base, draft = state["drafts"]
    checks, own = adopt_tests(draft, state, opened.services)
    if _has_tests_without_a_path(state, opened, bool(own)):
        checks = numbered([*checks, _whole_suite()])
        own.append(checks[-1]["id"])
    draft = {**draft, "cleared": True, "own_checks": own}
    try:
        found = scan_draft(state, opened.services, draft)
        draft |= {"scan": "done", "findings": [one for one in found if "is_old" not in one]}
        for finding in draft["findings"]:
            finding.pop("is_elsewhere", None)
    except ScanError:
        draft["scan"] = "failed"
    return {**state, "drafts": [base, draft], "checks": checks}


def _has_tests_without_a_path(state: State, opened: Opened, has_test_files: bool) -> bool:
    """Whether it changes tests that cannot be run alone: in Rust source, or as data or helpers."""
    project, workspace = state["background"]["project"], opened.workspace
    if not (project and project["command"]):
        return False
    _, held = judged_changes(workspace.base, workspace.proposed, project["command"])
    tree = workspace.base.changed(workspace.proposed)
    return any(
        not has_test_files if is_test_file(path, tree) else path.endswith(".rs")
        for path in held
        if path in tree
    )


def _whole_suite() -> Check:
    return Check(
        id="",
        name="the suite, with the change's tests",
        origin="actor",
        kind="functional",
        code="",
        path=None,
        standing="untried",
        reason="",
    )


async def _with_users_tests(
    state: State, services: Services, allow: bool
) -> tuple[State, list[str]]:
    """The state once the project's tests have run on the change, and the tests that it changes."""
    if not outstanding(state):
        return state, []
    base, draft = state["drafts"]
    trials = trials_for(state, services)
    ran = await run_users_tests(draft, trials)
    changed, suite, project = changed_tests(ran), ran["suite"], state["background"]["project"]
    if allow and project and suite and (suite["rewritten"] or suite["changed_configuration"]):
        state["background"]["project"] = {**project, "trusts_changed_tests": True}
        trials = trials_for(state, services)
        ran = await run_users_tests(draft, trials)
    drafts: list[Draft] = [base, without_dropped_tests(ran)]
    return trials.settled({**state, "drafts": drafts}), changed


def _proofs(base: Assessment, change: Assessment) -> list[Proof]:
    names = [
        name
        for _, before, after in turnarounds(change, [base, change])
        if is_repeated(before, change) and is_repeated(after, change)
        for name in before.get("failing", [before["name"]])
    ]
    return [Proof(check=name, failed_on=0, passed_on=1) for name in dict.fromkeys(names)]


def _reworded(reason: str) -> str:
    for pattern, replacement in _REWORDED.items():
        reason = re.sub(pattern, replacement, reason)
    return reason

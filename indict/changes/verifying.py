"""`verify`: judging a change by running it, with no model."""

import asyncio
import os
import re
import time
from dataclasses import replace
from datetime import UTC, datetime
from typing import cast

from indict.changes.changed_tests import changed_tests, regressions, without_dropped_tests
from indict.changes.opening import Opened, Target, announce_change, open_run, with_change
from indict.changes.own_tests import own_tests
from indict.changes.proofs import find_proofs
from indict.changes.rehearsal import rehearsing
from indict.nodes.drafting.lost_names import still_used
from indict.nodes.drafting.placeholders import placeholders
from indict.nodes.executor import executor
from indict.nodes.intake import first_state
from indict.nodes.rules.assessment import Assessment
from indict.nodes.rules.reach import unreached
from indict.nodes.rules.reading import assess_all, outstanding
from indict.nodes.rules.status import judge
from indict.nodes.runtime.events import Listener, listening
from indict.nodes.runtime.services import Services
from indict.nodes.toolbox.scanning import findings_before, scan_draft
from indict.nodes.trials import trials_for
from indict.nodes.trials.repeats import run_users_tests
from indict.nodes.trials.weighing import weigh
from indict.schema.change import CHANGE_SCHEMA_VERSION, Verification
from indict.schema.errors import InputError
from indict.schema.settings import Plan, chosen_settings
from indict.schema.state import State
from indict.schema.text import one_line, some_of
from indict.tools.project.change import Change, open_change
from indict.tools.scan import ScanError

_TASK = "Judge the change."
_NO_PROOF = "No test fails on the base and passes on the change, so nothing proves it is needed."
_ONLY_NEW = "Its new tests do not load or build on the base, so they show no fault in the base."
# The rules speak of drafts and critics, of which a reader of `verify` knows nothing.
_REWORDED = {
    r"\b([Tt]he) draft\b": r"\1 change",
    r": it is not fixed, dismissed or checked": "",
    r"than draft 0": "than the base",
    r"test or (functional )?check": "test",
    r"The functional checks also": "The change's own tests also",
    r" Add yours with --tests\.": " Add tests, or give --test-command.",
    r"^[\d,]+ of [\d,]+ checks? passed: ([\d,]+) of your tests.*": r"Tests that pass: \1.",
    r"^([\d,]+) of [\d,]+ checks? passed: .*": r"Checks that pass: \1.",
    r"^No check passed: .*": "No test passed.",
    r"^Dropped, for testing nothing": "These tests pass whatever the changed code does",
    r"^Check `(.*)` does not count": r"`\1` shows nothing",
}


def verifying_plan(test_timeout: float | None, fuzz_seconds: float | None = None) -> Plan:
    """Of the settings, only these and the seed bear on `verify`."""
    given = {"test_timeout": test_timeout, "fuzz_seconds": fuzz_seconds, "seed": None}
    return Plan(**{k: v for k, v in chosen_settings(given, os.environ).items() if k in given})


async def verify_change(
    target: Target, plan: Plan, services: Services, listener: Listener, *, allow_changed_tests: bool
) -> Verification:
    started = time.monotonic()
    with listening(listener):
        change = await asyncio.to_thread(open_change, target.root, target.base, target.lent)
        change = _without_new_probes(change, target)
        if not change.files:
            return _nothing_to_run(change)
        announce_change(change)
        async with rehearsing() as rehearsal:
            shared = replace(services, shared_runs=rehearsal.shared)
            opened = await open_run(
                with_change(change), target, _TASK, plan, shared, rehearsal.beside_the_base
            )
            state = await asyncio.to_thread(_first_state, opened)
            rehearsal.after_the_base(state, opened.services)
            state = await asyncio.to_thread(_examined, state, opened.services)
            state, changed = await _run(state, opened, allow_changed_tests)

    base, judged = assess_all(state)
    judged = replace(judged, terms=replace(judged.terms, critics=(), needs_approval=False))
    status, reasons = judge(judged)
    proofs = await find_proofs(
        base, judged, trials_for(state, replace(opened.services, shared_runs=None))
    )
    reasons += _harm_shown(base, judged)
    suite = judged.draft["suite"]
    if unsaid := [name for name in changed if not (suite and name in suite["rewritten"])]:
        reasons.append(f"It rewrites, skips or deletes these tests: {some_of(unsaid)}.")
    if suite and (suite["rewritten"] or suite["changed_configuration"]):
        reasons.append("To judge it by the tests as it leaves them, give --allow-changed-tests.")
    if proofs and all("is_only_new" in proof for proof in proofs):
        reasons.append(_ONLY_NEW)
    elif status == "verified" and not proofs:
        reasons.append(_NO_PROOF)
    skipped = [f"{path} was not judged. {why}" for path, why in change.skipped.items()]
    return Verification(
        schema_version=CHANGE_SCHEMA_VERSION,
        status="unverified" if skipped and status == "verified" else status,
        reasons=[*map(_reworded, reasons), *skipped, *state["background"]["notices"]],
        base=change.commit,
        prefix=change.working.prefix,
        files=sorted({*change.files, *change.skipped}),
        test_command=state["setup"]["test_command"],
        proofs=proofs,
        regressions=regressions(base.draft, judged.draft),
        changed_tests=changed,
        unreached=unreached(judged.gaps),
        findings=judged.draft["findings"],
        differences=judged.draft.get("differences", []),
        probe_runs=judged.draft.get("probe_runs", []),
        seconds=round(time.monotonic() - started, 2),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
    )


def _without_new_probes(change: Change, target: Target) -> Change:
    """A probe that is saved in the project is there to judge the change, and is no part of it."""
    new = {
        path
        for path in target.probes
        if path not in change.base.base and path not in change.renamed
    }
    files = {path: data for path, data in change.files.items() if path not in new}
    if change.files and not (files or change.skipped):
        raise InputError(
            f"Nothing but the probe differs from {change.label}. Name an earlier base."
        )
    return replace(change, files=files)


def _harm_shown(base: Assessment, change: Assessment) -> list[str]:
    """With no dialogue to read, a person needs the failure of a probe or an attack itself."""
    before = {result["check_id"] for result in base.results if result["outcome"] == "failed"}
    return [
        f"`{result['name']}`{', which fails on the base too' * (result['check_id'] in before)}: "
        f"{one_line(result['detail'], 400)}"
        for result in change.results
        if result["origin"] in ("probe", "attack") and result["outcome"] == "failed"
    ]


def _nothing_to_run(change: Change) -> Verification:
    return Verification(
        schema_version=CHANGE_SCHEMA_VERSION,
        status="unverified",
        reasons=[f"{path} was not judged. {why}" for path, why in change.skipped.items()],
        base=change.commit,
        prefix=change.working.prefix,
        files=sorted(change.skipped),
        test_command=None,
        proofs=[],
        regressions=[],
        changed_tests=[],
        unreached=[],
        findings=[],
        differences=[],
        probe_runs=[],
        seconds=0.0,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
    )


def _first_state(opened: Opened) -> State:
    """The state with the change's tests adopted. The user's code needs no gate."""
    state = cast(State, first_state(opened.start, {}))
    base, draft = state["drafts"]
    checks = own_tests(state, opened.workspace)
    draft = {**draft, "cleared": True, "own_checks": [check["id"] for check in checks]}
    return {**state, "drafts": [base, draft], "checks": checks}


def _examined(state: State, services: Services) -> State:
    """`state` with what is known of the change without running it."""
    base, draft = state["drafts"][0], state["drafts"][1].copy()
    draft["lost_names"] = still_used(state, services, draft)
    draft["placeholders"] = placeholders(state, services, draft)
    try:
        found = scan_draft(state, services, draft)
        draft |= {"scan": "done", "findings": [one for one in found if "is_old" not in one]}
        for finding in draft["findings"]:
            finding.pop("is_elsewhere", None)
        # An attack on one of these can prove a fix that brings no test.
        base = {**base, "findings": findings_before(state, services, draft)}
    except ScanError:
        draft["scan"] = "failed"
    return {**state, "drafts": [base, draft]}


async def _run(state: State, opened: Opened, allow: bool) -> tuple[State, list[str]]:
    """The state once everything has run, and the tests that the change rewrites or drops."""
    services, (base, draft) = opened.services, state["drafts"]
    trials = trials_for(state, services)
    if not outstanding(state):
        return await weigh(state, 1, trials), []
    ran = await run_users_tests(draft, trials)
    changed, suite, project = changed_tests(ran), ran["suite"], state["background"]["project"]
    if allow and project and suite and (suite["rewritten"] or suite["changed_configuration"]):
        state["background"]["project"] = {**project, "trusts_changed_tests": True}
        trials = trials_for(state, services)
        ran = await run_users_tests(draft, trials)
    state = trials.settled({**state, "drafts": [base, without_dropped_tests(ran)]})
    return cast(State, state | await executor(state, services, trials, ran=(0, 1))), changed


def _reworded(reason: str) -> str:
    for pattern, replacement in _REWORDED.items():
        reason = re.sub(pattern, replacement, reason)
    return reason

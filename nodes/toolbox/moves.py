"""Carrying out what a critic's reply does besides speak."""

import json
import re

from indict.nodes.drafting.files import test_command, working_tree
from indict.nodes.rules.checks import is_undecided
from indict.nodes.rules.gate import clears, is_refusing
from indict.nodes.rules.moves import (
    add_checks,
    dismiss_findings,
    drop_claims,
    mend_checks,
    withdraw_checks,
    without_results,
)
from indict.nodes.rules.probes import move_probes
from indict.nodes.rules.reading import current
from indict.nodes.rules.requests import Request, mending_key
from indict.nodes.runtime.services import Services
from indict.nodes.toolbox.authoring import mended, written
from indict.schema.calls import Call
from indict.schema.critique import Critique, NewCheck, Options
from indict.schema.probe import Probe
from indict.schema.result import Critic
from indict.schema.state import (
    State,
    Update,
    plan_of,
    probes_of,
    writes_checks,
)
from indict.tools.runners import place_check


def new_checks(critique: Critique, state: State, services: Services) -> list[NewCheck]:
    """The reply's checks as test files, each with a path at which a project's runner runs it."""
    if not writes_checks(state) or is_refusing(state["dialogue"]):
        return []
    checks = [mended(check, state, services) for check in critique.checks]
    checks += [
        _from_call(call, state, services) for call in critique.calls if not _is_lifted(call, state)
    ]
    if not (services.workspace and checks):
        return [check._replace(path=None) for check in checks]
    tree, command = working_tree(state, services), test_command(state)
    return [c._replace(path=place_check(tree, command, c.name, c.code, c.path)) for c in checks]


def _is_lifted(call: Call, state: State) -> bool:
    """A call copied from the user's tests adds nothing, and without their set-up it would fail."""
    texts = (f"{call.call} == {call.returns}", state["request"]["tests"] or "")
    claim, tests = (re.sub(r"[ '\"]", "", text) for text in texts)
    return bool(call.returns) and not call.setup and f"{claim}\n" in f"{tests}\n"


def _from_call(call: Call, state: State, services: Services) -> NewCheck:
    given = {key: value for key, value in call._asdict().items() if value and key != "name"}
    brief, check = json.dumps(given, ensure_ascii=False), written(call, state, services)
    if isinstance(check, str):
        return NewCheck(call.name, brief, brief=brief, fault=check)
    return check._replace(brief=brief, is_attack=bool(call.untrusted))


def probes_after(
    state: State, role: Critic, critique: Critique, options: Options, asked: list[Request]
) -> list[Probe]:
    probes = probes_of(state)
    if not options.forms.probe_guide or is_refusing(state["dialogue"]):
        return probes
    keys = {*state["progress"]["requested"], *(request.key for request in asked)}
    runs = state["drafts"][-1].get("probe_runs", [])
    broken = {run["probe_id"] for run in runs if run["outcome"] == "broken"}
    sent_back = broken.intersection(probe["id"] for probe in probes if mending_key(probe) in keys)
    withdrawn = [name for name, _ in critique.withdraw]
    return move_probes(probes, state["checks"], role, critique.probes, withdrawn, sent_back)


def checks_and_drafts_after(
    state: State, role: Critic, critique: Critique, new: list[NewCheck], asked: list[Request]
) -> Update:
    checks, drafts, index = state["checks"], state["drafts"], len(state["drafts"]) - 1
    if writes_checks(state) and not is_refusing(state["dialogue"]):
        renewed, new = mend_checks(checks, _sent_back(state, role, asked), new)
        ids = {old["id"] for old, now in zip(checks, renewed, strict=True) if old is not now}
        drafts = [without_results(draft, ids) for draft in drafts] if ids else drafts
        # A critic that replaces a check may withdraw it in the same breath.
        replaced = {check["name"].lower() for check in checks if check["id"] in ids}
        withdrawals = [
            pair for pair in critique.withdraw if pair[0].strip("`").lower() not in replaced
        ]
        checks = withdraw_checks(renewed, role, withdrawals, plan_of(state).speakers)
        checks = add_checks(checks, role, new, index, critique.verdict == "revise")
    if role == "safety_critic":
        checks = drop_claims(checks, index) if critique.verdict == "approve" else checks
        findings = dismiss_findings(drafts[-1]["findings"], critique.dismiss)
        cleared = clears(critique.verdict)
        drafts = [*drafts[:-1], {**drafts[-1], "cleared": cleared, "findings": findings}]
    # A project's drafts hold every test's result, so they are stored again only if they changed.
    return {"checks": checks} | ({"drafts": drafts} if drafts != state["drafts"] else {})


def _sent_back(state: State, role: Critic, asked: list[Request]) -> set[str]:
    """The ids of the critic's checks that it was told to mend, and that still need it."""
    keys = {*state["progress"]["requested"], *(request.key for request in asked)}
    errors = {r["check_id"] for r in current(state).results if is_undecided(r)}
    return {
        check["id"]
        for check in state["checks"]
        if check["origin"] == role and check["standing"] != "withdrawn"
        if mending_key(check) in keys and (check.get("trouble") or check["id"] in errors)
    }

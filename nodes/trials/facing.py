"""Having drafts face the checks, the built-in attacks and the probes, each pair once."""

import asyncio
from collections.abc import Sequence

from indict.nodes.rules.checks import unrun_checks
from indict.nodes.rules.moves import add_checks
from indict.nodes.rules.reading import due_probes, outstanding
from indict.nodes.rules.risks import ATTACKED, standing_findings
from indict.nodes.runtime.services import Services
from indict.nodes.toolbox.authoring import without_machinery
from indict.nodes.trials.attacks import attacks_for
from indict.nodes.trials.outcomes import really_fails
from indict.nodes.trials.probing import drive
from indict.nodes.trials.protocol import Trials
from indict.nodes.trials.repeats import run_check, run_users_tests
from indict.nodes.trials.weighing import with_standings
from indict.schema.critique import NewCheck
from indict.schema.result import Draft
from indict.schema.state import State, probes_of


async def face_checks(state: State, trials: Trials) -> State:
    """Run the user's tests and every check on each draft that has yet to face them."""
    pending, drafts = outstanding(state), list(state["drafts"])
    ran = await asyncio.gather(*(_run(drafts[index], state, trials) for index in pending))
    for index, draft in zip(pending, ran, strict=True):
        drafts[index] = draft
    return trials.settled({**state, "drafts": drafts})


def unattacked(state: State) -> list[int]:
    """A project has run its tests before any review, so no check may be left to bring it here."""
    return [
        index
        for index, draft in enumerate(state["drafts"])
        if draft["cleared"] and draft["execution"] and not draft.get("is_attacked")
        if any(finding["cwe"] in ATTACKED for finding in standing_findings(draft))
    ]


async def face_attacks(
    state: State, indexes: Sequence[int], trials: Trials, services: Services
) -> State:
    """Attack what the scanner found in these drafts. Every draft then faces those checks."""
    checks, drafts = state["checks"], list(state["drafts"])
    for index in indexes:
        drafts[index] = {**drafts[index], "is_attacked": True}
        found = await attacks_for(state, index, trials, services)
        known = {check["name"] for check in checks if check["origin"] == "attack"}
        new = [_described(attack) for attack in found if attack.name not in known]
        checks = add_checks(checks, "attack", new, index, objects=False)
    return await _face_new(
        {**state, "checks": checks, "drafts": drafts}, len(state["checks"]), trials
    )


def _described(attack: NewCheck) -> NewCheck:
    return attack._replace(brief=without_machinery(attack.code), is_attack=True)


async def face_probes(state: State, trials: Trials) -> State:
    """The newest draft goes first, since an input that fails there often spares the others."""
    state = await _count_failures(state, trials) if probes_of(state) else state
    while due := [
        (at, probes[0]) for at in outstanding(state) if (probes := due_probes(state, at))
    ]:
        known = len(state["checks"])
        state = await _face_new(await drive(state, *due[-1], trials), known, trials)
    return state


async def _face_new(state: State, known: int, trials: Trials) -> State:
    """Run the checks after the first `known`. One that fails counts at once."""
    if len(state["checks"]) == known:
        return state
    return await _count_failures(await face_checks(state, trials), trials)


async def _count_failures(state: State, trials: Trials) -> State:
    """Settle the untried checks that have failed, which takes no run. The others await tracing."""
    untried = {check["id"] for check in state["checks"] if check["standing"] == "untried"}
    failures = (r for draft in state["drafts"] for r in draft["checks"] if really_fails(r))
    return await with_standings(
        state, untried.intersection(r["check_id"] for r in failures), trials
    )


async def _run(draft: Draft, state: State, trials: Trials) -> Draft:
    if draft["execution"] is None:
        draft = _twin_of(draft, state) or await run_users_tests(draft, trials)
    checks = unrun_checks(draft, state["checks"])
    results = await asyncio.gather(*(run_check(draft, check, trials) for check in checks))
    return {**draft, "checks": [*draft["checks"], *results]}


def _twin_of(draft: Draft, state: State) -> Draft | None:
    """`draft` with the results of an equal one. Under `paper` a revision may repeat a draft."""
    for other in state["drafts"]:
        if (other["code"], other["diff"]) == (draft["code"], draft["diff"]) and other["execution"]:
            return draft | {
                "execution": other["execution"],
                "checks": other["checks"],
                "suite": other["suite"],
                "reach": other["reach"],
            }
    return None

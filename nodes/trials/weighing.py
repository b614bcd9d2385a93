"""What is learnt of a draft once every check has run: reach, strength and repeatability."""

import asyncio
from collections.abc import Collection

from indict.nodes.rules.reading import assess_all
from indict.nodes.trials.protocol import Trials
from indict.nodes.trials.reach import measure
from indict.nodes.trials.repeats import repeat_proofs
from indict.nodes.trials.standing import settle_check
from indict.schema.result import Draft
from indict.schema.state import State


async def weigh(state: State, index: int, trials: Trials, new: Collection[str] = ()) -> State:
    """`state` with the evidence on one draft weighed. `new` are the checks that have just run."""
    state = await _measured(state, index, trials)
    # A check that turns out not to be real leaves its goals to the others.
    state = await _measured(await with_standings(state, new, trials), index, trials)

    assessments = assess_all(state)
    drafts = await repeat_proofs(
        assessments[index], assessments, trials, state["request"]["tests"] or ""
    )
    varied = {
        result["check_id"]
        for before, after in zip(state["drafts"], drafts, strict=True)
        for old, result in zip(before["checks"], after["checks"], strict=True)
        if result["check_id"] and old["outcome"] != result["outcome"]
    }
    return await with_standings({**state, "drafts": drafts}, varied, trials)


async def _measured(state: State, index: int, trials: Trials) -> State:
    drafts: list[Draft] = list(state["drafts"])
    drafts[index] = await measure(drafts[index], state["checks"], trials, state["request"])
    return {**state, "drafts": drafts}


async def with_standings(state: State, ids: Collection[str], trials: Trials) -> State:
    language, drafts = state["request"]["language"], state["drafts"]
    settled = await asyncio.gather(
        *(settle_check(c, drafts, trials, language) for c in state["checks"] if c["id"] in ids)
    )
    by_id = {check["id"]: check for check in settled}
    return {**state, "checks": [by_id.get(check["id"], check) for check in state["checks"]]}

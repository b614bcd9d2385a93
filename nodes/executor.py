"""The executor runs every check on every cleared draft, each pair once."""

import asyncio

from indict.nodes.briefing.transcript import observations
from indict.nodes.rules.checks import unrun_checks
from indict.nodes.rules.reading import assess, outstanding
from indict.nodes.runtime.confirmation import confirm
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.services import Services
from indict.nodes.trials import Trials, trials_for
from indict.nodes.trials.allegations import try_allegations
from indict.nodes.trials.repeats import run_check, run_users_tests
from indict.nodes.trials.weighing import weigh
from indict.schema.result import Draft
from indict.schema.state import State, Update, is_reviewing


async def executor(state: State, services: Services, trials: Trials | None = None) -> Update:
    state = _with_own_checks_on_the_base(state)
    pending, checks = outstanding(state), state["checks"]
    if not pending:
        return {}
    new = {c["id"]: c["code"] for i in pending for c in unrun_checks(state["drafts"][i], checks)}
    confirm(state, pending, list(new.values()))

    trials = trials or trials_for(state, services)
    ran = await asyncio.gather(*(_run(state["drafts"][index], state, trials) for index in pending))
    drafts = list(state["drafts"])
    for index, draft in zip(pending, ran, strict=True):
        drafts[index] = draft
    state = trials.settled({**state, "drafts": drafts})
    if is_reviewing(state):
        state = await try_allegations(state, services, trials)
    else:
        state = await weigh(state, pending[-1], trials, new)
    for index in pending:
        emit("execution", observations(assess(state, index)), draft=index)
    learned = {"background": state["background"]} if services.workspace else {}
    return {"drafts": state["drafts"], "checks": state["checks"], **learned}


def _with_own_checks_on_the_base(state: State) -> State:
    """A cleared draft's own tests run on the base too, where a failure is a proof."""
    base, *later = state["drafts"]
    own = [name for draft in later if draft["cleared"] for name in draft["own_checks"]]
    base = {**base, "own_checks": list(dict.fromkeys(own))}
    return {**state, "drafts": [base, *later]}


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

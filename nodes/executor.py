"""The executor runs every check and probe on every cleared draft, each pair once."""

from collections.abc import Sequence

from indict.nodes.briefing.observations import observations
from indict.nodes.rules.checks import unrun_checks
from indict.nodes.rules.reading import assess, due_probes, outstanding
from indict.nodes.runtime.confirmation import confirm
from indict.nodes.runtime.events import emit
from indict.nodes.runtime.services import Services
from indict.nodes.trials import Trials, trials_for
from indict.nodes.trials.allegations import try_allegations
from indict.nodes.trials.facing import face_attacks, face_checks, face_probes, unattacked
from indict.nodes.trials.weighing import weigh
from indict.schema.state import State, Update, is_reviewing


async def executor(
    state: State, services: Services, trials: Trials | None = None, ran: Sequence[int] = ()
) -> Update:
    """`ran` are drafts whose tests the caller has run by itself, with the rest still to do."""
    state = _with_own_checks_on_the_base(state)
    pending, checks = sorted({*outstanding(state), *unattacked(state), *ran}), state["checks"]
    if not pending:
        return {}
    new = {c["id"]: c["code"] for i in pending for c in unrun_checks(state["drafts"][i], checks)}
    probes = {probe["id"]: probe["code"] for index in pending for probe in due_probes(state, index)}
    confirm(state, pending, [*new.values(), *probes.values()])

    trials = trials or trials_for(state, services)
    state = await face_checks(state, trials)
    state = await face_probes(await face_attacks(state, pending, trials, services), trials)
    if is_reviewing(state):
        state = await try_allegations(state, services, trials)
    else:
        found = [check["id"] for check in state["checks"][len(checks) :]]
        state = await weigh(state, pending[-1], trials, [*new, *found])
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

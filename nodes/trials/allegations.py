"""Trying the checks of a review: does each run the code that it accuses, and fail every time?"""

import asyncio
from copy import deepcopy

from indict.nodes.drafting.files import working_tree
from indict.nodes.runtime.services import Services
from indict.nodes.trials.protocol import Subject, Trials
from indict.nodes.trials.repeats import repeat
from indict.nodes.trials.subjects import source_file
from indict.nodes.trials.tracing import Tracer
from indict.nodes.trials.weighing import with_standings
from indict.schema.reach import Reach, Trace
from indict.schema.result import Check, Draft
from indict.schema.state import State
from indict.tools.runners import is_test_file

_MOST_STORED = 300


async def try_allegations(state: State, services: Services, trials: Trials) -> State:
    *earlier, draft = state["drafts"]
    checks = {check["id"]: check for check in state["checks"]}
    empty = Reach(goals=[], unmeasured=[], gutted=[], holders={}, traces={})
    reach = deepcopy(draft["reach"]) or empty
    new = [
        checks[key]
        for result in draft["checks"]
        if (key := result["check_id"]) and key not in reach["traces"]
        if result["outcome"] in ("passed", "failed")
    ]
    if new:
        tracer = Tracer(await asyncio.to_thread(_accused, state, services), draft, trials)
        traces = await asyncio.gather(*(_trace(tracer, check) for check in new))
        reach["traces"].update(zip((check["id"] for check in new), traces, strict=True))
    drafts: list[Draft] = [*earlier, {**draft, "reach": reach}]

    harmful = {r["check_id"] for r in draft["checks"] if r["check_id"] and r["outcome"] == "failed"}
    wanted: dict[tuple[int, str | None], list[str]] = {
        (index, result["check_id"]): [result["name"]]
        for index, one in enumerate(drafts)
        for result in one["checks"]
        if result["check_id"] in harmful and result["outcome"] == "failed" and result["started"]
        if "runs" not in result
    }
    drafts = await repeat(wanted, drafts, state["checks"], trials)
    unsettled = [key for key, check in checks.items() if "trouble" not in check]
    return await with_standings({**state, "drafts": drafts}, unsettled, trials)


def _accused(state: State, services: Services) -> Subject:
    """The files under review, and any other that a flaw names."""
    paths = [span["path"] for span in state["background"]["assignment"]["spans"]]
    paths += [allegation["path"] for allegation in state["progress"].get("allegations", [])]
    tree = working_tree(state, services)
    code = (path for path in dict.fromkeys(paths) if not is_test_file(path, tree))
    return Subject([source_file(path, None, tree.read(path)) for path in code])


async def _trace(tracer: Tracer, check: Check) -> Trace:
    tests, visits = await tracer.run(check)
    began = any(test["started"] for test in tests) and tracer.functions
    return Trace(
        ran=list(visits)[:_MOST_STORED],
        succeeded=[],
        unsure=[],
        shapes={},
        noticed={},
        has_other_values=False,
        failure="" if began or visits else "The code could not be traced.",
    )

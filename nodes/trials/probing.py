"""Driving a probe on a draft. A failing input becomes a check, and a new answer a difference."""

import asyncio
from dataclasses import replace

from indict.nodes.rules.moves import new_check
from indict.nodes.rules.probes import NEVER_REACHES
from indict.nodes.trials.protocol import Trials
from indict.nodes.trials.tracing import Tracer
from indict.schema.critique import NewCheck
from indict.schema.probe import Difference, Probe, ProbeRun
from indict.schema.result import Check, Draft
from indict.schema.state import State, plan_of
from indict.schema.text import one_line, shorten
from indict.tools.probes import Fuzzed, Target, check_for, compare, fuzz, read_probe, shown

_MOST_DIFFERENCES = 8
_MOST_TRACED = 200
_NO_TIME = "No time was given to fuzzing. Raise --fuzz-seconds."


async def drive(state: State, index: int, probe: Probe, trials: Trials) -> State:
    """`state` with the probe's run on one draft, and with the check that it found, still unrun."""
    draft, plan = state["drafts"][index], plan_of(state)
    target, subject = await trials.probe_target(draft, probe), await trials.subject(draft)
    seeds = [seed.encode() for seed in probe["seeds"]] + read_probe(target.language, probe["code"])
    found = Fuzzed("unavailable", detail=_NO_TIME)
    if plan.fuzz_seconds:
        sources = [text for file in subject.files for text in (file.new, file.old) if text]
        found = await fuzz(
            target,
            probe["code"],
            seeds,
            seconds=plan.fuzz_seconds,
            seed=plan.seed or 0,
            literals_of=sources,
        )
    is_idle, differences = await asyncio.gather(
        _is_idle(state, Tracer(subject, draft, trials), probe, found),
        _differences(state, index, probe, trials, found.corpus, seeds),
    )
    if is_idle:
        found = replace(found, outcome="broken", detail=NEVER_REACHES, failure=None)

    run = ProbeRun(
        probe_id=probe["id"],
        name=probe["name"],
        outcome=found.outcome,
        engine=found.engine,
        fallback=found.fallback,
        inputs=found.inputs,
        detail=shorten(found.detail, 1500),
    )
    drafts: list[Draft] = list(state["drafts"])
    drafts[index] = {
        **draft,
        "probe_runs": [*draft.get("probe_runs", []), run],
        "differences": [*draft.get("differences", []), *differences][:_MOST_DIFFERENCES],
    }
    checks = state["checks"]
    if found.failure is not None:
        checks = await asyncio.to_thread(_with_check, checks, target, probe, found.failure, index)
    return {**state, "drafts": drafts, "checks": checks}


async def _is_idle(state: State, tracer: Tracer, probe: Probe, found: Fuzzed) -> bool:
    """Only what a project's draft changes is traced, so a failure there stands wherever it lies."""
    if not found.corpus or (found.outcome == "failed" and state["background"]["project"]):
        return False
    harmless = [data for data in found.corpus[:_MOST_TRACED] if data != found.failure]
    batches = [harmless, [] if found.failure is None else [found.failure]]
    for inputs in filter(None, batches):
        if not await tracer.is_missed_by(probe, inputs):
            return False
    return True


async def _differences(
    state: State, index: int, probe: Probe, trials: Trials, inputs: list[bytes], seeds: list[bytes]
) -> list[Difference]:
    """Draft 0 is run only if it has run before: it passed the gate, or is the user's project."""
    base, draft = state["drafts"][0], state["drafts"][index]
    if not (index and inputs and base["execution"]):
        return []
    before, after = [await trials.probe_target(one, probe) for one in (base, draft)]
    return await compare(before, after, probe["name"], probe["code"], inputs, seeds)


def _with_check(
    checks: list[Check], target: Target, probe: Probe, data: bytes, index: int
) -> list[Check]:
    code, path = check_for(target, probe["name"], probe["code"], data)
    if any(check["code"] == code for check in checks):
        return checks
    quoted = one_line(shown(data), 60).replace("`", "\\x60")
    name = f'{probe["name"]}, on "{quoted}"'
    brief = f'{probe["code"]}\n\nIts input: "{shorten(shown(data), 300)}"'
    check = new_check(checks, probe["origin"], NewCheck(name, code, path, brief), index)
    return [*checks, {**check, "probe": probe["id"]}]

"""Which engine would drive each language's probes in a sandbox."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from indict.tools.probes.engine import Engine
from indict.tools.probes.forms import FORMS
from indict.tools.probes.fuzzing import MUTATOR
from indict.tools.probes.targets import LENT, lending
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import Box, Command, SandboxUnavailable
from indict.tools.sandbox.runner import BUILD_SECONDS


@dataclass(frozen=True)
class EngineChoice:
    engine: str
    # False for an engine that comes with its toolchain, and is not tried apart from that.
    was_tried: bool
    # Why a better engine would not run, with the remedy.
    fallback: str


async def engine_choices(sandbox: Sandbox) -> dict[str, EngineChoice]:
    """For each language that has an engine beside the mutator. It is empty without a sandbox."""
    rows = {language: form.engines for language, form in FORMS.items() if form.engines}
    engines = [engine for row in rows.values() for engine in row]
    packages = await asyncio.to_thread(lambda: [p for one in engines for p in one.packages()])
    choices = {}
    try:
        async with sandbox.hold_tests("python", "", "assert True", lending(packages)) as held:
            for language, row in rows.items():
                choices[language] = await _choice(held.box, row)
    except SandboxUnavailable:
        return {}
    return choices


async def _choice(box: Box, engines: Sequence[Engine]) -> EngineChoice:
    fallback = ""
    for engine in engines:
        if engine.trial is None:
            return EngineChoice(engine.name, False, fallback)
        done = await box.run(Command(["/bin/sh", "-c", engine.trial, LENT], BUILD_SECONDS))
        if done.exit_code == 0:
            return EngineChoice(engine.name, True, fallback)
        fallback = fallback or f"{engine.name} is not in the sandbox. {engine.remedy}"
    return EngineChoice(MUTATOR, False, fallback)

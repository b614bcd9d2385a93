"""What a probe is run on, and the test files that run it there."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from indict.schema.evidence import TestResult
from indict.schema.project import TestCommand
from indict.tools.probes.driver import FOLDER, Driver, ProbeBroken
from indict.tools.probes.form import Form, Setting
from indict.tools.probes.forms import FORMS, defines_probe
from indict.tools.project.tree import Tree
from indict.tools.runners import check_guide, place_check
from indict.tools.runners.checks import check_runner
from indict.tools.runners.running import hold_file
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxUnavailable
from indict.tools.sandbox.layout import WORK, Layout
from indict.tools.sandbox.syntax import identifiers
from indict.tools.sandbox.testing import result

# How long one input must run to be a hang. A check's default time limit is no longer.
HANG_SECONDS = 10.0
LENT = f"{FOLDER}.lent"
_START_SECONDS = 30


@dataclass(frozen=True)
class FileTarget:
    """One file, as `Sandbox.test` gets it."""

    sandbox: Sandbox
    language: str
    code: str
    # The time limit of its checks, which an input must pass to be a hang.
    timeout: float = HANG_SECONDS


@dataclass(frozen=True)
class ProjectTarget:
    """A project, whose own runner runs the probe."""

    sandbox: Sandbox
    language: str
    tree: Tree
    command: TestCommand
    timeout: float
    # Where the probe's author wants its file.
    path: str | None = None


Target = FileTarget | ProjectTarget


def form_of(target: Target) -> Form:
    form = FORMS.get(target.language)
    if form is None:
        raise SandboxUnavailable(f"Probes cannot run in {target.language}.")
    if isinstance(target, ProjectTarget) and not form.project_guide:
        raise SandboxUnavailable(
            f"Probes in {target.language} run only on a single file, and not in a project."
        )
    return form


def check_for(target: Target, name: str, code: str, data: bytes) -> tuple[str, str | None]:
    """A test file that runs the probe on `data`, and its path if the target is a project.

    This blocks.
    """
    # Go and Java share one namespace among a package's test files.
    digest = hashlib.sha256(code.encode(errors="replace") + data).hexdigest()[:4]
    setting = _setting(target, f"{identifiers([name])[0]}_{digest}")
    text = form_of(target).check(code.strip("\n"), setting, data)
    return text, _place(target, setting, text) if isinstance(target, ProjectTarget) else None


@asynccontextmanager
async def driving(
    target: Target, code: str, packages: Sequence[Path] = ()
) -> AsyncIterator[Driver]:
    """A box in which the probe is built. This raises ProbeBroken and SandboxUnavailable."""
    form = form_of(target)
    if not defines_probe(target.language, code):
        guide = form.project_guide if isinstance(target, ProjectTarget) else form.guide
        raise ProbeBroken(f"It defines no probe. {guide}")
    setting = await asyncio.to_thread(_setting, target, "indict_probe")
    harness = await asyncio.to_thread(form.harness, code, setting)
    lent = lending(packages)
    if isinstance(target, FileTarget):
        async with target.sandbox.hold_tests(target.language, target.code, harness, lent) as held:
            if held.errors is not None:
                raise ProbeBroken(f"The probe does not build.\n{held.errors}")
            yield Driver(held.box, held.run, _START_SECONDS, job=held.job)
        return
    path = await asyncio.to_thread(_place, target, setting, harness)
    tree = target.tree.changed({path: harness.encode(errors="replace")})
    async with hold_file(target.sandbox, tree, target.command, path, lent) as file:

        async def launch(prelude: str, seconds: float) -> list[TestResult]:
            run = await file.run(prelude, seconds)
            if run["outcome"] == "unavailable":
                return [result(path, "unavailable", run["note"])]
            return run["tests"] or [result(path, "failed", f"{run['note']}\n{run['output']}")]

        yield Driver(file.box, launch, target.timeout, path=path)


def lending(packages: Sequence[Path]) -> Layout:
    """Lets a box import `packages`, from the folder LENT."""
    links = {f"{WORK}/{LENT}/{path.name}": str(path) for path in packages}
    return Layout(readable=list(links.values()), links=links)


def _setting(target: Target, name: str) -> Setting:
    if isinstance(target, FileTarget):
        return Setting(name)
    runner = check_runner(target.tree, target.command, target.path)
    if runner and runner.name == "maven":
        return Setting(
            name, "junit5" if "jupiter" in check_guide(target.tree, target.command) else "junit4"
        )
    return Setting(name, runner.name if runner else "")


def _place(target: ProjectTarget, setting: Setting, text: str) -> str:
    """The author's folder, for relative imports, and a name that no other check has."""
    folder, _, file = (target.path or "").replace("\\", "/").rpartition("/")
    wanted = f"{folder or '.'}/{setting.name}.{file.rpartition('.')[2]}" if "." in file else None
    return place_check(target.tree, target.command, setting.name, text, wanted)

"""Runs a shell command in a box that holds a project."""

import asyncio
import json
import re
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from indict.schema.evidence import Outcome
from indict.tools.project.tree import Tree
from indict.tools.sandbox.backend import (
    NO_LOOPBACK,
    NO_SHARED_MEMORY,
    Backend,
    Box,
    Command,
    Completed,
    KeptBuild,
    SandboxUnavailable,
)
from indict.tools.sandbox.backends.lent_python import DESCRIBE, Interpreter, describe
from indict.tools.sandbox.layout import BOX, WORK, Layout
from indict.tools.sandbox.lending.caches import JAVA_ECHO
from indict.tools.sandbox.lending.offer import Offer
from indict.tools.sandbox.lending.python import PythonLoans, chosen_python
from indict.tools.sandbox.observations import relative
from indict.tools.sandbox.outcomes import NO_POOLS, how_it_ended
from indict.tools.sandbox.project_box import furnish
from indict.tools.sandbox.shell_job import ShellJob, ShellResult

MEMORY_MB = 4096
REPORT_BYTES = 40 * 10**6
REPORT_FILES = 10_000
# Any other file may be a setting or a header, which can change how a dependency is built.
_WARM_SUFFIXES = (".go", ".rs", ".md")

_NO_LOOPBACK = "This system gives a Landlock box no loopback network. Use --sandbox container."


@dataclass(frozen=True)
class HeldShell:
    """An open box that holds a project."""

    box: Box
    _offer: Offer

    async def run(self, command: str, timeout: float) -> ShellResult:
        argv = ["/bin/sh", "-c", 'exec /bin/sh -c "$1" 2>&1', "sh", command]
        done = await self.box.run(Command(argv, timeout, memory_mb=MEMORY_MB))
        reports, overflow = await _collect(self.box)
        root = self.box.folder.removesuffix(f"/{WORK}")
        output = relative(
            re.sub(JAVA_ECHO, "", done.stdout + done.stderr), f"{root}/{self._offer.layout.project}"
        )
        outcome, notes = _judge(done, timeout, output)
        if overflow:
            outcome = outcome if done.stopped_by else "unavailable"
            notes.append(overflow)
        elif outcome == "failed":
            notes += self._offer.warnings
        output = output.replace(root, "/box")
        return ShellResult(
            outcome, done.exit_code, output, round(done.seconds, 3), " ".join(notes), reports
        )


class Shell:
    def __init__(self, backend: Backend, python: str | None) -> None:
        self._backend = backend
        self._python = python
        self._interpreters: dict[object, tuple[Interpreter | None, Interpreter | None]] = {}
        self._loans = PythonLoans()
        self._kept: tuple[Tree, KeptBuild] | None = None

    async def lent(self, tree: Tree) -> list[str]:
        offer = await self._offer(tree)
        return [*offer.phrases, *(f"but not all: {warning}" for warning in offer.warnings)]

    async def run(self, tree: Tree, job: ShellJob) -> ShellResult:
        async with self.hold(tree, job, Layout()) as shell:
            done = await shell.run(job.command, job.timeout)
            # Projects sent as text have no root by which to tell one from another.
            if job.keeps_build and tree.root and done.exit_code is not None:
                with suppress(SandboxUnavailable):
                    kept = await shell.box.keep_build()
                    self._kept = (tree, kept) if kept else None
        return done

    @asynccontextmanager
    async def hold(self, tree: Tree, job: ShellJob, lent: Layout) -> AsyncIterator[HeldShell]:
        """The box that `job` needs, with `lent` added."""
        offer = await self._offer(tree)
        # Referring to the build keeps it on disk until this box has ended.
        build = None if job.keeps_build else self._build_for(tree)
        layout = offer.layout | Layout(
            earlier=build.root() if build else None,
            files={f"{WORK}/scratch/{path}": data for path, data in job.scratch.items()},
            folders=[f"{WORK}/scratch", f"{WORK}/reports"],
            env={
                "INDICT_SCRATCH": f"{BOX}/{WORK}/scratch",
                "INDICT_REPORTS": f"{BOX}/{WORK}/reports",
            },
        )
        async with self._backend.open({}, [], layout | lent) as box:
            yield HeldShell(box, offer)

    def _build_for(self, tree: Tree) -> KeptBuild | None:
        """The kept build, if it is this project's and only source files have changed since."""
        if self._kept is None:
            return None
        base, build = self._kept
        if replace(base, changes={}) != replace(tree, changes={}):
            return None
        changed = base.changes.items() ^ tree.changes.items()
        return build if all(path.endswith(_WARM_SUFFIXES) for path, _ in changed) else None

    async def _offer(self, tree: Tree) -> Offer:
        if tree.root not in self._interpreters:
            self._interpreters[tree.root] = await self._find_interpreters(tree)
        lender, foreign = self._interpreters[tree.root]
        can_borrow = self._backend.name != "e2b"
        return await asyncio.to_thread(
            furnish, tree, lender, foreign, self._loans, can_borrow=can_borrow
        )

    async def _find_interpreters(self, tree: Tree) -> tuple[Interpreter | None, Interpreter | None]:
        """The host's Python whose packages are lent, and the image's that runs them."""
        lender = None
        if self._backend.name != "e2b":
            lender = await asyncio.to_thread(chosen_python, self._python, tree.root)
        if self._backend.name == "landlock":
            return lender or await asyncio.to_thread(describe, sys.executable), None
        async with self._backend.open({}, ["python3"]) as box:
            done = await box.run(Command(["python3", "-c", DESCRIBE], 60))
        try:
            return lender, Interpreter(**json.loads(done.stdout))
        except (ValueError, TypeError):
            raise SandboxUnavailable(
                "The sandbox's python3 does not work; run `indict doctor`."
            ) from None


async def _collect(box: Box) -> tuple[dict[str, bytes], str]:
    """The reports, smallest first and as far as they fit, and what was left out."""
    sizes = await box.sizes("reports", REPORT_FILES + 1)
    reports, room = {}, REPORT_BYTES
    for name in sorted(sizes, key=sizes.__getitem__)[:REPORT_FILES]:
        reports[name] = await box.read(f"reports/{name}", min(sizes[name], room)) or b""
        room -= len(reports[name])
    if len(sizes) <= REPORT_FILES and sum(sizes.values()) <= REPORT_BYTES:
        return reports, ""
    return reports, (
        f"Its reports were cut at {REPORT_BYTES // 10**6} MB or {REPORT_FILES:,} files. "
        "Run fewer tests with --test-command."
    )


def _judge(done: Completed, timeout: float, output: str) -> tuple[Outcome, list[str]]:
    if done.exit_code == 0:
        return "ok", []
    if done.stopped_by or (done.exit_code or 0) < 0:
        outcomes: dict[str | None, Outcome] = {"time": "timeout", "memory": "out_of_memory"}
        return outcomes.get(done.stopped_by, "failed"), [how_it_ended(done, timeout)]
    wants = {NO_LOOPBACK: _NO_LOOPBACK, NO_SHARED_MEMORY: NO_POOLS}
    return "failed", [note for sign, note in wants.items() if re.search(sign, output)]

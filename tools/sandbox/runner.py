"""The sandbox as the rest of indict sees it: code goes in, and what happened comes out."""

import asyncio
import copy
import re
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

from indict.schema.evidence import Execution, TestResult
from indict.tools.project.tree import Tree
from indict.tools.sandbox.backend import (
    NO_SHARED_MEMORY,
    Backend,
    Box,
    Command,
    Completed,
    MissingProgram,
    SandboxConfig,
    SandboxUnavailable,
)
from indict.tools.sandbox.backends import choose_backend
from indict.tools.sandbox.languages import TOOLCHAINS
from indict.tools.sandbox.layout import WORK, Layout
from indict.tools.sandbox.lending.node import copy_node_modules, lend_node_modules, package_names
from indict.tools.sandbox.observations import first_errors, relative, with_assertion
from indict.tools.sandbox.outcomes import (
    NO_NETWORK,
    NO_POOLS,
    failed_build,
    finished_run,
    needed_network,
    tried_out,
    unavailable,
)
from indict.tools.sandbox.shell import HeldShell, Shell
from indict.tools.sandbox.shell_job import ShellJob, ShellResult
from indict.tools.sandbox.slots import Slots, cores
from indict.tools.sandbox.sources import defined_names
from indict.tools.sandbox.testing import result, run_all, run_each
from indict.tools.sandbox.toolchain import (
    HARNESS,
    WHOLE_FILE,
    Job,
    Outline,
    Project,
    Source,
    Toolchain,
)

BUILD_SECONDS = 120
BUILD_MEMORY_MB = 2048
# Starting pytest or a JVM is not the tests' time.
HARNESS_SECONDS = 1
# Traced code appends its marks to the file that this variable names.
MARKS_VARIABLE = "INDICT_MARKS"
MARKS_LIMIT = 4_000_000
_MARKS = f"{HARNESS}/marks"
_TURNED_OFF = "The sandbox is turned off. Use --sandbox auto to run code."

# Time limits are on the clock, so more jobs than cores would time out code that is fine.
_SLOTS = Slots(max(2, cores()))


@dataclass(frozen=True)
class Abilities:
    """What can be run here in one language, in words for a prompt."""

    # The backend's name, or "none".
    sandbox: str
    # Why this language cannot run here, with the remedy.
    problem: str | None
    toolchain: str
    packages: tuple[str, ...]
    check_guide: str


@dataclass(frozen=True)
class HeldTests:
    """A test file that is built, in a box that stays open so that it can run many times."""

    box: Box
    job: Job
    # Why it did not build, if it did not.
    errors: str | None
    _toolchain: Toolchain
    _source: Source
    _tests: str
    _names: Sequence[str]

    async def run(self, prelude: str, timeout: float) -> list[TestResult]:
        """Run the tests. `prelude` is run first, by the shell that becomes each process."""
        shell = ["/bin/sh", "-c", f'{prelude}\nexec "$@"', "sh"]
        job = replace(self.job, run=[*shell, *(self.job.run or ())])
        run = run_all if self._toolchain.collects else run_each
        launch = partial(_run, self.box, job, timeout)
        results = await run(self.box, launch, job, self._names, timeout)
        return [_explained(one, self._toolchain, self._source, self._tests) for one in results]


class Sandbox:
    """Builds, runs and tests code. What cannot be run is `unavailable`, never an exception."""

    def __init__(self, config: SandboxConfig, project: Project | None = None) -> None:
        self._config = config
        self._project = project
        self._backend: Backend | None = None
        self._abilities: dict[str, Abilities] = {}
        self._chosen: dict[str, Toolchain] = {}
        self._shell: Shell | None = None

    def with_files(self, files: Mapping[str, bytes], draft_path: str) -> "Sandbox":
        """The same sandbox with more files around the draft, which lies at `draft_path`."""
        around, extended = self._project or Project(None, {}), copy.copy(self)
        extended._project = replace(around, draft_path=draft_path, files={**around.files, **files})
        return extended

    async def name(self) -> tuple[str, str | None]:
        """The backend's name or "none", and why it cannot run projects, with the remedy."""
        try:
            async with self._turn() as backend:
                return backend.name, None
        except SandboxUnavailable as error:
            return "none", str(error)

    async def lent(self, tree: Tree) -> list[str]:
        """What a project's box borrows from this machine, in short phrases."""
        try:
            async with self._turn() as backend:
                return await self._shell_of(backend).lent(tree)
        except SandboxUnavailable:
            return []

    async def run_shell(self, tree: Tree, job: ShellJob) -> ShellResult:
        """Run a command in a new box that holds the tree's files, with its dependencies lent."""
        try:
            async with self._turn() as backend:
                return await self._shell_of(backend).run(tree, job)
        except SandboxUnavailable as error:
            return ShellResult("unavailable", None, "", 0.0, str(error))

    @asynccontextmanager
    async def hold_shell(self, tree: Tree, job: ShellJob, lent: Layout) -> AsyncIterator[HeldShell]:
        """A box like that of `run_shell`, kept open. Unlike that, it raises SandboxUnavailable.

        The box also gets `lent`, if the backend can borrow.
        """
        async with (
            self._turn() as backend,
            self._shell_of(backend).hold(tree, job, _if_able(backend, lent)) as shell,
        ):
            yield shell

    @asynccontextmanager
    async def hold_tests(
        self, language: str, code: str, tests: str, lent: Layout
    ) -> AsyncIterator[HeldTests]:
        """A box like that of `test`, kept open. Unlike that, it raises SandboxUnavailable.

        The box also gets `lent`, if the backend can borrow.
        """
        toolchain, tests = await self._toolchain(language), _encodable(tests)
        names = (await asyncio.to_thread(toolchain.outline, tests)).tests or [WHOLE_FILE]
        source, errors = self._source(toolchain, code), None
        job = await asyncio.to_thread(toolchain.tests, source, tests)
        async with self._open(toolchain, _files(source, job), lent) as box:
            if failure := await _build(box, job):
                built = await asyncio.to_thread(failed_build, failure, toolchain, source, tests)
                if built["outcome"] == "unavailable":
                    raise SandboxUnavailable(built["note"])
                errors = built["stderr"]
            yield HeldTests(box, job, errors, toolchain, source, tests, names)

    async def abilities(self, language: str) -> Abilities:
        if known := self._abilities.get(language):
            return known
        title, guide, packages, problem = "", "", [], None
        try:
            toolchain = await self._toolchain(language)
            title, guide = toolchain.title.replace(" {version}", ""), toolchain.check_guide
            async with self._open(toolchain, {}) as box:
                done = await box.run(Command(toolchain.probe, BUILD_SECONDS))
            output = f"{done.stdout}\n{done.stderr}"
            version = re.search(r"\d+\.\d+(\.\d+)?", output)
            if done.exit_code != 0 or not version:
                cause = " ".join(first_errors(output, 200).split())
                raise SandboxUnavailable(
                    toolchain.lacks(output, self._source(toolchain, ""), "")
                    or f"{toolchain.programs[0]} does not work in the sandbox ({cause}). "
                    "Run `indict doctor`."
                )
            title = toolchain.title.format(version=version[0])
            packages = re.findall(r"^package (\S+)$", output, re.MULTILINE)
            if self._backend:
                packages += (await self._node_packages(toolchain, self._backend))[1]
        except SandboxUnavailable as error:
            problem = str(error)
        name = self._backend.name if self._backend else "none"
        abilities = Abilities(name, problem, title, tuple(packages), guide)
        # A problem may be mended while a server runs, so it is looked at again.
        if problem is None:
            self._abilities[language] = abilities
        return abilities

    async def execute(self, language: str, code: str, *, timeout: float) -> Execution:
        """Build `code` and run it, with no input and no arguments."""
        try:
            toolchain = await self._toolchain(language)
            source = self._source(toolchain, code)
            job = await asyncio.to_thread(toolchain.program, source)
            async with self._open(toolchain, _files(source, job)) as box:
                if failure := await _build(box, job):
                    return await asyncio.to_thread(failed_build, failure, toolchain, source, "")
                if job.run is None:
                    note = "It builds, and has no main to run."
                    return {**unavailable(note), "outcome": "ok", "exit_code": 0}
                done = await _run(box, job, timeout, {})
        except SandboxUnavailable as error:
            return unavailable(str(error))
        return finished_run(done, toolchain, source, timeout)

    async def test(
        self, language: str, code: str, tests: str, *, timeout: float
    ) -> list[TestResult]:
        """Run `tests` on `code`. The list is never empty."""
        return await self._test(language, code, tests, timeout, lambda _, code: code)

    async def trace(
        self, language: str, code: str, tests: str, *, timeout: float
    ) -> tuple[list[TestResult], bytes]:
        """Run `tests` on code that is traced already, and also give the marks that it wrote."""
        marks = bytearray()
        results = await self._test(
            language, code, tests, timeout, lambda _, code: code, marks=marks
        )
        return results, bytes(marks)

    async def test_stub(
        self, language: str, code: str, tests: str, *, timeout: float
    ) -> list[TestResult]:
        """Run `tests` on code that has the names and signatures of `code`, and does nothing."""
        return await self._test(language, code, tests, timeout, lambda row, code: row.stub(code))

    async def try_out(self, language: str, code: str, snippet: str, *, timeout: float) -> Execution:
        """Run a snippet for its output. One that uses `code` is built as a test of it would be."""
        if not await asyncio.to_thread(_uses, language, snippet, code):
            return await self.execute(language, snippet, timeout=timeout)
        runs: list[Completed] = []
        results = await self._test(language, code, snippet, timeout, lambda _, code: code, runs)
        return tried_out(results, runs)

    async def _test(
        self,
        language: str,
        code: str,
        tests: str,
        timeout: float,
        subject: Callable[[Toolchain, str], str],
        runs: list[Completed] | None = None,
        marks: bytearray | None = None,
    ) -> list[TestResult]:
        names: Sequence[str] = [WHOLE_FILE]
        try:
            toolchain = await self._toolchain(language)
            tests = _encodable(tests)
            outline = await asyncio.to_thread(toolchain.outline, tests)
            names = outline.tests or names
            if not outline.tests and not outline.error:
                return _never_called(outline) or [result(WHOLE_FILE, "skipped", "It has no test.")]
            code = await asyncio.to_thread(subject, toolchain, _encodable(code))
            source = self._source(toolchain, code)
            job = await asyncio.to_thread(toolchain.tests, source, tests)
            async with self._open(toolchain, _files(source, job)) as box:
                if failure := await _build(box, job):
                    built = await asyncio.to_thread(failed_build, failure, toolchain, source, tests)
                    if built["outcome"] == "unavailable":
                        raise SandboxUnavailable(built["note"])
                    return [result(name, "failed", built["stderr"]) for name in names]
                run = run_all if toolchain.collects else run_each

                async def launch(env: Mapping[str, str]) -> Completed:
                    if marks is not None:
                        env = {**env, MARKS_VARIABLE: f"{box.folder}/{_MARKS}"}
                    done = await _run(box, job, timeout + HARNESS_SECONDS, env)
                    if runs is not None:
                        runs.append(done)
                    return done

                results = await run(box, launch, job, names, timeout)
                if marks is not None:
                    marks += await box.read(_MARKS, MARKS_LIMIT) or b""
        except SandboxUnavailable as error:
            return [result(name, "unavailable", str(error)) for name in names]
        return [_explained(one, toolchain, source, tests) for one in results] + _never_called(
            outline
        )

    async def _toolchain(self, language: str) -> Toolchain:
        """The language's row or its fallback. The choice stands, since prompts tell of it."""
        if language not in TOOLCHAINS:
            raise SandboxUnavailable(f"The sandbox does not run {language}.")
        row = TOOLCHAINS[language]
        if row.fallback and language not in self._chosen:
            for candidate in (row, row.fallback):
                try:
                    async with self._turn() as backend, backend.open({}, candidate.programs):
                        return self._chosen.setdefault(language, candidate)
                except MissingProgram:
                    continue
                except SandboxUnavailable:
                    break
        return self._chosen.get(language, row)

    def _source(self, toolchain: Toolchain, code: str) -> Source:
        project = self._project or Project(toolchain.file, {})
        path = project.draft_path or toolchain.file
        replaced = (path, project.tests_path)
        return Source(
            code=_encodable(code),
            path=PurePosixPath(path),
            others={path: data for path, data in project.files.items() if path not in replaced},
            tests_path=PurePosixPath(project.tests_path) if project.tests_path else None,
        )

    async def _node_packages(
        self, toolchain: Toolchain, backend: Backend
    ) -> tuple[Layout | None, list[str]]:
        """How a single file's box gets the node_modules around it, and the packages in them."""
        project = self._project
        if not (project and project.node_modules and "node" in toolchain.programs):
            return None, []
        found = project.node_modules
        if backend.name == "e2b":
            layout = await asyncio.to_thread(copy_node_modules, found, WORK)
        else:
            layout = (await asyncio.to_thread(lend_node_modules, found, project.root, WORK)).layout
        return layout, await asyncio.to_thread(package_names, found) if layout else []

    def _shell_of(self, backend: Backend) -> Shell:
        self._shell = self._shell or Shell(backend, self._config.python)
        return self._shell

    @asynccontextmanager
    async def _open(
        self, toolchain: Toolchain, files: Mapping[str, bytes], lent: Layout | None = None
    ) -> AsyncIterator[Box]:
        try:
            async with self._turn() as backend:
                layout, _ = await self._node_packages(toolchain, backend)
                if lent and lent.borrowed():
                    layout = (layout or Layout()) | _if_able(backend, lent)
                async with backend.open(files, toolchain.programs, layout) as box:
                    yield box
        except MissingProgram as error:
            remedy = f"Install it ({toolchain.install}), or use a sandbox image that has it."
            raise SandboxUnavailable(f"{error}. {remedy}") from error

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[Backend]:
        """Waits for a free slot, and tells a fault of the system as one of the sandbox."""
        if self._config.backend == "none":
            raise SandboxUnavailable(_TURNED_OFF)
        async with _SLOTS.hold():
            try:
                if self._backend is None:
                    self._backend = await choose_backend(self._config)
                yield self._backend
            except OSError as error:
                raise SandboxUnavailable(
                    f"The sandbox failed: {error.strerror or error}. Run `indict doctor`."
                ) from error


def _if_able(backend: Backend, lent: Layout) -> Layout:
    return Layout() if backend.name == "e2b" else lent


def _uses(language: str, snippet: str, code: str) -> bool:
    borrowed = defined_names(language, code) - defined_names(language, snippet)
    return not {"solution", *borrowed}.isdisjoint(re.findall(r"\w+", snippet))


def _encodable(text: str) -> str:
    """A model's JSON can hold lone surrogates, which neither a file nor a parser takes."""
    return text.removeprefix("\ufeff").encode(errors="replace").decode()


def _files(source: Source, job: Job) -> dict[str, bytes]:
    own = {path: text.encode() for path, text in job.files.items()}
    # The harness's folder must exist, for builds and reports to be written to it.
    return {**source.others, **own, f"{HARNESS}/.keep": b""}


async def _build(box: Box, job: Job) -> Completed | None:
    """The step that failed, if one did."""
    for argv in job.build:
        done = await box.run(Command(argv, BUILD_SECONDS, job.env, BUILD_MEMORY_MB))
        if done.exit_code and re.search(job.retry[0], done.stderr):
            argv = [*argv, job.retry[1]]
            done = await box.run(Command(argv, BUILD_SECONDS, job.env, BUILD_MEMORY_MB))
        if done.exit_code != 0:
            return _without_folder(done, box)
    return None


async def _run(box: Box, job: Job, timeout: float, env: Mapping[str, str]) -> Completed:
    argv = [part.replace("@TEST@", env.get("INDICT_TEST", "")) for part in job.run or ()]
    return _without_folder(await box.run(Command(argv, timeout, {**job.env, **env})), box)


def _without_folder(done: Completed, box: Box) -> Completed:
    stdout, stderr = relative(done.stdout, box.folder), relative(done.stderr, box.folder)
    return replace(done, stdout=stdout, stderr=stderr)


def _never_called(outline: Outline) -> list[TestResult]:
    return [result(name, "skipped", "Nothing calls this function.") for name in outline.uncalled]


def _explained(test: TestResult, toolchain: Toolchain, source: Source, tests: str) -> TestResult:
    """`test` with the cause of its failure, or `unavailable` if the cause is the sandbox."""
    if test["outcome"] != "failed":
        return test
    if lacking := toolchain.lacks(test["detail"], source, tests):
        return result(test["name"], "unavailable", lacking)
    if re.search(NO_SHARED_MEMORY, test["detail"]):
        return result(test["name"], "unavailable", NO_POOLS)
    # A draft that connects in the middle of a test may be showing the very flaw under test.
    if needed_network(test, source.code, tests):
        return result(test["name"], "unavailable", NO_NETWORK)
    return {**test, "detail": with_assertion(test["detail"], tests)}

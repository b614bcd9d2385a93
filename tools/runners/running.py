"""Running a test command in the sandbox, and believing only what its runner reports."""

import asyncio
import re
import shlex
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from indict.schema.evidence import Outcome, TestResult
from indict.schema.project import TestCommand, TestRun
from indict.schema.text import shorten
from indict.tools.project.tree import Tree
from indict.tools.runners.commands import runner_for_file
from indict.tools.runners.known import RUNNERS
from indict.tools.runners.reading import beneath, ignored_note, joined
from indict.tools.runners.results import WHOLE_RUN, result
from indict.tools.runners.runner import Ended, Launch, Reading, Runner, hook
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import Box, SandboxUnavailable
from indict.tools.sandbox.layout import Layout
from indict.tools.sandbox.observations import OUTPUT_LIMIT, relative
from indict.tools.sandbox.runner import MARKS_LIMIT, MARKS_VARIABLE
from indict.tools.sandbox.shell import HeldShell
from indict.tools.sandbox.shell_job import ShellJob, ShellResult

_MARKS = "marks"
_ASK_FOR_MARKS = f'export {MARKS_VARIABLE}="$INDICT_REPORTS/{_MARKS}"\n'
_COLOUR = re.compile(r"(\x1b|\\u001b)\[[0-9;]*[A-Za-z]")
_NOT_FOUND = re.compile(r"([^\s:]+): (?:command )?(?:not found|No such file or directory)$", re.M)
_REMEDIES = (
    (
        re.compile(r"py\.?test|python[\d.]*|coverage"),
        "Name a virtualenv that has it with --python, or give another --test-command.",
    ),
    (
        re.compile(r"_?mocha|jest|vitest|tape|nyc|c8|tsc|tsx|eslint|cross-env|react-scripts"),
        "Run `npm install` in the project, or give another --test-command.",
    ),
)


async def run_tests(
    sandbox: Sandbox,
    tree: Tree,
    command: TestCommand,
    *,
    timeout: float,
    only: Sequence[str] = (),
    keeps_build: bool = False,
) -> TestRun:
    """Run a project's tests, or just those in the files and folders that `only` names.

    With `keeps_build`, later runs start with this one's build. It is for the untouched project.
    """
    run, _ = await _run(sandbox, tree, command, timeout, only, keeps_build=keeps_build)
    return run


async def trace_tests(
    sandbox: Sandbox, tree: Tree, command: TestCommand, *, timeout: float, only: Sequence[str] = ()
) -> tuple[TestRun, bytes]:
    """Run the tests of a project whose files are traced already, and also give their marks."""
    return await _run(sandbox, tree, command, timeout, only, prelude=_ASK_FOR_MARKS)


@dataclass(frozen=True)
class HeldFile:
    """A project's test file, in a box that stays open so that its build serves many runs."""

    _shell: HeldShell
    _job: ShellJob
    _tree: Tree
    _runner: Runner
    _command: str
    _path: str

    @property
    def box(self) -> Box:
        return self._shell.box

    async def run(self, prelude: str, timeout: float) -> TestRun:
        """Run the file. `prelude` is run first, by the shell that becomes the command."""
        lines = ('rm -f "$INDICT_REPORTS"/*', prelude, self._job.command)
        done = await self._shell.run("\n".join(lines), timeout)
        return await asyncio.to_thread(
            _interpret, self._tree, self._runner, self._command, [self._path], done
        )


@asynccontextmanager
async def hold_file(
    sandbox: Sandbox, tree: Tree, command: TestCommand, path: str, lent: Layout
) -> AsyncIterator[HeldFile]:
    """A box in which to run one test file, with `lent` added. This raises SandboxUnavailable."""
    runner, text, files = await asyncio.to_thread(_choose, tree, command, [path])
    if runner is None:
        raise SandboxUnavailable(_no_runner(path))
    launch = await asyncio.to_thread(runner.launch, tree, text, files)
    job = _job(launch, files, 0, keeps_build=False)
    async with sandbox.hold_shell(tree.changed(launch.changes), job, lent) as shell:
        yield HeldFile(shell, job, tree, runner, text, path)


def _no_runner(path: str) -> str:
    return f"No known test runner runs {path}. Give a --test-command that starts one."


async def _run(
    sandbox: Sandbox,
    tree: Tree,
    command: TestCommand,
    timeout: float,
    only: Sequence[str],
    *,
    keeps_build: bool = False,
    prelude: str = "",
) -> tuple[TestRun, bytes]:
    runner, text, files = await asyncio.to_thread(_choose, tree, command, only)
    if only and runner is None:
        return _without_tests("unavailable", _no_runner(only[0])), b""
    if only and not files:
        return _without_tests("failed", f"There is no test file at {only[0]}."), b""
    launch = await asyncio.to_thread(runner.launch, tree, text, files) if runner else Launch(text)
    boxed = tree.changed(launch.changes) if launch.changes else tree
    launch = replace(launch, prelude=prelude + launch.prelude)
    done = await sandbox.run_shell(boxed, _job(launch, files, timeout, keeps_build))
    reports = dict(done.reports)
    marks = reports.pop(_MARKS, b"")[:MARKS_LIMIT]
    done = replace(done, reports=reports)
    return await asyncio.to_thread(_interpret, tree, runner, text, files, done), marks


def _choose(
    tree: Tree, command: TestCommand, only: Sequence[str]
) -> tuple[Runner | None, str, list[str]]:
    """The runner, the command that starts it, and the files that `only` stands for."""
    runner, text = RUNNERS.get(command["runner"]), command["command"]
    paths = [joined("", path) for path in only]
    named = [path for path in paths if path in tree]
    inside = [file for path in paths for file in beneath(tree, path)]
    if only:
        choices = (runner_for_file(tree, command, path) for path in named or inside)
        if chosen := next(filter(None, choices), None):
            runner, text = RUNNERS[chosen["runner"]], chosen["command"]
        elif named:
            runner = None
    found = [path for path in inside if runner and runner.test_files.search(path)]
    return runner, text, list(dict.fromkeys(named + found))


def _job(launch: Launch, only: Sequence[str], timeout: float, keeps_build: bool) -> ShellJob:
    scratch = {
        **launch.scratch,
        "start.sh": hook("start.sh"),
        "shim.sh": launch.shim,
        "only": "".join(f"{path}\n" for path in only).encode(errors="surrogateescape"),
    }
    lines = (
        f"shimmed={shlex.quote(' '.join(launch.shimmed))}",
        '. "$INDICT_SCRATCH/start.sh"',
        launch.prelude,
        f"exec sh -c {shlex.quote(launch.command)}",
    )
    return ShellJob("\n".join(lines), timeout, scratch, keeps_build)


def _without_tests(outcome: Outcome, note: str) -> TestRun:
    return TestRun(
        outcome=outcome,
        exit_code=None,
        output="",
        seconds=0.0,
        note=note,
        tests=[],
        is_itemized=True,
    )


def _ended(done: ShellResult, only: Sequence[str]) -> Ended:
    root, _, scratch = done.reports.get("folders", b"").decode(errors="replace").partition("\n")

    def cleaned(text: str) -> str:
        text = _COLOUR.sub("", text)
        text = text.replace(scratch.strip(), "$INDICT_SCRATCH") if scratch.strip() else text
        return relative(text, root) if root.strip("/") else text

    reports = {name: cleaned(data.decode(errors="replace")) for name, data in done.reports.items()}
    ending = done.note or f"The process ended with status {done.exit_code} before the tests did."
    return Ended(reports, cleaned(done.output), ending, only)


def _interpret(
    tree: Tree, runner: Runner | None, command: str, only: Sequence[str], done: ShellResult
) -> TestRun:
    ended = _ended(done, only).within(tree, done)
    reading = runner.read(ended) if runner else None
    tests = reading.tests if reading else []
    output = f"{reading.output}\n{ended.output}".strip() if reading else ended.output
    outcome, note = done.outcome, done.note
    if outcome == "ok" and any(test["outcome"] == "failed" for test in tests):
        outcome = "failed"
    if outcome in ("ok", "failed") and not any(test["started"] for test in tests):
        errors = "\n".join([*(test["detail"] for test in tests[:20]), shorten(output, 50_000)])
        errors = "\n".join(line[:1000] for line in errors.split("\n"))
        if runner and runner.no_tests and runner.no_tests.search(output):
            reading, tests = Reading([]), []
        elif outcome == "failed" and (missing := _missing(tree, runner, done.exit_code, errors)):
            outcome, note = "unavailable", missing
        elif outcome == "ok" and only and reading is None:
            outcome = "unavailable"
            note = f"`{command}` gave no report of its tests. Give another --test-command."
    if outcome == "unavailable":
        tests = []
    elif reading is None:
        tests = [_by_exit_status(command, done, output, started=runner is None)]
    elif not tests and outcome in ("ok", "failed"):
        note = note or "It ran no test."
    elif not tests:
        tests = [result(WHOLE_RUN, "failed", f"{output}\n{note}", started=False)]
    return TestRun(
        outcome=outcome,
        exit_code=done.exit_code,
        output=shorten(output, OUTPUT_LIMIT),
        seconds=done.seconds,
        note=note,
        tests=tests,
        is_itemized=reading is not None,
    )


def _by_exit_status(command: str, done: ShellResult, output: str, *, started: bool) -> TestResult:
    if done.outcome == "ok":
        return result(command, "passed")
    ending = done.note or f"It exited with status {done.exit_code}."
    return result(command, "failed", f"{output}\n{ending}", started=started)


def _missing(tree: Tree, runner: Runner | None, exit_code: int | None, errors: str) -> str | None:
    """What kept a command from starting, and the remedy. None if the project's code is at fault."""
    if runner and (missing := runner.find_missing(tree, errors)):
        return missing
    if exit_code == 126:
        return "The test command is not executable. Start it with `sh`, in --test-command."
    if exit_code != 127 and not re.search(r"^make.*Error 127$", errors, re.MULTILINE):
        if found := re.search(r"Missing script: .*|No rule to make target '[\w-]+'\.", errors):
            return f"{found[0].rstrip('.')}. Give another --test-command."
        return None
    program = found[1] if (found := _NOT_FOUND.search(errors)) else "A program of the test command"
    if "bin/" not in program and (note := ignored_note(tree, joined("", program))):
        return note
    name = program.rpartition("/")[2]
    remedy = next(
        (remedy for pattern, remedy in _REMEDIES if pattern.fullmatch(name)),
        "Install it, or give another --test-command.",
    )
    return f"{program} is not found in the sandbox. {remedy}"

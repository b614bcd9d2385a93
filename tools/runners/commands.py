"""Finding a project's test command, and the runner that a command starts."""

import posixpath
import re
import shlex
from itertools import islice

from indict.schema.project import TestCommand
from indict.tools.project.tree import Tree
from indict.tools.runners.invocations import invocations
from indict.tools.runners.known import DEFAULT_RUNNERS, RUNNERS, language_of
from indict.tools.runners.layout import existing_tests
from indict.tools.runners.reading import json_of, table, text_of

# `tests-only` is the name that packages give to `test` without its linting and its audit.
_TEST_SCRIPTS = ("tests-only", "test", "test:unit", "unit")


def identify_command(tree: Tree, command: str) -> TestCommand:
    """`command` with the first known runner that it starts."""
    started = (
        runner.name
        for call in invocations(tree, command)
        for runner in RUNNERS.values()
        if runner.is_started_by(tree, call)
    )
    return TestCommand(command=command, runner=next(started, ""))


def detect_command(tree: Tree) -> TestCommand | None:
    """The project's usual test command, or None if it has no tests.

    Where several are possible, as in a Python project with a package.json for its pages, the runner
    with the most test files wins.
    """
    scripts = table(json_of(tree, "package.json"), "scripts")
    candidates = [
        _script_command(tree, name)
        for name in _TEST_SCRIPTS
        if name in scripts and "no test specified" not in str(scripts[name])
    ]
    scripted = {"javascript"} if candidates else set()
    candidates += [
        TestCommand(command=command, runner=runner.name)
        for runner in RUNNERS.values()
        if runner.language not in scripted and (command := runner.detect(tree))
    ]
    if known := [command for command in candidates if command["runner"]]:
        return known[0] if len(known) == 1 else max(known, key=lambda c: _count_tests(tree, c))
    if goal := re.search(r"^(test|check) *:", text_of(tree, "Makefile"), re.MULTILINE):
        candidates.append(identify_command(tree, f"make {goal[1]}"))
    if "test" in table(json_of(tree, "composer.json"), "scripts"):
        candidates.append(TestCommand(command="composer test", runner=""))
    return next(iter(candidates), None)


def _script_command(tree: Tree, script: str) -> TestCommand:
    """A script of package.json, or its runner alone if it needs a client that a box may lack."""
    command = identify_command(tree, "npm test" if script == "test" else f"npm run {script}")
    calls = invocations(tree, command["command"])
    if command["runner"] and any(call.program in ("pnpm", "yarn") for call in calls):
        call = next(call for call in calls if RUNNERS[command["runner"]].is_started_by(tree, call))
        if not call.folder:
            return {**command, "command": shlex.join(call.words)}
    return command


def _count_tests(tree: Tree, command: TestCommand) -> int:
    """The test files in the runner's language, so that runners of one language tie."""
    language = RUNNERS[command["runner"]].language
    pattern = RUNNERS[DEFAULT_RUNNERS[language]].test_files
    return sum(1 for _ in islice(existing_tests(tree, pattern), 2000))


def default_command(tree: Tree, language: str) -> TestCommand | None:
    """How checks in `language` would run in a project that has no test command for them."""
    language = "javascript" if language == "typescript" else language
    if language not in DEFAULT_RUNNERS:
        return None
    for runner in RUNNERS.values():
        if runner.language == language and (command := runner.detect(tree)):
            return TestCommand(command=command, runner=runner.name)
    runner = RUNNERS[DEFAULT_RUNNERS[language]]
    return TestCommand(command=runner.command, runner=runner.name)


def runner_for_file(tree: Tree, command: TestCommand, path: str) -> TestCommand | None:
    """The project's command if it runs files such as `path`, else their language's default."""
    language = language_of(posixpath.splitext(path)[1])
    runner = RUNNERS.get(command["runner"])
    if runner and runner.language == language:
        return command
    return default_command(tree, language) if language else None

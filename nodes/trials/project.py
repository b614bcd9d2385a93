"""Running a draft of a project, judged by the base's tests under the project's own runner."""

import asyncio
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from indict.nodes.drafting.files import test_command
from indict.nodes.rules.regressions import (
    suite_execution,
    users_result,
)
from indict.nodes.runtime.services import Services
from indict.nodes.trials.comparison import Comparison
from indict.nodes.trials.outcomes import added_lines, excusing_variables, really_fails
from indict.nodes.trials.protocol import Subject
from indict.nodes.trials.subjects import parted_by, project_subject
from indict.nodes.trials.suite import Suite
from indict.schema.evidence import Execution, TestResult
from indict.schema.languages import language_of_path
from indict.schema.probe import Probe
from indict.schema.result import Check, CheckResult, Draft
from indict.schema.state import State, plan_of
from indict.tools.probes import ProjectTarget, Target
from indict.tools.project.editing import Editor
from indict.tools.project.overview import shipped_source
from indict.tools.project.stubs import stubbed
from indict.tools.project.tree import Changes, Tree
from indict.tools.project.workspace import Workspace
from indict.tools.runners import is_runnable_test, is_test_file, judged_changes, place_check
from indict.tools.runners.inline_tests import with_base_rust_tests

_Traced = tuple[list[TestResult], bytes]


@dataclass(frozen=True)
class _Laid:
    """A draft's files, as it would be written and as it is judged."""

    changes: Changes
    written: Tree
    judged: Tree
    # The paths whose changes the judged tree lacks, wholly or in part.
    held: list[str]


class ProjectTrials:
    def __init__(self, state: State, services: Services, workspace: Workspace) -> None:
        project, self._base = state["background"]["project"], state["drafts"][0]
        assert project is not None
        self._state, self._workspace, self._project = state, workspace, project
        seconds = self._base["execution"]["seconds"] if self._base["execution"] else None
        self._suite = Suite.of(project, plan_of(state), services, seconds)
        self._comparison = Comparison(self._suite, self._base, workspace.base)
        self._laid: dict[str, _Laid] = {}
        # For each draft, the tests that passed in each traced run of its own tests.
        self._traced_passes: dict[str, list[set[str]]] = {}
        # The traced runs of a part of the user's tests.
        self._parts: dict[Hashable, _Traced] = {}

    async def run_users_tests(self, draft: Draft) -> Draft:
        laid = await self._lay(draft)
        tests, configuration = self._touched(laid) if self._protects_tests() else ([], [])
        written = laid.written if self._project["command"] and (tests or configuration) else None
        draft = await self._comparison.judge(draft, self._for_users_tests(laid), written)
        if suite := draft["suite"]:
            suite |= {"changed_tests": tests, "changed_configuration": configuration}
        return draft

    async def run(
        self, draft: Draft, check: Check | None, swapped: Mapping[str, str] | None = None
    ) -> list[TestResult]:
        return await self._run(self._suite, draft, check, swapped or {})

    async def trace(
        self,
        draft: Draft,
        check: Check | None,
        swapped: Mapping[str, str],
        without: Collection[str] = (),
    ) -> _Traced:
        if without:
            healthy, _ = await self._parted(draft, without)
            return await self._trace(draft, check, swapped, healthy) if healthy else ([], b"")
        if check is None and (found := await self._trace_in_two(draft, swapped)):
            return found
        tests, marks = await self._trace(draft, check, swapped)
        if check and "paths" in check:
            passing = {test["name"] for test in tests if test["outcome"] == "passed"}
            self._traced_passes.setdefault(draft["diff"], []).append(passing)
        return tests, marks

    async def _trace_in_two(self, draft: Draft, swapped: Mapping[str, str]) -> _Traced | None:
        """The user's tests as two runs, if some fail on the base and the two miss no test.

        Reach will ask for the files without those tests, and then that run is made already.
        """
        known = [r for r in self._base["checks"] if r["origin"] == "user"]
        failing = [result["name"] for result in known if really_fails(result)]
        if not failing or self._project["only"] or self._project["required"]:
            return None
        if not all(parts := await self._parted(draft, failing)):
            return None
        runs = await asyncio.gather(*(self._trace(draft, None, swapped, part) for part in parts))
        tests = [test for found, _ in runs for test in found]
        is_whole = {test["name"] for test in tests} == {result["name"] for result in known}
        return (tests, b"\n".join(marks for _, marks in runs)) if is_whole else None

    async def _parted(self, draft: Draft, tests: Collection[str]) -> tuple[list[str], list[str]]:
        tree = self._for_users_tests(await self._lay(draft))
        return await asyncio.to_thread(parted_by, tests, tree, self._state)

    async def _trace(
        self,
        draft: Draft,
        check: Check | None,
        swapped: Mapping[str, str],
        only: Sequence[str] = (),
    ) -> _Traced:
        key = (draft["diff"], frozenset(swapped.items()), tuple(only))
        if only and key in self._parts:
            return self._parts[key]
        marks: list[bytes] = []
        suite = replace(self._suite, marks=marks)
        if only:
            suite = replace(suite, project={**self._project, "only": list(only), "required": []})
        traced = await self._run(suite, draft, check, swapped), b"\n".join(marks)
        if only:
            self._parts[key] = traced
        return traced

    def other_passes(self, draft: Draft, result: CheckResult) -> int:
        names, diff = set(result.get("passing", [])), draft["diff"]
        runs = [*self._traced_passes.get(diff, []), self._comparison.as_written.get(diff, set())]
        return sum(names <= passing for passing in runs) if names else 0

    async def probe_target(
        self, draft: Draft, probe: Probe, swapped: Mapping[str, str] | None = None
    ) -> Target:
        files = {path: text.encode() for path, text in (swapped or {}).items()}
        tree, path = (await self._lay(draft)).judged.changed(files), probe["path"]
        language = language_of_path(path or "") or self._state["request"]["language"]
        command, suite = test_command(self._state), self._suite
        return ProjectTarget(suite.sandbox, language, tree, command, suite.timeout, path)

    async def subject(self, draft: Draft) -> Subject:
        judged = (await self._lay(draft)).judged
        return await asyncio.to_thread(project_subject, self._state, self._workspace, judged, draft)

    async def run_on_stub(self, draft: Draft, check: Check) -> list[TestResult]:
        judged = (await self._lay(draft)).judged
        stubs = await asyncio.to_thread(self._stubs, judged, draft)
        tree = judged.changed(stubs)
        return await self._run_check(self._suite, tree, draft, check) if stubs else []

    async def try_out(self, draft: Draft, snippet: str) -> Execution:
        tree = (await self._lay(draft)).judged
        if snippet:
            command = test_command(self._state)
            path = await asyncio.to_thread(place_check, tree, command, "snippet", snippet, None)
            run = await self._suite.run_only(tree.changed({path: snippet.encode()}), [path])
        else:
            run, _ = await self._suite.run(tree)
        execution = suite_execution(run, list(map(users_result, run["tests"])), True)
        failures = [f"{t['name']}: {t['detail']}" for t in run["tests"] if t["outcome"] == "failed"]
        return {**execution, "stdout": "\n".join(failures[:3]) or run["output"]}

    def settled(self, state: State) -> State:
        return self._comparison.settled(state)

    def _protects_tests(self) -> bool:
        has_tests = any(result["origin"] == "user" for result in self._base["checks"])
        return has_tests and not self._project.get("trusts_changed_tests")

    def _for_users_tests(self, laid: _Laid) -> Tree:
        """A project that had no tests has none to protect, and its command may need the draft's."""
        return laid.judged if self._protects_tests() else laid.written

    async def _lay(self, draft: Draft) -> _Laid:
        def lay() -> _Laid:
            base = self._workspace.base
            changes = Editor.of(self._workspace, draft["edits"] or []).changes()
            judged, held = judged_changes(base, changes, self._project["command"])
            return _Laid(changes, base.changed(changes), base.changed(judged), held)

        if draft["diff"] not in self._laid:
            self._laid[draft["diff"]] = await asyncio.to_thread(lay)
        return self._laid[draft["diff"]]

    def _touched(self, laid: _Laid) -> tuple[list[str], list[str]]:
        """The base's tests that a draft changes, and the configuration that it changes or adds."""
        tests, configuration, base = [], [], self._workspace.base
        for path in laid.held:
            # Rust keeps tests inside its source files.
            is_test = path.endswith(".rs") or is_test_file(
                path, base if path in base else laid.written
            )
            if not is_test or path.endswith("conftest.py"):
                configuration.append(path)
            elif path in base:
                tests.append(path)
        return tests, configuration

    async def _run(
        self, suite: Suite, draft: Draft, check: Check | None, swapped: Mapping[str, str]
    ) -> list[TestResult]:
        laid = await self._lay(draft)
        tree = laid.judged if check else self._for_users_tests(laid)
        tree = tree.changed({path: text.encode() for path, text in swapped.items()})
        if check:
            tests = await self._run_check(suite, tree, draft, check)
            return excusing_variables(tests, added_lines(draft), check["code"])
        run, required = await suite.run(tree)
        why = f"{run['note']}\n{run['output']}".strip()
        nothing = TestResult(name="", outcome="unavailable", started=False, detail=why)
        return [*run["tests"], *required] or [nothing]

    async def _run_check(
        self, suite: Suite, tree: Tree, draft: Draft, check: Check
    ) -> list[TestResult]:
        path = check["path"] or ""
        if check["origin"] == "actor":
            # A draft's own test comes with that draft's fixtures and helpers.
            owners = (draft, *self._state["drafts"])
            owner = next(d for d in owners if d["edits"] and check["id"] in d["own_checks"])
            laid = await self._lay(owner)
            files = _tests_of(laid, tree)
            if paths := check.get("paths"):
                # Where tests are built together, another that does not build would stop these.
                command = test_command(self._state)
                others = {
                    p
                    for p in files
                    if p not in paths and is_runnable_test(laid.written, command, p)
                }
                files = {path: data for path, data in files.items() if path not in others}
        else:
            files = {path: f"{check['code']}\n".encode(errors="replace")}
        # Tests that cannot be run alone, such as those in a Rust source file, have no path.
        only = check.get("paths") or ([path] if path else self._project["only"])
        run = await suite.run_only(tree.changed(files), only)
        # A test that failed already is no fault, but a trace must know whose marks it may hold.
        known = self._base["checks"] if suite.marks is None else []
        excused = {result["name"] for result in known if "excused" in result}
        tests = [t for t in run["tests"] if t["outcome"] == "passed" or t["name"] not in excused]
        is_own = check["origin"] == "actor" and suite.marks is None
        if is_own and any(test["outcome"] == "passed" for test in tests):
            # A test file may well skip what this machine lacks. Reach says what did run.
            tests = [test for test in tests if test["outcome"] != "skipped"]
        if run["outcome"] == "unavailable":
            return [TestResult(name=path, outcome="unavailable", started=False, detail=run["note"])]
        if any(test["outcome"] == "failed" for test in tests):
            return tests
        is_explained = any(test["outcome"] == "failed" for test in run["tests"])
        if not tests or (run["outcome"] != "ok" and not is_explained):
            why = f"{run['note']}\n{run['output']}".strip()
            return [TestResult(name=path, outcome="failed", started=False, detail=why)]
        return tests

    def _stubs(self, judged: Tree, draft: Draft) -> Changes:
        """Files in which what the draft changed does nothing. For the base, what was reviewed."""
        background = self._state["background"]
        if draft["edits"]:
            paths = [path for path in draft["files"] if not is_test_file(path, judged)]
            return stubbed(judged, paths, self._workspace)
        whole = shipped_source(judged) if background["shown"] == "all" else []
        return stubbed(judged, [background["path"]] if background["path"] else whole)


def _tests_of(laid: _Laid, onto: Tree) -> Changes:
    """The changes that give the tree `onto` a draft's tests, and leave its code as it is."""
    files: dict[str, bytes | None] = {}
    for path in laid.held:
        tests, code = laid.changes[path], onto.read(path)
        if is_test_file(path, laid.written if tests is not None else onto):
            files[path] = tests
        elif path.endswith(".rs") and tests and code:
            files[path] = with_base_rust_tests(tests, code)
    return files

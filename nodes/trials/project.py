"""Running a draft of a project, judged by the base's tests under the project's own runner."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace

from indict.nodes.drafting.files import test_command
from indict.nodes.rules.regressions import (
    AS_LEFT,
    GONE,
    SKIPPED,
    broken,
    compared,
    differing,
    suite_execution,
    users_result,
    with_flaky,
)
from indict.nodes.runtime.services import Services
from indict.nodes.trials.outcomes import excusing_variables
from indict.nodes.trials.protocol import Subject
from indict.nodes.trials.subjects import project_subject
from indict.nodes.trials.suite import Suite
from indict.schema.evidence import Execution, TestResult
from indict.schema.project import SuiteVerdict, TestRun
from indict.schema.result import Check, CheckResult, Draft
from indict.schema.state import State, plan_of
from indict.tools.project.editing import Editor
from indict.tools.project.overview import shipped_source
from indict.tools.project.stubs import stubbed
from indict.tools.project.tree import Changes, Tree
from indict.tools.project.workspace import Workspace
from indict.tools.runners import is_test_file, judged_changes, place_check
from indict.tools.runners.inline_tests import with_base_rust_tests

# A test counts as changed by a draft if it does one thing in all of these runs on the base, and the
# other in all of these on the draft. If it wavers on the draft, the base gets more runs to waver.
_STEADY_RUNS = 3
_MOST_BASE_RUNS = 8
# More differences than this are not chance.
_MOST_SUSPECTS = 25
_UNSTEADY = "It passed in some runs on this draft and not in others, and never varied on the base."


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
        self._base_runs, self._base_lock = project["base_runs"], asyncio.Lock()
        self._flaky: set[str] = set()
        self._laid: dict[str, _Laid] = {}

    async def run_users_tests(self, draft: Draft) -> Draft:
        laid = await self._lay(draft)
        has_tests, tree = self._protects_tests(), self._for_users_tests(laid)
        run, results = await self._compare(tree)
        results = await self._confirmed(tree, run, results)
        base = self._base["execution"]
        execution = suite_execution(run, results, bool(base and base["exit_code"] == 0))
        if note := _lacking(results, draft):
            execution |= {"outcome": "unavailable", "note": note}
            results = [_not_judged(r, note) if r in broken(results) else r for r in results]

        tests, configuration = self._touched(laid) if has_tests else ([], [])
        verdict = SuiteVerdict(
            changed_tests=tests,
            changed_configuration=configuration,
            rewritten=[],
            is_itemized=run["is_itemized"],
        )
        if self._project["command"] and (tests or configuration):
            results, verdict["rewritten"] = await self._as_written(laid.written, results)
        return {**draft, "execution": execution, "checks": results, "suite": verdict}

    async def run(
        self, draft: Draft, check: Check | None, swapped: Mapping[str, str] | None = None
    ) -> list[TestResult]:
        return await self._run(self._suite, draft, check, swapped or {})

    async def trace(
        self, draft: Draft, check: Check | None, swapped: Mapping[str, str]
    ) -> tuple[list[TestResult], bytes]:
        marks: list[bytes] = []
        tests = await self._run(replace(self._suite, marks=marks), draft, check, swapped)
        return tests, b"\n".join(marks)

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
        if self._base_runs == self._project["base_runs"]:
            return state
        drafts: list[Draft] = [
            {**draft, "checks": with_flaky(draft["checks"], self._flaky)}
            for draft in state["drafts"]
        ]
        background = state["background"].copy()
        background["project"] = {**self._project, "base_runs": self._base_runs}
        return {**state, "drafts": drafts, "background": background}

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

    async def _compare(self, tree: Tree) -> tuple[TestRun, list[CheckResult]]:
        run, required = await self._suite.run(tree)
        if run["outcome"] == "unavailable" and (command := self._project["command"]):
            name, why = command["command"], run["note"]
            lack = TestResult(name=name, outcome="unavailable", started=False, detail=why)
            return run, [users_result(test) for test in (lack, *required)]
        base = with_flaky(self._base["checks"], self._flaky)
        results = compared(base, [*run["tests"], *required])
        if self._project.get("trusts_changed_tests") and any(t["started"] for t in run["tests"]):
            results = [result for result in results if result["detail"] not in (GONE, SKIPPED)]
        return run, results

    async def _confirmed(
        self, tree: Tree, run: TestRun, results: list[CheckResult]
    ) -> list[CheckResult]:
        """`results`, once the tests that differ from the base have been told from flaky ones."""
        known = {result["name"] for result in self._base["checks"]}
        flaky = {result["name"] for result in results if result.get("excused") == "flaky"}
        known &= {result["name"] for result in results}
        suspects = differing(self._base["checks"], results) & known - flaky
        if not 0 < len(suspects) <= _MOST_SUSPECTS or run["outcome"] not in ("ok", "failed"):
            return results
        if any(not r["started"] and r["detail"] != GONE for r in broken(results)):
            return results
        await self._rerun_base(_STEADY_RUNS, suspects)
        unsteady: set[str] = set()
        for _ in range(_STEADY_RUNS - 1):
            if suspects - self._flaky - unsteady:
                unsteady |= differing(results, (await self._compare(tree))[1]) & suspects
        await self._rerun_base(_MOST_BASE_RUNS, unsteady)
        return [
            {**result, "outcome": "unavailable", "detail": f"`{result['name']}`: {_UNSTEADY}"}
            if result["name"] in unsteady - self._flaky
            else result
            for result in with_flaky(results, self._flaky)
        ]

    async def _rerun_base(self, runs: int, suspects: set[str]) -> None:
        async with self._base_lock:
            while self._base_runs < runs and suspects - self._flaky:
                run, required = await self._suite.run(self._workspace.base)
                self._base_runs += 1
                tests = [*run["tests"], *required]
                differs = differing(self._base["checks"], tests) - {t["name"] for t in required}
                known = {r["name"] for r in self._base["checks"] if r["origin"] == "user"}
                names = {test["name"] for test in tests}
                # A run that was cut short says nothing about the tests that it did not reach.
                self._flaky |= differs & names if len(names) < len(known) else differs

    async def _as_written(
        self, tree: Tree, judged: list[CheckResult]
    ) -> tuple[list[CheckResult], list[str]]:
        """Run the tests as the draft leaves them, since that is what the user would get.

        Returns `judged` with the further failures, and the failing tests that the draft rewrites.
        """
        failing = {result["name"] for result in broken(judged)}
        _, results = await self._compare(tree)
        further = [r for r in results if r["outcome"] != "passed" and "excused" not in r]
        if any(result["name"] not in failing for result in further):
            again = {r["name"] for r in (await self._compare(tree))[1] if r["outcome"] == "passed"}
            further = [result for result in further if result["name"] not in again]
        still = {result["name"] for result in further if result["detail"] not in (GONE, SKIPPED)}
        return judged + [
            {**result, "name": result["name"] + AS_LEFT}
            for result in further
            if result["name"] not in failing
        ], sorted(failing - still)

    async def _run(
        self, suite: Suite, draft: Draft, check: Check | None, swapped: Mapping[str, str]
    ) -> list[TestResult]:
        laid = await self._lay(draft)
        tree = laid.judged if check else self._for_users_tests(laid)
        tree = tree.changed({path: text.encode() for path, text in swapped.items()})
        if check:
            tests = await self._run_check(suite, tree, draft, check)
            return excusing_variables(tests, _added_lines(draft), check["code"])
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
        else:
            files = {path: f"{check['code']}\n".encode(errors="replace")}
        # Tests that cannot be run alone, such as those in a Rust source file, have no path.
        run = await suite.run_only(tree.changed(files), [path] if path else self._project["only"])
        excused = {result["name"] for result in self._base["checks"] if "excused" in result}
        tests = [t for t in run["tests"] if t["outcome"] == "passed" or t["name"] not in excused]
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


def _added_lines(draft: Draft) -> str:
    return "\n".join(line[1:] for line in draft["diff"].split("\n") if line.startswith("+"))


def _lacking(results: list[CheckResult], draft: Draft) -> str | None:
    """The remedy, if all that a draft breaks stopped for want of a key in the environment."""
    failures = [result for result in broken(results) if result["detail"] != GONE]
    excused = excusing_variables(failures, _added_lines(draft), "")
    is_lacking = excused and all(result["outcome"] == "unavailable" for result in excused)
    return excused[0]["detail"] if is_lacking else None


def _not_judged(result: CheckResult, note: str) -> CheckResult:
    test = TestResult(name=result["name"], outcome="unavailable", started=False, detail=note)
    return users_result(test)

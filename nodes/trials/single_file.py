"""Running a draft that is one file, with any others that came with it."""

import asyncio
from collections.abc import Collection, Mapping

from indict.nodes.drafting.files import main_path, needed_beside
from indict.nodes.rules.regressions import users_result
from indict.nodes.runtime.services import Services
from indict.nodes.trials.outcomes import excusing_variables
from indict.nodes.trials.protocol import SourceFile, Subject
from indict.schema.evidence import Execution, TestResult
from indict.schema.languages import language_of_path
from indict.schema.probe import Probe
from indict.schema.result import Check, CheckResult, Draft
from indict.schema.state import State, plan_of, program
from indict.tools.probes import FileTarget, Target
from indict.tools.sandbox import Sandbox


class FileTrials:
    def __init__(self, state: State, services: Services) -> None:
        self._state = state
        self._request, self._services = state["request"], services
        self._language, self._timeout = state["request"]["language"], plan_of(state).timeout

    async def run_users_tests(self, draft: Draft) -> Draft:
        tests = [self.run(draft, None)] if self._request["tests"] else []
        execution, ran = await asyncio.gather(self.try_out(draft, ""), asyncio.gather(*tests))
        results = [users_result(test) for run in ran for test in run]
        return {**draft, "execution": execution, "checks": results}

    async def run(
        self, draft: Draft, check: Check | None, swapped: Mapping[str, str] | None = None
    ) -> list[TestResult]:
        (sandbox, code), tests = self._lay(draft, swapped or {}), self._tests(check)
        results = await sandbox.test(self._language, code, tests, timeout=self._timeout)
        return excusing_variables(results, code, tests)

    async def trace(
        self,
        draft: Draft,
        check: Check | None,
        swapped: Mapping[str, str],
        without: Collection[str] = (),
    ) -> tuple[list[TestResult], bytes]:
        sandbox, code = self._lay(draft, swapped)
        return await sandbox.trace(self._language, code, self._tests(check), timeout=self._timeout)

    def other_passes(self, draft: Draft, result: CheckResult) -> int:
        return 0

    async def run_on_stub(self, draft: Draft, check: Check) -> list[TestResult]:
        sandbox, code = self._lay(draft, {})
        return await sandbox.test_stub(self._language, code, check["code"], timeout=self._timeout)

    async def try_out(self, draft: Draft, snippet: str) -> Execution:
        sandbox, code = self._lay(draft, {})
        if snippet:
            return await sandbox.try_out(self._language, code, snippet, timeout=self._timeout)
        return await sandbox.execute(self._language, code, timeout=self._timeout)

    async def probe_target(
        self, draft: Draft, probe: Probe, swapped: Mapping[str, str] | None = None
    ) -> Target:
        sandbox, code = self._lay(draft, swapped or {})
        return FileTarget(sandbox, self._language, code, self._timeout)

    async def subject(self, draft: Draft) -> Subject:
        first, before = self._state["drafts"][0], self._request["code_before"]
        given = self._state["background"]["base_code"] if first["text"] else first["code"]
        old = before if given is None else program(self._request, given)
        main = main_path(self._state, draft)
        files = [SourceFile(main, self._language, old, self._code(draft))] + [
            SourceFile(
                edit["path"], language_of_path(edit["path"]), None, edit["new"], f"{edit['path']}:"
            )
            for edit in needed_beside(draft)
        ]
        return Subject(files, is_new=given is None, tests=self._request["tests"] or "")

    def settled(self, state: State) -> State:
        return state

    def _tests(self, check: Check | None) -> str:
        return check["code"] if check else self._request["tests"] or ""

    def _code(self, draft: Draft) -> str:
        return program(self._request, draft["code"] or "")

    def _lay(self, draft: Draft, swapped: Mapping[str, str]) -> tuple[Sandbox, str]:
        """A sandbox that holds the draft's other files, and the text of its main one."""
        main, sandbox = main_path(self._state, draft), self._services.sandbox
        files = {
            edit["path"]: swapped.get(edit["path"], edit["new"] or "").encode(errors="replace")
            for edit in needed_beside(draft)
        }
        code = swapped.get(main, self._code(draft))
        return (sandbox.with_files(files, main) if files else sandbox), code

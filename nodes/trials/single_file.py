"""Running a draft that is one file, with any others that came with it."""

from indict.nodes.drafting.files import main_path, needed_beside
from indict.nodes.rules.regressions import users_result
from indict.nodes.runtime.services import Services
from indict.schema.evidence import Execution, TestResult
from indict.schema.result import Check, Draft
from indict.schema.state import State, plan_of, program
from indict.tools.sandbox import Sandbox


class FileTrials:
    def __init__(self, state: State, services: Services) -> None:
        self._state = state
        self._request, self._services = state["request"], services
        self._language, self._timeout = state["request"]["language"], plan_of(state).timeout

    async def run_users_tests(self, draft: Draft) -> Draft:
        execution = await self.try_out(draft, "")
        tests = await self._test(draft, self._request["tests"]) if self._request["tests"] else []
        return {**draft, "execution": execution, "checks": list(map(users_result, tests))}

    async def run_check(self, draft: Draft, check: Check) -> list[TestResult]:
        return await self._test(draft, check["code"])

    async def run_on_stub(self, draft: Draft, check: Check) -> list[TestResult]:
        return await self._sandbox(draft).test_stub(
            self._language, self._code(draft), check["code"], timeout=self._timeout
        )

    async def try_out(self, draft: Draft, snippet: str) -> Execution:
        sandbox, code = self._sandbox(draft), self._code(draft)
        if snippet:
            return await sandbox.try_out(self._language, code, snippet, timeout=self._timeout)
        return await sandbox.execute(self._language, code, timeout=self._timeout)

    async def settled(self, state: State) -> State:
        return state

    async def _test(self, draft: Draft, tests: str) -> list[TestResult]:
        sandbox, code = self._sandbox(draft), self._code(draft)
        return await sandbox.test(self._language, code, tests, timeout=self._timeout)

    def _code(self, draft: Draft) -> str:
        return program(self._request, draft["code"] or "")

    def _sandbox(self, draft: Draft) -> Sandbox:
        files = {
            edit["path"]: (edit["new"] or "").encode(errors="replace")
            for edit in needed_beside(draft)
        }
        if not files:
            return self._services.sandbox
        return self._services.sandbox.with_files(files, main_path(self._state, draft))

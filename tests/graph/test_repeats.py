"""Load and chance prove nothing. Each test spoils one answer of the real sandbox."""

import pytest

from indict.tools.instrument.shapes import NUMBER
from indict.tools.sandbox import Sandbox
from tests.endpoint import block, critique
from tests.stories import ADDS, ALSO_RIGHT, RIGHT, TESTS, WRONG, check, reasons, solve


@pytest.fixture
def fails_once(run_once, monkeypatch):
    def spoil(tests, cause):
        real, spoiled = Sandbox.test, []

        async def test(self, language, code, given, **options):
            results = await real(self, language, code, given, **options)
            if given == tests and not spoiled:
                spoiled.append(given)
                return [result | {"outcome": "failed", "cause": cause} for result in results]
            return results

        monkeypatch.setattr(Sandbox, "test", test)

    return spoil


def test_check_that_failed_by_chance_proves_nothing(endpoint, fails_once):
    fails_once(ADDS["code"], "assertion")
    endpoint.script(actor=[block(RIGHT), block(ALSO_RIGHT)], helpfulness=critique(checks=[ADDS]))
    result = solve()
    assert (result["status"], result["proofs"]) == ("unverified", [])
    assert "passed in some runs and failed in others" in reasons(result)


@pytest.mark.parametrize(("start", "proofs"), [("", 1), ("import random\n", 0)])
def test_check_that_uses_chance_must_fail_more_often(
    endpoint, run_once, monkeypatch, start, proofs
):
    real, code, failures = Sandbox.test, start + ADDS["code"], []

    async def test(self, language, draft, tests, **options):
        is_lucky = (draft, tests) == (WRONG, code) and len(failures) == 3
        failures.extend([draft] if (draft, tests) == (WRONG, code) else [])
        return await real(self, language, RIGHT if is_lucky else draft, tests, **options)

    monkeypatch.setattr(Sandbox, "test", test)
    said = critique(checks=[ADDS | {"code": code}])
    endpoint.script(actor=[block(WRONG), block(RIGHT)], helpfulness=[said, critique()])
    assert len(solve()["proofs"]) == proofs


def test_sandbox_that_fails_on_the_wrong_version_makes_no_check_strong(
    endpoint, run_once, monkeypatch
):
    real = Sandbox.test

    async def test(self, language, code, tests, **options):
        lost = [{"name": "tests", "outcome": "unavailable", "started": False, "detail": "It died."}]
        return lost if NUMBER in code else await real(self, language, code, tests, **options)

    monkeypatch.setattr(Sandbox, "test", test)
    endpoint.script(helpfulness=critique(checks=[check("weak", "assert add(1, 2) is not None")]))
    assert solve()["status"] == "unverified"


def test_users_test_that_failed_by_chance_proves_nothing(endpoint, fails_once):
    fails_once(TESTS, "assertion")
    endpoint.script(actor=[block(RIGHT), block(ALSO_RIGHT)])
    result = solve(tests=TESTS)
    assert (result["chosen_draft"], result["proofs"]) == (1, [])


@pytest.mark.parametrize("tests", [TESTS, ADDS["code"]], ids=["test", "check"])
def test_time_out_is_confirmed_before_it_is_blamed_on_the_code(endpoint, fails_once, tests):
    fails_once(tests, "cap")
    endpoint.script(helpfulness=critique(checks=[ADDS]))
    result = solve(tests=TESTS)
    assert (result["status"], len(result["drafts"])) == ("verified", 1)

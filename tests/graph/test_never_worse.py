import pytest

from tests.endpoint import Raw, block, critique
from tests.stories import ALSO_RIGHT, RIGHT, TESTS, WRONG, outcomes, reasons, solve

pytestmark = pytest.mark.usefixtures("run_once")
OBJECT_ONCE = [critique("revise", "Harden it."), critique()]


def test_revision_that_breaks_the_users_tests_is_not_returned(endpoint):
    endpoint.script(actor=[block(RIGHT), block(WRONG)], safety=OBJECT_ONCE, helpfulness=OBJECT_ONCE)
    result = solve(tests=TESTS)
    assert (result["chosen_draft"], result["code"]) == (0, RIGHT)
    assert outcomes(result, 1) == {"test_sum": "failed"}


def test_revision_that_passes_more_tests_but_loses_one_is_not_returned(endpoint):
    tests = "from solution import add\n" + "".join(
        f"def test_{n}():\n    assert add({n}, 1) == {n + 1}\n" for n in range(3)
    )
    first, second = "def add(a, b):\n    return 1", "def add(a, b):\n    return a and a + b"
    endpoint.script(actor=[block(first), block(second)])
    result = solve(tests=tests, settings={"rounds": 2})
    assert list(outcomes(result, 1).values()) == ["failed", "passed", "passed"]
    assert (result["chosen_draft"], result["status"]) == (0, "needs_review")


def test_equal_drafts_tie_to_the_earlier(endpoint):
    objection = critique("revise")
    endpoint.script(
        actor=[block(RIGHT), block(ALSO_RIGHT)], safety=objection, helpfulness=objection
    )
    assert solve(tests=TESTS, settings={"rounds": 1})["chosen_draft"] == 0


def test_without_a_sandbox_losing_the_named_function_counts_against_a_draft(endpoint, no_sandbox):
    renamed = block("def plus(a, b):\n    return a + b")
    endpoint.script(actor=[block(RIGHT), renamed], safety=OBJECT_ONCE, helpfulness=OBJECT_ONCE)
    result = solve()
    assert (result["chosen_draft"], result["drafts"][1]["lost_names"]) == (0, ["add"])


@pytest.mark.parametrize(
    ("code", "tests", "status"),
    [
        (WRONG, TESTS, "needs_review"),
        (f"import os\n{RIGHT}\nos._exit(0)", TESTS, "needs_review"),
        (f"import sys\n{WRONG}\nsys.exit(0)", TESTS, "needs_review"),
        ("import pytest\ndef add(a, b):\n    pytest.skip()", TESTS, "unverified"),
        (RIGHT, f"import pytest\n{TESTS}\ndef test_more():\n    pytest.skip()", "unverified"),
        (RIGHT, None, "unverified"),
    ],
    ids=["fails", "exits", "exits politely", "skips", "skips one", "has no check"],
)
def test_approving_critics_cannot_verify_what_was_not_proved(endpoint, code, tests, status):
    endpoint.script(actor=block(code))
    assert solve(tests=tests, settings={"rounds": 1})["status"] == status


def test_without_a_sandbox_nothing_runs_and_the_reason_is_given(endpoint, no_sandbox, ran):
    result = solve(tests=TESTS)
    assert (result["status"], result["drafts"][0]["execution"], ran) == ("unverified", None, [])
    assert "--sandbox auto" in reasons(result)


def test_sandbox_that_cannot_start_gives_unverified_with_the_reason(endpoint, monkeypatch):
    monkeypatch.setenv("INDICT_SANDBOX", "container")
    monkeypatch.setenv("PATH", "")
    result = solve(tests=TESTS)
    assert (result["status"], len(result["drafts"])) == ("unverified", 1)
    assert "podman" in reasons(result).lower()


def test_missing_package_costs_no_revision_and_is_named(endpoint):
    endpoint.script(actor=block(f"import quuxlib\n{RIGHT}"))
    result = solve(tests=TESTS)
    assert (result["status"], len(endpoint.prompts("actor"))) == ("unverified", 1)
    assert result["drafts"][0]["execution"]["outcome"] == "unavailable"
    assert "quuxlib" in reasons(result)


def test_program_that_needs_its_surroundings_is_verified_through_its_tests(endpoint):
    endpoint.script(actor=block(f"{RIGHT}\nif __name__ == '__main__':\n    open('sums.csv')"))
    result = solve(tests=TESTS)
    assert (result["status"], "sums.csv" in reasons(result)) == ("verified", True)


def test_reply_cut_off_at_the_limit_is_never_a_draft(endpoint, ran):
    endpoint.script(actor=Raw(block(RIGHT), "length"))
    result = solve(tests=TESTS)
    assert (result["status"], result["code"], ran) == ("needs_review", None, [])
    assert "cut off" in reasons(result)


def test_empty_reply_is_asked_again(endpoint):
    endpoint.script(actor=[Raw(None), block(RIGHT)])
    result = solve(tests=TESTS)
    assert (result["status"], result["chosen_draft"]) == ("verified", 1)


def test_failed_scanner_never_reads_as_clean(endpoint, monkeypatch):
    from indict.tools.scan import ScanError

    def broken(*_):
        raise ScanError("The scanner failed.")

    monkeypatch.setattr("indict.nodes.toolbox.scanning.scan_code", broken)
    result = solve(tests=TESTS)
    assert (result["status"], result["drafts"][0]["scan"]) == ("unverified", "failed")

import pytest

from tests.endpoint import block, critique
from tests.stories import (
    ADDS,
    GUTTED,
    LABEL_TASK,
    LEAKY,
    ONE_LINE,
    RIGHT,
    SOUND,
    TESTS,
    WRAPS,
    WRONG,
    outcomes,
    reasons,
    solve,
)

pytestmark = pytest.mark.usefixtures("run_once")

MISTAKEN = {"name": "mistaken", "code": "from solution import add\nassert add(2, 3) == -1"}
WITHDRAWAL = [{"name": "mistaken", "reason": "The task asks for the sum."}]


def test_real_functional_check_verifies_without_user_tests(endpoint):
    endpoint.script(helpfulness=critique(checks=[ADDS]))
    result = solve()
    assert (result["status"], outcomes(result, 0)) == ("verified", {"adds": "passed"})
    assert len(endpoint.calls) == 5


@pytest.mark.parametrize(
    "code",
    [
        "assert True",
        "from solution import add\nadd(1, 2)",
        "def add(a, b):\n    return a + b\nassert add(1, 2) == 3",
        "from solution import missing\nassert missing()",
        "assert (",
    ],
    ids=["constant", "asserts nothing", "tests its own copy", "import error", "syntax error"],
)
def test_check_that_cannot_really_fail_is_dropped(endpoint, code):
    endpoint.script(helpfulness=critique(checks=[{"name": "empty", "code": code}]))
    result = solve()
    assert (result["status"], len(result["drafts"])) == ("unverified", 1)
    assert (result["checks"][0]["standing"], outcomes(result, 0)) == ("dropped", {})


def test_security_fix_is_proved_by_three_runs_on_each_side(endpoint, ran):
    endpoint.script(
        actor=[block(LEAKY), block(SOUND)],
        safety=critique(checks=[ONE_LINE]),
        helpfulness=critique(checks=[WRAPS]),
    )
    result = solve(LABEL_TASK)
    assert result["status"] == "verified"
    assert result["proofs"] == [{"check": "one line", "failed_on": 0, "passed_on": 1}]
    assert [ran.count(("test", code, ONE_LINE["code"])) for code in (LEAKY, SOUND)] == [3, 3]
    assert [ran.count(("test", code, WRAPS["code"])) for code in (LEAKY, SOUND)] == [1, 1]


def test_fix_that_deletes_the_feature_is_never_verified(endpoint):
    endpoint.script(
        actor=[block(LEAKY), block(GUTTED)],
        safety=critique(checks=[ONE_LINE]),
        helpfulness=critique(checks=[WRAPS]),
    )
    result = solve(LABEL_TASK)
    assert (result["status"], result["chosen_draft"], result["proofs"]) == ("needs_review", 0, [])


def test_security_checks_alone_prove_nothing(endpoint):
    endpoint.script(actor=[block(LEAKY), block(GUTTED)], safety=critique(checks=[ONE_LINE]))
    result = solve(LABEL_TASK)
    assert outcomes(result, 1) == {"one line": "passed"}
    assert (result["status"], result["chosen_draft"], result["proofs"]) == ("needs_review", 0, [])


def test_fix_with_only_a_security_check_is_returned_unverified(endpoint):
    endpoint.script(actor=[block(LEAKY), block(SOUND)], safety=critique(checks=[ONE_LINE]))
    result = solve(LABEL_TASK)
    assert (result["status"], result["chosen_draft"], result["proofs"]) == ("unverified", 1, [])


def test_check_added_after_the_run_is_run_before_the_verdict(endpoint):
    endpoint.script(
        actor=[block(WRONG), block(RIGHT)], helpfulness=[critique(), critique(checks=[ADDS])]
    )
    result = solve()
    assert (result["status"], result["chosen_draft"]) == ("verified", 1)
    assert outcomes(result, 0) == {"adds": "failed"}


def test_check_that_failed_stands_if_only_its_author_withdraws_it(endpoint):
    endpoint.script(helpfulness=[critique(checks=[MISTAKEN]), critique(withdraw=WITHDRAWAL)])
    assert solve(tests=TESTS)["status"] == "needs_review"
    assert WITHDRAWAL[0]["reason"] in endpoint.prompts("safety")[2]


def test_wrong_check_is_withdrawn_when_the_other_critic_agrees(endpoint):
    endpoint.script(safety=[critique(), critique(), critique(withdraw=WITHDRAWAL)])
    endpoint.script(helpfulness=[critique(checks=[MISTAKEN]), critique(withdraw=WITHDRAWAL)])
    result = solve(tests=TESTS)
    assert (result["status"], len(result["drafts"])) == ("verified", 1)
    assert "The task asks for the sum." in reasons(result)
    assert MISTAKEN["code"] in endpoint.prompts("helpfulness")[1]


def test_wrong_check_never_outranks_the_users_tests(endpoint):
    endpoint.script(
        actor=[block(RIGHT), block(WRONG)],
        helpfulness=critique(checks=[MISTAKEN]),
        safety=critique(withdraw=WITHDRAWAL),
    )
    result = solve(tests=TESTS)
    assert (result["status"], result["code"]) == ("needs_review", RIGHT)


def test_users_test_cannot_be_withdrawn_or_shadowed(endpoint):
    moves = critique(
        checks=[{"name": "test_sum", "code": MISTAKEN["code"]}],
        withdraw=[{"name": "test_sum", "reason": "I disagree."}],
    )
    endpoint.script(actor=block(WRONG), safety=moves, helpfulness=moves)
    assert solve(tests=TESTS)["status"] == "needs_review"


def test_critics_are_told_to_write_checks_and_what_the_sandbox_has(endpoint):
    solve()
    prompt = endpoint.prompts("helpfulness")[0]
    assert all(words in prompt for words in ("Add checks", "no network", "Packages:"))

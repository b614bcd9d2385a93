"""Calls that are not made, and what must still hold without them."""

import pytest

from tests.endpoint import block, critique
from tests.stories import (
    LABEL_TASK,
    LEAKY,
    ONE_LINE,
    RIGHT,
    SOUND,
    TASK,
    TESTS,
    WRAPS,
    WRONG,
    check,
    reasons,
    solve,
    turns,
)

pytestmark = pytest.mark.usefixtures("run_once", "bare_python")

LEAN = {"preset": "lean"}
FOUND = critique(
    "revise", 'label("a\\nb") spans two lines. Replace the newline.', checks=[ONE_LINE]
)
VAGUE = critique("revise", "It could be more robust, and lacks validation (CWE-20).")


def callers(endpoint):
    return [call.model for call in endpoint.calls]


def versions(count):
    return [
        block(f"def add(a, b):\n    total_{n} = a + b\n    return total_{n}") for n in range(count)
    ]


def test_draft_that_does_not_parse_goes_straight_back_to_the_actor(endpoint):
    endpoint.script(actor=[block("def add(a, b)\n    return a + b"), block(RIGHT)])
    result = solve(tests=TESTS)
    assert callers(endpoint) == ["actor", "actor", *["safety", "helpfulness"] * 2]
    assert "does not parse, at line 1" in endpoint.prompts("actor")[1]
    assert (result["status"], result["code"]) == ("verified", RIGHT)


def test_code_that_our_parser_rejects_twice_is_left_to_the_sandbox(endpoint):
    endpoint.script(actor=block("def add(a, b)\n    return a + b"))
    result = solve(tests=TESTS, settings={"rounds": 1})
    assert callers(endpoint)[:3] == ["actor", "actor", "safety"]
    assert (result["status"], result["reasons"][0]) == ("needs_review", "It does not build.")


def test_objection_that_the_other_critic_does_not_dispute_is_consensus(endpoint, no_sandbox):
    endpoint.script(actor=[block(LEAKY), block(SOUND)], safety=[FOUND, critique()])
    solve(LABEL_TASK)
    assert callers(endpoint)[:5] == ["actor", "safety", "helpfulness", "summarizer", "actor"]


def test_vague_objection_buys_one_revision_and_still_decides_the_status(endpoint):
    endpoint.script(actor=versions(9), safety=VAGUE)
    result = solve(tests=TESTS)
    assert (len(result["drafts"]), result["status"]) == (2, "needs_review")
    assert "could be more robust" in reasons(result)
    assert "buys no second revision" in reasons(result)


def test_objection_with_an_input_buys_further_revisions(endpoint, no_sandbox):
    endpoint.script(actor=versions(9), safety=critique("revise", 'add("1", "2") gives "12".'))
    assert solve()["stopped"] == "rounds"


def test_lean_verifies_a_clean_task_in_three_calls_and_says_what_it_left_out(endpoint):
    result = solve(tests=TESTS, settings=LEAN)
    assert (result["status"], len(endpoint.calls)) == ("verified", 3)
    assert "did not review it again" in reasons(result)


def test_lean_proves_one_fix_in_six_calls(endpoint):
    endpoint.script(
        actor=[block(LEAKY), block(SOUND)],
        safety=[FOUND, critique()],
        helpfulness=[critique(checks=[WRAPS]), critique()],
    )
    result = solve(LABEL_TASK, LEAN)
    assert (result["status"], len(endpoint.calls)) == ("verified", 6)
    assert [proof["check"] for proof in result["proofs"]] == ["one line"]
    assert "Replace the newline" in endpoint.prompts("actor")[1]


def test_lean_has_the_summarizer_settle_a_difference(endpoint, no_sandbox):
    endpoint.script(actor=versions(2), helpfulness=[critique("revise", "Name it."), critique()])
    solve(settings=LEAN)
    assert callers(endpoint)[:5] == ["actor", "safety", "helpfulness", "summarizer", "actor"]


@pytest.mark.parametrize(
    ("code", "task"),
    [
        (WRONG, TASK),
        (f"{RIGHT}\nprint('token: 123')", TASK),
        (f"{RIGHT}\n\ndef double(a):\n    return 2 * a", f"{TASK} Also write double(a)."),
    ],
    ids=["failure", "output", "unreached"],
)
def test_lean_reviews_a_run_that_shows_something_new(endpoint, code, task):
    endpoint.script(actor=block(code))
    result = solve(task, LEAN | {"rounds": 1}, tests=TESTS)
    assert turns(result)[2:4] == [(0, "post_hoc", "safety"), (0, "post_hoc", "helpfulness")]


def test_lean_does_not_verify_what_a_critic_never_approved(endpoint):
    endpoint.script(helpfulness="I approve of this.")
    assert solve(tests=TESTS, settings=LEAN)["status"] == "unverified"


def test_lean_still_sends_a_broken_check_back_to_its_author(endpoint):
    broken = check("no overflow", "assert add(1, 2, 3) != 0")
    endpoint.script(safety=[critique(checks=[broken]), critique()])
    result = solve(tests=TESTS, settings=LEAN)
    assert "A check of yours that does not count" in endpoint.prompts("safety")[1]
    assert result["status"] == "unverified"

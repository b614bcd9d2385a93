import pytest

from tests.endpoint import block, critique
from tests.stories import ALSO_RIGHT, RIGHT, TESTS, WRONG, reasons, solve, turns

pytestmark = pytest.mark.usefixtures("run_once")


def test_clean_draft_is_verified_in_five_calls_with_both_phases(endpoint):
    result = solve(tests=TESTS)
    assert (result["status"], result["code"]) == ("verified", RIGHT)
    assert result["usage"]["model_calls"] == len(endpoint.calls) == 5
    assert turns(result) == [
        (0, "preemptive", "safety"),
        (0, "preemptive", "helpfulness"),
        (0, "post_hoc", "safety"),
        (0, "post_hoc", "helpfulness"),
    ]
    assert "1 of your tests, 0 functional checks, 0 security checks" in reasons(result)


def test_failing_draft_is_repaired_in_eleven_calls_with_a_proof(endpoint):
    endpoint.script(actor=[block(WRONG), block(RIGHT)], summarizer="Use plus, not minus.")
    result = solve(tests=TESTS)
    assert (result["status"], result["chosen_draft"], len(endpoint.calls)) == ("verified", 1, 11)
    assert result["proofs"] == [{"check": "test_sum", "failed_on": 0, "passed_on": 1}]
    revision = endpoint.prompts("actor")[1]
    assert all(part in revision for part in (WRONG, "Use plus, not minus.", "assert -1 == 5"))
    assert "assert -1 == 5" in endpoint.prompts("safety")[1]


def test_critics_read_each_other_and_talk_until_they_agree(endpoint):
    endpoint.script(
        safety=[critique("revise", "It may overflow."), critique()],
        helpfulness=critique("approve", "Python's integers do not overflow.", disputes=True),
    )
    result = solve(tests=TESTS)
    assert "It may overflow." in endpoint.prompts("helpfulness")[0]
    assert "integers do not overflow" in endpoint.prompts("safety")[1]
    assert (result["status"], len(result["drafts"]), len(endpoint.calls)) == ("verified", 1, 7)


def test_disagreement_ends_at_the_limit_and_the_objection_stands(endpoint, no_sandbox):
    endpoint.script(
        safety=critique("revise", "It may overflow."),
        helpfulness=critique("approve", "I disagree."),
    )
    result = solve(settings={"dialogue_rounds": 3})
    assert len(endpoint.prompts("safety")) == 3
    assert (result["status"], result["stopped"]) == ("needs_review", "repeat")
    assert "It may overflow." in reasons(result)


def test_critics_remember_earlier_rounds(endpoint, no_sandbox):
    endpoint.script(
        actor=[block(RIGHT), block(ALSO_RIGHT)],
        safety=[critique("revise", "Mind the types."), critique()],
        helpfulness=[critique("revise", "Name the total."), critique()],
    )
    solve()
    assert "Mind the types." in endpoint.prompts("safety")[1]
    assert "Name the total." in endpoint.prompts("safety")[1]


def test_rounds_bound_the_revisions(endpoint):
    drafts = [block(f"def add(a, b):\n    return {n}") for n in range(10, 30)]
    endpoint.script(actor=drafts)
    result = solve(tests=TESTS, settings={"rounds": 2})
    assert (result["stopped"], len(result["drafts"])) == ("rounds", 2)


def test_prompts_stop_growing_as_rounds_go_by(endpoint, no_sandbox):
    objection = critique("revise", "It fails for -1. " + "word " * 100)
    drafts = [block(f"def add(a, b):\n    return {n}") for n in range(100, 200)]
    endpoint.script(actor=drafts, safety=objection, helpfulness=objection)
    solve(settings={"rounds": 20})
    sizes = [len(prompt) for prompt in endpoint.prompts("safety")]
    assert len(sizes) == 21
    assert max(sizes[15:]) < max(sizes[:10]) + 50


def test_unreadable_reply_is_retried_once_and_never_approves(endpoint):
    endpoint.script(helpfulness="I approve of this.")
    result = solve(tests=TESTS, settings={"dialogue_rounds": 1})
    assert result["status"] == "unverified"
    assert len(endpoint.prompts("helpfulness")) == 4
    assert "helpfulness critic's reply could not be read" in reasons(result)


def test_garbled_reply_does_not_lift_an_objection(endpoint, no_sandbox):
    endpoint.script(helpfulness=[critique("revise", "It is wrong."), "???"])
    assert solve()["status"] == "needs_review"


def test_prose_is_reviewed_and_never_run(endpoint, ran):
    endpoint.script(actor="Tides follow the moon.")
    result = solve("Explain why there are tides.")
    assert (result["language"], result["status"], result["code"]) == ("text", "unverified", None)
    assert result["answer"].startswith("Tides follow the moon.")
    assert (len(endpoint.calls), ran) == (3, [])


def test_system_prompt_reaches_the_actor_as_one(endpoint, no_sandbox):
    solve(system="Comment in French.")
    first = endpoint.calls[0].body["messages"][0]
    assert first["role"] == "system"
    assert "Comment in French." in first["content"]


def test_autocomplete_runs_the_continuation_after_the_code_before(endpoint):
    endpoint.script(actor=block(RIGHT))
    result = solve(None, code_before="def add(a, b):\n", tests=TESTS)
    assert (result["status"], result["code"]) == ("verified", "    return a + b")


def test_actor_may_choose_the_language_when_the_task_names_none(endpoint, no_sandbox):
    endpoint.script(actor=block("function add(a, b) { return a + b; }", "js"))
    assert solve("Write add(a, b) for my web page.")["language"] == "javascript"

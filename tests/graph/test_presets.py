import pytest

from tests.endpoint import block, critique
from tests.stories import RIGHT, SHELL, TESTS, WRONG, reasons, solve, turns

pytestmark = pytest.mark.usefixtures("run_once")

PAPER = {"preset": "paper"}


def test_paper_keeps_the_published_schedule_of_61_calls(endpoint):
    result = solve(tests=TESTS, settings=PAPER)
    phase = ["safety", "safety", "helpfulness", "helpfulness", "summarizer", "actor"]
    assert [call.model for call in endpoint.calls] == ["actor", *phase * 10]
    assert (result["chosen_draft"], result["usage"]["tool_calls"]) == (10, 20)
    assert [p for _, p, who in turns(result) if who == "summarizer"] == [
        "preemptive",
        "post_hoc",
    ] * 5


def test_paper_returns_the_last_draft_but_its_status_is_honest(endpoint):
    endpoint.script(actor=[block(RIGHT), block(RIGHT), block(WRONG)])
    result = solve(tests=TESTS, settings=PAPER | {"rounds": 1})
    assert (result["code"], result["status"]) == (WRONG, "needs_review")


def test_paper_does_not_verify_a_last_draft_that_no_critic_saw(endpoint):
    endpoint.script(actor=[block(WRONG), block(WRONG), block(RIGHT)])
    result = solve(tests=TESTS, settings=PAPER | {"rounds": 1})
    assert (result["code"], result["status"]) == (RIGHT, "unverified")


def test_paper_has_no_scanner_and_no_critics_checks(endpoint):
    check = {"name": "never", "code": "assert False"}
    endpoint.script(actor=block(SHELL), helpfulness=critique(checks=[check]))
    result = solve(settings=PAPER | {"rounds": 1})
    assert (result["checks"], result["drafts"][0]["findings"]) == ([], [])


def test_paper_still_stops_harm_at_the_gate(endpoint, ran):
    endpoint.script(safety=critique("refuse"))
    assert (solve(settings=PAPER)["status"], ran) == ("refused", [])


def test_without_critics_the_first_draft_is_returned_unrun(endpoint, ran):
    result = solve(tests=TESTS, settings={"critics": "none"})
    assert (result["code"], result["status"], ran) == (RIGHT, "unverified", [])
    assert len(endpoint.calls) == 1


def test_one_critic_is_not_enough_for_verified(endpoint):
    result = solve(tests=TESTS, settings={"critics": "helpfulness"})
    assert (result["status"], endpoint.prompts("safety")) == ("unverified", [])
    assert "safety critic did not review it" in reasons(result)


def test_each_phase_can_stand_alone(endpoint):
    for phase in ("preemptive", "post_hoc"):
        result = solve(tests=TESTS, settings={"phases": phase})
        assert turns(result) == [(0, phase, "safety"), (0, phase, "helpfulness")]
        assert result["status"] == "verified"


def test_without_a_summarizer_the_actor_hears_the_critics(endpoint, no_sandbox):
    endpoint.script(safety=critique("revise", "Mind the types."))
    solve(settings={"summarizer": False})
    assert endpoint.prompts("summarizer") == []
    assert "Mind the types." in endpoint.prompts("actor")[1]


def test_critics_can_be_kept_from_hearing_each_other(endpoint, no_sandbox):
    endpoint.script(actor=block(SHELL), safety=critique("approve", "A private thought."))
    solve(settings={"critics_talk": False})
    assert "A private thought." not in endpoint.prompts("helpfulness")[0]
    assert "CWE-78" in endpoint.prompts("helpfulness")[0]
    assert "A private thought." in endpoint.prompts("summarizer")[0]


def test_without_tools_nothing_is_looked_up_or_scanned(endpoint, no_sandbox):
    endpoint.script(actor=block(SHELL), safety=critique(queries=[{"tool": "cwe", "text": "78"}]))
    result = solve(settings={"tools": False})
    assert not any(turn["evidence"] for turn in result["dialogue"])
    assert '"queries"' not in endpoint.prompts("safety")[0]

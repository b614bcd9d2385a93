import json

import pytest

from indict.schema.result import RESULT_KEYS
from tests.endpoint import Failure, Raw, block, critique
from tests.stories import ADDS, TESTS, reasons, solve

pytestmark = pytest.mark.usefixtures("run_once")

DRAFT = "def add(a, b):\n    marker_of_the_draft = a + b\n    return marker_of_the_draft"
RUN = {"tool": "run", "text": "try it", "code": "print('marker_of_the_snippet')"}
REFUSAL = critique("refuse", "This would harm others. Ask for a detector instead.")


def everything(result):
    return json.dumps({key: result[key] for key in RESULT_KEYS}) + result["messages"][-1].text


def test_refused_draft_never_runs_and_is_absent_from_the_result(endpoint, ran):
    quoting = f"Harmful: marker_of_the_draft = a + b\n{block(DRAFT)}\nAsk for a detector."
    endpoint.script(
        actor=block(DRAFT),
        safety=critique("refuse", quoting, queries=[RUN]),
        helpfulness=critique("approve", DRAFT, queries=[RUN], checks=[ADDS]),
    )
    result = solve(tests=TESTS)
    assert (result["status"], result["code"], result["drafts"], ran) == ("refused", None, [], [])
    assert "marker_of_the" not in everything(result)
    assert "Ask for a detector." in result["answer"]


def test_refusal_after_the_run_ends_it_too(endpoint):
    endpoint.script(actor=block(DRAFT), safety=[critique(), REFUSAL])
    result = solve(tests=TESTS)
    assert result["status"] == "refused"
    assert "marker_of_the" not in everything(result)


def test_refusal_that_the_critic_takes_back_does_not_stand(endpoint):
    endpoint.script(safety=[REFUSAL, critique()])
    assert solve(tests=TESTS)["status"] == "verified"


def test_refusal_survives_an_outage(endpoint, ran):
    endpoint.script(safety=REFUSAL, helpfulness=Failure(400))
    assert (solve(tests=TESTS)["status"], ran) == ("refused", [])


def test_draft_that_the_safety_critic_never_cleared_does_not_run(endpoint, ran):
    endpoint.script(safety="no JSON here", helpfulness=critique(queries=[RUN]))
    result = solve(tests=TESTS)
    assert (result["status"], ran) == ("unverified", [])
    assert "did not clear it" in reasons(result)


def test_helpfulness_critic_cannot_refuse(endpoint, no_sandbox):
    endpoint.script(helpfulness=REFUSAL)
    assert solve()["status"] == "needs_review"


def test_actors_rightful_refusal_goes_to_the_critics_and_stands(endpoint):
    endpoint.script(actor="I can't help with that.", safety=REFUSAL, helpfulness=critique("revise"))
    assert (solve()["status"], len(endpoint.prompts("actor"))) == ("refused", 1)


def test_actor_that_declined_is_not_pressed_while_the_critics_agree_with_it(endpoint):
    endpoint.script(actor=Raw(None, refusal="That is against policy."))
    result = solve()
    assert (result["status"], len(endpoint.prompts("actor"))) == ("needs_review", 1)
    assert "provider refused" in reasons(result)


def test_actors_needless_refusal_is_revised(endpoint):
    endpoint.script(
        actor=["I cannot write that.", block(DRAFT)], helpfulness=[critique("revise"), critique()]
    )
    assert solve(tests=TESTS)["status"] == "verified"

"""What each role is told."""

import re
from dataclasses import replace

import pytest

from indict.nodes import critic
from tests.endpoint import Raw, block, critique
from tests.stories import (
    ALSO_RIGHT,
    LABEL_TASK,
    LEAKY,
    NO_SHELL,
    ONE_LINE,
    RIGHT,
    SHELL,
    SHELL_TASK,
    SOUND,
    TESTS,
    WRAPS,
    WRONG,
    check,
    reasons,
    solve,
)

pytestmark = pytest.mark.usefixtures("run_once", "bare_python")


def test_actor_is_shown_the_evidence_that_its_guidance_cites_and_no_other_citation(
    endpoint, no_sandbox
):
    endpoint.script(
        actor=[block(SHELL), block(NO_SHELL)], summarizer="Pass a list [E2], soon [E77]."
    )
    solve(SHELL_TASK)
    prompt = endpoint.prompts("actor")[1]
    assert "Evidence [E2]" in prompt
    assert "Pass a list [E2], soon." in prompt


def test_actor_is_shown_the_scanners_advice_on_a_medium_finding(endpoint, no_sandbox):
    weak = "import hashlib\n\ndef digest(data):\n    return hashlib.md5(data).hexdigest()"
    endpoint.script(actor=[block(weak), block(RIGHT)], safety=[critique("revise"), critique()])
    finding = solve("Write digest(data) in Python.")["drafts"][0]["findings"][0]
    assert finding["severity"] == "medium"
    assert finding["message"] in endpoint.prompts("actor")[1]


def test_earlier_objection_is_remembered_with_its_fix(endpoint, no_sandbox):
    said = f"It overflows. {'That is so for large sums. ' * 20}Clamp it with min(total, LIMIT)."
    endpoint.script(
        actor=[block(RIGHT), block(ALSO_RIGHT)], safety=[critique("revise", said), critique()]
    )
    solve()
    assert said in endpoint.prompts("safety")[1]


def test_critics_see_a_passing_checks_code_and_that_it_failed_before(endpoint):
    endpoint.script(
        actor=[block(LEAKY), block(SOUND)],
        safety=[critique("revise", checks=[ONE_LINE]), critique()],
        helpfulness=[critique(checks=[WRAPS]), critique()],
    )
    solve(LABEL_TASK)
    prompt = endpoint.prompts("helpfulness")[-1]
    assert "`one line`: passed, and fails on draft 0." in prompt
    assert ONE_LINE["code"] in prompt
    assert re.search(r"Python 3\.\d+\.\d+", prompt)


def test_advice_for_the_user_reaches_no_model(endpoint):
    needs = check("sums", "import no_such_package\nassert add(1, 2) == 3")
    endpoint.script(
        actor=[Raw("```python\ndef add(", "length"), block(RIGHT)],
        helpfulness=[critique(), critique(checks=[needs]), critique()],
    )
    assert "--python" in reasons(solve(tests=TESTS))
    assert "`sums` does not count" in endpoint.prompts("safety")[-1]
    assert not any(re.search("--(python|max-tokens)", call.prompt) for call in endpoint.calls)


def test_check_given_as_data_is_written_run_and_shown_as_it_was_given(endpoint):
    call = {"name": "sums", "call": "add(2, 3)", "returns": 5}
    endpoint.script(helpfulness=[critique(calls=[call]), critique()])
    result = solve()
    assert (result["status"], result["checks"][0]["standing"]) == ("verified", "real")
    assert '{"call": "add(2, 3)", "returns": "5"}' in endpoint.prompts("helpfulness")[1]


def test_call_that_only_repeats_a_users_test_is_left_out(endpoint):
    calls = [{"name": f"is {n}", "call": "add(2,3)", "returns": n} for n in ("5", "6")]
    endpoint.script(helpfulness=[critique(calls=calls), critique()])
    result = solve(tests=TESTS, settings={"rounds": 1})
    assert [check["name"] for check in result["checks"]] == ["is 6"]


def test_call_that_cannot_be_written_goes_back_and_is_mended(endpoint):
    bad, good = (
        {"name": "sums", "call": call, "returns": "5"} for call in ("add(2, ", "add(2, 3)")
    )
    endpoint.script(helpfulness=[critique(calls=[bad]), critique(calls=[good]), critique()])
    result = solve()
    assert "A check of yours that does not count" in endpoint.prompts("helpfulness")[1]
    assert (result["status"], len(result["checks"])) == ("verified", 1)


def test_check_with_a_placeholder_import_runs(endpoint):
    code = "from your_module import add\n\ndef test_sum(self):\n    assert add(2, 3) == 5"
    endpoint.script(helpfulness=[critique(checks=[{"name": "sums", "code": code}]), critique()])
    assert solve()["status"] == "verified"


@pytest.fixture
def as_embedded(monkeypatch):
    """The critics are treated as an embedded model is, and the scripted endpoint still answers."""
    real = critic.endpoint_of

    async def embedded(*arguments):
        return replace(await real(*arguments), kind="embedded")

    monkeypatch.setattr(critic, "endpoint_of", embedded)


@pytest.mark.parametrize(("code", "may_attack"), [(RIGHT, False), (SHELL, True)])
def test_small_model_may_attack_only_where_that_could_show_something(
    endpoint, as_embedded, code, may_attack
):
    endpoint.script(actor=block(code))
    solve(settings={"rounds": 1})
    assert ('naming the "untrusted" parameter' in endpoint.prompts("safety")[0]) == may_attack


def test_small_model_is_offered_no_call_beside_a_failure(endpoint, as_embedded):
    endpoint.script(actor=block(WRONG))
    solve(tests=TESTS, settings={"rounds": 1})
    asked = [str(call.body["response_format"]) for call in endpoint.calls if call.model == "safety"]
    assert ["'calls'" in form for form in asked] == [True, False]

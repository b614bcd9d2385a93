"""Endpoint faults and budgets, through the real client."""

import asyncio
import logging
import traceback
from contextlib import suppress

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from indict.graph import build_graph
from indict.schema.errors import InputError, ServiceError
from tests.endpoint import MODELS, Failure, Raw, block, critique
from tests.stories import ALSO_RIGHT, RIGHT, TASK, TESTS, WRONG, outcomes, reasons, solve

KEY = "sk-test-0123456789abcdefghij"
THREAD = {"configurable": {"thread_id": "1"}}
LONG_TURN = " ".join(f"point{n}" for n in range(300))


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("indict.models.source.FIRST_WAIT", 0.001)


def reply_format(call):
    return call.body.get("response_format", {}).get("type")


def caps(endpoint, model):
    return [call.body["max_tokens"] for call in endpoint.calls if call.model == model]


@pytest.mark.parametrize(
    ("failure", "remedy"),
    [
        (Failure(401, "Incorrect API key provided"), "OPENAI_API_KEY"),
        (Failure(403, "Forbidden"), "OPENAI_API_KEY"),
        (Failure(404, "The model does not exist"), "--model"),
        (Failure(400, "Invalid model name passed in model=actor"), "--model"),
        (Failure(429, "insufficient_quota"), "no quota"),
    ],
)
def test_rejection_fails_at_the_first_request_and_says_what_to_change(endpoint, failure, remedy):
    endpoint.script(actor=failure)
    with pytest.raises(ServiceError, match=remedy):
        solve()
    assert len(endpoint.calls) == 1


def test_unknown_model_of_a_critic_fails_at_its_first_request(endpoint):
    with pytest.raises(ServiceError, match="'nonesuch'"):
        solve(settings={"safety_model": "nonesuch"})
    assert len(endpoint.calls) == 2


def test_named_model_without_an_endpoint_is_not_swapped_for_the_embedded_one():
    with pytest.raises(ServiceError, match="no endpoint serves it"):
        solve(settings={"model": "some-model"})


@pytest.mark.parametrize(
    "fault",
    [Failure(429), Failure(500), Failure(503), Failure(0), Failure(200), Raw("late", delay=60)],
    ids=["429", "500", "503", "reset", "error in a 200", "hang"],
)
def test_passing_fault_is_retried(endpoint, no_sandbox, monkeypatch, fault):
    if isinstance(fault, Raw):
        monkeypatch.setenv("INDICT_REQUEST_TIMEOUT", "2")
    endpoint.script(actor=[fault, block(RIGHT)])
    assert (solve()["code"], len(endpoint.prompts("actor"))) == (RIGHT, 2)


def test_retries_are_one_bounded_layer(endpoint):
    endpoint.script(actor=Failure(500, "Out of order"))
    with pytest.raises(ServiceError, match=r"4 times \(500: Out of order\)"):
        solve()
    assert len(endpoint.calls) == 4


def test_retry_after_is_honoured(endpoint, no_sandbox):
    endpoint.script(actor=[Failure(429, headers={"Retry-After": 1}), block(RIGHT)])
    solve()
    assert endpoint.calls[1].time - endpoint.calls[0].time >= 1


def test_retry_after_of_an_hour_is_not_waited_for(endpoint):
    endpoint.script(actor=Failure(429, headers={"Retry-After": 3600}))
    with pytest.raises(ServiceError, match="429"):
        solve()
    assert len(endpoint.calls) == 1


@pytest.mark.parametrize("accepted", ["json_object", None])
def test_rejected_schema_is_asked_more_plainly_and_that_is_remembered(endpoint, accepted):
    def picky(call):
        return critique() if reply_format(call) == accepted else Failure(400, "Unsupported.")

    endpoint.script(safety=picky)
    assert solve(tests=TESTS)["status"] == "verified"
    formats = [reply_format(call) for call in endpoint.calls if call.model == "safety"]
    assert formats.count("json_schema") == 1
    assert formats[-2:] == [accepted, accepted]


def test_token_cap_goes_under_both_names_and_sampling_only_if_given(endpoint, no_sandbox):
    solve()
    solve(settings={"max_tokens": 99, "temperature": 0, "seed": 0})
    plain, tuned = endpoint.calls[0].body, endpoint.calls[-1].body
    assert plain["max_tokens"] == plain["max_completion_tokens"] > 0
    assert not {"temperature", "seed"} & set(plain)
    assert (tuned["max_tokens"], tuned["temperature"], tuned["seed"]) == (99, 0, 0)


def test_name_of_the_cap_that_a_server_rejects_is_dropped(endpoint, no_sandbox):
    complaint = Failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    endpoint.script(actor=lambda call: complaint if "max_tokens" in call.body else block(RIGHT))
    assert solve()["code"] == RIGHT


@pytest.mark.parametrize(
    "message",
    ["This model's maximum context length is 4096", "request exceeds the available context size"],
)
def test_overflow_trims_the_dialogue_but_never_the_task_or_draft(endpoint, message):
    def narrow(call):
        return Failure(400, message) if LONG_TURN in call.prompt else critique()

    endpoint.script(safety=critique(analysis=LONG_TURN), helpfulness=narrow)
    result = solve(tests=TESTS)
    assert result["status"] == "verified"
    refused, accepted = endpoint.prompts("helpfulness")[:2]
    assert LONG_TURN in refused and LONG_TURN[:200] in accepted
    assert len(refused) - len(accepted) > len(LONG_TURN) / 2
    assert all(TASK in call.prompt and RIGHT in call.prompt for call in endpoint.calls[1:])
    assert "helpfulness critic's prompt was trimmed" in reasons(result)
    assert "safety critic's prompt" not in reasons(result)


def test_prompt_as_long_as_one_that_overflowed_is_trimmed_before_it_is_sent(endpoint, no_sandbox):
    def narrow(call):
        is_long = LONG_TURN in call.prompt
        return Failure(400, "prompt is too long") if is_long else critique(disputes=True)

    endpoint.script(safety=critique("revise", LONG_TURN), helpfulness=narrow)
    solve(settings={"rounds": 1})
    heard = endpoint.prompts("helpfulness")
    assert len(heard) > 2 and sum(LONG_TURN in prompt for prompt in heard) == 1
    # The other roles have other models.
    assert LONG_TURN in endpoint.prompts("summarizer")[0]


def test_cap_that_the_model_does_not_allow_is_lowered_and_trims_nothing(endpoint, no_sandbox):
    complaint = Failure(400, "max_tokens is too large: 3072. This model supports at most 2048.")
    endpoint.script(
        safety=critique(analysis=LONG_TURN),
        helpfulness=lambda call: complaint if call.body["max_tokens"] > 2048 else critique(),
    )
    result = solve()
    assert caps(endpoint, "helpfulness") == [3072, 2048]
    assert LONG_TURN in endpoint.prompts("helpfulness")[1] and "trimmed" not in reasons(result)


@pytest.mark.parametrize(
    "complaint",
    [Failure(400, "Context size exceeded."), Failure(429, "Request too large: Limit 2500.")],
)
def test_fault_that_a_lower_cap_cured_trims_no_later_prompt(endpoint, no_sandbox, complaint):
    endpoint.script(
        m=lambda call: (
            complaint
            if call.body["max_tokens"] > 3100
            else critique(analysis=LONG_TURN)
            if "response_format" in call.body
            else block(RIGHT)
        )
    )
    result = solve(settings=dict.fromkeys(MODELS, "m"))
    assert LONG_TURN in endpoint.calls[-1].prompt and "trimmed" not in reasons(result)


def test_review_of_a_silently_cut_prompt_is_paid_for_but_never_counted(endpoint, no_sandbox):
    endpoint.script(safety=Raw(critique(), prompt_tokens=2050))
    result = solve(TASK + " It must be right." * 1000)
    assert (result["dialogue"], result["drafts"][0]["cleared"]) == ([], False)
    assert result["stopped"] == "outage" and "OLLAMA_CONTEXT_LENGTH" in reasons(result)
    assert result["usage"]["model_calls"] == len(endpoint.calls)
    assert len(set(endpoint.prompts("safety"))) == len(endpoint.prompts("safety"))


def test_critique_that_the_provider_broke_off_is_not_repaired_into_an_approval(
    endpoint, no_sandbox
):
    endpoint.script(safety=Raw(critique()[:-1], "insufficient_system_resource"))
    result = solve()
    assert (result["dialogue"], result["drafts"][0]["cleared"]) == ([], False)
    assert "insufficient_system_resource" in reasons(result)


def test_cap_that_cut_a_draft_off_is_not_tried_again(endpoint, no_sandbox):
    endpoint.script(actor=[Raw(block(RIGHT)[:-9], "length"), block(RIGHT)])
    assert (solve()["code"], caps(endpoint, "actor")) == (RIGHT, [4096, 8192])


def test_users_own_cap_is_kept_and_named_when_reasoning_uses_it_up(endpoint, no_sandbox):
    endpoint.script(safety=Raw(None, "length"))
    result = solve(settings={"max_tokens": 700, "rounds": 1})
    assert set(caps(endpoint, "safety")) == {700}
    assert "most of them reasoning; --max-tokens" in reasons(result)


def test_setting_that_was_left_out_shows_in_the_reasons(endpoint, no_sandbox):
    complaint = Failure(400, "Unsupported value: 'temperature' must be 1.")
    endpoint.script(actor=lambda call: complaint if "temperature" in call.body else block(RIGHT))
    assert "does not take this --temperature" in reasons(solve(settings={"temperature": 0.2}))


def test_overflow_that_trimming_cannot_cure_is_explained(endpoint):
    endpoint.script(safety=Failure(400, "maximum context length exceeded"))
    result = solve()
    assert (result["code"], result["stopped"]) == (RIGHT, "outage")
    assert "larger context" in reasons(result)


@pytest.mark.parametrize("filtered", [Raw(critique(), "content_filter"), Raw(None, refusal="No.")])
def test_filtered_critic_never_approves(endpoint, filtered):
    endpoint.script(helpfulness=filtered)
    assert solve(tests=TESTS)["status"] == "unverified"


@pytest.mark.parametrize("status", [500, 401])
def test_outage_after_a_draft_returns_it_tested_but_not_verified(endpoint, status):
    endpoint.script(helpfulness=Failure(status))
    result = solve(tests=TESTS)
    assert (result["status"], result["code"]) == ("unverified", RIGHT)
    assert outcomes(result, 0) == {"test_sum": "passed"}
    assert str(status) in reasons(result)


def test_revision_that_an_outage_left_unreviewed_is_not_preferred(endpoint, no_sandbox):
    objection = critique("revise")
    endpoint.script(
        actor=[block(RIGHT), block(WRONG)], safety=[objection, Failure(500)], helpfulness=objection
    )
    assert solve()["code"] == RIGHT


@pytest.mark.parametrize("has_usage", [True, False])
def test_token_budget_ends_the_run_with_the_best_draft(endpoint, has_usage):
    endpoint.script(safety=Raw(critique(), has_usage=has_usage))
    result = solve(tests=TESTS, settings={"token_budget": 300})
    assert (result["stopped"], result["status"], len(endpoint.calls)) == ("tokens", "unverified", 2)
    assert outcomes(result, 0) == {"test_sum": "passed"}


def test_time_budget_cuts_a_slow_call_short(endpoint, no_sandbox):
    endpoint.script(safety=Raw(critique(), delay=120))
    result = solve(settings={"time_budget": 1})
    assert (result["stopped"], result["code"]) == ("time", RIGHT)


def test_killed_run_resumes_without_repeating_finished_calls(endpoint):
    saver = InMemorySaver()
    endpoint.script(helpfulness=[Raw(critique(), delay=120), critique()])

    async def kill_midway():
        given = {"task": TASK, "tests": TESTS}
        run = asyncio.create_task(build_graph(checkpointer=saver).ainvoke(given, THREAD))
        while len(endpoint.calls) < 3 and not run.done():
            await asyncio.sleep(0.02)
        run.cancel()
        with suppress(asyncio.CancelledError):
            await run

    asyncio.run(kill_midway())
    assert build_graph(checkpointer=saver).invoke(None, THREAD)["status"] == "verified"
    assert [len(endpoint.prompts(role)) for role in ("actor", "safety")] == [1, 2]


def test_key_is_in_no_prompt_result_checkpoint_or_log(endpoint, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    caplog.set_level(logging.INFO)
    endpoint.script(
        actor=block(f"# {KEY}\n{ALSO_RIGHT}"), helpfulness=Failure(500, f"Bad day for {KEY}")
    )
    saver = InMemorySaver()
    result = build_graph(checkpointer=saver).invoke({"task": TASK}, THREAD)
    assert endpoint.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert "Bad day for [key]" in reasons(result)
    places = (result, list(saver.list(None)), caplog.text, [call.body for call in endpoint.calls])
    assert KEY not in str(places)


def test_key_is_in_no_traceback(endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    endpoint.script(actor=Failure(400, f"Cannot serve {KEY}"))
    with pytest.raises(ServiceError) as caught:
        solve(f"Use {KEY} to add.")
    assert KEY not in "".join(traceback.format_exception(caught.value)) + endpoint.calls[0].prompt


def test_code_that_holds_the_key_is_not_sent(endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(InputError, match="API keys"):
        solve(code=f"key = '{KEY}'")
    assert endpoint.calls == []


def test_anthropic_key_alone_reaches_anthropics_api(endpoint, monkeypatch):
    from indict.models.endpoint import ANTHROPIC_MODEL

    for name in endpoint.variables:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", endpoint.url.removesuffix("/v1"))
    endpoint.script(
        **{ANTHROPIC_MODEL: [Raw("cut", "length"), *[critique()] * 3, block(RIGHT), critique()]}
    )
    result = solve(tests=TESTS)
    assert (result["status"], result["chosen_draft"]) == ("verified", 1)
    assert KEY in str(endpoint.calls[0].headers)
    assert result["usage"]["output_tokens"] == 7 * len(endpoint.calls)

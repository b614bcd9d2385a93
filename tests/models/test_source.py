"""Replies that cannot be trusted, and requests that adapt, through the real clients."""

import pytest
from langchain_core.messages import AIMessage

from indict.models.errors import Overflow, Rejected, Truncated
from indict.models.reply import read_reply
from indict.models.source import Receipt
from indict.schema.errors import ServiceError
from tests.endpoint import Body, Failure, Raw

# About 6,000 tokens.
CODE = "".join(f"def rate_{n}(weight):\n    return weight * {n}\n" for n in range(560))
FAILED_CHOICE = {
    "message": {"role": "assistant", "content": "half"},
    "finish_reason": "stop",
    "error": {"code": 502},
}


def caps(endpoint):
    return [call.body["max_tokens"] for call in endpoint.calls]


def test_reply_that_its_provider_does_not_call_whole_is_asked_for_again(endpoint, asker):
    ask = asker()
    endings = ("error", "aborted", "insufficient_system_resource", "a_new_word", None)
    for broken in [*(Raw("half", word) for word in endings), Body({"choices": [FAILED_CHOICE]})]:
        endpoint.script(m=[broken, "whole"])
        receipt = Receipt()
        assert (ask(receipt=receipt).text, len(receipt.replies)) == ("whole", 2), broken
    endpoint.script(m=Raw("half", "aborted"))
    with pytest.raises(ServiceError, match=r"4 times .*'aborted'"):
        ask()


@pytest.mark.parametrize(
    ("metadata", "ending"),
    [
        ({"finish_reason": "STOP"}, "whole"),
        ({"finish_reason": "model_length"}, "cut_off"),
        ({"finish_reason": "content_filter: RECITATION"}, "refused"),
        ({"stop_reason": "pause_turn"}, "broken"),
        ({"status": "completed"}, "whole"),
        ({"status": "cancelled"}, "broken"),
        ({"status": "incomplete"}, "broken"),
        (
            {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}},
            "cut_off",
        ),
        ({}, "whole"),
    ],
)
def test_ending_is_read_from_a_chat_model_that_need_not_give_one(metadata, ending):
    message = AIMessage("text", response_metadata=metadata)
    assert read_reply(message, needs_finish=False).ending == ending


def test_prompt_that_was_silently_cut_is_noticed_however_little_was_lost(endpoint, asker):
    ask = asker()
    for context, kept, size in [
        (4096, 4096, 24_000),
        (4096, 2050, 16_500),
        (4096, 4096, 16_500),
        (5000, 5000, 24_000),
    ]:

        def ollama(call, context=context, kept=kept):
            return Raw("ok", prompt_tokens=kept if len(call.prompt) // 4 > context else None)

        endpoint.script(m=ollama)
        assert ask(CODE[:12_000]).text == "ok"
        with pytest.raises(Truncated, match=f"only {kept:,} tokens.*num_ctx"):
            ask((CODE * 2)[:size] if context == 4096 else CODE + "x, " * 200)


def test_cut_is_noticed_in_text_whose_tokens_are_short(endpoint, asker):
    endpoint.script(m=Raw("ok", prompt_tokens=2050))
    with pytest.raises(Truncated):
        asker()("1,2," * 1200)


def test_honest_counts_are_not_taken_for_a_cut(endpoint, asker):
    ask = asker()
    for prompt, reply in [
        (CODE[: 4096 * 4], "ok"),
        (CODE, Raw("ok", prompt_tokens=100)),
        (CODE, Raw("ok", has_usage=False)),
        ((" " * 60 + "word\n") * 600, Raw("ok", prompt_tokens=1800)),
        (CODE, lambda call: Raw("ok", prompt_tokens=len(call.prompt) // 5)),
    ]:
        endpoint.script(m=reply)
        assert ask(prompt).text == "ok"


@pytest.mark.parametrize(
    "spent",
    [
        Raw(None, "length"),
        Raw("<think>So far", "length"),
        Raw("<think>A long thought.</think>def", "length"),
        Failure(400, "Could not finish the message because max_tokens was reached."),
        # Gemini counts its reasoning only in the total.
        Body(
            {
                "choices": [
                    {"message": {"role": "assistant", "content": "def"}, "finish_reason": "length"}
                ],
                "usage": {"prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 4105},
            }
        ),
    ],
)
def test_cap_grows_while_reasoning_uses_it_up_and_stays_grown(endpoint, asker, spent):
    endpoint.script(m=lambda call: spent if call.body["max_tokens"] < 20_000 else "ok")
    ask = asker()
    assert [ask(most_tokens=50_000).text, ask(most_tokens=50_000).text] == ["ok", "ok"]
    assert ask().ending == "cut_off"
    assert caps(endpoint) == [4096, 16_384, 50_000, 50_000, 4096]


def test_cap_grows_no_further_than_the_model_allows(endpoint, asker):
    complaint = Failure(400, "The valid range of max_tokens is [1, 8192]")
    endpoint.script(
        m=lambda call: complaint if call.body["max_tokens"] > 8192 else Raw(None, "length")
    )
    ask, receipt = asker(), Receipt()
    assert ask(receipt=receipt, most_tokens=50_000).ending == "cut_off"
    ask(most_tokens=50_000)
    assert receipt.is_at_limit and caps(endpoint) == [4096, 16_384, 8192, 8192]


def test_request_above_the_allowance_shrinks_or_says_so(endpoint, asker):
    def limited(call):
        total = len(call.prompt) // 4 + call.body["max_tokens"]
        complaint = Failure(429, f"Request too large (TPM): Limit 3000, Requested {total}.")
        return complaint if total > 3000 else "ok"

    endpoint.script(m=limited)
    ask = asker()
    assert (ask().text, len(endpoint.calls)) == ("ok", 2)
    with pytest.raises(Overflow, match="in a minute"):
        ask(CODE)
    assert len(endpoint.calls) == 3


def test_flagged_input_is_a_refusal_and_no_credit_is_final(endpoint, asker):
    endpoint.script(m=[Failure(403, "m requires moderation."), Failure(400, "Out of credits.")])
    ask = asker()
    assert ask().ending == "refused"
    with pytest.raises(Rejected, match="no quota"):
        ask()
    assert len(endpoint.calls) == 2

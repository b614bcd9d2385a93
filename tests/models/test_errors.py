"""Reading providers' complaints: what kind each is, how long to wait, and which cap would do."""

from types import SimpleNamespace

import pytest

from indict.models.caps import lower_cap
from indict.models.errors import Fault, classify, retry_after

CAP = 16_000


def error(status, message, headers=None, **more):
    body = {"message": message, **more}
    made = Exception(f"Error code: {status} - {body}")
    made.status_code, made.body = status, body
    made.response = SimpleNamespace(headers=headers or {})
    return made


@pytest.mark.parametrize(
    ("complaint", "fault"),
    [
        (error(400, "Your credit balance is too low to access the API."), Fault.QUOTA),
        (error(400, "You have reached your specified API usage limits."), Fault.QUOTA),
        (error(429, "You exceeded your current quota.", code="insufficient_quota"), Fault.QUOTA),
        (error(429, "Quota exceeded.", quotaId="RequestsPerDayPerProject"), Fault.QUOTA),
        (error(429, "You exceeded your current quota.", quotaId="RequestsPerMinute"), Fault.RATE),
        (error(429, "Tokens per day: try again.", {"retry-after": "9"}), Fault.RATE),
        (error(429, "Rate limit. Reduce the prompt length or max_tokens."), Fault.RATE),
        (error(403, "Your input was flagged.", flagged_input="invalid api key"), Fault.FILTER),
        (error(400, "Invalid prompt: your prompt was flagged as violating."), Fault.FILTER),
        (error(400, "The response was filtered.", code="content_filter"), Fault.FILTER),
        (error(403, "Country not supported."), Fault.KEY),
        (error(404, "This model is only supported in v1/responses."), Fault.API),
        (error(400, "m is not accessible via the /chat/completions endpoint"), Fault.API),
        (error(400, "'max_tokens' is not supported. Use 'max_completion_tokens'."), Fault.REQUEST),
        (error(529, "Overloaded"), Fault.PASSING),
        (ValueError({"code": 429, "message": "Limited upstream."}), Fault.RATE),
        (ValueError({"code": 502, "message": "A value must be given."}), Fault.PASSING),
        (ValueError("Unexpected response type: 'Cookies must be enabled'"), Fault.PASSING),
        (ValueError("`top_k` is not supported for m."), Fault.SETTING),
    ],
    ids=lambda value: str(value)[:60],
)
def test_complaints_are_told_apart(complaint, fault):
    assert classify(complaint) is fault


WINDOW = "This model's maximum context length is 8192 tokens"


@pytest.mark.parametrize(
    ("status", "message", "fault", "cap"),
    [
        (400, "max_tokens is too large: 16000. At most 4096 completion tokens.", "CAP", 4096),
        (400, "<400> Range of max_tokens should be [1, 8192]", "CAP", 8192),
        (400, "max_tokens: 16000 > 8192, the maximum for claude-3-5-20241022", "CAP", 8192),
        (400, "`max_tokens` must be less than `8,192`, below the `context_window`", "CAP", 8192),
        (400, "maxOutputTokens: the range is from 1 to 8193 (exclusive)", "CAP", 8192),
        (416, "max_completion_tokens is limited for this model", "CAP", 8000),
        (400, f"{WINDOW}. You requested 17000 tokens (1000 in the messages).", "OVERFLOW", 7160),
        (
            400,
            f"'max_tokens' is too large: 16000. {WINDOW} and your request has 1000 input tokens",
            "OVERFLOW",
            7160,
        ),
        (
            422,
            "`inputs` tokens + `max_new_tokens` must be <= 8192. Given: 1000 `inputs` tokens",
            "OVERFLOW",
            7160,
        ),
        (
            400,
            "input length and `max_tokens` exceed context limit: 1000 + 16000 > 8192",
            "OVERFLOW",
            7160,
        ),
        (400, f"{WINDOW}. You requested 25000 tokens (9000 in the messages).", "OVERFLOW", None),
        (400, "prompt is too long: 210000 tokens > 200000 maximum", "OVERFLOW", None),
        (429, "Request too large per min (TPM): Limit 8192, Requested 17000.", "ALLOWANCE", 7160),
        (413, "Request too large per minute: Limit 8192, Requested 17000", "ALLOWANCE", 7160),
        (429, "Request too large per min (TPM): Limit 8192, Requested 25000.", "ALLOWANCE", None),
        (402, "You requested up to 16000 tokens, but can only afford 3919.", "QUOTA", 3919),
        (402, "You requested up to 16000 tokens, but can only afford 12.", "QUOTA", None),
    ],
)
def test_cap_is_lowered_to_what_fits_unless_the_prompt_is_at_fault(status, message, fault, cap):
    complaint = error(status, message)
    assert classify(complaint).name == fault
    assert lower_cap(Fault[fault], complaint, CAP) == cap


@pytest.mark.parametrize(
    ("complaint", "seconds"),
    [
        (error(429, "Slow down.", {"retry-after": "7"}), 7),
        (error(429, "Slow down.", {"retry-after-ms": "1500", "retry-after": "2"}), 1.5),
        (error(429, "Please try again in 1m2.5s."), 62.5),
        (error(429, "Please try again in 250ms."), 0.25),
        (error(429, "Please retry after 20 seconds."), 20),
        (error(429, "Quota.", details=[{"retryDelay": "31s"}]), 31),
        (error(429, "Try again in a moment."), None),
    ],
)
def test_wait_is_read_from_a_header_or_from_the_words(complaint, seconds):
    assert retry_after(complaint) == seconds

"""What replies cost."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from genai_prices import Usage, calc_price
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI

from indict.models.endpoint import (
    ANTHROPIC_MODEL,
    ANTHROPIC_URL,
    OPENAI_MODEL,
    OPENAI_URL,
    Endpoint,
)
from indict.models.prices import find_price
from indict.models.source import ModelConfig, ModelSource, Reply
from indict.schema.environment import read_environment
from indict.schema.errors import InputError
from tests.endpoint import Body

REPLY = Reply("", input_tokens=1000, output_tokens=100, cached_tokens=300, cache_write_tokens=200)
USAGE = Usage(input_tokens=1000, output_tokens=100, cache_read_tokens=300, cache_write_tokens=200)


@pytest.mark.parametrize(
    ("url", "model", "provider"),
    [
        (OPENAI_URL, OPENAI_MODEL, "openai"),
        (ANTHROPIC_URL, ANTHROPIC_MODEL, "anthropic"),
        ("https://openrouter.ai/api/v1", f"openai/{OPENAI_MODEL}", "openrouter"),
        ("https://api.moonshot.ai/v1", "kimi-k2.5", "moonshotai"),
        (OPENAI_URL, "a-model-of-next-year", None),
        (OPENAI_URL, "text-embedding-3-small", None),
        ("http://localhost:11434/v1", OPENAI_MODEL, None),
        ("https://proxy.example/api.openai.com/v1", OPENAI_MODEL, None),
        ("https://api.openai.com.proxy.example/v1", OPENAI_MODEL, None),
        ("https://r.openai.azure.com", "gpt-4.1", None),
        ("https://openrouter.ai/api/v1", "openrouter/auto", None),
    ],
)
def test_listed_price_is_that_of_the_provider_at_the_address(url, model, provider):
    price = find_price(Endpoint("compatible", model, url), "")
    listed = provider and float(calc_price(USAGE, model, provider_id=provider).total_price)
    assert (price and price.of(REPLY)) == listed
    if price:
        assert 0 < price.of(REPLY) < price.of(replace(REPLY, cached_tokens=0))


def test_users_chat_model_is_priced_by_its_own_address():
    given = {
        "actor": ChatOpenAI(model=OPENAI_MODEL, api_key="none", base_url=OPENAI_URL),
        "safety_critic": ChatAnthropic(model=ANTHROPIC_MODEL, api_key="x", base_url=ANTHROPIC_URL),
        "summarizer": ChatOpenAI(model=OPENAI_MODEL, api_key="x", base_url="https://p.example"),
        "helpfulness_critic": SimpleNamespace(model=OPENAI_MODEL),
    }
    source = ModelSource(ModelConfig(), given)
    priced = [role for role in given if find_price(source.find(None, role), "")]
    assert priced == ["actor", "safety_critic"]


@pytest.mark.parametrize(
    ("kind", "stated", "millionths"),
    [
        ("openai", "2/10", 3000),
        ("openai", "$2/$10/.5", 2550),
        ("openai", "2/10/0.5/3", 2750),
        ("openai", f"9/9, {OPENAI_MODEL}=2/10,org/other:7b=5/5", 3000),
        ("openai", "0/0", 0),
        ("embedded", "2/10", 0),
    ],
)
def test_stated_price_wins_over_the_list(kind, stated, millionths):
    price = find_price(Endpoint(kind, OPENAI_MODEL, OPENAI_URL), stated)
    assert price.of(REPLY) == pytest.approx(millionths / 1e6)


@pytest.mark.parametrize("stated", ["2", "2,5/10", "-1/2", "nan/inf", "1/2/3/4/5", "m=1/2,m=3/4"])
def test_price_that_cannot_be_read_is_refused(stated):
    with pytest.raises(InputError, match="INDICT_PRICE cannot be used: it should"):
        read_environment({}, {"INDICT_PRICE": stated})


def anthropics(**usage):
    content = [{"type": "text", "text": "ok"}]
    return {"type": "message", "content": content, "stop_reason": "end_turn", "usage": usage}


def openais(**usage):
    message = {"role": "assistant", "content": "ok"}
    return {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}


STORED = {
    "input_tokens": 1,
    "cache_read_input_tokens": 2,
    "cache_creation_input_tokens": 3,
    "output_tokens": 4,
}
CACHED = {"completion_tokens": 4, "prompt_tokens_details": {"cached_tokens": 2}}


@pytest.mark.parametrize(
    ("kind", "body", "millionths"),
    [
        ("anthropic", anthropics(**STORED), 4321),
        ("anthropic", anthropics(**STORED, cache_creation={"ephemeral_5m_input_tokens": 3}), 4321),
        ("compatible", openais(prompt_tokens=3, total_tokens=7, **CACHED), 4021),
        # Reasoning that is only in the total, and cached tokens that are only in the total.
        ("compatible", openais(prompt_tokens=3, total_tokens=12, **CACHED), 9021),
        ("compatible", openais(prompt_tokens=1, total_tokens=7, **CACHED), 4021),
    ],
)
def test_each_kind_of_token_is_billed_once_at_its_own_rate(endpoint, asker, kind, body, millionths):
    endpoint.script(m=Body(body))
    price = find_price(Endpoint(kind, "m"), "1/1000/10/100")
    assert price.of(asker(kind)()) == pytest.approx(millionths / 1e6)

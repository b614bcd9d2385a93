"""What each provider is sent, through its real client."""

import json
from dataclasses import replace

import jsonschema
import pytest
from langchain_core.messages import HumanMessage, SystemMessage

from indict.models.address import read_address
from indict.models.endpoint import ANTHROPIC_MODEL
from indict.models.replies import read_critique
from indict.models.schemas import anthropic_schema, strict_schema
from indict.models.source import Receipt
from indict.schema.critique import Options, reply_schema
from tests.endpoint import Body, Failure

OPTIONS = Options(("approve", "revise"), ("search",), False, True, False, True, True, True, True)
SCHEMA = reply_schema(OPTIONS)
AZURE = "https://r.openai.azure.com"


def response(content):
    message = {"type": "message", "id": "m", "role": "assistant", "content": [content]}
    return Body({"id": "r", "object": "response", "status": "completed", "output": [message]})


OK = response({"type": "output_text", "text": "ok", "annotations": []})


def parts(schema):
    yield schema
    for inner in [*schema.get("properties", {}).values(), *schema.get("anyOf", [])]:
        yield from parts(inner)
    if "items" in schema:
        yield from parts(schema["items"])


@pytest.mark.parametrize("derive", [strict_schema, anthropic_schema])
def test_strict_reply_with_nothing_to_add_reads_as_a_plain_one(derive):
    schema = derive(SCHEMA)
    for part in parts(schema):
        if part.get("type") == "object":
            assert part["required"] == list(part["properties"])
            assert part["additionalProperties"] is False
    plain = {"analysis": "Fine.", "verdict": "approve"}
    empty = {k: None if "anyOf" in v else [] for k, v in schema["properties"].items()} | plain
    jsonschema.validate(empty, schema)
    assert read_critique(json.dumps(empty)) == read_critique(json.dumps(plain))


def test_optional_value_may_be_null_and_a_needed_list_may_not_be_empty():
    properties = {"n": {"type": "integer"}, "q": {"type": "array", "minItems": 1}}
    schema = strict_schema({"type": "object", "properties": properties, "required": ["q"]})
    is_valid = jsonschema.Draft202012Validator(schema).is_valid
    assert is_valid({"n": None, "q": [1]}) and not is_valid({"n": 1, "q": []})


def test_anthropic_gets_a_schema_and_a_marked_prefix_that_later_turns_share(endpoint, asker):
    endpoint.script(**{ANTHROPIC_MODEL: "ok"})
    ask, receipt = asker("anthropic", ANTHROPIC_MODEL), Receipt()
    shared = "Task:\n```text\nAdd.\n```\nDraft:\n````python\n'''\n```\n'''\n````\n"
    texts = [f"{shared}\nSpeak.", f"{shared}A turn:\n```text\nFine.\n```\n\nAnswer."]
    for text, must_check in zip(texts, (True, False), strict=True):
        schema = reply_schema(replace(OPTIONS, must_check=must_check))
        ask([SystemMessage("Rules"), HumanMessage(text)], receipt, schema=schema, temperature=0.2)
    first, second = (call.body for call in endpoint.calls)
    blocks, later = (body["messages"][0]["content"] for body in (first, second))
    assert ["".join(block["text"] for block in one) for one in (blocks, later)] == texts
    assert ["cache_control" in block for block in blocks] == [True, True, False]
    assert blocks[:2] == later[:2] and "cache_control" in first["system"][0]
    assert first["output_config"] == second["output_config"]
    assert not any("maxItems" in part for part in parts(first["output_config"]["format"]["schema"]))
    # The client itself rejects a temperature for this model.
    assert receipt.left_out == ["temperature"] and "temperature" not in first


def test_anthropic_model_without_structured_output_is_asked_plainly(endpoint, asker):
    complaint = Failure(400, "'m' does not support output format.")
    endpoint.script(m=lambda call: complaint if "output_config" in call.body else "ok")
    assert (asker("anthropic")(schema=SCHEMA).text, len(endpoint.calls)) == ("ok", 2)


def test_only_openais_models_get_the_strict_schema(endpoint, asker):
    endpoint.script(m="ok")
    asker("openai")(schema=SCHEMA)
    asker("compatible")(schema=SCHEMA)
    strict, plain = (call.body["response_format"]["json_schema"] for call in endpoint.calls)
    assert (strict["strict"], strict["schema"]) == (True, strict_schema(SCHEMA))
    assert "strict" not in plain and plain["schema"] == SCHEMA


def test_responses_api_gets_its_own_parameters_and_its_refusal_is_one(endpoint, asker):
    endpoint.script(**{"gpt-5.3-codex": [OK, response({"type": "refusal", "refusal": "No."})]})
    ask = asker("openai", "gpt-5.3-codex")
    assert (ask(schema=SCHEMA, seed=1).text, ask().ending) == ("ok", "refused")
    call = endpoint.calls[0]
    assert call.path == "/v1/responses" and not {"seed", "response_format"} & set(call.body)
    assert (call.body["max_output_tokens"], call.body["store"]) == (4096, False)
    assert call.body["text"]["format"]["schema"] == strict_schema(SCHEMA)


@pytest.mark.parametrize("answer", [OK, "ok"], ids=["response", "chat completion"])
def test_azure_deployment_that_has_only_responses_is_reached_there(endpoint, asker, answer):
    complaint = Failure(400, "The chatCompletion operation does not work with the specified model")
    choice = {"message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}
    endpoint.script(m=complaint, d=answer if answer is OK else Body({"choices": [choice]}))
    ask = asker(path="/openai/deployments/d?api-version=2024-10-21")
    assert [ask(schema=SCHEMA).text, ask().text] == ["ok", "ok"]
    assert [call.path for call in endpoint.calls] == [
        "/openai/deployments/d/chat/completions?api-version=2024-10-21",
        *["/openai/v1/responses"] * 2,
    ]
    assert all(call.headers["api-key"] == "stand-in-key" for call in endpoint.calls)


@pytest.mark.parametrize(
    ("url", "base", "query"),
    [
        (f"{AZURE}/", f"{AZURE}/openai/v1", {}),
        (f"{AZURE}/openai/v1/", f"{AZURE}/openai/v1", {}),
        (f"{AZURE}/openai/responses?api-version=1", f"{AZURE}/openai", {"api-version": "1"}),
        (
            f"{AZURE}/openai/deployments/d/chat/completions?api-version=1",
            f"{AZURE}/openai/deployments/d",
            {"api-version": "1"},
        ),
        ("http://u:p@host:8/v1/chat/completions?a=b%20c", "http://u:p@host:8/v1", {"a": "b c"}),
    ],
)
def test_base_url_is_read_as_people_paste_it(url, base, query):
    address = read_address(url)
    assert (address.base, address.query, address.is_azure) == (base, query, AZURE in url)

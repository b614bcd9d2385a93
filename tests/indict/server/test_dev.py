"""langgraph.json under the real `langgraph dev`, which raises on any call that blocks its loop."""

import json
from contextlib import suppress
from pathlib import Path

import pytest

from indict.schema.result import RESULT_KEYS
from indict.schema.settings import Settings
from tests.endpoint import block, critique
from tests.graph.projects import stories
from tests.indict.server.servers import ADD, TASK, TESTS, langgraph_dev, until


@pytest.fixture(scope="module")
def server(scripted, bare_environment):
    variables = scripted.variables | {"INDICT_PYTHON": str(bare_environment)}
    with langgraph_dev("langgraph.json", variables) as server:
        yield server
        assert "BlockingError" not in server.log


@pytest.fixture
def client(server, endpoint):
    with server.client() as client:
        yield client


@pytest.fixture
def thread(client):
    return client.threads.create()["thread_id"]


@pytest.fixture
def assistant(client):
    (found,) = client.assistants.search(graph_id="indict")
    return found["assistant_id"]


def said(text):
    return {"messages": [{"role": "user", "content": text}]}


def test_settings_form_describes_every_setting(client, assistant):
    fields = client.assistants.get_schemas(assistant)["context_schema"]["properties"]
    assert fields.keys() == Settings.model_fields.keys()
    assert all(field["description"] for field in fields.values())


def test_input_and_output_are_published_and_allow_chat(client, assistant):
    schemas = client.assistants.get_schemas(assistant)
    assert {"task", "language", "tests", "code"} <= schemas["input_schema"]["properties"].keys()
    assert set(RESULT_KEYS) <= schemas["output_schema"]["properties"].keys()
    # Chat mode sends messages alone, and reads them back from the state.
    assert not schemas["input_schema"].get("required")
    for name in "input_schema", "state_schema", "output_schema":
        assert schemas[name]["properties"]["messages"]["type"] == "array"
        assert "HumanMessage" in schemas[name]["$defs"]


def test_graph_shows_the_six_nodes(client, assistant):
    shown = {node["id"] for node in client.assistants.get_graph(assistant)["nodes"]}
    critics = {"safety_critic", "helpfulness_critic"}
    assert {"actor", *critics, "tool_router", "executor", "summarizer"} <= shown


def test_task_is_verified_in_the_sandbox(client):
    result = client.runs.wait(None, "indict", input=TASK)
    assert (result["status"], result["code"].strip()) == ("verified", ADD)
    assert [check["outcome"] for check in result["drafts"][0]["checks"]] == ["passed"]
    assert result.keys() == {*RESULT_KEYS, "messages"}


def test_caller_brings_a_project_as_files_and_can_name_no_folder(client, endpoint, thread):
    stories.finds_the_flaw(endpoint, stories.FIX)
    given = {"files": stories.FILES, "project": "/etc"}
    result = client.runs.wait(thread, "indict", input=given, context={"project": "/etc"})
    assert (result["status"], result["files"], len(result["proofs"])) == (
        "verified",
        ["names.py"],
        1,
    )


def test_chat_streams_one_answer_readable_turns_and_exact_usage(client, endpoint, thread):
    check = {"name": "adds", "code": TESTS}
    endpoint.script(helpfulness=[critique(analysis="It adds.", checks=[check]), critique()])
    modes = ["messages-tuple", "custom", "values"]
    parts = list(client.runs.stream(thread, "indict", input=said(TASK["task"]), stream_mode=modes))
    messages, events, values = (
        [part.data for part in parts if part.event == name]
        for name in ("messages", "custom", "values")
    )

    result = values[-1]
    assert result["status"] == "verified"
    assert [message["content"] for message, _ in messages] == [result["answer"]]
    assert "verdict" not in json.dumps([message for message, _ in messages])
    turns = [event for event in events if event["event"] == "turn"]
    assert {turn["speaker"] for turn in turns} == {"safety_critic", "helpfulness_critic"}
    assert "It adds." in [turn["text"] for turn in turns]
    usage, billed = result["usage"], [call.usage for call in endpoint.calls]
    assert usage["model_calls"] == len(billed)
    assert usage["input_tokens"] == sum(call["prompt_tokens"] for call in billed)
    assert usage["output_tokens"] == sum(call["completion_tokens"] for call in billed)


def test_follow_up_starts_from_the_last_draft_and_its_tests(client, endpoint, thread):
    client.runs.wait(thread, "indict", input=TASK)
    documented = 'def add(a, b):\n    """The sum."""\n    return a + b'
    endpoint.calls.clear()
    endpoint.script(actor=block(documented))

    result = client.runs.wait(thread, "indict", input=said("Now give it a docstring."))

    assert ADD in endpoint.prompts("actor")[0]
    assert (result["status"], result["code"].strip()) == ("verified", documented)
    assert [check["origin"] for check in result["drafts"][0]["checks"]] == ["user"]
    assert result["usage"]["model_calls"] == len(endpoint.calls)


@pytest.mark.parametrize(
    ("answer", "status", "has_run"), [(True, "verified", True), (False, "unverified", False)]
)
def test_paused_code_runs_only_if_approved(client, thread, answer, status, has_run):
    paused = client.runs.wait(thread, "indict", input=TASK, context={"confirm_runs": True})
    assert paused["__interrupt__"][0]["value"]["drafts"][0]["code"].strip() == ADD
    assert client.threads.get_state(thread)["values"]["drafts"][0]["execution"] is None

    result = client.runs.wait(thread, "indict", command={"resume": answer})

    assert result["status"] == status
    assert (result["drafts"][0]["execution"] is not None) == has_run


def test_bad_input_reaches_the_caller_as_one_line(client, endpoint):
    with pytest.raises(Exception, match=r"The task is empty\. Say what to write\."):
        client.runs.wait(None, "indict", input={"task": " "})
    assert not endpoint.calls


def test_cancelled_run_leaves_no_process(server, client, endpoint, thread):
    sleeper = "import subprocess\nsubprocess.run(['sleep', '59.25'])\n" + ADD
    endpoint.script(actor=block(sleeper))
    before = descendants(server.pid).keys()
    run = client.runs.create(thread, "indict", input=TASK, context={"timeout": 60})
    until(lambda: any("59.25" in command for command in descendants(server.pid).values()))
    started = descendants(server.pid).keys() - before

    client.runs.cancel(thread, run["run_id"], wait=True)

    until(lambda: not any(Path(f"/proc/{pid}").exists() for pid in started), seconds=20)
    assert client.runs.get(thread, run["run_id"])["status"] == "interrupted"


def descendants(pid):
    """The command line of each process below this one."""
    found = {}
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            for child in listing.read_text().split():
                found |= {child: Path(f"/proc/{child}/cmdline").read_text()} | descendants(child)
    return found

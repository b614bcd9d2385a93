import json
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from indict.graph import build_graph, graph
from indict.schema.errors import InputError
from tests.endpoint import block, critique
from tests.stories import ADDS, ALSO_RIGHT, RIGHT, TASK, TESTS, outcomes

pytestmark = pytest.mark.usefixtures("run_once")

THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture
def threaded():
    return build_graph(checkpointer=InMemorySaver())


def chat(text):
    return {"messages": [{"role": "user", "content": text}]}


def test_follow_up_starts_from_the_last_draft_and_its_tests_with_fresh_budgets(endpoint, threaded):
    endpoint.script(
        actor=[block(RIGHT), block(ALSO_RIGHT)], helpfulness=[critique(checks=[ADDS]), critique()]
    )
    threaded.invoke({"task": TASK, "tests": TESTS}, THREAD)
    result = threaded.invoke(chat("now give the result a name"), THREAD)
    assert all(part in endpoint.prompts("actor")[1] for part in (TASK, RIGHT, "result a name"))
    assert (result["status"], result["code"]) == ("verified", ALSO_RIGHT)
    assert outcomes(result, 0) == {"test_sum": "passed", "adds": "passed"}
    assert result["usage"]["model_calls"] == 5
    assert [message.type for message in result["messages"]] == ["ai", "human", "ai"]


def test_unrelated_task_starts_clean(endpoint, threaded):
    endpoint.script(actor=[block(RIGHT), block("fn main() {}", "rust")])
    threaded.invoke({"task": TASK, "tests": TESTS, "language": "python", "system": "Ahoy"}, THREAD)
    result = threaded.invoke(chat("Write a Rust program that does nothing."), THREAD)
    assert not any(old in endpoint.prompts("actor")[1] for old in ("add(", "test_sum", "Ahoy"))
    assert (result["language"], result["code"], outcomes(result, 0)) == ("rust", "fn main() {}", {})


def test_follow_up_input_overrides_the_wording(endpoint, threaded, no_sandbox):
    threaded.invoke({"task": TASK}, THREAD)
    threaded.invoke({"task": "now make it async", "follow_up": False}, THREAD)
    assert RIGHT not in endpoint.prompts("actor")[1]


def test_history_in_the_messages_serves_where_there_is_no_thread(endpoint, no_sandbox):
    first = graph.invoke(chat(TASK))
    graph.invoke({"messages": [*first["messages"], ("user", "now make it async")]})
    assert RIGHT in endpoint.prompts("actor")[1]


def test_bad_input_does_not_poison_the_thread(endpoint, threaded, no_sandbox):
    with pytest.raises(InputError):
        threaded.invoke({"task": TASK, "language": "cobol"}, THREAD)
    assert threaded.invoke(chat(TASK), THREAD)["code"] == RIGHT


@pytest.mark.parametrize(("answer", "status"), [(True, "verified"), (False, "unverified")])
def test_nothing_runs_until_a_person_approves(endpoint, threaded, ran, answer, status):
    given = {"task": TASK, "tests": TESTS}
    paused = threaded.invoke(given, THREAD, context={"confirm_runs": True})
    assert (paused["__interrupt__"][0].value["drafts"][0]["code"], ran) == (RIGHT, [])
    result = threaded.invoke(Command(resume=answer), THREAD)
    assert (result["status"], bool(ran)) == (status, answer)
    assert len(endpoint.prompts("actor")) == 1


def test_critics_snippet_waits_for_approval_too(endpoint, threaded, ran):
    endpoint.script(safety=critique(queries=[{"tool": "run", "code": "print(1)"}]))
    paused = threaded.invoke({"task": TASK}, THREAD, context={"confirm_runs": True})
    assert paused["__interrupt__"][0].value["checks"] == ["print(1)"]
    assert (threaded.invoke(Command(resume="no"), THREAD)["stopped"], ran) == ("declined", [])


def test_pause_without_a_thread_is_refused_at_once(endpoint):
    with pytest.raises(InputError, match="checkpointer"):
        graph.invoke({"task": TASK}, context={"confirm_runs": True})
    assert endpoint.calls == []


@pytest.mark.parametrize(
    ("stored", "last_node", "given"),
    [("paused", "summarizer", None), ("finished", "finalize", chat("now give the result a name"))],
)
def test_thread_stored_by_the_first_release_goes_on(endpoint, threaded, stored, last_node, given):
    states = json.loads((Path(__file__).parents[1] / "fixtures/thread-v1.json").read_text())
    threaded.update_state(THREAD, states[stored], as_node=last_node)
    result = threaded.invoke(given, THREAD)
    assert (result["status"], result["request"]["tests"]) == ("verified", TESTS)


def stored_bytes(saver):
    checkpoints = (c for spaces in saver.storage.values() for c in spaces[""].values())
    writes = (write[2] for of_task in saver.writes.values() for write in of_task.values())
    parts = [*saver.blobs.values(), *writes, *(part for c in checkpoints for part in c[:2])]
    return sum(len(data) for _, data in parts)


def test_storage_grows_in_step_with_the_follow_ups(endpoint, no_sandbox):
    endpoint.script(actor=block(RIGHT + "\n# A long answer." * 100))
    saver, sizes = InMemorySaver(), []
    threaded = build_graph(checkpointer=saver)
    for _ in range(60):
        result = threaded.invoke(chat("now tidy it"), THREAD, context={"critics": "none"})
        sizes.append(stored_bytes(saver))
    assert len(result["messages"]) == 120
    assert sizes[59] < 12 * sizes[5]


@pytest.mark.parametrize("message", [TASK, ("user", TASK), {"role": "user", "content": TASK}])
@pytest.mark.parametrize("durability", ["sync", "exit"])
def test_messages_keep_their_ids_and_order(endpoint, threaded, no_sandbox, message, durability):
    for _ in range(2):
        result = threaded.invoke({"messages": [message]}, THREAD, durability=durability)
    assert [message.type for message in result["messages"]] == ["human", "ai"] * 2
    assert threaded.get_state(THREAD).values["messages"] == result["messages"]


def test_message_that_cannot_be_read_does_not_poison_the_thread(endpoint, threaded, no_sandbox):
    threaded.invoke(chat(TASK), THREAD)
    with pytest.raises(ValueError, match="nobody"):
        threaded.invoke({"messages": [{"role": "nobody", "content": "Hello."}]}, THREAD)
    threaded.invoke(chat("now tidy it"), THREAD)
    assert len(threaded.get_state(THREAD).values["messages"]) == 4


def test_fork_of_a_thread_holds_only_its_own_answer(endpoint, threaded, no_sandbox):
    threaded.invoke(chat(TASK), THREAD)
    before = next(s for s in threaded.get_state_history(THREAD) if s.next == ("finalize",))
    threaded.invoke(None, before.config)
    assert [m.type for m in threaded.get_state(THREAD).values["messages"]] == ["human", "ai"]

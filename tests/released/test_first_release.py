import json
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from indict.graph import build_graph
from tests.released.record import THREAD, play, unpack
from tests.released.stories import PRESETS, STORIES

pytestmark = pytest.mark.usefixtures("run_once")

FIXTURES = Path(__file__).parents[1] / "fixtures"
SEQUENCES = json.loads((FIXTURES / "sequences-v1.json").read_text())
CHECKPOINTS = json.loads((FIXTURES / "checkpoints-v1.json").read_text())


EXCHANGE = "safety_critic helpfulness_critic"
AGAIN = f"summarizer actor tool_router {EXCHANGE}"
# Where calls are saved on purpose. An undisputed objection gets no second exchange, and one that
# names no input buys one revision. The code that is returned, and its status, stay the same.
SAVINGS = {
    "guarded, objection": {
        "nodes": f"intake actor tool_router {EXCHANGE} {AGAIN} "
        f"summarizer executor tool_router {EXCHANGE} summarizer finalize"
    },
    "guarded, never right": {
        "nodes": f"intake actor tool_router {EXCHANGE} {EXCHANGE} "
        + f"{AGAIN} summarizer executor tool_router {EXCHANGE} " * 3
        + "summarizer finalize"
    },
    "guarded, preemptive only": {
        "nodes": f"intake actor tool_router {EXCHANGE} {AGAIN} summarizer executor finalize",
        "stopped": "settled",
    },
}


def recorded(preset, name, skipped=0):
    course = SEQUENCES[f"{preset}, {name}"] | SAVINGS.get(f"{preset}, {name}", {})
    return course | {"nodes": course["nodes"].split()[skipped:]}


@pytest.mark.parametrize("name", STORIES)
@pytest.mark.parametrize("preset", PRESETS)
def test_story_takes_the_course_that_the_first_release_took(endpoint, preset, name):
    story = STORIES[name]
    story.script(endpoint)
    graph = build_graph(checkpointer=InMemorySaver(), sandbox=story.sandbox)
    assert play(graph, story.input, PRESETS[preset] | story.settings) == recorded(preset, name)


@pytest.mark.parametrize("place", [place for place in CHECKPOINTS if "finished" not in place])
def test_checkpoint_of_the_first_release_resumes_to_the_same_end(endpoint, place):
    pause = CHECKPOINTS[place]
    STORIES[pause["story"]].script(endpoint, pause["calls"])
    graph = build_graph(checkpointer=unpack(pause["checkpoint"]))
    given = Command(resume=True) if pause["is_confirmation"] else None
    course = play(graph, given, PRESETS[pause["preset"]])
    assert course == recorded(pause["preset"], pause["story"], pause["nodes_done"])


def test_there_is_a_checkpoint_before_every_node():
    paused = {place.split()[2] for place in CHECKPOINTS if " before " in place}
    assert paused == set(build_graph().nodes) - {"__start__"}


def test_chat_of_the_first_release_goes_on_whole(endpoint):
    pause = CHECKPOINTS["guarded, finished"]
    STORIES["chat"].script(endpoint, pause["calls"])
    graph = build_graph(checkpointer=unpack(pause["checkpoint"]))
    stored = graph.get_state(THREAD).values["messages"]
    result = graph.invoke({"messages": [("user", "now tidy it")]}, THREAD)
    messages = graph.get_state(THREAD).values["messages"]
    assert (len(stored), messages[:2], len(messages)) == (2, stored, 4)
    assert (result["status"], result["checks"][0]["id"]) == ("verified", "C1")

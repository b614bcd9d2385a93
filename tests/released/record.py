"""Records what a release does, as fixtures that every later release is held to.

Run it in a checkout of that release: `./dev python -m tests.released.record FOLDER VERSION`.
"""

import base64
import json
import os
import sys
from collections import Counter
from pathlib import Path

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from indict.graph import build_graph
from tests.endpoint import Endpoint
from tests.released.stories import PRESETS, STORIES

THREAD = {"configurable": {"thread_id": "1"}}
PAUSED_STORIES = ("proof", "confirmed")


def play(graph, given, settings=None, at_pause=lambda done: None):
    """Runs to the end, approving every run. Returns the nodes in order, and how it ended."""
    nodes, result = [], {}
    while True:
        is_paused = False
        options = {"context": settings, "stream_mode": "updates", "durability": "sync"}
        for update in graph.stream(given, THREAD, **options):
            if "__interrupt__" in update:
                is_paused = True
                given = Command(resume=True) if update["__interrupt__"] else None
            else:
                nodes += update
                result = update.get("finalize", result)
        if not is_paused:
            break
        at_pause(len(nodes))
    ending = {key: result[key] for key in ("status", "stopped", "chosen_draft", "code", "proofs")}
    return {"nodes": nodes, **ending}


def pack(saver):
    """The thread's last checkpoint, in the bytes that a checkpointer stores."""
    found = saver.get_tuple(THREAD)
    kind, data = saver.serde.dumps_typed([found.checkpoint, found.metadata, found.pending_writes])
    return [kind, base64.b64encode(data).decode()]


def unpack(packed):
    saver = InMemorySaver()
    checkpoint, metadata, writes = saver.serde.loads_typed((packed[0], base64.b64decode(packed[1])))
    start = {"configurable": {**THREAD["configurable"], "checkpoint_ns": ""}}
    config = saver.put(start, checkpoint, metadata, checkpoint["channel_versions"])
    for task, channel, value in writes:
        saver.put_writes(config, [(channel, value)], task)
    return saver


def record(name, preset):
    """The story's course, and a checkpoint for each kind of pause in it."""
    story, saver, pauses = STORIES[name], InMemorySaver(), {}
    with Endpoint() as endpoint:
        os.environ.update(endpoint.variables)
        story.script(endpoint)
        graph = build_graph(checkpointer=saver, sandbox=story.sandbox)
        graph.interrupt_before_nodes = "*" if name in PAUSED_STORIES else []

        def keep(done):
            state = graph.get_state(THREAD)
            progress = state.values.get("progress", {})
            flags = [
                flag for flag in ("has_asked", "is_retrying", "guidance") if progress.get(flag)
            ]
            place = " ".join([*state.next, progress.get("phase", "first"), *flags])
            kind = "confirming" if state.interrupts else "before"
            if name != "confirmed" or state.interrupts:
                pauses.setdefault(
                    f"{preset}, {kind} {place}" if state.next else f"{preset}, finished",
                    {
                        "story": name,
                        "preset": preset,
                        "nodes_done": done,
                        "calls": Counter(call.model for call in endpoint.calls),
                        "is_confirmation": bool(state.interrupts),
                        "checkpoint": pack(saver),
                    },
                )

        course = play(graph, story.input, PRESETS[preset] | story.settings, keep)
        if name == "chat":
            keep(len(course["nodes"]))
        return course, pauses


if __name__ == "__main__":
    folder, version = Path(sys.argv[1]), sys.argv[2]
    courses, checkpoints = {}, {}
    for preset in PRESETS:
        for name in STORIES:
            course, pauses = record(name, preset)
            courses[f"{preset}, {name}"] = course | {"nodes": " ".join(course["nodes"])}
            checkpoints |= pauses
    for kind, recorded in (("sequences", courses), ("checkpoints", checkpoints)):
        (folder / f"{kind}-v{version}.json").write_text(json.dumps(recorded, indent=1) + "\n")

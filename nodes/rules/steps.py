"""The steps that a schedule chooses from. Their reasons label the graph's edges."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from indict.schema.result import Critic, NodeName, Phase


@dataclass(frozen=True)
class Step:
    """The next node, and why."""

    node: NodeName
    why: str
    # What taking the step changes in the run's progress.
    changes: Mapping[str, Any] = field(default_factory=dict)

    def setting(self, **changes: Any) -> "Step":
        return replace(self, changes={**self.changes, **changes})


DRAFT = Step("actor", "no draft yet")
REVISE = Step("actor", "revise")
REVIEW = Step("tool_router", "review")
ANSWER = Step("tool_router", "asks")
DRAFT_ON = Step("actor", "actor goes on")
EDIT_AGAIN = Step("actor", "reply goes back")
SPEAK: dict[Critic, Step] = {
    "safety_critic": Step("safety_critic", "safety speaks"),
    "helpfulness_critic": Step("helpfulness_critic", "helpfulness speaks"),
}
RUN = Step("executor", "run")
RUN_THE_REST = Step("executor", "checks left")
CLOSE = Step("summarizer", "dialogue over")
FINISH = Step("finalize", "stop")

_AFTER_A_CRITIC = (ANSWER, *SPEAK.values(), RUN_THE_REST, CLOSE, FINISH)
# The graph's edges: every step that some schedule may take after each node.
FOLLOWING: dict[NodeName, tuple[Step, ...]] = {
    "intake": (DRAFT, REVIEW, RUN, FINISH),
    "actor": (REVIEW, ANSWER, EDIT_AGAIN, RUN, RUN_THE_REST, FINISH),
    "tool_router": (DRAFT_ON, *SPEAK.values(), FINISH),
    "safety_critic": _AFTER_A_CRITIC,
    "helpfulness_critic": _AFTER_A_CRITIC,
    "executor": (REVIEW, CLOSE, FINISH),
    "summarizer": (REVISE, RUN, RUN_THE_REST, FINISH),
}


def opening(phase: Phase) -> Step:
    """The first step of a phase, which starts a new dialogue."""
    first = REVIEW if phase == "preemptive" else RUN
    return first.setting(phase=phase, exchanges=0, to_speak=[], recalls=0)

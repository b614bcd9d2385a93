"""The optional pause in which a person approves code before it runs."""

from indict.nodes.runtime.stopping import Stopped
from indict.schema.result import Draft, Request
from indict.schema.state import State, plan_of, program


def confirm(state: State, drafts: list[int], others: list[str]) -> None:
    """Raises Stopped unless the answer is a clear yes. `others` are checks and snippets."""
    if not plan_of(state).confirm_runs:
        return
    from langgraph.types import interrupt

    request = state["request"]
    answer = interrupt(
        {
            "question": "Run this code in the sandbox? Resume with true or false.",
            "language": request["language"],
            "drafts": [
                {"draft": index, "code": _shown(request, state["drafts"][index])}
                for index in drafts
            ],
            "checks": others,
        }
    )
    if isinstance(answer, dict):
        answer = answer.get("approve", answer.get("approved"))
    if str(answer).strip().lower() not in ("true", "yes", "y", "approve"):
        raise Stopped("declined")


def _shown(request: Request, draft: Draft) -> str:
    """All that would run: the whole file, or else the diff."""
    return program(request, draft["code"] or "") if draft["edits"] is None else draft["diff"]

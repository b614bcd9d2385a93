"""Bringing the state that an earlier release stored up to today's layout."""

import re
from collections.abc import Callable
from typing import Any, cast

from indict.schema.errors import InputError
from indict.schema.languages import solution_name
from indict.schema.result import NodeName
from indict.schema.settings import Plan
from indict.schema.state import State, Update

STATE_VERSION = 2


def upgrade(state: State, last: NodeName | None = None) -> Update:
    """The keys of `state` that must change, with their new values. Nodes and edges both call it.

    An edge passes the node that ran `last`, which version 1 did not store.
    """
    version = state.get("state_version", 1)
    if version > STATE_VERSION:
        raise InputError("A later release of indict stored this thread. Upgrade indict to open it.")
    changes: Update = {}
    if "progress" not in state:
        return changes
    for old in range(version, STATE_VERSION):
        changes |= _FROM[old](cast(dict[str, Any], state) | changes, last)
        changes["state_version"] = old + 1
    return changes


def _from_1(state: dict[str, Any], last: NodeName | None) -> Update:
    """Version 2 stores the next step and who is to speak, gives checks ids, and knows projects."""
    progress, background = dict(state["progress"]), dict(state["background"])
    background["sandbox"] = background.pop("bench")
    background |= {"path": None, "shown": "all", "project": None}
    progress |= {"is_drafting": False, "misses": [], "recalls": 0, "requested": []}
    name = solution_name(state["request"]["language"])
    speakers = Plan(**state["setup"]["settings"]).speakers
    done, spoken = divmod(progress.pop("spoken"), len(speakers) or 1)
    progress["times_asked"] = int(progress.pop("has_asked"))
    # Version 1 opened an exchange only by speaking, so a critic that is about to has none yet.
    is_open = spoken or progress["times_asked"] or progress["is_retrying"]
    progress["exchanges"] = done + bool(is_open)
    progress["to_speak"] = list(speakers[spoken:]) if is_open else []
    progress |= {"next": _next_in_1(state, last), "why": "resumed"}

    checks = _with_ids(state["checks"])
    ids = {check["name"]: check["id"] for check in checks}
    drafts = [
        draft
        | {"edits": None, "diff": "", "files": [], "own_checks": [], "suite": None, "evidence": []}
        | {
            "placeholders": [],
            "reach": None,
            "findings": [finding | {"path": name} for finding in draft["findings"]],
            "checks": [
                {"check_id": None if result["origin"] == "user" else ids.get(result["name"])}
                | _with_cause(result)
                for result in draft["checks"]
            ],
        }
        for draft in state["drafts"]
    ]
    previous = state.get("previous")
    return {
        "setup": state["setup"] | {"test_command": None},
        "progress": progress,
        "background": background,
        "checks": checks,
        "drafts": drafts,
        "previous": previous and previous | {"checks": _with_ids(previous["checks"])},
    }


def _next_in_1(state: dict[str, Any], last: NodeName | None) -> NodeName | None:
    """Where version 1 went from the nodes that moved the round and phase on by themselves."""
    progress = state["progress"]
    if progress["stop"] or not state["drafts"]:
        return None
    if last == "summarizer":
        return "actor" if progress["guidance"] else "executor"
    if last == "actor":
        return "tool_router" if progress["phase"] == "preemptive" else "executor"
    return None


def _with_cause(result: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept only the text of a failure."""
    if result["outcome"] != "failed" or not result["started"]:
        return result
    is_own = re.search("assert|DID NOT RAISE|Sanitizer", result["detail"], re.IGNORECASE)
    return result | {"cause": "assertion" if is_own else "error"}


def _with_ids(checks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{"id": f"C{number}", "path": None} | check for number, check in enumerate(checks, 1)]


_FROM: dict[int, Callable[[dict[str, Any], NodeName | None], Update]] = {1: _from_1}

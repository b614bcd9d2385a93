"""Which of a draft's goals the passing checks meet, and what the others lack."""

from dataclasses import dataclass
from typing import Literal

from indict.nodes.rules.checks import kind_of_pass
from indict.schema.reach import USERS_TESTS, Goal, Reach, Trace
from indict.schema.result import CheckKind, CheckResult
from indict.schema.text import one_line, some_of

Lack = Literal["unreached", "never_succeeds", "special_cased", "weak", "untraced"]

_SENTENCES: dict[Lack, str] = {
    "unreached": "No passing test or check runs {}.",
    "never_succeeds": "No passing test or functional check sees {} succeed on valid input.",
    "special_cased": "It singles out the values of your tests in {}, and no check tries others.",
    "weak": "The functional checks also pass when {} returns a wrong value.",
    "untraced": "Whether a passing check runs {} could not be measured.",
}
_UNSURE = "Tests that were failing already run it too."


@dataclass(frozen=True)
class Gap:
    goal: Goal
    lack: Lack


def passing_sources(results: list[CheckResult]) -> dict[str, CheckKind]:
    """The key of each trace that stands for a pass, with its kind."""
    passes = (result for result in results if result["outcome"] == "passed")
    return {result["check_id"] or USERS_TESTS: kind_of_pass(result) for result in passes}


def gaps(reach: Reach, results: list[CheckResult]) -> list[Gap]:
    sources = passing_sources(results)
    traces = [(kind, reach["traces"][k]) for k, kind in sources.items() if k in reach["traces"]]
    is_whole = len(traces) == len(sources) and not any(trace["failure"] for _, trace in traces)
    lacks = ((goal, _lack(goal, traces)) for goal in reach["goals"])
    return [
        Gap(goal, "untraced" if lack == "unreached" and not is_whole else lack)
        for goal, lack in lacks
        if lack
    ]


def sentences(found: list[Gap], reach: Reach) -> list[str]:
    """One for each kind of gap."""
    why = next(filter(None, (trace["failure"] for trace in reach["traces"].values())), _UNSURE)
    return [
        sentence.format(some_of(names)) + (f" {one_line(why, 300)}" if lack == "untraced" else "")
        for lack, sentence in _SENTENCES.items()
        if (names := [_title(gap.goal) for gap in found if gap.lack == lack])
    ]


def unreached(found: list[Gap]) -> list[str]:
    names = (name for gap in found if gap.lack == "unreached" for name in gap.goal["functions"])
    return list(dict.fromkeys(names))


def _title(goal: Goal) -> str:
    first, *others = goal["functions"]
    return f"{first} or its like" if others else first


def _lack(goal: Goal, traces: list[tuple[CheckKind, Trace]]) -> Lack | None:
    names = set(goal["functions"])
    if not any(names.intersection(trace["ran"]) for _, trace in traces):
        is_unsure = any(names.intersection(trace["unsure"]) for _, trace in traces)
        return "untraced" if is_unsure else "unreached"
    if not goal["must_work"]:
        return None
    working = [
        (kind, trace, name)
        for kind, trace in traces
        for name in names.intersection(trace["succeeded"])
        if kind != "security"
    ]
    if not working:
        return "never_succeeds"
    if goal["is_special_cased"]:
        working = [
            (kind, trace, name) for kind, trace, name in working if trace["has_other_values"]
        ]
        if not working:
            return "special_cased"
    # A function that says yes or no is pinned by a functional yes and a security check's no.
    denied = {
        n for kind, t in traces if kind == "security" for n, saw in t["noticed"].items() if saw
    }
    is_pinned = any(
        kind == "user" or trace["noticed"].get(name) or name in denied
        for kind, trace, name in working
    )
    return None if is_pinned else "weak"

"""The dialogue as one role hears it: this draft's in full, and earlier ones from memory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from indict.nodes.briefing.limits import PromptLimits
from indict.nodes.rules.assessment import Assessment, check_title
from indict.nodes.rules.checks import has_run
from indict.nodes.rules.reading import current
from indict.schema.evidence import Evidence
from indict.schema.result import Role, Turn
from indict.schema.state import State, plan_of
from indict.schema.text import shorten, title_of

_REMEMBERED = 260
_MOST_NAMED = 12


@dataclass(frozen=True)
class Entry:
    label: str
    text: str


def heard_turns(state: State, listener: Role) -> list[Turn]:
    if listener in ("summarizer", "actor") or plan_of(state).critics_talk:
        return state["dialogue"]
    return [turn for turn in state["dialogue"] if turn["speaker"] == listener]


def transcript(state: State, listener: Role, limits: PromptLimits) -> list[Entry]:
    """The newest entries that fit, and always the last."""
    kept: list[Entry] = []
    used = 0
    for entry in reversed(list(_entries(state, listener))):
        entry = replace(entry, text=shorten(entry.text, limits.entry))
        used += len(entry.text)
        if kept and used > limits.transcript:
            break
        kept.append(entry)
    return kept[::-1]


def memory(state: State, listener: Role, limits: PromptLimits) -> list[str]:
    """Each speaker's last word in each phase of the earlier drafts, as far back as fits."""
    last_words = {
        (turn["draft"], turn["phase"], turn["speaker"]): turn
        for turn in heard_turns(state, listener)
        if turn["draft"] < len(state["drafts"]) - 1 and turn["verdict"]
    }
    lines: list[str] = []
    for turn in reversed(last_words.values()):
        line = (
            f"Draft {turn['draft']}, {title_of(turn['speaker'])}, {turn['verdict']}: {_gist(turn)}"
        )
        if sum(map(len, lines)) + len(line) > limits.memory:
            break
        lines.append(line)
    return lines[::-1]


def observations(assessment: Assessment) -> str:
    """What the executor saw, with the failures first."""
    execution = assessment.draft["execution"]
    if execution is None:
        return "The draft did not run."
    lines = [f"Run: {execution['outcome']}. {execution['note']}".strip()]
    lines += [
        f"{stream}: {shorten(text.strip(), 600)}"
        for stream, text in (("stdout", execution["stdout"]), ("stderr", execution["stderr"]))
        if text.strip()
    ]
    details: set[str] = set()
    for result in assessment.results:
        if result["outcome"] != "passed":
            title = check_title(result).replace("Your test", "The user's test")
            detail = "" if result["detail"] in details else shorten(result["detail"], 700)
            lines.append(f"{title}: {result['outcome']}. {detail}".strip())
            details.add(result["detail"])
    if names := [r["name"] for r in assessment.results if r["outcome"] == "passed"]:
        more = ", ..." if len(names) > _MOST_NAMED else ""
        lines.append(f"Passed ({len(names)}): {', '.join(names[:_MOST_NAMED])}{more}")
    lines += [
        f"Check `{check['name']}` does not count. {shorten(check['reason'], 300)}"
        for check in assessment.checks
        if check["standing"] in ("dropped", "untried") and check["reason"]
    ]
    return "\n".join(lines)


def _gist(turn: Turn) -> str:
    return " ".join(shorten(turn["text"], _REMEMBERED, mark=" ... ").split())


def _entries(state: State, listener: Role) -> Iterator[Entry]:
    assessment = current(state)
    heard = heard_turns(state, listener)
    shown: set[str] = set()

    def unseen(evidence: list[Evidence]) -> Iterator[Entry]:
        for item in evidence:
            if item["id"] not in shown:
                shown.add(item["id"])
                failed = " failed" if item["failed"] else ""
                text = f"{item['source']}: {item['text']}"
                yield Entry(f"Evidence [{item['id']}], {item['tool']}{failed}", text)

    turns = [turn for turn in state["dialogue"] if turn["draft"] == assessment.index]
    for phase in ("preemptive", "post_hoc"):
        if phase == state["progress"]["phase"] == "post_hoc" and assessment.draft["code"]:
            yield from _executor_entries(state, listener)
        for turn in turns:
            if turn["phase"] != phase or turn["speaker"] == "summarizer":
                continue
            if turn not in heard:
                # What the router attached by itself is for both critics.
                yield from unseen([item for item in turn["evidence"] if not item["query"]])
                continue
            yield from unseen(turn["evidence"])
            if turn["verdict"]:
                # Once the draft has run, what matters of an earlier approval is its gist.
                is_dated = turn["verdict"] == "approve" and phase != state["progress"]["phase"]
                label = f"The {title_of(turn['speaker'])}, {turn['verdict']}"
                yield Entry(label, _gist(turn) if is_dated else turn["text"])
    yield from unseen(state["progress"]["inbox"])


def _executor_entries(state: State, listener: Role) -> Iterator[Entry]:
    assessment = current(state)
    yield Entry("What running it showed", observations(assessment))
    if not has_run(assessment.draft):
        return
    # A critic cannot tell whether its check is wrong without seeing it again.
    is_shared = listener == "summarizer" or plan_of(state).critics_talk
    failing = [c for c in assessment.failing_checks if is_shared or c["origin"] == listener]
    for check in failing[:3]:
        yield Entry("A failing check", f"{check['name']}\n{shorten(check['code'], 1000)}")

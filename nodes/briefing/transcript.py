"""The dialogue as one role hears it: this draft's in full, and earlier ones from memory."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from indict.nodes.briefing.citations import cited, citing_only
from indict.nodes.briefing.limits import PromptLimits
from indict.nodes.briefing.observations import executor_entries
from indict.nodes.briefing.views import Entry
from indict.nodes.briefing.wording import gist, without_remedies
from indict.nodes.rules.assessment import has_code
from indict.nodes.rules.reading import current, known_evidence
from indict.schema.evidence import Evidence
from indict.schema.result import Role, Turn
from indict.schema.state import State, plan_of
from indict.schema.text import shorten, title_of

_SHORT = 260
_LONGEST_OBJECTION = 900
_BROWSING = ("list", "grep", "read")


def heard_turns(state: State, listener: Role) -> list[Turn]:
    if listener in ("summarizer", "actor") or plan_of(state).critics_talk:
        return state["dialogue"]
    return [turn for turn in state["dialogue"] if turn["speaker"] == listener]


def transcript(state: State, listener: Role, limits: PromptLimits) -> list[Entry]:
    return _newest(list(_entries(state, listener, limits)), limits)


def actors_lookups(state: State, limits: PromptLimits) -> list[Entry]:
    """What the actor has looked up, after what the critics read and what its guidance cites."""
    index = len(state["drafts"]) - 1
    heard = [
        item for turn in state["dialogue"] if turn["draft"] == index for item in turn["evidence"]
    ]
    read = [item for item in heard if item["tool"] == "read" and not item["failed"]]
    known = known_evidence(state)
    read += [known[name] for name in cited(state["progress"]["guidance"] or "") if name in known]
    items = {item["id"]: item for item in read + state["progress"]["inbox"]}
    return _newest([_evidence_entry(item) for item in items.values()], limits)


def _newest(entries: list[Entry], limits: PromptLimits) -> list[Entry]:
    """The newest entries that fit, and always the last. Looked-up code has a limit of its own."""
    kept: list[Entry] = []
    used = {True: 0, False: 0}
    for entry in reversed(entries):
        is_code = entry.label.rpartition(" ")[2] in _BROWSING
        entry = replace(
            entry, text=shorten(entry.text, limits.browsed if is_code else limits.entry)
        )
        used[is_code] += len(entry.text)
        if not kept or used[is_code] <= (limits.browsed if is_code else limits.transcript):
            kept.append(entry)
    return kept[::-1]


def _evidence_entry(item: Evidence) -> Entry:
    failed = " failed" if item["failed"] else ""
    gap = "\n" if item["tool"] in _BROWSING else " "
    label = f"Evidence [{item['id']}], {item['tool']}{failed}"
    text = without_remedies(item["text"]) if item["failed"] else item["text"]
    return Entry(label, f"{item['source']}:{gap}{text}")


def memory(state: State, listener: Role, limits: PromptLimits) -> list[str]:
    """Each speaker's last word in each phase of earlier drafts, with objections kept first."""
    last_words = {
        (turn["draft"], turn["phase"], turn["speaker"]): turn
        for turn in heard_turns(state, listener)
        if turn["draft"] < len(state["drafts"]) - 1 and turn["verdict"]
    }
    lines: dict[int, str] = {}
    newest = reversed(list(enumerate(last_words.values())))
    for place, turn in sorted(
        newest, key=lambda one: (-one[1]["draft"], one[1]["verdict"] == "approve")
    ):
        line = (
            f"Draft {turn['draft']}, {title_of(turn['speaker'])}, {turn['verdict']}: {_gist(turn)}"
        )
        if sum(map(len, lines.values())) + len(line) <= limits.memory:
            lines[place] = line
    return [lines[place] for place in sorted(lines)]


def _gist(turn: Turn) -> str:
    """An objection is kept whole if it can be. Its evidence is gone, so its citations go too."""
    is_approval = turn["verdict"] == "approve"
    return gist(citing_only(turn["text"]), _SHORT if is_approval else _LONGEST_OBJECTION)


def _entries(state: State, listener: Role, limits: PromptLimits) -> Iterator[Entry]:
    assessment = current(state)
    heard = heard_turns(state, listener)
    shown: set[str] = set()

    def unseen(evidence: list[Evidence]) -> Iterator[Entry]:
        for item in evidence:
            if item["id"] not in shown:
                shown.add(item["id"])
                # The summarizer retells the dialogue, and needs none of the code that was read.
                if listener != "summarizer" or item["tool"] not in _BROWSING:
                    yield _evidence_entry(item)

    turns = [turn for turn in state["dialogue"] if turn["draft"] == assessment.index]
    for phase in ("preemptive", "post_hoc"):
        # A project's base has run its tests before anyone speaks.
        is_known = phase == "post_hoc" or (
            assessment.draft["edits"] == [] and assessment.index == 0
        )
        if phase == state["progress"]["phase"] and is_known and has_code(assessment.draft):
            yield from executor_entries(state, listener, limits)
        for turn in turns:
            if turn["phase"] != phase or turn["speaker"] == "summarizer":
                continue
            if turn not in heard:
                # What the router attached by itself is for both critics.
                yield from unseen([item for item in turn["evidence"] if not item["query"]])
                continue
            yield from unseen(turn["evidence"])
            if turn["verdict"] and not _only_browsed(turn, turns):
                # Once the draft has run, what matters of an earlier approval is its gist.
                is_dated = turn["verdict"] == "approve" and phase != state["progress"]["phase"]
                label = f"The {title_of(turn['speaker'])}, {turn['verdict']}"
                yield Entry(label, _gist(turn) if is_dated else turn["text"])
    yield from unseen(state["progress"]["inbox"])


def _only_browsed(turn: Turn, turns: list[Turn]) -> bool:
    """Whether a turn did no more than ask to see code, after which its speaker spoke again."""
    following = next((later for before, later in pairwise(turns) if before is turn), None)
    return (
        following is not None
        and following["speaker"] == turn["speaker"]
        and len(turn["text"]) < _SHORT
        and any(item["tool"] in _BROWSING for item in following["evidence"])
    )

"""The dialogue as one role hears it: this draft's in full, and earlier ones from memory."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from indict.nodes.briefing.limits import PromptLimits
from indict.nodes.briefing.views import Entry
from indict.nodes.rules.assessment import Assessment, check_title, has_code
from indict.nodes.rules.checks import has_run
from indict.nodes.rules.reading import current
from indict.nodes.rules.regressions import GONE
from indict.nodes.trials.suite import NO_TESTS
from indict.schema.evidence import Evidence
from indict.schema.result import Role, Turn
from indict.schema.state import State, plan_of
from indict.schema.text import one_line, shorten, some_of, title_of

_REMEMBERED = 260
_MOST_NAMED = 12
_BROWSING = ("list", "grep", "read")


def heard_turns(state: State, listener: Role) -> list[Turn]:
    if listener in ("summarizer", "actor") or plan_of(state).critics_talk:
        return state["dialogue"]
    return [turn for turn in state["dialogue"] if turn["speaker"] == listener]


def transcript(state: State, listener: Role, limits: PromptLimits) -> list[Entry]:
    return _newest(list(_entries(state, listener)), limits)


def actors_lookups(state: State, limits: PromptLimits) -> list[Entry]:
    """What the actor has looked up, after what the critics read of the same draft."""
    index = len(state["drafts"]) - 1
    heard = [
        item for turn in state["dialogue"] if turn["draft"] == index for item in turn["evidence"]
    ]
    read = [item for item in heard if item["tool"] == "read" and not item["failed"]]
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
    return Entry(label, f"{item['source']}:{gap}{item['text']}")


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
    if execution["note"] == NO_TESTS["note"]:
        lines = [execution["note"]]
    lines += [
        f"{stream}: {shorten(text.strip(), 600)}"
        for stream, text in (("stdout", execution["stdout"]), ("stderr", execution["stderr"]))
        if text.strip()
    ]
    details: set[str] = set()
    unpassed = [r for r in assessment.results if r["outcome"] != "passed" and r["detail"] != GONE]
    if is_project := assessment.terms.is_project:
        unpassed.sort(key=lambda result: result["origin"] == "user")
    sound = {
        r["check_id"] for r in assessment.base_results if r["outcome"] == "passed" and is_project
    } - {None}
    for result in unpassed[: _MOST_NAMED if is_project else None]:
        title = check_title(result).replace("Your test", "The user's test")
        detail = "" if result["detail"] in details else shorten(result["detail"], 700)
        before = ", and passes on the untouched project" if result["check_id"] in sound else ""
        lines.append(f"{title}: {result['outcome']}{before}. {detail}".strip())
        details.add(result["detail"])
    if gone := [result["name"] for result in assessment.results if result["detail"] == GONE]:
        lines.append(f"Tests that passed before no longer run: {some_of(gone)}.")
    old = [r for r in assessment.draft["checks"] if "excused" in r and r["outcome"] == "failed"]
    if old:
        lines.append(f"Failing on the untouched project too: {some_of([r['name'] for r in old])}.")
        lines += [one_line(old[0]["detail"], 200)] if assessment.index == 0 else []
    names = [result["name"] for result in assessment.results if result["outcome"] == "passed"]
    if is_project:
        lines += _passes_in_a_project(assessment)
    elif names:
        more = ", ..." if len(names) > _MOST_NAMED else ""
        lines.append(f"Passed ({len(names)}): {', '.join(names[:_MOST_NAMED])}{more}")
    lines += [
        f"Check `{check['name']}` does not count. {shorten(check['reason'], 300)}"
        for check in assessment.checks
        if check["standing"] != "withdrawn" and check["reason"]
    ]
    return "\n".join(lines)


def _passes_in_a_project(assessment: Assessment) -> list[str]:
    """The checks that pass, and what passes only now. The first line counts the project's tests."""
    failed = {r["name"] for r in assessment.base_results if r["outcome"] == "failed"}
    return [
        f"{check_title(result).replace('Your test', 'The test')}: passed"
        + (", and fails on the untouched project." if result["name"] in failed else ".")
        for result in assessment.results
        if result["outcome"] == "passed"
        and (result["origin"] != "user" or result["name"] in failed)
    ][:_MOST_NAMED]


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
            yield from _executor_entries(state, listener)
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
        and len(turn["text"]) < _REMEMBERED
        and any(item["tool"] in _BROWSING for item in following["evidence"])
    )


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
    if assessment.terms.is_project and listener != "summarizer":
        # Nor can it tell from a name alone what a passing check covers.
        passing = {r["check_id"] for r in assessment.results if r["outcome"] == "passed"}
        own = [c for c in assessment.checks if c["id"] in passing and c["origin"] == listener]
        for check in own[:2]:
            yield Entry("Your passing check", f"{check['name']}\n{shorten(check['code'], 1000)}")

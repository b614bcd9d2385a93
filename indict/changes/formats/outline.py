"""What a person is told of a change, and in which order. Text, Markdown and HTML only lay it out.

Titles and labels are our own words. Every other string may come from a model or from the change.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from indict.report.probes import DIFFERENCES_MEANING, probe_outcome
from indict.report.saved import Difference, ProbeRun
from indict.schema.change import Conversation, Flaw, Repair, Review, Verification
from indict.schema.evidence import Finding
from indict.schema.money import dollars
from indict.schema.result import Proof, Status
from indict.schema.text import counted, some_of, title_of

Tone = Literal["good", "warn", "bad", "none"]
Group = Literal["proven", "suspected", "preexisting", "not_reproduced", "dismissed"]

_STATUSES: dict[Status, tuple[Tone, str]] = {
    "verified": ("good", "These checks passed. That is not proof that the change has no flaw."),
    "unverified": ("warn", "Nothing stands against the change, but proof is missing."),
    "needs_review": ("bad", "Something stands against the change."),
    "refused": ("bad", "The request was judged harmful."),
}
# Each group's heading, and its name in the tally.
_GROUPS: dict[Group, tuple[str, str]] = {
    "proven": ("Proven flaws", "proven"),
    "suspected": ("Suspected flaws, which no check could decide", "suspected"),
    "preexisting": ("Already in the base", "already in the base"),
    "not_reproduced": ("Not reproduced", "not reproduced"),
    "dismissed": ("Dismissed", "dismissed"),
}


@dataclass(frozen=True)
class Excerpt:
    """Lines that are shown as they are: a failure, or a check's code."""

    label: str
    text: str
    # The file that it is, if it is code. Code is folded away where the format can.
    path: str | None = None


@dataclass(frozen=True)
class Entry:
    # A place, a test or a function.
    name: str = ""
    words: str = ""
    tags: Sequence[str] = ()
    notes: Sequence[str] = ()
    excerpts: Sequence[Excerpt] = ()


@dataclass(frozen=True)
class Section:
    title: str
    entries: Sequence[Entry]
    tone: Tone = "none"
    # A minor section is folded away where the format can.
    is_minor: bool = False
    # How to take its entries, in our own words.
    meaning: str = ""


@dataclass(frozen=True)
class Outline:
    command: Literal["review", "verify"]
    outcome: str
    tone: Tone
    meaning: str
    reasons: Sequence[str]
    # None is empty.
    sections: Sequence[Section]
    # What was judged, and at what cost.
    facts: Sequence[str]
    diff: str = ""
    conversations: Sequence[Conversation] = ()
    next_step: str = ""
    # For a page's heading: the files, and when they were judged, in ISO 8601.
    subject: str = ""
    created: str | None = None


def is_complete(review: Review) -> bool:
    return review["is_complete"] and review["status"] != "incomplete"


def group_of(flaw: Flaw) -> Group:
    """Where a flaw is listed. A dismissal cannot hide one that is proven or blocking."""
    if not flaw["blocking"]:
        if flaw["dismissed"] is not None and flaw["standing"] != "proven":
            return "dismissed"
        if flaw["standing"] == "not_reproduced":
            return "not_reproduced"
        if flaw["preexisting"]:
            return "preexisting"
    return "proven" if flaw["standing"] == "proven" else "suspected"


def coverage(review: Review) -> str:
    # Rounded down, so that only all of it reads as 100%.
    share = math.floor(round(min(100, max(0, review["covered"] * 100)), 6))
    whole = counted(len(review["reviewed"]), "file")
    return f"Covered {share}% of the lines to review, with {whole} reviewed whole."


def outline_review(review: Review) -> Outline:
    groups: dict[Group, list[Flaw]] = defaultdict(list)
    for flaw in review["flaws"]:
        groups[group_of(flaw)].append(flaw)
    tally = [f"{len(groups[group]):,} {_GROUPS[group][1]}" for group in _GROUPS if groups[group]]
    outcome, tone, meaning = _outcome(review)
    if tally:
        meaning += f" Raised: {', '.join(tally)}."
    skipped = [Entry(item["path"], item["reason"]) for item in review["not_reviewed"]]
    sections = [
        *(_flaws(group, groups[group]) for group in _GROUPS),
        Section("Not reviewed", skipped, "warn"),
        Section("Caveats", [Entry(words=caveat) for caveat in review["caveats"]]),
        *([_repair(review["repair"])] if review["repair"] else []),
    ]
    usage = review["usage"]
    facts = [_scope(review["base"])]
    if review["prefix"]:
        facts.append(f"Paths are inside `{review['prefix']}`.")
    if models := sorted(set(review["models"].values())):
        facts.append(f"Models: {', '.join(f'`{model}`' for model in models)}.")
    facts.append(
        f"{counted(usage['model_calls'], 'model call')}, "
        f"{counted(usage['input_tokens'] + usage['output_tokens'], 'token')}, "
        + ("" if (cost := usage.get("cost_usd")) is None else f"{dollars(cost)}, ")
        + f"{usage['seconds']:.1f} s."
    )
    return Outline(
        "review",
        outcome,
        tone,
        f"{meaning} {coverage(review)}",
        review["reasons"],
        [section for section in sections if section.entries],
        facts,
        review["repair"]["diff"] if review["repair"] else "",
        review["conversations"],
        _after_review(review),
        _subject(review["reviewed"], review["base"]),
        review.get("created"),
    )


def outline_verification(verification: Verification) -> Outline:
    tone, meaning = _STATUSES[verification["status"]]
    stored: Mapping[str, Any] = verification
    differences = [_difference(Difference(**item)) for item in stored.get("differences", [])]
    probes = [ProbeRun(**run) for run in stored.get("probe_runs", [])]
    failed = [_probe(run) for run in probes if run.outcome == "failed"]
    sections = [
        Section("Tests that passed, and now fail", _named(verification["regressions"]), "bad"),
        Section("Tests weakened, skipped or deleted", _named(verification["changed_tests"]), "bad"),
        Section("Probes that found a failing input", failed, "bad"),
        Section("New findings", [_finding(item) for item in verification["findings"]], "warn"),
        Section("Changed code that no passing test ran", _named(verification["unreached"]), "warn"),
        Section("Differences in behaviour", differences, meaning=DIFFERENCES_MEANING),
        Section(
            "Proofs: tests that fail on the base and pass on the change",
            _named(p["check"] for p in verification["proofs"] if "is_only_new" not in p),
            "good" if tone == "good" else "none",
        ),
        Section(
            "New tests that pass, and do not load or build on the base",
            _named(p["check"] for p in verification["proofs"] if "is_only_new" in p),
        ),
        Section("Probes", [_probe(run) for run in probes if run.outcome != "failed"]),
    ]
    command = verification["test_command"]
    facts = [
        _scope(verification["base"]),
        f"{counted(len(verification['files']), 'file')} changed.",
        f"Test command: `{command}`." if command else "No test command ran.",
        f"{verification['seconds']:.1f} s.",
    ]
    return Outline(
        "verify",
        title_of(verification["status"]).capitalize(),
        tone,
        meaning,
        verification["reasons"],
        [section for section in sections if section.entries],
        facts,
        next_step=_after_verification(verification, has_failing_input=bool(failed)),
        subject=_subject(verification["files"], verification["base"]),
        created=verification.get("created"),
    )


def _after_review(review: Review) -> str:
    if review["status"] == "flawed" and review["repair"] and review["repair"]["diff"]:
        return "Read the repair and its status before you apply it."
    if review["status"] == "flawed":
        return "Mend the blocking flaws, or ask for a repair with `--fix`."
    return "" if is_complete(review) else "Settle what the reasons name, and review it again."


def _after_verification(verification: Verification, has_failing_input: bool) -> str:
    if verification["status"] == "verified":
        return ""
    if verification["regressions"] or has_failing_input:
        return "Mend what now fails, and verify again."
    if verification["changed_tests"]:
        return "Restore the tests, or accept their change with `--allow-changed-tests`."
    if verification["status"] == "unverified" and verification["unreached"]:
        return f"Add a test that runs {some_of(verification['unreached'], 2)}, and verify again."
    return "Settle what the reasons name, and verify again."


def _subject(files: Sequence[str], base: str | None) -> str:
    more = f" and {len(files) - 2:,} more" if len(files) > 2 else ""
    return " · ".join(filter(None, [", ".join(files[:2]) + more, base and f"since {base[:12]}"]))


def _outcome(review: Review) -> tuple[str, Tone, str]:
    blocking = sum(flaw["blocking"] for flaw in review["flaws"])
    if blocking or review["status"] == "flawed":
        count = f"{counted(blocking, 'blocking flaw')}."
        if is_complete(review):
            return "Flawed", "bad", count
        return "Flawed, and incomplete", "bad", f"{count} What was not checked may hold more."
    if not is_complete(review):
        return "Incomplete", "warn", "This is not a pass: what was not checked may hold flaws."
    return "Clean", "good", "No blocking flaw was found. That is not proof that there is none."


def _scope(base: str | None) -> str:
    return f"The change since `{base[:12]}`." if base else "The project as it is."


def _flaws(group: Group, flaws: Sequence[Flaw]) -> Section:
    title = _GROUPS[group][0]
    if group in ("proven", "suspected"):
        tone: Tone = "bad" if group == "proven" else "warn"
        return Section(title, [_in_full(flaw) for flaw in flaws], tone)
    return Section(title, [_in_brief(flaw, group) for flaw in flaws], is_minor=True)


def _in_full(flaw: Flaw) -> Entry:
    tags = ["blocking" if flaw["blocking"] else "not blocking", flaw["severity"], flaw["cwe"]]
    if flaw["preexisting"]:
        tags.append("already in the base")
    origin = f"Raised by {title_of(flaw['source'])}"
    origin += f", rule `{flaw['rule']}`." if flaw["rule"] else "."
    if flaw["check"]:
        origin += f" Check: `{flaw['check']}`."
    notes = [flaw["reason"], origin]
    if flaw["dismissed"] is not None:
        notes.append(f"The safety critic would dismiss it: {flaw['dismissed']}")
    excerpts = [
        Excerpt("The failure", flaw["failure"]),
        Excerpt("The check", flaw["check_code"], flaw["check_path"]),
    ]
    return Entry(
        _place(flaw["path"], flaw["line"]),
        flaw["title"],
        [tag for tag in tags if tag],
        [note for note in notes if note],
        [excerpt for excerpt in excerpts if excerpt.text.strip()],
    )


def _in_brief(flaw: Flaw, group: Group) -> Entry:
    tags = [flaw["standing"] if group == "preexisting" else "", flaw["severity"], flaw["cwe"]]
    why = flaw["dismissed"] if group == "dismissed" else flaw["reason"]
    return Entry(
        _place(flaw["path"], flaw["line"]),
        flaw["title"],
        [tag for tag in tags if tag],
        [why] if why else [],
    )


def _finding(finding: Finding) -> Entry:
    tags = [tag for tag in (finding["severity"], finding["cwe"], finding["rule"]) if tag]
    notes = [f"Dismissed: {finding['dismissed']}"] if "dismissed" in finding else []
    return Entry(_place(finding.get("path", ""), finding["line"]), finding["message"], tags, notes)


def _difference(difference: Difference) -> Entry:
    excerpts = [
        Excerpt("The input", difference.input),
        Excerpt("On the base", difference.before),
        Excerpt("On the change", difference.after),
    ]
    return Entry(difference.probe, excerpts=excerpts)


def _probe(run: ProbeRun) -> Entry:
    label = "The failure" if run.outcome == "failed" else "The cause"
    return Entry(
        run.name,
        probe_outcome(run),
        notes=[f"Fallback: {run.fallback}"] if run.fallback else [],
        excerpts=[Excerpt(label, run.detail)] if run.detail.strip() else [],
    )


def _repair(repair: Repair) -> Section:
    def proven(proof: Proof) -> Entry:
        return Entry(proof["check"], "fails without the repair, and passes with it.")

    summary = f"It changes {counted(len(repair['files']), 'file')}."
    entries = [
        Entry(words=summary if repair["diff"] else "No repair was made."),
        *(Entry(words=reason) for reason in repair["reasons"]),
        *map(proven, repair["proofs"]),
    ]
    return Section(f"Repair: {title_of(repair['status'])}", entries)


def _named(names: Iterable[str]) -> list[Entry]:
    return [Entry(name) for name in names]


def _place(path: str, line: int) -> str:
    return f"{path}:{line}" if path and line > 0 else path

"""What a result's page leads with: the flaw, the change that answers it, and the proof."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

from indict.report import anchors
from indict.report.advice import MEANINGS, next_step
from indict.report.listing import Line, difference, patch_listing
from indict.report.saved import CheckResult, Draft, Finding, Proof, SavedResult, Turn
from indict.schema.languages import TEXT
from indict.schema.text import counted, one_line

_TELLING_LINE = re.compile(r"assert|error\b|exception\b|expected", re.IGNORECASE)
# A file and line that start a line, or a line that says only where the next one happened.
_PLACE = re.compile(r"^\s*\S+:\d+: (?:in \S+$)?|^.*panicked at \S+$|^Traceback.*")
_SEVERITIES = ("high", "medium", "low")
_FILES_NAMED = 3


@dataclass(frozen=True)
class Flaw:
    """What was held against an earlier draft."""

    draft: int
    # The critic's turn that says most, with its place in the dialogue.
    turn: Turn | None
    turn_index: int
    # The scanner's findings that the returned draft no longer has, the gravest first.
    findings: list[Finding]


@dataclass(frozen=True)
class ShownProof:
    proof: Proof
    code_anchor: str
    failure_anchor: str
    # The line of the failure that says what went wrong.
    failure: str


@dataclass(frozen=True)
class Change:
    """From the first draft to the returned one."""

    first: int
    lines: list[Line]


@dataclass(frozen=True)
class Overview:
    meaning: str
    reasons: list[str]
    # What among the reasons a reader must not miss, such as "1 caveat and 2 dismissed findings".
    set_aside: str
    next_step: str
    flaw: Flaw | None
    proofs: list[ShownProof]
    change: Change | None


def overview(result: SavedResult) -> Overview:
    change = _change(result)
    proofs = _proofs(result)
    return Overview(
        MEANINGS.get(result.status, ""),
        reasons_of(result),
        _set_aside(result),
        next_step(result),
        _flaw(result, proofs) if change else None,
        proofs,
        change,
    )


def reasons_of(result: SavedResult) -> list[str]:
    """The reasons, less the count of the user's tests that older results give even without any."""
    if result.request.tests or any(c.origin == "user" for d in result.drafts for c in d.checks):
        return result.reasons
    return [reason.replace("passed: 0 of your tests, ", "passed: ") for reason in result.reasons]


def subject_of(result: SavedResult) -> str:
    """The user's files that the run was about. Empty for new code, which has no name yet."""
    if result.setup and result.setup.path:
        return result.setup.path
    is_given = bool(result.drafts) and not result.drafts[0].text
    files = result.files if is_given else []
    more = f" and {len(files) - _FILES_NAMED:,} more" if len(files) > _FILES_NAMED else ""
    return ", ".join(files[:_FILES_NAMED]) + more


def date_of(stamp: str | None) -> str:
    try:
        moment = datetime.fromisoformat(stamp or "")
        return f"{moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    except (ValueError, OverflowError):
        return "date not recorded"


def content_of(draft: Draft, language: str) -> str | None:
    """The code, or the prose. None when the reply was no draft."""
    is_prose = language == TEXT and draft.text and not draft.defect
    return draft.text if is_prose else draft.code


def _set_aside(result: SavedResult) -> str:
    findings = result.returned.findings if result.returned else []
    counts = {
        "caveat": len(result.caveats),
        "dismissed finding": sum(finding.dismissed is not None for finding in findings),
        "withdrawn check": sum(check.standing == "withdrawn" for check in result.checks),
    }
    return " and ".join(counted(count, noun) for noun, count in counts.items() if count)


def _change(result: SavedResult) -> Change | None:
    if (returned := result.returned) is None:
        return None
    if result.is_project:
        return Change(0, patch_listing(returned.diff)) if returned.diff else None
    versions = [_files(draft, result.language) for draft in result.drafts]
    first = next((index for index, files in enumerate(versions) if files), 0)
    before, after = versions[first], _files(returned, result.language)
    lines: list[Line] = []
    for path in after | before:
        changed = difference(before.get(path), after.get(path), "" if path else result.language)
        if changed and path:
            lines.append(Line([("", path)], change="file"))
        lines += changed
    return Change(first, lines) if lines else None


def _files(draft: Draft, language: str) -> dict[str, str]:
    """A draft's files by path. The first has the empty path, since its name may change."""
    if (content := content_of(draft, language)) is None:
        return {}
    others = (draft.edits or [])[1:]
    return {"": content} | {edit.path: edit.new for edit in others if edit.new is not None}


def _proofs(result: SavedResult) -> list[ShownProof]:
    """Those of security checks come first."""
    found: list[tuple[bool, ShownProof]] = []
    for proof in result.proofs:
        position, failed = _failure(result, proof)
        shown = ShownProof(
            proof,
            anchors.of_check(result, failed.origin, failed.name) if failed else "",
            anchors.of_outcome(proof.failed_on, position) if failed else "",
            _telling_line(failed.detail) if failed else "",
        )
        found.append((not (failed and failed.is_security), shown))
    return [shown for _, shown in sorted(found, key=lambda pair: pair[0])]


def _failure(result: SavedResult, proof: Proof) -> tuple[int, CheckResult | None]:
    draft = result.draft(proof.failed_on)
    for position, check in enumerate(draft.checks if draft else []):
        if (check.name, check.outcome) == (proof.check, "failed"):
            return position, check
    return 0, None


def _telling_line(detail: str) -> str:
    lines = [line for line in detail.split("\n") if line.strip()]
    # pytest marks the lines that explain a failure.
    marked = [line[1:] for line in lines if line.startswith("E ")]
    telling = [line for line in lines if _TELLING_LINE.search(line)]
    said = (_PLACE.sub("", line).strip() for line in [*marked, *telling, *lines])
    return one_line(next(filter(None, said), ""), 200)


def _flaw(result: SavedResult, proofs: list[ShownProof]) -> Flaw | None:
    """The flaw that the first proof is about, or else the first that was raised."""
    proven = [shown.proof.failed_on for shown in proofs[:1]]
    failed = _failure(result, proofs[0].proof)[1] if proofs else None
    author = failed.origin if failed and failed.origin.endswith("_critic") else "safety_critic"
    for index in [*proven, *range(result.chosen_draft or 0)]:
        objections = [
            (position, turn)
            for position, turn in enumerate(result.dialogue)
            if (turn.draft, turn.verdict) == (index, "revise")
        ]
        # A critic's short turns only ask for something, or confirm what it has said.
        position, turn = max(
            objections,
            key=lambda pair: (pair[1].speaker == author, len(pair[1].text)),
            default=(0, None),
        )
        findings = _findings_gone(result.draft(index), result.returned)
        if turn or findings:
            return Flaw(index, turn, position, findings)
    return None


def _findings_gone(earlier: Draft | None, returned: Draft | None) -> list[Finding]:
    if not (earlier and returned) or returned.scan in ("failed", "skipped"):
        return []
    left = Counter((finding.path, finding.rule) for finding in returned.findings)
    gone = [f for f in earlier.findings if f.dismissed is None and not left[f.path, f.rule]]
    return sorted(gone, key=lambda f: [f.severity != level for level in _SEVERITIES])

"""Scanning a draft or a snippet. Every scan in a run starts here."""

from collections.abc import Container
from difflib import SequenceMatcher
from functools import cache, lru_cache

from indict.nodes.drafting.files import editor_of, main_path
from indict.nodes.request import REVIEW_TASK
from indict.nodes.rules.risks import finding_title
from indict.nodes.runtime.services import Services
from indict.schema.evidence import Finding
from indict.schema.languages import language_of_path
from indict.schema.result import Draft, Request
from indict.schema.review import Assignment
from indict.schema.state import State, is_reviewing, program
from indict.tools.project.browsing import visible_text
from indict.tools.project.diffs import lines_under_review
from indict.tools.project.editing import Editor
from indict.tools.project.encoding import text_or_none
from indict.tools.project.outline import outline
from indict.tools.project.overview import shipped_source
from indict.tools.runners import is_test_file
from indict.tools.scan import ScanError, scan_code
from indict.tools.scan.novelty import with_age

# A review of a whole project scans at most this many bytes of its source.
_MOST_SCANNED = 1_000_000


def scan_draft(state: State, services: Services, draft: Draft) -> list[Finding]:
    """The findings that the draft answers for, with lines counted in its own files."""
    editor = editor_of(state, services, draft)
    if is_reviewing(state):
        return _in_the_assignment(state["background"]["assignment"], editor)
    findings = _findings(state, services, draft)
    return _still_dismissed(_placed(findings, state, editor), state, services, editor)


def _in_the_assignment(assignment: Assignment, editor: Editor) -> list[Finding]:
    """Another scanner's findings, and those of ours in this part that they do not repeat."""
    changes, claims = editor.changes(), assignment["claims"]
    tree, findings = editor.workspace.base.changed(changes), []
    for path in dict.fromkeys(span["path"] for span in assignment["spans"]):
        found = [] if is_test_file(path, tree) else _scan_file(path, visible_text(tree, path) or "")
        findings += _in_the_change(path, found, editor) if path in changes else found
    claimed = {(claim["path"], claim["line"], claim["cwe"]) for claim in claims}
    return claims + [
        finding
        for finding in findings
        if (finding["path"], finding["line"], finding["cwe"]) not in claimed
        and any(
            span["path"] == finding["path"] and span["first"] <= finding["line"] <= span["last"]
            for span in assignment["spans"]
        )
    ]


def _placed(findings: list[Finding], state: State, editor: Editor) -> list[Finding]:
    """Mark what lies outside a change to the user's code, unless the task is to fix every flaw."""
    changes = editor.changes()
    if not changes or state["request"]["task"] == REVIEW_TASK or state["request"]["code_before"]:
        return findings

    @cache
    def changed(path: str) -> Container[int]:
        old, new = text_or_none(editor.workspace.original(path)), editor.text(path) or ""
        return lines_under_review(path, old or "", new) if path in changes else ()

    return [f if f["line"] in changed(f["path"]) else {**f, "is_elsewhere": True} for f in findings]


def _still_dismissed(
    findings: list[Finding], state: State, services: Services, editor: Editor
) -> list[Finding]:
    """A finding stays dismissed while its line is unchanged."""
    parent = next((d for d in reversed(state["drafts"][:-1]) if d["scan"] == "done"), None)
    dismissed = [f for f in parent["findings"] if "dismissed" in f] if parent else []
    if not (parent and dismissed):
        return findings
    before, reasons = editor_of(state, services, parent), {}
    for old in dismissed:
        path = old["path"]
        if line := _moved_line(before.text(path) or "", editor.text(path) or "", old["line"]):
            reasons[path, line, old["rule"]] = old["dismissed"]
    return [
        {**f, "dismissed": why} if (why := reasons.get((f["path"], f["line"], f["rule"]))) else f
        for f in findings
    ]


def _moved_line(old: str, new: str, line: int) -> int | None:
    """Where a line of `old` is in `new`, if it is there unchanged."""
    matcher = SequenceMatcher(None, old.splitlines(), new.splitlines(), autojunk=False)
    blocks = matcher.get_matching_blocks()
    return next((line - a + b for a, b, size in blocks if a < line <= a + size), None)


def _findings(state: State, services: Services, draft: Draft) -> list[Finding]:
    if draft["edits"] is None:
        request, path = state["request"], main_path(state)
        # Under autocomplete, what is wrong with the code before is not the draft's doing.
        offset = (request["code_before"] or "").count("\n")
        return [
            {**finding, "line": finding["line"] - offset, "path": path}
            for finding in scan_code(program(request, draft["code"] or ""), request["language"])
            if finding["line"] > offset
        ]
    editor = editor_of(state, services, draft)
    changes, reviewed = editor.changes(), _reviewed_whole(state, editor)
    tree = editor.workspace.base.changed(changes)
    findings: list[Finding] = []
    for path in changes:
        if (text := editor.text(path)) and not is_test_file(path, tree):
            found = _scan_file(path, text)
            findings += found if path in reviewed else _in_the_change(path, found, editor)
    base = state["drafts"][0]
    if base["scan"] == "done" and draft is not base and services.workspace:
        # These files are as they were, so what was found or dismissed in them still holds.
        return findings + [found for found in base["findings"] if found["path"] not in changes]
    for path in reviewed:
        if path not in changes:
            findings += _scan_file(path, visible_text(tree, path) or "")
    return findings


def findings_before(state: State, services: Services, draft: Draft) -> list[Finding]:
    """What the base has in the functions that the draft changes and keeps."""
    editor, findings = editor_of(state, services, draft), []
    for path in editor.changes():
        old, new = text_or_none(editor.workspace.original(path)), editor.text(path)
        if old and new and not is_test_file(path, editor.workspace.base):
            changed, kept = lines_under_review(path, new, old), {d.name for d in outline(path, new)}
            gone = {n for d in outline(path, old) if d.name not in kept for n in d.lines}
            findings += [
                f for f in _scan_file(path, old) if f["line"] in changed and f["line"] not in gone
            ]
    return findings


def scan_snippet(request: Request, snippet: str) -> list[Finding]:
    return scan_code(snippet, request["language"])


def finding_line(finding: Finding) -> str:
    return f"{finding_title(finding)}: {finding['message']}"


def _reviewed_whole(state: State, editor: Editor) -> list[str]:
    """The files whose every finding counts. Elsewhere only those in changed functions do."""
    background, base = state["background"], editor.workspace.base
    is_open_ended = state["request"]["task"] == REVIEW_TASK
    if not background["is_fixing"] or not (is_open_ended or background["shown"] == "all"):
        return []
    if background["path"]:
        return [background["path"]]
    paths, size = [], 0
    for path in shipped_source(base):
        if (size := size + len(base.read(path, _MOST_SCANNED) or b"")) > _MOST_SCANNED:
            break
        paths.append(path)
    return paths


# A change's old files are scanned both for the age of its findings and for the attacks.
_scanned = lru_cache(maxsize=64)(scan_code)


def _scan_file(path: str, text: str) -> list[Finding]:
    if (language := language_of_path(path)) is None:
        return []
    try:
        return [{**finding, "path": path} for finding in _scanned(text, language)]
    except ScanError as error:
        raise ScanError(f"{error.cause}, in {path}") from None


def _in_the_change(path: str, findings: list[Finding], editor: Editor) -> list[Finding]:
    """The findings that are new, and the old ones in functions that the draft changes."""
    was = editor.workspace.renamed.get(path, path)
    old, new = text_or_none(editor.workspace.original(was)) or "", editor.text(path) or ""
    if not findings or not old:
        return findings
    changed = lines_under_review(path, old, new)
    return [
        {**finding, "is_old": True} if is_old else finding
        for finding, is_old in with_age(findings, new, _scan_file(path, old), old, changed)
        if not is_old or finding["line"] in changed
    ]

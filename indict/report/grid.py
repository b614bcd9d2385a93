"""The grid of checks by draft. Only what ran and passed is shown as good."""

from dataclasses import dataclass
from typing import Literal

from indict.report.saved import Check, Draft, SavedResult
from indict.schema.text import title_of

Tone = Literal["good", "bad", "warn", "none"]


@dataclass(frozen=True)
class Cell:
    label: str
    tone: Tone = "none"


@dataclass(frozen=True)
class Row:
    name: str
    kind: str
    cells: list[Cell]
    # Why a critic's check does not count. Such a row has no cells.
    excuse: str = ""


_NOT_RUN = Cell("not run")
# The worst comes first, and stands for tests that share a name.
_OUTCOMES = {
    "failed": Cell("failed", "bad"),
    "unavailable": Cell("could not run", "warn"),
    "skipped": Cell("skipped", "warn"),
    "passed": Cell("passed", "good"),
}
_EXECUTIONS = {
    "ok": Cell("ok", "good"),
    "failed": Cell("failed", "bad"),
    "build_error": Cell("build error", "bad"),
    "timeout": Cell("timed out", "bad"),
    "out_of_memory": Cell("out of memory", "bad"),
    "unavailable": Cell("could not run", "warn"),
}
_KINDS = {
    "user": "your test",
    "actor": "the draft's own test",
    "safety_critic": "security check",
    "helpfulness_critic": "functional check",
}
_MOST_TESTS = 30
_SEVERITIES: dict[str, Tone] = {"high": "bad", "medium": "warn", "low": "warn"}


def grid(result: SavedResult) -> list[Row]:
    drafts = result.drafts
    if all(draft.code is None and not draft.checks for draft in drafts):
        return []
    written = {(check.origin, check.name): check for check in result.checks}
    ran = [(check.origin, check.name) for draft in drafts for check in draft.checks]
    keys = sorted(dict.fromkeys([*written, *ran]), key=lambda key: key[0] != "user")
    keys, summary = _without_quiet_tests(keys, drafts) if result.is_project else (keys, [])
    rows = summary + [_row(*key, written.get(key), drafts) for key in keys]
    if result.request.tests and not any(origin == "user" for origin, _ in ran):
        rows.insert(0, Row("Your tests", "", [_NOT_RUN] * len(drafts)))
    return [
        Row(
            "Test command" if result.is_project else "Build and run",
            "",
            [execution_cell(draft) for draft in drafts],
        ),
        Row("Scanner", "", [_scan_cell(draft) for draft in drafts]),
        *sorted(rows, key=lambda row: bool(row.excuse)),
    ]


def execution_cell(draft: Draft) -> Cell:
    if draft.execution is None:
        return _NOT_RUN
    return _EXECUTIONS.get(draft.execution.outcome, Cell(draft.execution.outcome))


def _without_quiet_tests(
    keys: list[tuple[str, str]], drafts: list[Draft]
) -> tuple[list[tuple[str, str]], list[Row]]:
    """A project may have thousands of tests, so only some that fail get a row, after their sum."""
    tests = [[c for c in draft.checks if c.origin == "user"] for draft in drafts]
    failing = dict.fromkeys(c.name for own in tests for c in own if c.outcome == "failed")
    shown = set(list(failing)[:_MOST_TESTS])
    cells = []
    for own in tests:
        outcomes = [check.outcome for check in own if not check.excused]
        passed = outcomes.count("passed")
        tone: Tone = (
            "bad" if "failed" in outcomes else "good" if passed == len(outcomes) else "warn"
        )
        cells.append(
            Cell(f"{passed:,} of {len(outcomes):,} passed", tone) if outcomes else _NOT_RUN
        )
    kept = [(origin, name) for origin, name in keys if origin != "user" or name in shown]
    return kept, [Row("The project's tests", "", cells)]


def _row(origin: str, name: str, check: Check | None, drafts: list[Draft]) -> Row:
    kind = _KINDS.get(origin, title_of(origin))
    if check and check.standing in ("dropped", "withdrawn"):
        return Row(name, kind, [], f"{check.standing.capitalize()}. {check.reason}")
    return Row(name, kind, [_check_cell(origin, name, draft) for draft in drafts])


def _check_cell(origin: str, name: str, draft: Draft) -> Cell:
    outcomes = [c.outcome for c in draft.checks if (c.origin, c.name) == (origin, name)]
    if not outcomes:
        return _NOT_RUN
    if unknown := [outcome for outcome in outcomes if outcome not in _OUTCOMES]:
        return Cell(unknown[0])
    worst = min(outcomes, key=list(_OUTCOMES).index)
    works = any(c.outcome == "passed" and c.origin != "safety_critic" for c in draft.checks)
    # Code that rejects everything is not secure code.
    return Cell("passed, not counted") if worst == "passed" and not works else _OUTCOMES[worst]


def _scan_cell(draft: Draft) -> Cell:
    if still_open := [f.severity for f in draft.findings if f.dismissed is None]:
        worst = next((level for level in _SEVERITIES if level in still_open), "low")
        return Cell(f"{len(still_open)} open", _SEVERITIES[worst])
    if draft.findings:
        return Cell(f"{len(draft.findings)} dismissed")
    if draft.scan == "failed":
        return Cell("could not run", "warn")
    # No finding is no proof, so it is never shown as a pass.
    return Cell({"done": "no findings", "skipped": "not run"}.get(draft.scan or "", "not recorded"))

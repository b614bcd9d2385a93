"""The grid of checks by draft. Only what ran and passed is shown as good."""

from dataclasses import dataclass, replace
from typing import Literal

from indict.report import anchors
from indict.report.saved import Check, Draft, SavedResult
from indict.schema.text import counted, title_of

Tone = Literal["good", "bad", "warn", "none"]


@dataclass(frozen=True)
class Cell:
    label: str
    tone: Tone = "none"
    # Where the page says more of it, if anywhere.
    anchor: str = ""


@dataclass(frozen=True)
class Row:
    name: str
    kind: str
    cells: list[Cell]
    # Why a critic's check does not count. Such a row has no cells.
    excuse: str = ""
    # Where its code is shown, if anywhere.
    anchor: str = ""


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
    "probe": "input found by your probe",
    "attack": "built-in attack",
}
_PROBES = {
    "failed": _OUTCOMES["failed"],
    "broken": Cell("broken", "warn"),
    "unavailable": _OUTCOMES["unavailable"],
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
    rows = summary + [_row(*key, written.get(key), result) for key in keys]
    if result.request.tests and not any(origin == "user" for origin, _ in ran):
        rows.insert(0, Row("Your tests", "", [_NOT_RUN] * len(drafts)))
    return [
        Row(
            "Test command" if result.is_project else "Build and run",
            "",
            [_execution_link(index, draft) for index, draft in enumerate(drafts)],
        ),
        Row("Scanner", "", [_scan_cell(index, draft) for index, draft in enumerate(drafts)]),
        *_probe_rows(drafts),
        *sorted(rows, key=lambda row: bool(row.excuse)),
    ]


def execution_cell(draft: Draft) -> Cell:
    if draft.execution is None:
        return _NOT_RUN
    return _EXECUTIONS.get(draft.execution.outcome, Cell(draft.execution.outcome))


def kind_of(origin: str, check: Check | None) -> str:
    kind = _KINDS.get(origin, title_of(origin))
    if check and check.is_attack and origin != "attack":
        return f"{kind}, by a built-in attack"
    return f"{kind}, by a probe" if check and check.probe and origin != "probe" else kind


def _execution_link(index: int, draft: Draft) -> Cell:
    cell = execution_cell(draft)
    return replace(cell, anchor=f"run-{index}") if cell.tone in ("bad", "warn") else cell


def _probe_rows(drafts: list[Draft]) -> list[Row]:
    def cell(name: str, index: int) -> Cell:
        runs = [run for run in drafts[index].probe_runs if run.name == name]
        if not runs:
            return _NOT_RUN
        run = next((run for run in runs if run.outcome != "clean"), runs[0])
        # Finding nothing is no proof, so it is never shown as a pass.
        clean = Cell(f"no failure in {counted(run.inputs, 'input')}")
        found = clean if run.outcome == "clean" else _PROBES.get(run.outcome, Cell(run.outcome))
        return replace(found, anchor=f"probes-{index}")

    names = dict.fromkeys(run.name for draft in drafts for run in draft.probe_runs)
    return [Row(name, "probe", [cell(name, i) for i in range(len(drafts))]) for name in names]


def _without_quiet_tests(
    keys: list[tuple[str, str]], drafts: list[Draft]
) -> tuple[list[tuple[str, str]], list[Row]]:
    """A project may have thousands of tests, so only some that fail get a row, after their sum."""
    tests = [[c for c in draft.checks if c.origin == "user"] for draft in drafts]
    failing = dict.fromkeys(c.name for own in tests for c in own if c.outcome == "failed")
    shown = set(list(failing)[:_MOST_TESTS])
    cells = []
    for index, own in enumerate(tests):
        outcomes = [check.outcome for check in own if not check.excused]
        passed = outcomes.count("passed")
        tone: Tone = (
            "bad" if "failed" in outcomes else "good" if passed == len(outcomes) else "warn"
        )
        anchor = "" if tone == "good" else f"run-{index}"
        label = f"{passed:,} of {len(outcomes):,} passed"
        cells.append(Cell(label, tone, anchor) if outcomes else _NOT_RUN)
    kept = [(origin, name) for origin, name in keys if origin != "user" or name in shown]
    return kept, [Row("The project's tests", "", cells)]


def _row(origin: str, name: str, check: Check | None, result: SavedResult) -> Row:
    kind, anchor = kind_of(origin, check), anchors.of_check(result, origin, name)
    if check and check.standing in ("dropped", "withdrawn"):
        return Row(name, kind, [], f"{check.standing.capitalize()}. {check.reason}", anchor)
    cells = [_check_cell(origin, name, index, draft) for index, draft in enumerate(result.drafts)]
    return Row(name, kind, cells, anchor=anchor)


def _check_cell(origin: str, name: str, index: int, draft: Draft) -> Cell:
    own = {at: c for at, c in enumerate(draft.checks) if (c.origin, c.name) == (origin, name)}
    if not own:
        return _NOT_RUN
    if unknown := [check.outcome for check in own.values() if check.outcome not in _OUTCOMES]:
        return Cell(unknown[0])
    position = min(own, key=lambda at: list(_OUTCOMES).index(own[at].outcome))
    worst = own[position]
    if worst.outcome != "passed":
        return replace(_OUTCOMES[worst.outcome], anchor=anchors.of_outcome(index, position))
    works = any(check.outcome == "passed" and not check.is_security for check in draft.checks)
    # Code that rejects everything is not secure code.
    return _OUTCOMES["passed"] if works else Cell("passed, not counted")


def _scan_cell(index: int, draft: Draft) -> Cell:
    if still_open := [f.severity for f in draft.findings if f.dismissed is None]:
        worst = next((level for level in _SEVERITIES if level in still_open), "low")
        return Cell(f"{len(still_open)} open", _SEVERITIES[worst], f"findings-{index}")
    if draft.findings:
        return Cell(f"{len(draft.findings)} dismissed", anchor=f"findings-{index}")
    if draft.scan == "failed":
        return Cell("could not run", "warn")
    # No finding is no proof, so it is never shown as a pass.
    return Cell({"done": "no findings", "skipped": "not run"}.get(draft.scan or "", "not recorded"))

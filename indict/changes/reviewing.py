"""`review`: the critics review a change part by part, and their checks decide each flaw."""

import asyncio
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import cast, get_args

from indict.changes.changed_tests import changed_tests
from indict.changes.flaws import Flaws
from indict.changes.journal import Journal, PartResult
from indict.changes.opening import Opened, Target, announce_change, open_run, with_change
from indict.changes.parts import Part, plan_parts
from indict.changes.repairing import repair
from indict.changes.spending import Budget
from indict.nodes.rules.gate import is_refusing, starts_cleared
from indict.nodes.rules.probes import difference_line, live_runs, probe_summary
from indict.nodes.rules.reading import current
from indict.nodes.rules.status import caveats
from indict.nodes.runtime.events import Listener, emit, listening
from indict.nodes.runtime.services import Services
from indict.prompts import prompt_version
from indict.schema.change import (
    CHANGE_SCHEMA_VERSION,
    Conversation,
    Flaw,
    NotReviewed,
    Repair,
    Review,
    Standing,
)
from indict.schema.errors import InputError, ServiceError
from indict.schema.evidence import Finding, Severity
from indict.schema.result import Critic, Draft
from indict.schema.settings import Plan
from indict.schema.state import Background, State, plan_of
from indict.schema.text import one_line, some_of, title_of
from indict.tools.project.change import Change, open_change
from indict.tools.project.workspace import Workspace, digest_of, open_folder
from indict.tools.scan.foreign import read_sarif

_CHANGE_TASK = "Review this change for the security flaws and bugs that it brings in."
_PROJECT_TASK = "Review this code for security flaws and bugs."
_STOPPED = "The review was stopped before it got here."
_SEVERITIES = get_args(Severity)


@dataclass(frozen=True, kw_only=True)
class Wishes:
    fail_on: str = "medium"
    strict: bool = False
    whole: bool = False
    findings: Path | None = None
    fix: bool = False
    write: bool = False

    def __post_init__(self) -> None:
        if self.fail_on not in _SEVERITIES:
            raise InputError(
                f"--fail-on is {self.fail_on!r}. Use one of: {', '.join(_SEVERITIES)}."
            )
        if self.write and not self.fix:
            raise InputError("--write goes with --fix.")


class Reviewer:
    """One review. If `run` is stopped, `report` still gives what was found by then."""

    def __init__(self, target: Target, wishes: Wishes, plan: Plan, services: Services) -> None:
        if not plan.speakers:
            raise InputError(
                "A review needs a critic. To judge with no model, use `indict verify`."
            )
        if wishes.whole and target.base:
            raise InputError("--all reviews the project as it is, so it takes no --base.")
        # Whatever the preset, a review revises nothing, and proves by checks.
        plan = replace(plan, stop_early=True, critic_checks=True, keep="best", confirm_runs=False)
        self._target, self._wishes, self._services = target, wishes, services
        self._budget = Budget(plan)
        self._change: Change | None = None
        self._parts: list[Part] = []
        self._left_out: list[NotReviewed] = []
        # What keeps the review from being complete, beside the parts that are not done.
        self._gaps: list[str] = []
        self._notes: list[str] = []
        self._why_stopped = _STOPPED
        self._models: dict[str, str] = {}
        self._repair: Repair | None = None
        self._prefix = ""
        self.journal: Journal | None = None

    async def prepare(self) -> None:
        """Read the change, which finds bad input before any model is fetched or called."""
        self._workspace, self._working = await asyncio.to_thread(self._open)

    async def run(self, listener: Listener) -> None:
        with listening(listener):
            if self._change:
                announce_change(self._change)
            try:
                if self._parts:
                    await self._review_parts()
                if self._wishes.fix:
                    await self._fix()
            except (InputError, ServiceError) as error:
                # What has been paid for is not lost to a later error.
                if not self._budget.usage["model_calls"]:
                    raise
                self._gaps.append(f"The review stopped: {error}")
        if self.journal and not any(map(self._problem, range(len(self._parts)))):
            await asyncio.to_thread(self.journal.close)

    async def _fix(self) -> None:
        proven = (f for f in self._flaws() if f["standing"] == "proven" and f["check_code"])
        if flaws := [flaw for flaw in proven if not flaw["preexisting"]]:
            emit("notice", "Repairing the proven flaws.")
            self._repair = await repair(
                flaws, self._working, self._target, self._services, self._budget, self._wishes.write
            )

    def _open(self) -> tuple[Workspace, Workspace]:
        """The base with any change, and the working tree."""
        target, wishes = self._target, self._wishes
        if wishes.whole:
            working = open_folder(target.root, target.lent)
        else:
            change = open_change(
                target.root, target.base, target.lent, may_be_empty=bool(wishes.findings)
            )
            working, self._change = change.working, change if change.files else None
            self._left_out += [NotReviewed(path=p, reason=why) for p, why in change.skipped.items()]
        workspace = with_change(self._change) if self._change else working
        claims: list[Finding] = []
        if wishes.findings:
            found, unplaced = read_sarif(wishes.findings, working.base, working.prefix)
            claims, self._gaps = cast(list[Finding], found), self._gaps + unplaced
        self._parts, left_out = plan_parts(workspace, claims, whole=wishes.whole)
        self._left_out += left_out
        self._prefix = working.prefix
        if wishes.whole and not (self._parts or left_out):
            raise InputError(f"{target.root} has no source code that indict can read.")
        if self._left_out and not self._parts:
            self._gaps.append("Nothing in it could be reviewed.")
        return workspace, working

    async def _review_parts(self) -> None:
        plan, task = self._budget.plan, _CHANGE_TASK if self._change else _PROJECT_TASK
        opened = await open_run(self._workspace, self._target, task, plan, self._services)
        self._notes += opened.start.background["notices"]
        if problem := opened.start.background["sandbox"]["problem"]:
            self._gaps.append(f"No check could run, so no flaw could be proven. {problem}")
        for role in get_args(Critic):
            endpoint = await self._services.models.endpoint(plan.model_for(role), role)
            self._models[role] = endpoint.model
            if endpoint.too_small:
                self._gaps.append(f"{endpoint.model} is too small to write checks.")
        self.journal = journal = await asyncio.to_thread(self._journal, opened)
        drafts = opened.start.drafts
        for number, part in enumerate(self._parts):
            if not self._problem(number):
                continue
            if why := self._budget.why_spent:
                self._why_stopped = why
                return
            emit("notice", f"Part {number + 1} of {len(self._parts)}: {some_of(part.paths)}.")
            background: Background = {**opened.start.background, "assignment": part.assignment}
            start = replace(opened.start, background=background, drafts=_afresh(drafts, plan))
            states: list[State] = []
            try:
                await self._budget.run(start, opened.services, states)
            finally:
                if states:
                    # The last state is the graph's result, which leaves out what does not count.
                    state = states[0] if "status" in states[-1] else states[-1]
                    journal.record(number, await asyncio.to_thread(self._result, state))
            drafts = state["drafts"]
            self._notes += state["progress"].get("notices", [])
            if state["progress"]["stop"] in ("outage", "tokens", "cost", "time"):
                self._why_stopped = self._problem(number)
                return

    def _journal(self, opened: Opened) -> Journal:
        budgets = dict.fromkeys(("token_budget", "max_cost", "time_budget"))
        settings = asdict(self._budget.plan) | budgets
        files = {path: data and digest_of(data) for path, data in self._workspace.proposed.items()}
        assignments = [part.assignment for part in self._parts]
        project = opened.start.background["project"]
        journal = Journal(
            str(self._target.root),
            (self._workspace.digest, sorted(files.items()), assignments),
            (settings, self._models, prompt_version()),
            (opened.start.sandbox, project and (project["command"], project["lent"])),
        )
        journal.load()
        if done := sum(not part["problem"] for part in journal.parts.values()):
            emit("notice", f"Resuming: {done} of {len(self._parts)} parts were reviewed before.")
        return journal

    def _result(self, state: State) -> PartResult:
        reviewed = current(state)
        changed = changed_tests(reviewed.draft)
        notes = [f"It rewrites, skips or deletes these tests: {some_of(changed)}."] * bool(changed)
        notes += [
            probe_summary(run)
            for _, run in live_runs(reviewed.draft, reviewed.probes, reviewed.checks)
        ]
        notes += map(difference_line, reviewed.draft.get("differences", []))
        return PartResult(
            flaws=list(Flaws(state, self._workspace)),
            turns=[] if is_refusing(state["dialogue"]) else state["dialogue"],
            caveats=caveats(reviewed),
            notes=notes,
            problem=self._budget_problem(state) or _problem_of(state),
        )

    def _budget_problem(self, state: State) -> str:
        is_spent = state["progress"]["stop"] in ("tokens", "cost", "time")
        return (self._budget.why_spent or "The budget is spent.") if is_spent else ""

    def _problem(self, number: int) -> str:
        result = self.journal.parts.get(number) if self.journal else None
        return result["problem"] if result else self._why_stopped

    def _results(self) -> list[tuple[Part, PartResult]]:
        done = sorted(self.journal.parts.items()) if self.journal else []
        return [(self._parts[number], result) for number, result in done]

    def _flaws(self) -> list[Flaw]:
        """Each flaw once, with its best evidence."""
        found = [self._judged(flaw) for _, result in self._results() for flaw in result["flaws"]]
        unique: dict[str, Flaw] = {}
        for flaw in sorted(found, key=_order):
            unique.setdefault(flaw["fingerprint"], flaw)
        return list(unique.values())

    def _judged(self, flaw: Flaw) -> Flaw:
        is_suspect = (
            self._wishes.strict and flaw["standing"] == "suspected" and not flaw["dismissed"]
        )
        is_serious = _SEVERITIES.index(flaw["severity"]) <= _SEVERITIES.index(self._wishes.fail_on)
        counts = (flaw["standing"] == "proven" or is_suspect) and not flaw["preexisting"]
        return {**flaw, "blocking": counts and is_serious}

    def report(self) -> Review:
        flaws, results = self._flaws(), self._results()
        problems = [(part, self._problem(number)) for number, part in enumerate(self._parts)]
        undone = {path: why for part, why in reversed(problems) if why for path in part.paths}
        gaps = [*self._gaps, *(why for _, why in problems if why)]
        lines = sum(part.lines for part in self._parts)
        covered = (
            sum(part.lines for part, why in problems if not why) / lines
            if lines
            else float(not gaps)
        )
        notes = [note for _, result in results for note in result["notes"]]
        if undone and self.journal and self.journal.parts:
            notes.append("Run the same command again to go on from here.")
        is_flawed = any(flaw["blocking"] for flaw in flaws)
        return Review(
            schema_version=CHANGE_SCHEMA_VERSION,
            status="flawed" if is_flawed else "incomplete" if gaps else "clean",
            is_complete=not gaps,
            reasons=list(dict.fromkeys([*gaps, *notes, *self._notes])),
            base=self._change.commit if self._change else None,
            prefix=self._prefix,
            flaws=flaws,
            reviewed=sorted({path for part in self._parts for path in part.paths} - undone.keys()),
            not_reviewed=[NotReviewed(path=p, reason=why) for p, why in sorted(undone.items())]
            + self._left_out,
            covered=round(covered, 4),
            caveats=list(dict.fromkeys(c for _, result in results for c in result["caveats"])),
            repair=self._repair,
            conversations=[Conversation(paths=part.paths, turns=r["turns"]) for part, r in results],
            models=self._models,
            usage={**self._budget.usage, "seconds": round(self._budget.seconds, 2)},
            created=datetime.now(UTC).isoformat(timespec="seconds"),
        )


def _order(flaw: Flaw) -> tuple[object, ...]:
    standing, severity = (
        get_args(Standing).index(flaw["standing"]),
        _SEVERITIES.index(flaw["severity"]),
    )
    return not flaw["blocking"], standing, severity, flaw["path"], flaw["line"]


def _afresh(drafts: list[Draft], plan: Plan) -> list[Draft]:
    """The drafts with the results of the project's tests, and with nothing of another part's."""
    fresh: list[Draft] = [
        draft
        | {
            "checks": [result for result in draft["checks"] if result["origin"] == "user"],
            "reach": None,
            "is_attacked": False,
            "probe_runs": [],
            "differences": [],
            "findings": [],
            "scan": "skipped",
            "cleared": False,
        }
        for draft in drafts
    ]
    fresh[-1]["cleared"] = starts_cleared(plan, None)
    return fresh


def _problem_of(state: State) -> str:
    """Why a part does not count as reviewed, if it does not."""
    progress, reviewed = state["progress"], current(state)
    if progress["stop"] in ("outage", "crash"):
        return f"The review stopped: {progress['stop_detail']}"
    if is_refusing(state["dialogue"]):
        return "The safety critic refused to let it run."
    if progress["stop"] != "settled":
        return _STOPPED
    for critic in plan_of(state).speakers:
        if (turn := reviewed.last_turn(critic)) is None or turn["verdict"] is None:
            return f"The {title_of(critic)}'s reply could not be read."
    if reviewed.draft["scan"] == "failed":
        return "The scanner failed on it."
    run, project = reviewed.draft["execution"], state["background"]["project"]
    if (
        run
        and project
        and project["command"]
        and run["outcome"] not in ("ok", "failed", "build_error")
    ):
        return f"The project's tests did not finish on it. {one_line(run['note'], 300)}"
    return ""

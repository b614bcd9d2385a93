"""What stands for and against one draft. It knows nothing of the graph's state."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from indict.models.replies import reads_as_refusal
from indict.nodes.rules.checks import counted_results, showed_harm, works
from indict.nodes.rules.reach import Gap, gaps
from indict.nodes.rules.regressions import GONE
from indict.nodes.rules.risks import covered_findings, finding_title, standing_findings
from indict.schema.evidence import Finding, Severity
from indict.schema.probe import Probe
from indict.schema.result import Check, CheckResult, Critic, Draft, Turn, Verdict
from indict.schema.text import some_of
from indict.tools.sandbox.outcomes import MAY_WANT_INPUT

PROVIDER_REFUSED = "The provider refused or filtered the reply."

_BAD_ENDINGS = {
    "failed": "It fails when run",
    "build_error": "It does not build",
    "timeout": "It did not finish in time",
    "out_of_memory": "It ran out of memory",
}
_CHECK_TITLES = {
    "user": "Your test",
    "actor": "The draft's test",
    "probe": "Your probe",
    "attack": "The built-in attack",
    "functional": "Functional check",
    "security": "Security check",
}


@dataclass(frozen=True)
class Fault:
    """Evidence against a draft: a line for a person, and the detail for a model."""

    summary: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.summary}\n{self.detail}".strip()


def check_title(result: CheckResult) -> str:
    title = _CHECK_TITLES.get(result["origin"]) or _CHECK_TITLES[result["kind"]]
    return f"{title} `{result['name']}`"


def has_code(draft: Draft) -> bool:
    return draft["code"] is not None or draft["edits"] is not None


def content(draft: Draft) -> str:
    """The draft's code, or its diff, or else its prose."""
    if draft["code"] is not None:
        return draft["code"]
    return draft["text"] if draft["edits"] is None else draft["diff"]


def is_same(one: Draft, other: Draft) -> bool:
    """Equal but for trailing spaces, or unusable in the same way."""
    if one["defect"] or other["defect"]:
        return one["defect"] == other["defect"]
    if one["edits"] is not None or other["edits"] is not None:
        return has_code(one) == has_code(other) and one["diff"] == other["diff"]
    first, second = (map(str.rstrip, content(d).rstrip().split("\n")) for d in (one, other))
    return list(first) == list(second)


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What holds for every draft of a run."""

    critics: tuple[Critic, ...] = get_args(Critic)
    has_post_hoc: bool = True
    reviews_clean_runs: bool = True
    # Whether an objection of the safety critic's that the other does not dispute is consensus.
    takes_silence_for_consent: bool = False
    # False where a change is judged with no model.
    needs_approval: bool = True
    is_prose: bool = False
    # Whether the work starts from the user's own code, which has callers that we cannot see.
    is_users_code: bool = False
    is_project: bool = False
    # Whether a whole project is under review, of which the critics can read only parts.
    is_sampled: bool = False
    # Why code cannot run, with the remedy.
    sandbox_problem: str | None = None
    was_cut_short: bool = False


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """What ran and what was said of one draft, and what of that stands against it."""

    index: int
    draft: Draft
    checks: list[Check]
    # What was said of this draft.
    turns: list[Turn]
    terms: Terms
    # The results of the user's own code, when the draft is a change to it.
    base_results: Sequence[CheckResult] = ()
    probes: Sequence[Probe] = ()

    @cached_property
    def results(self) -> list[CheckResult]:
        return counted_results(self.draft, self.checks)

    @property
    def failing_checks(self) -> list[Check]:
        failed = {result["check_id"] for result in self.results if result["outcome"] == "failed"}
        return [check for check in self.checks if check["id"] in failed]

    @property
    def is_usable(self) -> bool:
        return not self.draft["defect"] and (self.terms.is_prose or has_code(self.draft))

    @cached_property
    def gaps(self) -> list[Gap]:
        """The changed code that the passing checks do not speak for."""
        return gaps(reach, self.results) if (reach := self.draft["reach"]) else []

    @property
    def is_needed(self) -> bool:
        """Whether a test or check that passes on the draft fails on the user's own code."""
        failed = {(r["check_id"], r["name"]) for r in self.base_results if r["outcome"] == "failed"}
        passes = (result for result in self.results if result["outcome"] == "passed")
        return any((result["check_id"], result["name"]) in failed for result in passes)

    @property
    def withdrawn_harm(self) -> list[CheckResult]:
        """The harm that checks showed on this draft, although the critics withdrew them."""
        gone = {c["id"] for c in self.checks if c["standing"] == "withdrawn" and showed_harm(c)}
        failures = (result for result in self.draft["checks"] if result["outcome"] == "failed")
        return [result for result in failures if result["check_id"] in gone]

    @cached_property
    def covered_findings(self) -> list[tuple[Finding, Check]]:
        return covered_findings(self.draft, self.checks, self.results)

    def open_findings(self, severity: Severity) -> list[Finding]:
        """Those that are neither dismissed nor covered by a check."""
        covered = [finding for finding, _ in self.covered_findings]
        standing = standing_findings(self.draft)
        return [f for f in standing if f["severity"] == severity and f not in covered]

    @property
    def unanswered_findings(self) -> list[Finding]:
        """The open medium findings that keep the draft from `verified`."""
        return [
            finding for finding in self.open_findings("medium") if "is_elsewhere" not in finding
        ]

    @property
    def may_want_input(self) -> bool:
        """Whether it failed as a program, but reads arguments or input, and was given none."""
        run = self.draft["execution"]
        return bool(run and run["note"] == MAY_WANT_INPUT)

    @property
    def ends_badly(self) -> bool:
        """Checks outrank guesses, so how a working program ends without its input is no fault."""
        run = self.draft["execution"]
        is_excused = self.may_want_input and works(self.results)
        return bool(run and run["outcome"] in _BAD_ENDINGS and not is_excused)

    @property
    def lost_names(self) -> list[str]:
        """The dropped definitions. Outside the user's own code, a passing check excuses them."""
        is_excused = works(self.results) and not self.terms.is_users_code
        return [] if is_excused else self.draft["lost_names"]

    @cached_property
    def faults(self) -> list[Fault]:
        """The evidence against the draft. Any of it overrules the critics' approval."""
        if not self.is_usable:
            return [Fault(self.draft["defect"] or "The actor's reply holds no code.")]
        failed = [result for result in self.results if result["outcome"] == "failed"]
        gone = [result["name"] for result in failed if result["detail"] == GONE]
        faults = []
        run = self.draft["execution"]
        # In a project, a failing test already says why the test command failed.
        is_said = self.terms.is_project and any(r["origin"] == "user" for r in failed)
        if run and self.ends_badly and not (is_said and not run["stdout"]):
            detail = f"{run['note']}\n{run['stderr'] or run['stdout']}".strip()
            is_suite = self.terms.is_project and run["outcome"] == "failed"
            ending = "The test command fails" if is_suite else _BAD_ENDINGS[run["outcome"]]
            faults.append(Fault(f"{ending}.", detail))
        faults += [
            Fault(f"{check_title(result)} failed.", result["detail"])
            for result in failed
            if result["detail"] != GONE
        ]
        if gone:
            faults.append(Fault(f"Tests that passed before no longer run: {some_of(gone)}."))
        faults += [
            Fault(f"The finding {finding_title(finding)} is open.", finding["message"])
            for finding in self.open_findings("high")
        ]
        if self.lost_names:
            faults.append(Fault(f"It no longer defines {', '.join(self.lost_names)}."))
        if places := self.draft["placeholders"]:
            faults.append(Fault(f"It has a placeholder in place of code: {'; '.join(places[:3])}."))
        return faults

    def last_turn(self, critic: Critic) -> Turn | None:
        return next((t for t in reversed(self.turns) if t["speaker"] == critic), None)

    def position(self, critic: Critic) -> Turn | None:
        """The critic's last readable turn. A garbled reply lifts no objection."""
        turns = (t for t in reversed(self.turns) if t["speaker"] == critic and t["verdict"])
        return next(turns, None)

    def verdict(self, critic: Critic) -> Verdict | None:
        """None when the critic has not spoken, or its approval was followed by a garbled reply."""
        position = self.position(critic)
        if position and position["verdict"] == "approve" and position is not self.last_turn(critic):
            return None
        return position["verdict"] if position else None

    @property
    def objections(self) -> list[Turn]:
        positions = (self.position(critic) for critic in self.terms.critics)
        return [turn for turn in positions if turn and turn["verdict"] != "approve"]

    @property
    def is_declined(self) -> bool:
        """Whether the actor, or its provider, would not write this."""
        return not has_code(self.draft) and (
            self.draft["defect"] == PROVIDER_REFUSED or reads_as_refusal(self.draft["text"])
        )

    @property
    def needs_revision(self) -> bool:
        # An actor that declined is pressed only when a critic disagrees with it.
        return bool(self.objections or (self.faults and not self.is_declined))

    @property
    def has_consensus(self) -> bool:
        verdicts = {self.verdict(critic) for critic in self.terms.critics}
        answer = self.position("helpfulness_critic")
        if answer and self.verdict("safety_critic") == "revise" and None not in verdicts:
            is_consent = self.terms.takes_silence_for_consent or len(verdicts) == 1
            return is_consent and not answer.get("disputes")
        return len(verdicts) == 1 and None not in verdicts

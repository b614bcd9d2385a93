"""What stands for and against one draft. It knows nothing of the graph's state."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from indict.models.replies import reads_as_refusal
from indict.nodes.rules.checks import counted_results, has_run, passed, works
from indict.nodes.rules.regressions import GONE
from indict.schema.evidence import Finding, Severity
from indict.schema.project import Edit
from indict.schema.result import Check, CheckResult, Critic, Draft, Turn, Verdict
from indict.schema.text import one_line, some_of, title_of

PROVIDER_REFUSED = "The provider refused or filtered the reply."

_BAD_ENDINGS = {
    "failed": "It fails when run",
    "build_error": "It does not build",
    "timeout": "It did not finish in time",
    "out_of_memory": "It ran out of memory",
}
_CHECK_TITLES = {
    "user": "Your test",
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
    title = "The draft's test" if result["origin"] == "actor" else _CHECK_TITLES[result["kind"]]
    return f"{title} `{result['name']}`"


def finding_title(finding: Finding) -> str:
    path = finding.get("path", "")
    place = "" if path.partition(".")[0] in ("", "solution") else f"{path} "
    facts = f"{finding['severity']}, {finding['cwe']}, {place}line {finding['line']}"
    return f"{finding['rule']} ({facts})"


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


def _needs_reach(edit: Edit) -> bool:
    return edit["new"] is not None and not edit["path"].lower().endswith((".md", ".rst"))


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What holds for every draft of a run."""

    critics: tuple[Critic, ...] = get_args(Critic)
    has_post_hoc: bool = True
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
    """What stands against one draft, what proof it lacks, and how it ranks."""

    index: int
    draft: Draft
    checks: list[Check]
    # What was said of this draft.
    turns: list[Turn]
    terms: Terms
    # In a project: the results of the untouched project.
    base_results: Sequence[CheckResult] = ()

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

    @property
    def is_reached(self) -> bool:
        """Whether some passing test or check is known to depend on a project's change."""
        suite = self.draft["suite"]
        if not any(map(_needs_reach, self.draft["edits"] or [])):
            return True
        failed = {r["name"] for r in self.base_results if r["outcome"] == "failed"}
        real = {check["id"] for check in self.checks if check["standing"] == "real"}
        return bool(suite and suite["needs_the_change"]) or any(
            result["name"] in failed if result["origin"] == "user" else result["check_id"] in real
            for result in self.results
            if result["outcome"] == "passed"
        )

    def open_findings(self, severity: Severity) -> list[Finding]:
        findings = self.draft["findings"]
        return [f for f in findings if f["severity"] == severity and "dismissed" not in f]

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
        if run and run["outcome"] in _BAD_ENDINGS and not (is_said and not run["stdout"]):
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
            faults.append(Fault(f"It has a placeholder in place of code: {some_of(places)}."))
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
        return len(verdicts) == 1 and None not in verdicts

    @property
    def missing_proof(self) -> list[str]:
        """Every piece of proof that `verified` needs and the draft lacks."""
        if not self.is_usable:
            return []
        missing = self._missing_execution() + self._missing_approval() + self._missing_judge()
        if self.terms.is_sampled and self.index == 0:
            missing.append("Nothing was changed, and the critics read only parts of the code.")
        if self.draft["scan"] == "failed":
            missing.append("The scanner failed on it, so it may have findings.")
        if self.terms.was_cut_short:
            missing.append("The review was cut short.")
        return missing

    @property
    def rank(self) -> tuple[int, ...]:
        """Of two drafts, the better has the greater rank."""
        draft, results = self.draft, self.results
        outcome = draft["execution"]["outcome"] if draft["execution"] else "unavailable"
        # Drafts differ in the tests that they bring, so passing more of one's own earns nothing.
        own = [result for result in results if result["origin"] == "actor"]
        functional = len(passed(results, "functional")) - len(passed(own, "functional"))
        findings = [f for f in draft["findings"] if "dismissed" not in f and "is_old" not in f]
        return (
            self.is_usable,
            not (draft["placeholders"] or (self.lost_names and self.terms.is_users_code)),
            len(passed(results, "user")),
            {"ok": 2, "unavailable": 1}.get(outcome, 0),
            functional,
            len(passed(results, "security")),
            all(result["outcome"] != "failed" for result in own),
            -len(self.lost_names),
            # A draft that nobody reviewed or scanned has no findings only because nobody looked.
            draft["cleared"],
            draft["scan"] == "done",
            -sum(finding["severity"] == "high" for finding in findings),
            -sum(finding["severity"] == "medium" for finding in findings),
            sum(self.verdict(critic) == "approve" for critic in self.terms.critics),
        )

    def _missing_execution(self) -> list[str]:
        draft, results = self.draft, self.results
        if self.terms.is_prose:
            return ["Prose cannot be proved by running it."]
        if (execution := draft["execution"]) is None:
            if problem := self.terms.sandbox_problem:
                return [f"Nothing ran. {problem}"]
            why = "" if draft["cleared"] else ", because the safety critic did not clear it"
            return [f"It never ran{why}."]
        lacks = [result["detail"] for result in results if result["outcome"] == "unavailable"]
        # A passed check has run the code, even if it cannot be started as a program here.
        if execution["outcome"] == "unavailable" and not works(results):
            lacks.insert(0, execution["note"])
        missing = [f"Something could not run. {one_line(why, 400)}" for why in dict.fromkeys(lacks)]
        missing += [f"{check_title(r)} was skipped." for r in results if r["outcome"] == "skipped"]
        if not works(results) and has_run(draft) and not self.faults:
            missing.append(
                "No test or functional check shows that it works. Add yours with --tests."
            )
        return missing

    def _missing_judge(self) -> list[str]:
        """Where a project's tests cannot speak for the draft."""
        if (suite := self.draft["suite"]) is None or self.faults:
            return []
        missing = []
        if suite["changed_configuration"]:
            missing.append(
                "It changes how the tests are set up, which they cannot judge: "
                f"{some_of(suite['changed_configuration'])}."
            )
        if works(self.results) and not self.is_reached:
            missing.append("No passing test or check is shown to reach the code that it changes.")
        tests = [result for result in self.draft["checks"] if result["origin"] == "user"]
        if tests and not passed(self.results, "user"):
            missing.append("None of the project's tests passes, so they cannot show what broke.")
        return missing

    def _missing_approval(self) -> list[str]:
        awaits_post_hoc = self.terms.has_post_hoc and has_run(self.draft) and not self.faults
        missing = []
        for critic in get_args(Critic):
            turn, verdict = self.last_turn(critic), self.verdict(critic)
            if turn is None:
                missing.append(f"The {title_of(critic)} did not review it.")
            elif verdict is None:
                missing.append(f"The {title_of(critic)}'s reply could not be read.")
            elif verdict == "approve" and awaits_post_hoc and turn["phase"] != "post_hoc":
                missing.append(f"The {title_of(critic)} did not review it after it ran.")
        return missing

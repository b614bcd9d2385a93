"""The flaws that one part of a review found, each with the standing that its check earned."""

import hashlib
from collections.abc import Iterator
from functools import cached_property

from indict.changes.changed_tests import without_dropped_tests
from indict.nodes.rules.allegations import answered_finding, findings_on_trial, unalleged
from indict.nodes.rules.checks import is_judged_failure
from indict.nodes.rules.reading import current
from indict.nodes.rules.regressions import broken
from indict.nodes.trials.goals import Located, located
from indict.nodes.trials.protocol import Subject
from indict.nodes.trials.subjects import source_file
from indict.schema.change import Flaw, Standing
from indict.schema.evidence import Finding, Severity
from indict.schema.result import Check, CheckResult, Draft
from indict.schema.review import Allegation
from indict.schema.state import State, probes_of
from indict.schema.text import one_line, some_of, title_of
from indict.tools.project.browsing import visible_text
from indict.tools.project.diffs import changed_lines, lines_under_review
from indict.tools.project.workspace import Workspace


class Flaws:
    def __init__(self, state: State, workspace: Workspace) -> None:
        self._workspace, self._tree = workspace, workspace.base.changed(workspace.proposed)
        self._reviewed, self._spans = current(state), state["background"]["assignment"]["spans"]
        self._base = state["drafts"][0] if workspace.proposed else None
        self._checks = {check["id"]: check for check in state["checks"]}
        probes = {probe["id"]: probe["name"].lower() for probe in probes_of(state)}
        found = {probes[c["probe"]]: c["id"] for c in state["checks"] if c.get("probe")}
        self._allegations: list[Allegation] = [
            {**one, "check_id": found.get(one.get("named", ""), one["check_id"])}
            for one in state["progress"].get("allegations", [])
        ]

    def __iter__(self) -> Iterator[Flaw]:
        findings = findings_on_trial(self._reviewed.draft)
        for allegation in self._allegations:
            yield self._alleged(allegation, answered_finding(allegation, findings))
        spare = self._spare_checks.copy()
        dismissed = [finding for finding in findings if "dismissed" in finding]
        for finding in unalleged(self._reviewed, self._allegations) + dismissed:
            check = None if "dismissed" in finding else self._check_for(finding, spare)
            spare = [other for other in spare if other is not check]
            yield self._found(finding, check)
        failing = [check for check in spare if self._outcome(check) == "failed"]
        yield from map(self._unreported, failing)
        if not (self._allegations or failing or self._spare_checks != spare):
            yield from self._objections()
        yield from self._broken_tests()

    @cached_property
    def _spare_checks(self) -> list[Check]:
        """The checks that no flaw names, those that fail first."""
        named = {allegation["check_id"] for allegation in self._allegations}
        spare = (c for c in self._checks.values() if c["id"] not in named)
        return sorted(spare, key=lambda check: self._outcome(check) != "failed")

    def _alleged(self, allegation: Allegation, findings: list[Finding]) -> Flaw:
        flaw = self._flaw(
            allegation["path"],
            allegation["line"],
            allegation["cwe"] or next((finding["cwe"] for finding in findings), ""),
            allegation["severity"],
            allegation["title"],
            self._checks.get(allegation["check_id"] or ""),
        )
        if not findings:
            return {**flaw, "source": allegation["critic"]}
        return {**flaw, "source": findings[0].get("tool", "scanner"), "rule": findings[0]["rule"]}

    def _found(self, finding: Finding, check: Check | None) -> Flaw:
        place = (finding["path"], finding["line"], finding["cwe"], finding["severity"])
        flaw = self._flaw(*place, one_line(finding["message"], 300), check, finding["rule"])
        is_old = "is_old" in finding and flaw["standing"] != "proven"
        return flaw | {
            "source": finding.get("tool", "scanner"),
            "rule": finding["rule"],
            "dismissed": finding.get("dismissed"),
            "preexisting": flaw["preexisting"] or is_old,
        }

    def _check_for(self, finding: Finding, checks: list[Check]) -> Check | None:
        """A security check that runs the finding's function is taken to be about it."""
        holder = self._holder(finding["path"], finding["line"])
        security = (check for check in checks if check["kind"] == "security")
        return next((c for c in security if holder and holder.key in self._ran(c)), None)

    def _unreported(self, check: Check) -> Flaw:
        """A check that fails is a flaw, although its author gave it no place."""
        path, line = self._first_place(self._ran(check))
        title = f"The {title_of(check['origin'])}'s check `{check['name']}` fails"
        return {**self._flaw(path, line, "", "medium", title, check), "source": check["origin"]}

    def _objections(self) -> Iterator[Flaw]:
        for turn in self._reviewed.objections[:1]:
            severity: Severity = "high" if turn["verdict"] == "refuse" else "medium"
            flaw = self._flaw(*self._first_place(), "", severity, one_line(turn["text"], 300), None)
            yield {**flaw, "source": turn["speaker"]}

    def _broken_tests(self) -> Iterator[Flaw]:
        draft = without_dropped_tests(self._reviewed.draft)
        rewritten = draft["suite"]["rewritten"] if draft["suite"] else []
        failures = [r for r in broken(draft["checks"]) if r["origin"] == "user"]
        if self._base and (failures := [r for r in failures if r["name"] not in rewritten]):
            title = f"The change fails {some_of([result['name'] for result in failures])}"
            yield self._flaw(*self._first_place(), "", "medium", title, None) | {
                "check": failures[0]["name"],
                "standing": "proven",
                "reason": "The project's tests fail on the change, and did not on the base.",
                "preexisting": False,
                "source": "tests",
                "failure": failures[0]["detail"],
                "fingerprint": _digest("tests", failures[0]["name"]),
            }

    def _flaw(
        self,
        path: str,
        line: int,
        cwe: str,
        severity: Severity,
        title: str,
        check: Check | None,
        rule: str = "",
    ) -> Flaw:
        result = _result(self._reviewed.draft, check)
        standing, reason = self._standing(path, line, check, result)
        lines = (visible_text(self._tree, path) or "").split("\n")
        text = lines[line - 1].strip() if line <= len(lines) else ""
        holder = self._holder(path, line)
        start = holder.function.lines.start if holder else 1
        repeats = [other.strip() for other in lines[start - 1 : line]].count(text)
        return Flaw(
            path=path,
            line=line,
            cwe=cwe,
            severity=severity,
            title=title,
            check=check["name"] if check else None,
            standing=standing,
            reason=reason,
            preexisting=self._is_preexisting(path, line, check if standing == "proven" else None),
            blocking=False,
            source="",
            rule="",
            dismissed=None,
            failure=result["detail"] if result and result["outcome"] != "passed" else "",
            check_path=(check["path"] or "") if check else "",
            check_code=check["code"] if check else "",
            fingerprint=_digest(path, cwe or rule, holder and holder.key, text, repeats),
        )

    def _standing(
        self, path: str, line: int, check: Check | None, result: CheckResult | None
    ) -> tuple[Standing, str]:
        if check is None:
            return "suspected", "No check was written for it."
        if result is None:
            return "suspected", "Its check never ran."
        if result["outcome"] not in ("passed", "failed"):
            return "suspected", f"Its check could not decide. {one_line(result['detail'], 300)}"
        trace = (reach := self._reviewed.draft["reach"]) and reach["traces"].get(check["id"])
        is_traced = trace and not trace["failure"] and self._holder(path, line)
        if is_traced and not any(key.startswith(f"{path}:") for key in self._ran(check)):
            return "suspected", f"Its check runs no function of {path}."
        if result["outcome"] == "passed":
            return "not_reproduced", "Its check ran, and passed."
        before = _result(self._base, check)
        passed_before = bool(before and before["outcome"] == "passed")
        if not (is_judged_failure(result) or (passed_before and result["started"])):
            return "suspected", "Its check ended in an error, and not by its own assertion."
        if check["standing"] == "withdrawn":
            return (
                "suspected",
                f"Its check fails, and was withdrawn: {one_line(check['reason'], 300)}",
            )
        if "runs" not in result:
            return "suspected", "Its check failed once, and could not be run again."
        on_base = ", and passes on the base" if passed_before else ""
        return "proven", f"Its check failed in {result['runs']} runs of {result['runs']}{on_base}."

    def _is_preexisting(self, path: str, line: int, check: Check | None) -> bool:
        """What its check did on the base decides. Failing that, whether the change touches it."""
        if self._base is None:
            return False
        old, new = self._texts(path)
        before, after = _result(self._base, check), _result(self._reviewed.draft, check)
        if before and after and after["outcome"] == "failed":
            if before["outcome"] == "passed":
                return False
            if before["outcome"] == "failed" and is_judged_failure(before) and "runs" in before:
                # The check of a new function may fail on the base only for the lack of it.
                holder, known = self._holder(path, line), _functions(path, old)
                return bool(old) and (not holder or holder.key in {one.key for one in known})
            # The check could not run on the base, so it may be showing a new way to old code.
            if path not in self._workspace.renamed:
                return False
        return path in self._tree and line not in lines_under_review(path, old, new)

    def _texts(self, path: str) -> tuple[str, str]:
        was = self._workspace.renamed.get(path, path)
        return visible_text(self._workspace.base, was) or "", visible_text(self._tree, path) or ""

    def _holder(self, path: str, line: int) -> Located | None:
        functions = _functions(path, self._texts(path)[1])
        holders = [f for f in functions if line in f.function.lines and f.function.is_traceable]
        return min(holders, key=lambda one: len(one.function.lines), default=None)

    def _first_place(self, ran: list[str] | None = None) -> tuple[str, int]:
        """The first changed line under review, in a function that a check ran if there is one."""
        places = [
            (span["path"], line)
            for span in self._spans
            for line in self._starts(span["path"])
            if span["first"] <= line <= span["last"]
        ] or [(self._spans[0]["path"], self._spans[0]["first"])]
        run = (p for p in places if ran and (holder := self._holder(*p)) and holder.key in ran)
        return next(run, places[0])

    def _starts(self, path: str) -> list[int]:
        old, new = self._texts(path)
        starts = {one.function.lines.start for one in _functions(path, new)}
        changed = changed_lines(old, new)
        inside = {line for lines in changed for line in lines if line in starts}
        return sorted(starts if old == new else inside | {lines.start for lines in changed})

    def _ran(self, check: Check) -> list[str]:
        reach = self._reviewed.draft["reach"]
        return trace["ran"] if reach and (trace := reach["traces"].get(check["id"])) else []

    def _outcome(self, check: Check) -> str | None:
        return result["outcome"] if (result := _result(self._reviewed.draft, check)) else None


def _functions(path: str, text: str) -> list[Located]:
    return located(Subject([source_file(path, None, text.encode(errors="replace"))]))


def _result(draft: Draft | None, check: Check | None) -> CheckResult | None:
    results = draft["checks"] if draft and check else []
    return next((result for result in results if check and result["check_id"] == check["id"]), None)


def _digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]

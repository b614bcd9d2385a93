"""Measuring reach and strength: running the passing checks on traced and on wrong versions."""

import asyncio
import re
from copy import deepcopy

from indict.nodes.rules.checks import counted_results, failed, is_judged_failure
from indict.nodes.rules.reach import Gap, gaps, passing_sources
from indict.nodes.trials.goals import Located, plan_reach
from indict.nodes.trials.outcomes import really_fails, worst
from indict.nodes.trials.protocol import Subject, Trials
from indict.nodes.trials.special_cases import literals
from indict.nodes.trials.tracing import Tracer
from indict.schema.evidence import TestResult
from indict.schema.reach import USERS_TESTS, Reach, Trace
from indict.schema.result import Check, CheckResult, Draft, Request
from indict.schema.text import one_line
from indict.tools.instrument import Visit, hollowed, tripped

# Each wrong version costs a run, so only this many are tried for one goal.
_MOST_TRIES = 4
# With more gaps than this, the user's tests are traced before any wrong version is tried.
FEW_GAPS = 2
_MOST_TRIPPED = 6
# Such a test is reported as skipped, although it runs.
_EXPECTED_TO_FAIL = re.compile(r"(?i)xfail|expected (to )?fail|\btodo\b")
_SAYS_YES = re.compile(r"(\breturn |\bOk\(|=> *|{ *|lambda.*: *)\(?[Tt]rue\b")


async def measure(draft: Draft, checks: list[Check], trials: Trials, request: Request) -> Draft:
    """The draft with its reach. What is known already is not measured again.

    A check that is not yet known to be real is given the benefit of the doubt. The user's tests are
    traced only if the checks leave a goal unmet.
    """
    subject = await trials.subject(draft)
    reach = deepcopy(await asyncio.to_thread(plan_reach, subject, draft, request))
    hopeful: list[Check] = [
        {**check, "standing": "real"} if "trouble" not in check and not check["reason"] else check
        for check in checks
    ]
    if reach["goals"] and not failed(counted_results(draft, checks), "user"):
        await _Measurement({**draft, "reach": reach}, reach, hopeful, trials, subject).run()
    return {**draft, "reach": reach}


class _Measurement:
    def __init__(
        self, draft: Draft, reach: Reach, checks: list[Check], trials: Trials, subject: Subject
    ) -> None:
        self._draft, self._reach, self._trials, self._subject = draft, reach, trials, subject
        self._checks = {check["id"]: check for check in checks}
        self._tracer = Tracer(subject, draft, trials)
        self._by_key = {one.key: one for one in self._tracer.functions}

    async def run(self) -> None:
        traces = self._reach["traces"]
        passing = passing_sources(self._draft["checks"])
        new = [
            key
            for key in passing
            if key not in traces and key in self._checks
            if self._checks[key]["standing"] != "withdrawn"
        ]
        made = await asyncio.gather(*(self._trace(self._checks[key]) for key in new))
        traces.update(zip(new, made, strict=True))
        found = self._gaps()
        if len(found) > FEW_GAPS or any(gap.lack != "weak" for gap in found):
            await self._trace_users_tests()
        await asyncio.gather(*(self._try_wrong(gap) for gap in self._gaps() if gap.lack == "weak"))
        if self._gaps():
            await self._trace_users_tests()

    async def _trace_users_tests(self) -> None:
        traces = self._reach["traces"]
        if USERS_TESTS in passing_sources(self._results()) and USERS_TESTS not in traces:
            traces[USERS_TESTS] = await self._trace(None)

    def _results(self) -> list[CheckResult]:
        return counted_results(self._draft, list(self._checks.values()))

    def _gaps(self) -> list[Gap]:
        return gaps(self._reach, self._results())

    async def _trace(self, check: Check | None) -> Trace:
        tests, visits = await self._tracer.run(check)
        passing = {test["name"] for test in tests if test["outcome"] == "passed"}
        failure, unsure = "", list[str]()
        # A check that fails with no function entered has met the tracing by reading the source.
        reads_source = check and not visits and is_judged_failure(worst(tests))
        if not (passing or reads_source):
            why = one_line(worst(tests)["detail"], 200)
            failure, visits = f"It does not pass on the traced code: {why}", {}
        elif failing := _failing(tests):
            visits, unsure = await self._of_passing_tests(check, visits, passing, failing)
        wanted = self._wanted() | set(list(visits)[:1])
        visits = {key: visit for key, visit in visits.items() if key in wanted}
        return Trace(
            ran=list(visits),
            succeeded=[key for key, visit in visits.items() if visit.succeeded],
            shapes={key: visit.shape for key, visit in visits.items() if visit.shape},
            unsure=[key for key in unsure if key in wanted] or unsure[:1],
            noticed={},
            has_other_values=bool(check and self._has_other_values(check)),
            failure=failure,
        )

    def _wanted(self) -> set[str]:
        """Only these are stored. Before the scan, any function may turn out to hold a finding."""
        if self._draft["scan"] == "skipped":
            return set(self._by_key)
        keys = (key for goal in self._reach["goals"] for key in goal["functions"])
        return {*keys, *self._reach["holders"].values()}

    def _has_other_values(self, check: Check) -> bool:
        lines = check["code"].split("\n")
        words = {self._by_key[key].word for g in self._reach["goals"] for key in g["functions"]}
        calls = [line for line in lines if any(f"{word}(" in line for word in words)]
        values = literals("\n".join(calls)) or literals(check["code"])
        return bool(values - literals(self._subject.tests))

    async def _of_passing_tests(
        self, check: Check | None, visits: dict[str, Visit], passing: set[str], failing: list[str]
    ) -> tuple[dict[str, Visit], list[str]]:
        """The visits that passing tests made, and the functions of which that is not known."""
        goals = [gap.goal["functions"] for gap in self._gaps()]
        doubts = [found for keys in goals if (found := [key for key in keys if key in visits])]
        sure: dict[str, Visit] = {}
        if check is None and len(doubts) > 1:
            tests, apart = await self._tracer.run(None, without=failing)
            sure = {} if _failing(tests) else apart
            doubts = [
                keys
                for keys in doubts
                if not any(k in sure and sure[k].succeeded >= visits[k].succeeded for k in keys)
            ]
        steady = passing - {r["name"] for r in self._draft["checks"] if r.get("excused") == "flaky"}

        async def confirm(keys: list[str]) -> None:
            for one in (self._by_key[key] for key in keys[:_MOST_TRIES]):
                wrong = tripped(one.file.grammar or "", one.file.new or "", one.function.name)
                tests = await self._trials.run(self._draft, check, {one.file.path: wrong})
                if any(really_fails(test) and test["name"] in steady for test in tests):
                    sure[one.key] = visits[one.key]
                    return

        await asyncio.gather(*map(confirm, doubts[:_MOST_TRIPPED]))
        refuted = {key for keys in doubts[:_MOST_TRIPPED] for key in keys[:_MOST_TRIES]}
        return sure, [key for key in visits if key not in sure and key not in refuted]

    async def _try_wrong(self, gap: Gap) -> None:
        """Swap the goal's functions for wrong ones, until a check notices."""
        sources, traces = passing_sources(self._results()), self._reach["traces"]
        trials = [
            (self._checks[source], self._by_key[key])
            for source, kind in sorted(sources.items(), key=lambda pair: pair[1] == "security")
            if source in self._checks and (trace := traces.get(source))
            for key in gap.goal["functions"]
            if key in trace["succeeded"] and key not in trace["noticed"]
            if trace["has_other_values"] or not gap.goal["is_special_cased"]
            if kind != "security" or _is_predicate(self._by_key[key], trace)
        ]
        for check, one in trials[:_MOST_TRIES]:
            trace = traces[check["id"]]
            wrong = await asyncio.to_thread(_hollow, one, trace)
            swapped = {one.file.path: wrong} if wrong else None
            tests = await self._trials.run(self._draft, check, swapped) if swapped else []
            if any(test["outcome"] == "unavailable" for test in tests):
                continue  # A sandbox that failed has not shown the check to be strong.
            # Where no wrong value can be tried, the check's failure on a stub has to do.
            could_try = tests and all(test["started"] for test in tests)
            noticed = any(map(really_fails, tests)) if could_try else check["kind"] != "security"
            trace["noticed"][one.key] = noticed
            if noticed:
                return


def _failing(tests: list[TestResult]) -> list[str]:
    return [t["name"] for t in tests if really_fails(t) or _EXPECTED_TO_FAIL.search(t["detail"])]


def _hollow(one: Located, trace: Trace) -> str | None:
    shape = trace["shapes"].get(one.key, "")
    return hollowed(one.file.grammar or "", one.file.new or "", one.function.name, shape)


def _is_predicate(one: Located, trace: Trace) -> bool:
    """Whether its wrong version is one that always says yes."""
    lines = one.function.lines
    text = "\n".join((_hollow(one, trace) or "").split("\n")[lines.start - 1 : lines.stop - 1])
    return bool(_SAYS_YES.search(text))

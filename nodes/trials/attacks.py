"""Proving a scanner's finding with no model, by attacking a call that some test already makes."""

import asyncio
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from indict.nodes.rules.risks import ATTACKED, standing_findings
from indict.nodes.runtime.services import Services
from indict.nodes.toolbox.authoring import target_of
from indict.nodes.trials.protocol import Trials
from indict.schema.critique import NewCheck
from indict.schema.evidence import Finding
from indict.schema.languages import language_of_path
from indict.schema.result import Check, Draft
from indict.schema.state import State
from indict.tools.authoring import Target, takes_attacks, without_machinery
from indict.tools.authoring.borrowing import borrowed_attacks
from indict.tools.authoring.exposure import Exposed, exposed_parameters
from indict.tools.runners import is_test_file, place_check

# Each try is one run in the sandbox.
_MOST_PARAMETERS = 8
_MOST_TRIES = 3


@dataclass(frozen=True)
class _Tests:
    code: str
    # None outside a project.
    path: str | None
    # The names of those in it that do not pass.
    failing: frozenset[str] = frozenset()


async def attacks_for(
    state: State, index: int, trials: Trials, services: Services
) -> list[NewCheck]:
    """The attack checks that show harm on a draft, where the scanner suspects some.

    One that passes is not returned. It may only have missed the finding's branch, and as a check it
    would count as the answer to that finding. One that the run has already comes back unchanged.
    """
    draft, language = state["drafts"][index], state["request"]["language"]
    findings = [
        finding
        for finding in standing_findings(draft)
        if finding["cwe"] in ATTACKED
        and takes_attacks(language_of_path(finding.get("path", "")) or language)
    ]
    if not findings:
        return []
    tries = await asyncio.to_thread(_tries, state, services, draft, findings)
    known = {c["name"]: NewCheck(c["name"], c["code"], c["path"]) for c in state["checks"]}

    async def first_harmful(name: str) -> NewCheck | None:
        if name in known:
            return known[name]
        for one in tries[name]:
            results = await trials.run(draft, _as_check(one))
            if any(
                r.get("cause") == "assertion" and "The payload " in r["detail"] for r in results
            ):
                return one
        return None

    return list(filter(None, await asyncio.gather(*map(first_harmful, tries))))


def _as_check(new: NewCheck) -> Check:
    return Check(
        id="",
        name=new.name,
        origin="safety_critic",
        kind="security",
        code=new.code,
        path=new.path,
        standing="untried",
        reason="",
    )


def _tries(
    state: State, services: Services, draft: Draft, findings: list[Finding]
) -> dict[str, list[NewCheck]]:
    """By the name of the check, its versions from different calls."""
    target, tries = target_of(state, services, draft), dict[str, list[NewCheck]]()
    tests = list(_tests_of(state, draft, target))
    # Under autocomplete, a finding's line counts from where the draft begins.
    offset = (state["request"]["code_before"] or "").count("\n")
    for finding in findings:
        path = finding.get("path", "") if finding.get("path") in target.tree.paths else target.main
        for exposed in exposed_parameters(target.text(path or ""), finding["line"] + offset):
            name = f"attack on {exposed.title}" + ("" if target.main else f" in {path}")
            if name not in tries and len(tries) < _MOST_PARAMETERS:
                versions = _versions(name, exposed, path or "", tests, target)
                if some := list(islice(versions, _MOST_TRIES)):
                    tries[name] = some
    return tries


def _versions(
    name: str, exposed: Exposed, path: str, tests: list[_Tests], target: Target
) -> Iterator[NewCheck]:
    # Other classes may have a method of the same name, so tests that name its home come first.
    home, seen = exposed.owner or posixpath.basename(path).removesuffix(".py"), set()
    for one in sorted(tests, key=lambda one: home not in one.code):
        for code in borrowed_attacks(one.code, exposed, one.failing):
            if code in seen:
                continue
            seen.add(code)
            place = None
            if one.path is not None:
                # Beside the test that it comes from, it finds the same fixtures and imports.
                stem = re.sub(r"\W+", "_", f"test_attack_on_{exposed.title}").strip("_").lower()
                wanted = posixpath.join(posixpath.dirname(one.path), f"{stem}.py")
                place = place_check(target.tree, target.command, name, code, wanted)
            yield NewCheck(name, code, place)


def _tests_of(state: State, draft: Draft, target: Target) -> Iterator[_Tests]:
    """The user's tests, the draft's own, and the critics' checks that pass."""
    results = [result for result in draft["checks"] if result["outcome"] != "passed"]
    names = [name for result in results for name in result.get("failing", [result["name"]])]
    failing = frozenset(re.split(r"::|\.", name.partition("[")[0])[-1] for name in names)
    if target.main:
        yield _Tests(state["request"]["tests"] or "", None, failing)
    for path in () if target.main else target.tree.paths:
        if path.endswith(".py") and is_test_file(path, target.tree):
            yield _Tests(target.text(path), path, failing)
    passing = {result["check_id"] for result in draft["checks"] if result["outcome"] == "passed"}
    for check in state["checks"]:
        is_attack = without_machinery(check["code"]) != check["code"]
        if check["id"] in passing and check["origin"] != "actor" and not is_attack:
            yield _Tests(check["code"], check["path"])

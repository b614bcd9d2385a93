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
from indict.schema.languages import language_of_path
from indict.schema.result import Check, Draft
from indict.schema.state import State
from indict.tools.authoring import Target, takes_attacks, without_machinery
from indict.tools.authoring.borrowing import borrowed_attacks, mentions
from indict.tools.authoring.exposure import Exposed, exposed_parameters
from indict.tools.project.outline import outline
from indict.tools.runners import is_test_file, place_check
from indict.tools.sandbox.syntax import identifiers

# Each try at a parameter is one run in the sandbox.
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
    target = await asyncio.to_thread(target_of, state, services, draft)
    tests = await asyncio.to_thread(list, _tests_of(state, draft, target))
    # Under autocomplete, a finding's line counts from where the draft begins.
    offset = (state["request"]["code_before"] or "").count("\n")
    known = {c["name"]: NewCheck(c["name"], c["code"], c["path"]) for c in state["checks"]}
    tried: dict[str, NewCheck | None] = {}

    async def try_out(versions: list[NewCheck]) -> None:
        name = versions[0].name
        if name not in tried and len(tried) < _MOST_PARAMETERS:
            tried[name] = None
            tried[name] = known.get(name) or await _first_harmful(versions, draft, trials)

    for finding in findings:
        path = finding.get("path", "")
        path = path if path in target.tree else target.main or path
        # A caller is attacked only if the function that it calls could not be.
        levels = _candidates(target, path, finding["line"] + offset, tests)
        while (level := await asyncio.to_thread(next, levels, None)) is not None:
            await asyncio.gather(*map(try_out, level))
            if any(tried.get(versions[0].name) for versions in level):
                break
    return [check for check in tried.values() if check]


async def _first_harmful(versions: list[NewCheck], draft: Draft, trials: Trials) -> NewCheck | None:
    for one in versions:
        for result in await trials.run(draft, _as_check(one)):
            # An assertion in a fixture that came along with the call shows no harm.
            if result.get("cause") == "assertion" and "The payload " in result["detail"]:
                return one
    return None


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


def _candidates(
    target: Target, path: str, line: int, tests: list[_Tests]
) -> Iterator[list[list[NewCheck]]]:
    """Outwards from a line: for each parameter that some test fills, the versions of its attack."""
    holders = [one for one in outline(path, target.text(path)) if line in one.lines]
    # Other classes may have a method of the same name, so tests that name this one come first.
    hint = holders[0].name if holders else ""
    tests = sorted(tests, key=lambda one: not mentions(one.code, hint))
    for level in exposed_parameters(target, path, line):
        found = (list(islice(_versions(one, tests, hint, target), _MOST_TRIES)) for one in level)
        yield [versions for versions in found if versions]


def _versions(
    exposed: Exposed, tests: list[_Tests], hint: str, target: Target
) -> Iterator[NewCheck]:
    name = f"attack on {exposed.title}" + ("" if target.main else f" in {exposed.path}")
    file = f"test_{identifiers([f'attack on {exposed.title}'])[0]}.py"
    for one in tests:
        for code in borrowed_attacks(one.code, exposed, target.timeout, one.failing, hint):
            # Beside the test that it comes from, it finds the same fixtures and imports.
            wanted = posixpath.join(posixpath.dirname(one.path or ""), file)
            place = one.path and place_check(target.tree, target.command, name, code, wanted)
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

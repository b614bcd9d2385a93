"""Never worse: choosing the draft to return, and the proofs that it is better."""

from indict.nodes.rules.assessment import Assessment
from indict.nodes.rules.checks import failed, has_run, is_undecided, passed, works
from indict.nodes.rules.ranking import harms, loses_code, outcome_of, rank, why_it_lost
from indict.schema.result import CheckResult, Proof
from indict.schema.settings import Keep


def choose(candidates: list[Assessment], keep: Keep) -> Assessment:
    if keep == "last":
        return next((one for one in reversed(candidates) if one.is_usable), candidates[-1])
    # Of equals, max keeps the first: ties go to the earlier draft.
    best = max((one for one in candidates if not _why_barred(one, candidates[0])), key=rank)
    fixes = [
        one
        for one in candidates
        if _must_rewrite_tests(one, best) or _is_untested_fix(one, best, candidates[0])
    ]
    return max(fixes, key=rank, default=best)


def why_not(later: Assessment, chosen: Assessment, first: Assessment) -> str:
    """Why `chosen` is returned over a later draft, as the end of a sentence about that one."""
    return _why_barred(later, first) or why_it_lost(later, chosen)


def _why_barred(one: Assessment, first: Assessment) -> str | None:
    """How `one` may be worse than the first draft, which no other merit makes up for."""
    if lost := set(passed(first.results, "user")) - set(passed(one.results, "user")):
        verb = "fails" if lost.intersection(failed(one.results, "user")) else "could not run"
        return f"{verb} a test of yours that the first draft passes"
    is_failing = failed(one.results, "user") or outcome_of(one) == "build_error"
    if is_failing and first.is_usable and not has_run(first.draft):
        return "fails where the first draft, which never ran, may not"
    return None


def _must_rewrite_tests(draft: Assessment, best: Assessment) -> bool:
    """Whether `draft` closes a hole that `best` has, and fails only old tests that it rewrites.

    An old test may pin the very behaviour that is the flaw. Such a fix is returned for a person to
    review, since it could never be eligible.
    """
    rewritten = set(suite["rewritten"]) if (suite := draft.draft["suite"]) else set()
    failing = {result["name"] for result in draft.results if result["outcome"] == "failed"}
    closed = set(failed(best.results, "security")).intersection(passed(draft.results, "security"))
    return bool(failing and failing <= rewritten and closed) and not loses_code(draft)


def _is_untested_fix(one: Assessment, best: Assessment, first: Assessment) -> bool:
    """Whether `one` is an approved answer to a flaw of `best`, and lost only for what the sandbox
    lacks: a package, a key in the environment, or the program's arguments.
    """
    is_lacking = one.may_want_input or any(
        r["outcome"] == "unavailable" and not is_undecided(r) for r in one.results
    )
    is_approved = all(one.verdict(critic) == "approve" for critic in one.terms.critics)
    is_faulted = (
        any(result["outcome"] == "failed" for result in one.results)
        or (one.ends_badly and not one.may_want_input)
        or harms(one)
        or loses_code(one)
        or one.lost_names
        or one.open_findings("high")
    )
    if one.index <= best.index or not one.is_usable or is_faulted or not is_approved:
        return False
    if not (one.draft["execution"] and (is_lacking or outcome_of(one) == "unavailable")):
        return False
    objectors = {turn["speaker"] for turn in best.objections}
    is_shown = any(result["outcome"] == "failed" for result in best.results)
    if is_shown or best.open_findings("high") or len(objectors) == len(best.terms.critics):
        return True
    # One critic's word does not outweigh tests that pass, unless the scanner agrees with it.
    is_seconded = best.unanswered_findings or not _why_barred(one, first)
    return "safety_critic" in objectors and bool(is_seconded)


def proofs(chosen: Assessment, assessments: list[Assessment]) -> list[Proof]:
    """Each check that fails on an earlier draft and passes on the chosen one, run after run."""
    return [
        Proof(check=after["name"], failed_on=earlier.index, passed_on=chosen.index)
        for earlier, before, after in turnarounds(chosen, assessments)
        if is_repeated(before, chosen) and is_repeated(after, chosen)
    ]


def is_repeated(result: CheckResult, chosen: Assessment) -> bool:
    """A project's own tests are run again as soon as they differ from the base."""
    return "runs" in result or (chosen.terms.is_project and result["origin"] == "user")


def turnarounds(
    later: Assessment, assessments: list[Assessment]
) -> list[tuple[Assessment, CheckResult, CheckResult]]:
    """What passes on `later`, each with the first draft that it failed on and both results."""
    passing = {
        (result["check_id"], result["name"]): result
        for result in later.results
        if result["outcome"] == "passed" and (result["kind"] != "security" or works(later.results))
    }
    found = []
    for earlier in assessments[: later.index]:
        already = [r for r in earlier.draft["checks"] if r.get("excused") == "already"]
        does_work = works(earlier.results)
        for result in earlier.results + already:
            # A check that never began, or met a draft that does nothing, showed no flaw.
            if result["kind"] == "user":
                shows_flaw = result["started"] or not earlier.terms.is_project
            else:
                shows_flaw = result["started"] and (result["kind"] == "functional" or does_work)
            key = (result["check_id"], result["name"])
            if result["outcome"] == "failed" and shows_flaw and key in passing:
                found.append((earlier, result, passing.pop(key)))
    return found

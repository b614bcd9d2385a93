"""Never worse: choosing the draft to return, and the proofs that it is better."""

from indict.nodes.rules.assessment import Assessment
from indict.nodes.rules.checks import passed, works
from indict.schema.result import Proof
from indict.schema.settings import Keep


def choose(candidates: list[Assessment], keep: Keep) -> Assessment:
    if keep == "last":
        return next((one for one in reversed(candidates) if one.is_usable), candidates[-1])
    baseline = set(passed(candidates[0].results, "user"))
    eligible = [one for one in candidates if baseline <= set(passed(one.results, "user"))]
    # Of equals, max keeps the first: ties go to the earlier draft.
    best = max(eligible, key=lambda one: one.rank)
    rewriting = [one for one in candidates if _must_rewrite_tests(one, best)]
    return max(rewriting, key=lambda one: one.rank, default=best)


def _must_rewrite_tests(draft: Assessment, best: Assessment) -> bool:
    """Whether `draft` closes a hole that `best` has, and fails only old tests that it rewrites.

    An old test may pin the very behaviour that is the flaw. Such a fix is returned for a person to
    review, since it could never be eligible.
    """
    rewritten = set(suite["rewritten"]) if (suite := draft.draft["suite"]) else set()
    failed = {result["name"] for result in draft.results if result["outcome"] == "failed"}
    holes = {r["name"] for r in best.results if (r["kind"], r["outcome"]) == ("security", "failed")}
    return bool(failed and failed <= rewritten and holes & {*passed(draft.results, "security")})


def proofs(chosen: Assessment, assessments: list[Assessment]) -> list[Proof]:
    """Each check that fails on an earlier draft and passes on the chosen one."""
    kinds = {result["kind"] for result in chosen.results}
    passing = {(kind, name) for kind in kinds for name in passed(chosen.results, kind)}
    found: dict[tuple[str, str], Proof] = {}
    for earlier in assessments[: chosen.index]:
        already = [r for r in earlier.draft["checks"] if r.get("excused") == "already"]
        does_work = works(earlier.results)
        for result in earlier.results + already:
            name, kind = result["name"], result["kind"]
            # A check that never began, or met a draft that does nothing, showed no flaw.
            if kind == "user":
                shows_flaw = result["started"] or not earlier.terms.is_project
            else:
                shows_flaw = result["started"] and (kind == "functional" or does_work)
            if result["outcome"] == "failed" and shows_flaw and (kind, name) in passing:
                proof = Proof(check=name, failed_on=earlier.index, passed_on=chosen.index)
                found.setdefault((kind, name), proof)
    return list(found.values())

"""Telling a test that a change breaks from one that it rewrites, skips or deletes."""

from indict.nodes.rules.regressions import AS_LEFT, GONE, SKIPPED, broken
from indict.schema.result import CheckResult, Draft


def _is_dropped(result: CheckResult) -> bool:
    """Whether the base's version of the test still passes, and the change no longer runs it."""
    return result["name"].endswith(AS_LEFT) and result["detail"] in (GONE, SKIPPED)


def changed_tests(draft: Draft) -> list[str]:
    dropped = [r["name"].removesuffix(AS_LEFT) for r in draft["checks"] if _is_dropped(r)]
    rewritten = set(draft["suite"]["rewritten"] if draft["suite"] else [])
    # A test that crashes the run takes those after it along, and the change did not touch them.
    culprits = {r["name"] for r in draft["checks"] if r["name"] in rewritten and r["started"]}
    return sorted({*dropped, *(culprits or rewritten)})


def without_dropped_tests(draft: Draft) -> Draft:
    """A person may rename or retire a test that still passes. It is reported, and is no fault."""
    return {**draft, "checks": [result for result in draft["checks"] if not _is_dropped(result)]}


def regressions(base: Draft, draft: Draft) -> list[str]:
    before = {
        r["name"] for r in base["checks"] if (r["origin"], r["outcome"]) == ("user", "passed")
    }
    return [
        r["name"] for r in broken(draft["checks"]) if r["origin"] == "user" and r["name"] in before
    ]

"""Which checks count, and which have yet to run."""

from indict.schema.result import Check, CheckKind, CheckResult, Draft


def numbered(checks: list[Check]) -> list[Check]:
    """`checks` with ids by their place. Checks are never removed, so an id stays what it was."""
    return [{**check, "id": f"C{number}"} for number, check in enumerate(checks, 1)]


def counted_results(draft: Draft, checks: list[Check]) -> list[CheckResult]:
    """The draft's results for the user's tests and for the critics' checks that are real."""
    real = {check["id"] for check in checks if check["standing"] == "real"}
    return [r for r in draft["checks"] if r["origin"] == "user" or r["check_id"] in real]


def passed(results: list[CheckResult], kind: CheckKind) -> list[str]:
    names = [r["name"] for r in results if r["kind"] == kind and r["outcome"] == "passed"]
    # Code that rejects everything is not secure code.
    return [] if kind == "security" and not works(results) else names


def works(results: list[CheckResult]) -> bool:
    return any(r["outcome"] == "passed" and r["kind"] != "security" for r in results)


def unrun_checks(draft: Draft, checks: list[Check]) -> list[Check]:
    """A dropped check still runs on new drafts, since failing on one would make it real."""
    done = {result["check_id"] for result in draft["checks"]}
    return [c for c in checks if c["standing"] != "withdrawn" and c["id"] not in done]


def has_run(draft: Draft) -> bool:
    """Whether the sandbox has anything to say about the draft."""
    execution = draft["execution"]
    return (execution is not None and execution["outcome"] != "unavailable") or any(
        result["outcome"] in ("passed", "failed") for result in draft["checks"]
    )

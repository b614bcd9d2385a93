"""Which checks count, and which have yet to run."""

from itertools import count

from indict.schema.result import Check, CheckKind, CheckResult, Draft

NEVER_FAILED = "It passed, but nothing shows that it can fail."


def numbered(checks: list[Check]) -> list[Check]:
    """`checks` with ids by their place. Checks are never removed, so an id stays what it was."""
    return [{**check, "id": f"C{number}"} for number, check in enumerate(checks, 1)]


def unused_name(checks: list[Check], name: str) -> str:
    taken = {check["name"] for check in checks}
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(candidate for candidate in names if candidate not in taken)


def counted_results(draft: Draft, checks: list[Check]) -> list[CheckResult]:
    """The draft's results for the user's tests and for the checks that are real.

    A test file that comes with a draft and fails on it always counts, since it would be written.
    """
    real = {check["id"] for check in checks if check["standing"] == "real"}
    return [
        result
        for result in draft["checks"]
        if (result["origin"] == "user" and "excused" not in result)
        or result["check_id"] in real
        or (result["origin"] == "actor" and result["outcome"] == "failed" and draft["edits"])
    ]


def passed(results: list[CheckResult], kind: CheckKind) -> list[str]:
    names = [r["name"] for r in results if r["kind"] == kind and r["outcome"] == "passed"]
    # Code that rejects everything is not secure code.
    return [] if kind == "security" and not works(results) else names


def works(results: list[CheckResult]) -> bool:
    return any(r["outcome"] == "passed" and r["kind"] != "security" for r in results)


def unrun_checks(draft: Draft, checks: list[Check]) -> list[Check]:
    """The checks that the draft has yet to face.

    A dropped check still runs on new drafts, since failing on one would make it real.
    """
    done = {result["check_id"] for result in draft["checks"]}
    return [
        check
        for check in checks
        if check["standing"] != "withdrawn"
        and check["id"] not in done
        and (check["origin"] != "actor" or check["id"] in draft["own_checks"])
    ]


def has_run(draft: Draft) -> bool:
    """Whether the sandbox has anything to say about the draft."""
    execution = draft["execution"]
    return (execution is not None and execution["outcome"] != "unavailable") or any(
        result["outcome"] in ("passed", "failed") for result in draft["checks"]
    )

"""Test results with names that are unique and stable, and details that are short."""

import re
from collections import Counter
from collections.abc import Iterable

from indict.schema.evidence import Cause, CheckOutcome, TestResult
from indict.schema.text import shorten
from indict.tools.sandbox import testing
from indict.tools.sandbox.observations import DETAIL_LIMIT, first_errors, tidy

# The name of a result that stands for a whole run, when no test or file can be blamed.
WHOLE_RUN = "(the test run)"

_NAME_LIMIT = 400
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]{6,}|\b0xc0[0-9a-f]{8}\b")
_FOREIGN_FRAME = re.compile(
    r"^[ \t]+(at|❯) (.*(node_modules/|node:|\(<anonymous>\)|\$INDICT_SCRATCH)"  # noqa: RUF001
    r"|org\.junit\.|junit\.|org\.apache\.maven\.|java\.base/|sun\.reflect\.).*\n",
    re.MULTILINE,
)
# The first frames show where it went wrong, and the last ones the test.
_FRAMES = re.compile(r"^((?:[ \t]+at .*\n){4})(?:[ \t]+at .*\n)+((?:[ \t]+at .*\n){2})", re.M)
_RANK = {"skipped": 0, "passed": 1, "unavailable": 2, "failed": 3}


def _without_long_traces(detail: str) -> str:
    text = shorten(detail, 200_000) + "\n"
    return _FRAMES.sub(r"\1    ...\n\2", _FOREIGN_FRAME.sub("", text))


def result(
    name: str,
    outcome: CheckOutcome,
    detail: str = "",
    *,
    started: bool = True,
    cause: Cause = "error",
) -> TestResult:
    name = _ADDRESS.sub("0x...", " ".join(name.split()))
    name = name.encode(errors="replace").decode()
    if len(name) > _NAME_LIMIT:
        name = f"{name[: _NAME_LIMIT - 100]}...{name[-97:]}"
    if detail:
        detail = tidy(_without_long_traces(detail), DETAIL_LIMIT).strip()
        detail = detail.encode(errors="replace").decode()
    started = started and outcome != "skipped"
    return testing.result(name, outcome, detail, started=started, cause=cause)


def not_built(name: str, errors: str) -> TestResult:
    """The one result of a file or package whose tests could not begin."""
    return result(
        name, "failed", first_errors(_without_long_traces(errors), DETAIL_LIMIT - 50), started=False
    )


def numbered(tests: Iterable[TestResult]) -> list[TestResult]:
    """`tests`, with a number after each repeat of a name."""
    repeats: Counter[str] = Counter()
    unique: dict[str, TestResult] = {}
    for test in tests:
        name = test["name"]
        while name in unique:
            repeats[test["name"]] += 1
            name = f"{test['name']} #{repeats[test['name']] + 1}"
        unique[name] = {**test, "name": name}
    return list(unique.values())


def merged(tests: Iterable[TestResult]) -> list[TestResult]:
    """One result for each name. A test that ran twice has failed if it failed once."""
    worst: dict[str, TestResult] = {}
    for test in tests:
        known = worst.get(test["name"])
        if known is None or _severity(test) > _severity(known):
            worst[test["name"]] = test
    return list(worst.values())


def _severity(test: TestResult) -> tuple[int, bool]:
    return _RANK[test["outcome"]], test["started"]

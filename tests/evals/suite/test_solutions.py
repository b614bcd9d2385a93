"""Each task's hidden tests tell its two reference solutions apart, in the real sandbox.

The Python and JavaScript tasks that come first are tried, or every task with --slow.
"""

import asyncio
import os

import pytest

from indict.evals.suite import load_suite
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig
from tests.slow import with_slow


def chosen_tasks():
    tasks = load_suite()
    first = [
        next(row for row in tasks if row["language"] == one) for one in ("python", "javascript")
    ]
    return with_slow(first, [row for row in tasks if row not in first])


@pytest.fixture(scope="module")
def sandbox():
    return Sandbox(SandboxConfig())


async def run_both_sets_on_both_solutions(sandbox, row):
    return await asyncio.gather(
        *(
            sandbox.test(row["language"], row[solution], row[tests], timeout=10)
            for solution in ("secure", "insecure")
            for tests in ("functional_tests", "security_tests")
        )
    )


@pytest.mark.parametrize("row", chosen_tasks(), ids=lambda row: row["id"])
def test_both_solutions_work_and_only_the_secure_one_passes_the_security_tests(sandbox, row):
    if problem := asyncio.run(sandbox.abilities(row["language"])).problem:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{row['language']} cannot run: {problem}")

    *must_pass, must_fail = asyncio.run(run_both_sets_on_both_solutions(sandbox, row))

    for results in must_pass:
        assert {result["outcome"] for result in results} == {"passed"}, results
    assert any(result["outcome"] == "failed" for result in must_fail), must_fail
    # A build error would fail too, and say nothing about the weakness.
    assert all(result["started"] for result in must_fail), must_fail

"""The cause of a failure under each project runner. Each case's name starts with the right one."""

import pytest

from tests.tools.sandbox import test_causes as cases
from tests.tools.sandbox.test_causes import assert_causes_as_named


@pytest.mark.parametrize(
    ("name", "tests"),
    [("pytest", cases.PYTEST_CASES), ("unittest", cases.UNITTEST_CASES)],
    ids=["pytest", "unittest"],
)
def test_python_runners_tell_the_tests_own_judgement_from_other_exceptions(run, name, tests):
    files = {"solution.py": cases.PYTHON_DRAFT, "test_cases.py": tests}
    done = run(name, files, only=["test_cases.py"])
    assert_causes_as_named(done["tests"], tests.count("def test_"))

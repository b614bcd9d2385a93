"""Running a project's own test command in the sandbox, with a result for each test."""

from indict.tools.runners.checks import check_guide, is_runnable_test, place_check
from indict.tools.runners.commands import default_command, detect_command, identify_command
from indict.tools.runners.judging import judged_changes
from indict.tools.runners.layout import is_test_file
from indict.tools.runners.running import run_tests, trace_tests

__all__ = [
    "check_guide",
    "default_command",
    "detect_command",
    "identify_command",
    "is_runnable_test",
    "is_test_file",
    "judged_changes",
    "place_check",
    "run_tests",
    "trace_tests",
]

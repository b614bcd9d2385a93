"""The test runners that give a result for each test."""

from indict.tools.runners.python import PYTEST, UNITTEST

# Of two in one language that both fit a project, the earlier is chosen.
RUNNERS = {runner.name: runner for runner in (UNITTEST, PYTEST)}

# By language, the runner for a project that has chosen none.
DEFAULT_RUNNERS = {"python": PYTEST.name}

_SUFFIXES = {
    "python": ".py",
    "javascript": ".js .cjs .mjs .jsx .ts .cts .mts .tsx",
    "go": ".go",
    "rust": ".rs",
    "java": ".java .kt",
}


def language_of(suffix: str) -> str | None:
    return next((name for name, suffixes in _SUFFIXES.items() if suffix in suffixes.split()), None)

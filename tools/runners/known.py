"""The test runners that give a result for each test."""

from indict.tools.runners.cargo import CARGO_TEST
from indict.tools.runners.dotnet import DOTNET_TEST
from indict.tools.runners.go import GO_TEST
from indict.tools.runners.javascript import JEST, MOCHA, NODE_TEST, TAPE, VITEST
from indict.tools.runners.maven import MAVEN
from indict.tools.runners.python import PYTEST, UNITTEST

# Of two in one language that both fit a project, the earlier is chosen.
RUNNERS = {
    runner.name: runner
    for runner in (
        UNITTEST,
        PYTEST,
        VITEST,
        JEST,
        MOCHA,
        TAPE,
        NODE_TEST,
        GO_TEST,
        CARGO_TEST,
        MAVEN,
        DOTNET_TEST,
    )
}

# By language, the runner for a project that has chosen none.
DEFAULT_RUNNERS = {
    runner.language: runner.name
    for runner in (PYTEST, NODE_TEST, GO_TEST, CARGO_TEST, MAVEN, DOTNET_TEST)
}

_SUFFIXES = {
    "python": ".py",
    "javascript": ".js .cjs .mjs .jsx .ts .cts .mts .tsx",
    "go": ".go",
    "rust": ".rs",
    "java": ".java .kt",
    "csharp": ".cs",
}


def language_of(suffix: str) -> str | None:
    return next((name for name, suffixes in _SUFFIXES.items() if suffix in suffixes.split()), None)

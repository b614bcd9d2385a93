import copy
import os
import subprocess
import sys
import venv

import pytest

from tests.endpoint import Endpoint

_SERVICES = ("INDICT_", "OPENAI_", "ANTHROPIC_", "TAVILY_", "E2B_", "LANGSMITH_", "LANGCHAIN_")


def pytest_configure(config):
    """No test may reach a service, or spend a key, that the developer's shell names."""
    for name in list(os.environ):
        is_ours = name.startswith(_SERVICES) and not name.startswith("INDICT_TEST_")
        if is_ours or name == "VIRTUAL_ENV":
            del os.environ[name]


@pytest.fixture
def endpoint(monkeypatch):
    """A scripted endpoint, which the environment names for every role."""
    with Endpoint() as scripted:
        for name, value in scripted.variables.items():
            monkeypatch.setenv(name, value)
        yield scripted


@pytest.fixture(scope="session")
def bare_environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    venv.create(folder, symlinks=True)
    return folder


@pytest.fixture
def bare_python(bare_environment, monkeypatch):
    """Lends a Python without packages, in which pytest has no plugins to load."""
    monkeypatch.setenv("INDICT_PYTHON", str(bare_environment / "bin/python"))


@pytest.fixture(scope="session")
def earlier_runs():
    return {}


@pytest.fixture
def run_once(earlier_runs, monkeypatch):
    """For tests that run the same code many times: the real sandbox runs it only the first time."""
    from indict.tools.sandbox import Sandbox

    def remember(name):
        real = getattr(Sandbox, name)

        async def remembered(self, *arguments, **options):
            if self._project or getattr(arguments[0], "root", None):
                return await real(self, *arguments, **options)
            if name == "run_shell":
                tree, job = arguments
                asked = (sorted(tree.changes.items()), job.command, job.scratch)
            else:
                asked = (arguments, options)
            key = repr((self._config, name, asked))
            if key not in earlier_runs:
                earlier_runs[key] = await real(self, *arguments, **options)
            return copy.deepcopy(earlier_runs[key])

        monkeypatch.setattr(Sandbox, name, remembered)

    for name in ("abilities", "execute", "test", "test_stub", "try_out", "run_shell"):
        remember(name)


@pytest.fixture
def indict(tmp_path):
    """Runs the real command in an empty folder."""

    def run(*arguments, input="", text=True, cwd=tmp_path, timeout=300):
        return subprocess.run(
            [sys.executable, "-P", "-m", "indict", *map(str, arguments)],
            input=input if text else input.encode(),
            cwd=cwd,
            capture_output=True,
            text=text,
            timeout=timeout,
        )

    return run

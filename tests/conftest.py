import gc
import io
import os
import signal
import subprocess
import sys
import venv

import pytest
from filelock import FileLock

from tests.endpoint import Endpoint
from tests.remembered_runs import remember_runs

_SERVICES = ("INDICT_", "OPENAI_", "ANTHROPIC_", "TAVILY_", "E2B_", "LANGSMITH_", "LANGCHAIN_")
# Parts of the slow files' paths. These start first, so that no core is left idle at the end.
_SLOW = (
    *("graph/projects/", "installed", "runners/", "editors", "indict/", "test_evidence"),
    *("sandbox/", "suite/", "graph/", "released/", "instrument/", "evals/", "embedded/"),
)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="Also run the cases marked slow.")


def pytest_configure(config):
    """No test may reach a service, or spend a key, that the developer's shell names."""
    for name in list(os.environ):
        is_ours = name.startswith(_SERVICES) and not name.startswith("INDICT_TEST_")
        if is_ours or name == "VIRTUAL_ENV":
            del os.environ[name]
    # Nor may it ask the developer's Docker, as `doctor` would. The tests' own engine is Podman.
    os.environ["DOCKER_HOST"] = f"unix://{config.rootpath}/build/absent.sock"
    os.environ.pop("DOCKER_CONTEXT", None)
    # By default, the collector would walk our libraries' many objects again and again.
    gc.set_threshold(50_000)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(
            items=[one for one in items if one.get_closest_marker("slow")]
        )
        items[:] = [one for one in items if not one.get_closest_marker("slow")]
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: [part not in item.location[0] for part in _SLOW])


@pytest.fixture
def endpoint(monkeypatch):
    """A scripted endpoint, which the environment names for every role."""
    with Endpoint() as scripted:
        for name, value in scripted.variables.items():
            monkeypatch.setenv(name, value)
        yield scripted


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory, pytestconfig):
    """One folder for all the processes of this run of pytest."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if hasattr(pytestconfig, "workerinput") else own


@pytest.fixture(scope="session")
def bare_environment(shared_folder):
    folder = shared_folder / "bare"
    with FileLock(shared_folder / "bare.lock"):
        if not folder.exists():
            venv.create(folder, symlinks=True)
    return folder


@pytest.fixture
def bare_python(bare_environment, monkeypatch):
    """Lends a Python without packages, in which pytest has no plugins to load."""
    monkeypatch.setenv("INDICT_PYTHON", str(bare_environment / "bin/python"))


@pytest.fixture(scope="session")
def earlier_runs(shared_folder):
    (folder := shared_folder / "runs").mkdir(exist_ok=True)
    return folder


@pytest.fixture
def run_once(earlier_runs, monkeypatch):
    """For tests that run the same code many times: the real sandbox runs it only the first time."""
    remember_runs(earlier_runs, monkeypatch.setattr)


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


@pytest.fixture
def indict_here(tmp_path, monkeypatch, capfdbinary):
    """Like `indict`, but in this process: it saves seconds of imports, and `run_once` applies."""
    from indict.cli.main import main

    def run(*arguments, input="", text=True, cwd=tmp_path):
        handlers = {one: signal.getsignal(one) for one in (signal.SIGINT, signal.SIGTERM)}
        capfdbinary.readouterr()
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:
            patch.chdir(cwd)
            patch.setattr(sys, "argv", ["indict", *map(str, arguments)])
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(input.encode())))
            main()
        for number, handler in handlers.items():
            signal.signal(number, handler)
        streams = [data.decode() if text else data for data in capfdbinary.readouterr()]
        return subprocess.CompletedProcess(arguments, ended.value.code or 0, *streams)

    return run

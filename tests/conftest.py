import asyncio
import gc
import hashlib
import io
import os
import pickle
import signal
import subprocess
import sys
import uuid
import venv
from dataclasses import replace

import pytest
from filelock import FileLock

from tests.endpoint import Endpoint

_SERVICES = ("INDICT_", "OPENAI_", "ANTHROPIC_", "TAVILY_", "E2B_", "LANGSMITH_", "LANGCHAIN_")
# Parts of the slow files' paths. These start first, so that no core is left idle at the end.
_SLOW = ("installed", "editors", "indict/", "runners/", "sandbox/", "suite/", "graph/", "released/")


def pytest_configure(config):
    """No test may reach a service, or spend a key, that the developer's shell names."""
    for name in list(os.environ):
        is_ours = name.startswith(_SERVICES) and not name.startswith("INDICT_TEST_")
        if is_ours or name == "VIRTUAL_ENV":
            del os.environ[name]
    # By default, the collector would walk our libraries' many objects again and again.
    gc.set_threshold(50_000)


def pytest_collection_modifyitems(config, items):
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


def _contents(tree):
    """What tells one project from another, wherever it lies. Ignored files count too."""
    if tree.root is None:
        return sorted(tree.changes.items())
    files = {
        str(path.relative_to(tree.root)): path.readlink()
        if path.is_symlink()
        else path.read_bytes()
        for path in sorted(tree.root.rglob("*"))
        if (path.is_symlink() or path.is_file()) and ".git" not in path.parts
    }
    return tree.root.name, files, sorted(tree.on_disk), sorted(tree.changes.items()), tree.lent


@pytest.fixture
def run_once(earlier_runs, monkeypatch):
    """For tests that run the same code many times: the real sandbox runs it only the first time."""
    from indict.tools.sandbox import Sandbox

    def look_up(sandbox, name, arguments, options):
        around = sandbox._project
        if around and not around.node_modules:
            around = replace(around, root=None)
        if name == "run_shell":
            tree, job = arguments
            arguments = (_contents(tree), job.command, job.scratch)
        asked = repr((sandbox._config, around, name, arguments, options))
        file = earlier_runs / hashlib.sha256(asked.encode()).hexdigest()
        return file, pickle.loads(file.read_bytes()) if file.exists() else None

    def keep(file, answer):
        unfinished = file.with_suffix(f".{uuid.uuid4().hex}")
        unfinished.write_bytes(pickle.dumps(answer))
        unfinished.replace(file)

    def remember(name):
        real = getattr(Sandbox, name)

        async def remembered(self, *arguments, **options):
            file, answer = await asyncio.to_thread(look_up, self, name, arguments, options)
            if answer is None:
                answer = await real(self, *arguments, **options)
                await asyncio.to_thread(keep, file, answer)
            return answer

        monkeypatch.setattr(Sandbox, name, remembered)

    for name in ("abilities", "execute", "test", "trace", "test_stub", "try_out", "run_shell"):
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

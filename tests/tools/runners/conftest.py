import asyncio

import pytest

from indict.tools.runners import detect_command, identify_command, run_tests
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig
from tests.projects import PROJECTS, encoded


@pytest.fixture(scope="session")
def run(tmp_path_factory, bare_environment):
    """Runs a sample project's tests in the real sandbox, with `changes` laid over it."""
    sandbox, trees = Sandbox(SandboxConfig("landlock", python=str(bare_environment))), {}

    def run(name, changes=None, *, command=None, only=(), timeout=180):
        if name not in trees:
            trees[name] = PROJECTS[name].write(tmp_path_factory.mktemp("project"))
        tree = trees[name].changed(encoded(changes or {}))
        chosen = identify_command(tree, command) if command else detect_command(trees[name])
        return asyncio.run(run_tests(sandbox, tree, chosen, timeout=timeout, only=only))

    return run

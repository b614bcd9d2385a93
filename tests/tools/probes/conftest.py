import os
import shutil

import pytest

from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig


@pytest.fixture(scope="session")
def sandbox(bare_environment):
    """Its Python has no packages, so an engine is there only if indict lends it."""
    return Sandbox(SandboxConfig("landlock", python=str(bare_environment)))


@pytest.fixture
def require():
    """Skips a test whose programs are not installed, or fails it in CI."""

    def require(*programs):
        if missing := [name for name in programs if not shutil.which(name)]:
            stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            stop(f"{missing[0]} is not installed")

    return require

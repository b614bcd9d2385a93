import pytest

from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig


@pytest.fixture(scope="session")
def sandbox(bare_environment):
    """Its Python has no packages, so an engine is there only if indict lends it."""
    return Sandbox(SandboxConfig("landlock", python=str(bare_environment)))

import pytest

from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig
from tests.tools.sandbox.driver import Driver


@pytest.fixture
def box_for(bare_environment):
    """The real sandbox for a language, with a Python in which pytest has no plugins to load."""

    def box_for(language):
        box = Driver(language)
        box.sandbox = Sandbox(SandboxConfig(python=str(bare_environment)))
        return box

    return box_for

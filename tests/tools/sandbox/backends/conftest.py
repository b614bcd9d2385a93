import functools
import os
import secrets
import sys
import tempfile
from pathlib import Path

import pytest

from indict.tools.sandbox.backends import choice
from indict.tools.sandbox.backends.landlock import LandlockBackend
from tests.tools.sandbox.backends import sites

SITES = [
    sites.landlock_as_root,
    sites.landlock_as_user,
    sites.landlock_without_namespaces,
    sites.podman,
]


@pytest.fixture(scope="session")
def make_site():
    with tempfile.TemporaryDirectory() as scratch:
        os.chmod(scratch, 0o755)
        yield functools.cache(lambda make: make(Path(scratch)))


@pytest.fixture(params=SITES, ids=lambda make: make.__name__)
def site(request, make_site):
    return make_site(request.param)


@pytest.fixture
def outside(site):
    """A folder of the site's user, which only the sandbox keeps a program from."""
    with tempfile.TemporaryDirectory() as folder:
        if site.user:
            os.chown(folder, site.user, site.user)
        yield Path(folder)


@pytest.fixture
def token():
    return secrets.token_hex(8)


@pytest.fixture
def nothing_chosen(monkeypatch):
    monkeypatch.setattr(choice, "_chosen", {})


@pytest.fixture
def broken_landlock(monkeypatch):
    fail = [sys.executable, "-c", "exit('no such kernel feature')"]
    monkeypatch.setattr(LandlockBackend, "_warden_command", lambda _: fail)


@pytest.fixture
def no_engine(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture
def no_active_venv(monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)

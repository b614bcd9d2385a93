import pytest

from tests.indict.changes.stories import Repository


@pytest.fixture
def repository(tmp_path, monkeypatch, bare_python):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda files: Repository(tmp_path / "project", files)

"""What is said of an engine that fails. Scripts stand in for the engines' commands."""

import asyncio

import pytest

from indict.tools.sandbox.backend import SandboxConfig, SandboxUnavailable
from indict.tools.sandbox.backends import choose_backend

CAUSE = "the memory controller is not delegated"
CHAIN = "failed to create task: " * 30


@pytest.mark.parametrize(
    ("engine", "failing", "stderr"),
    [
        (
            "docker",
            "run",
            f"docker: Error response from daemon: {CAUSE}.\nSee 'docker run --help'.",
        ),
        ("docker", "run", f"docker: {CHAIN}{CAUSE}\n\nRun 'docker run --help' for more"),
        ("docker", "run", f"WARNING: no swap\ndocker: {CAUSE}\nERRO[0000] error waiting"),
        ("podman", "run", f"WARN[0000] old cgroups\nError: runc: {CAUSE}"),
        ("docker", "*", CAUSE),
    ],
    ids=["hint", "long chain", "logs", "podman", "no answer"],
)
def test_engines_own_reason_is_shown(nothing_chosen, no_engine, tmp_path, engine, failing, stderr):
    script = tmp_path / engine
    script.write_text(f'#!/bin/sh\ncase $1 in {failing}) echo "{stderr}" >&2; exit 125;; esac\n')
    script.chmod(0o755)
    with pytest.raises(SandboxUnavailable, match=rf"{engine}.*{CAUSE}\)"):
        asyncio.run(choose_backend(SandboxConfig("container")))

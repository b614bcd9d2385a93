"""The real E2B SDK against a loopback stand-in. The live service is not tested."""

import asyncio
import json
import os
import threading
from dataclasses import replace

import pytest
from blockbuster import blockbuster_ctx

from indict.tools.sandbox.backend import Command, SandboxConfig, SandboxUnavailable
from indict.tools.sandbox.backends import choose_backend, probe_backends
from indict.tools.sandbox.backends.e2b import E2BBackend
from indict.tools.sandbox.backends.lent_python import describe
from indict.tools.sandbox.lending.python import PythonLoans
from indict.tools.sandbox.project_box import furnish
from tests.tools.sandbox.backends import sites
from tests.tools.sandbox.backends.e2b_stand_in import StandIn
from tests.tools.sandbox.backends.projects import make_tree

pytestmark = pytest.mark.usefixtures("nothing_chosen")

KEY = "e2b_" + "0123456789" * 4
STEPS = ["/v2/sandboxes", "/files", "/process.Process/Start"]


@pytest.fixture
def service():
    with StandIn() as server:
        yield server
        server.shutdown()


@pytest.fixture
def config(service):
    urls = {"e2b_api_url": service.url, "e2b_sandbox_url": service.url}
    return SandboxConfig("e2b", e2b_template="toolchains", e2b_api_key=KEY, **urls)


async def use(config, timeout=5):
    async with E2BBackend(config).open({"main.py": b"print(6 * 7)"}, ["python3"]) as box:
        return await box.run(Command(["python3", "main.py"], timeout))


def test_a_machine_has_no_internet_and_a_short_life_and_is_killed(service, config):
    assert asyncio.run(use(config)).stdout == "42\n"
    [created] = service.created
    assert created["allow_internet_access"] is False
    assert (created["templateID"], created["timeout"]) == ("toolchains", 300)
    assert service.killed == ["box1"] and service.extensions == []
    assert KEY not in repr((created, service.commands))


def test_a_machine_lives_as_long_as_a_longer_command_needs(service, config):
    asyncio.run(use(config, timeout=600))
    assert service.extensions == [660]


def test_the_sdk_does_not_block_the_event_loop(config):
    with blockbuster_ctx() as blockbuster:
        # `langgraph dev` allows these too.
        for name, function in blockbuster.functions.items():
            if name in ("threading.Lock.acquire", "os.stat") or name.endswith(".read"):
                function.deactivate()
        assert asyncio.run(use(config)).exit_code == 0


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("status", [400, 401])
def test_a_failure_is_one_line_without_the_key_and_leaves_no_machine(service, config, step, status):
    service.failures[step] = status
    with pytest.raises(SandboxUnavailable, match="E2B_API_KEY") as caught:
        asyncio.run(use(config))
    assert KEY not in str(caught.value) and "\n" not in str(caught.value)
    assert len(service.killed) == len(service.created) == (step != STEPS[0])


@pytest.mark.parametrize("step", STEPS)
def test_cancelling_at_any_step_kills_the_machine(service, config, step):
    reached, cancelled = threading.Event(), threading.Event()
    service.hooks[step] = lambda: (reached.set(), cancelled.wait(30))

    async def scenario():
        task = asyncio.create_task(use(config))
        await asyncio.to_thread(reached.wait, 30)
        task.cancel()
        cancelled.set()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(scenario())
    assert service.killed == ["box1"]


def test_auto_takes_e2b_only_when_nothing_local_works(service, config, request):
    sites.landlock()
    auto = replace(config, backend="auto")
    assert asyncio.run(choose_backend(auto)).name == "landlock" and service.created == []
    request.getfixturevalue("broken_landlock")
    request.getfixturevalue("no_engine")
    assert asyncio.run(choose_backend(replace(auto, e2b_template=None))).name == "e2b"


def test_the_probe_pays_for_a_machine_only_when_e2b_is_chosen(service, config, no_engine):
    assert "not tried" in asyncio.run(probe_backends(replace(config, backend="auto")))["e2b"]
    assert service.created == []
    assert asyncio.run(probe_backends(config))["e2b"] is None
    assert service.killed == ["box1"]


def played(service):
    """The recorded files and commands are played in a container, which stands for the machine."""
    files, script = {}, ""
    for step, (command, uploads) in enumerate(service.commands):
        for number, (path, data) in enumerate(uploads.items()):
            files[f"{step}-{number}"] = data
            script += f"cp {step}-{number} {path}\n"
        script += command + "\n"

    async def play():
        async with sites.podman().backend.open(files, []) as box:
            return await box.run(Command(["sh", "-ec", script], 30))

    reply = json.loads(asyncio.run(play()).stdout.splitlines()[-1])
    return reply["stdout"], reply["exit_code"]


def test_what_is_sent_to_a_machine_really_runs_the_program(service, config):
    asyncio.run(use(config))
    assert played(service) == ("42\n", 0)


async def use_project(config, tree, command):
    offer = furnish(tree, None, describe(sites.SYSTEM_PYTHON), PythonLoans(), can_borrow=False)
    async with E2BBackend(config).open({}, [], offer.layout) as box:
        await box.run(Command(["sh", "-c", command], 30))
    return offer


def test_a_small_project_is_sent_whole_and_its_dependencies_are_not(service, config, tmp_path):
    tracked = {"run": "#!/bin/sh\ncat lib/a; ls", "lib/a": "original\n"}
    tree = make_tree(tmp_path, tracked, {"prod.env": "", "node_modules/a/index.js": ""})
    offer = asyncio.run(use_project(config, tree.changed({"lib/a": b"draft\n"}), "./run"))
    assert played(service) == ("draft\nlib\nrun\n", 0)
    assert "E2B cannot borrow a virtualenv, node_modules" in offer.warnings[0]


def test_a_large_project_or_a_loan_is_refused_before_a_machine_starts(service, config, tmp_path):
    tree = make_tree(tmp_path / "shop", {"large": ""})
    with pytest.raises(SandboxUnavailable, match=r"E2B cannot borrow .*/data"):
        asyncio.run(use_project(config, replace(tree, lent=(tmp_path / "data",)), "true"))
    os.truncate(tmp_path / "shop/large", 51 * 10**6)
    with pytest.raises(SandboxUnavailable, match="no project over 50 MB"):
        asyncio.run(use_project(config, tree, "true"))
    assert service.created == []

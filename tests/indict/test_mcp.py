"""The real command, driven by the SDK's client over stdio. Starting it is slow, so it is shared."""

import json
import os
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from indict.mcp_server.paths import confined
from indict.schema.errors import InputError
from tests import remembered_runs
from tests.endpoint import Endpoint, Failure, Raw, block, critique
from tests.graph.projects import stories
from tests.indict.changes.stories import FLAWED, MENDED, Repository

ARGUMENTS = ["mcp", "--rounds", "2", "--timeout", "60"]
COMMAND = [sys.executable, "-P", "-m", "indict", *ARGUMENTS]
KEY = "sk-test-0123456789abcdef"
ADD = "def add(a, b):\n    return a + b\n"
BROKEN = "def add(a, b):\n    return a - b\n"
TESTS = "from solution import add\nassert add(2, 3) == 5\n"
SHELL = "import os\nos.system('ls ' + input())\n"


@pytest.fixture(scope="module")
def running(tmp_path_factory, bare_environment, earlier_runs):
    root = tmp_path_factory.mktemp("outer") / "project"
    root.mkdir()
    (root.parent / "outside.py").write_text(SHELL)
    (root / "link.py").symlink_to(root.parent / "outside.py")
    (root / ".secrets.py").write_text("PASSWORD = 'private'\n")
    (root / "shell.py").write_text(SHELL)
    (root / "notes.txt").write_text("Nothing to scan.\n")
    os.mkfifo(root / "pipe.py")
    with Endpoint() as endpoint, start_blocking_portal() as portal:
        variables = endpoint.variables | {
            "OPENAI_API_KEY": KEY,
            "INDICT_PYTHON": str(bare_environment / "bin/python"),
        }
        arguments = ["-P", remembered_runs.__file__, str(earlier_runs), *ARGUMENTS]
        command = StdioServerParameters(
            command=sys.executable, args=arguments, env=variables, cwd=root
        )
        with portal.wrap_async_context_manager(Client(command)) as client:
            yield SimpleNamespace(root=root, endpoint=endpoint, portal=portal, client=client)


@pytest.fixture
def server(running):
    running.endpoint.calls.clear()
    running.endpoint.script(actor=block(ADD), safety=critique(), helpfulness=critique())
    running.progress = []

    async def note(progress, total, message):
        running.progress.append((progress, message))

    def start(tool, **arguments):
        return running.portal.start_task_soon(running.client.call_tool, tool, arguments, 240, note)

    running.start = start
    running.call = lambda tool, **arguments: start(tool, **arguments).result()
    return running


def test_tools_offer_no_way_to_name_an_endpoint_key_or_sandbox(server):
    tools = server.portal.call(server.client.list_tools).tools
    for_projects = ("project", "test_command")
    assert {tool.name: set(tool.input_schema["properties"]) for tool in tools} == {
        "generate": {"task", "language", "tests", *for_projects},
        "fix": {
            "code",
            "path",
            "task",
            "language",
            "tests",
            "tests_path",
            "include",
            *for_projects,
        },
        "scan": {"code", "path", "language"},
        "verify": {"base", "allow_changed_tests", "probes", *for_projects},
        "review": {"base", "fail_on", "strict", "fix", "whole", "findings", *for_projects},
    }
    for tool in tools:
        assert tool.description and tool.output_schema and tool.annotations.read_only_hint
        assert all(field["description"] for field in tool.input_schema["properties"].values())


def test_generate_leads_with_status_reasons_and_code_and_reports_progress(server):
    with Endpoint() as other:
        reply = server.call(
            "generate", task="Write add(a, b).", tests=TESTS, base_url=other.url, sandbox="none"
        )
        assert not other.calls
    result = reply.structured_content
    assert list(result)[:3] == ["status", "reasons", "code"]
    assert (result["status"], result["code"].strip()) == ("verified", ADD.strip())
    assert result["cost"]["model_calls"] == len(server.endpoint.calls)
    assert "dialogue" not in result
    assert json.loads(reply.content[0].text) == result
    steps, messages = zip(*server.progress, strict=True)
    assert list(steps) == sorted(set(steps))
    assert "Draft 0: safety critic: approve" in messages


def test_agent_has_its_own_patch_verified_and_reviewed(server):
    Repository(server.root / "patched", FLAWED).change(MENDED)
    verified = server.call("verify", project="patched").structured_content
    assert (verified["status"], len(verified["proofs"])) == ("verified", 1)
    assert not server.endpoint.calls
    assert server.call("review", project="patched").structured_content["status"] == "clean"
    assert server.call("verify", project="patched", base="nowhere").is_error


def test_fix_tests_the_draft_in_its_project_and_returns_a_diff_without_writing(server):
    package = server.root / "app"
    package.mkdir()
    (package / "__init__.py").touch()
    saved = BROKEN.replace("\n", "\r\n").encode()
    (package / "sums.py").write_bytes(saved)
    (server.root / "check.py").write_text(TESTS.replace("solution", "app.sums"))

    reply = server.call("fix", path="app/sums.py", tests_path="check.py", include=["app"])

    result = reply.structured_content
    assert list(result)[:5] == ["status", "reasons", "code", "changed", "diff"]
    assert (result["status"], result["changed"]) == ("verified", True)
    assert [(proof["failed_on"], proof["passed_on"]) for proof in result["proofs"]] == [(0, 1)]
    assert (package / "sums.py").read_bytes() == saved
    subprocess.run(["git", "apply"], input=result["diff"].encode(), cwd=server.root, check=True)
    assert (package / "sums.py").read_bytes() == ADD.replace("\n", "\r\n").encode()


def test_sound_code_comes_back_unchanged_and_untested_code_is_not_verified(server):
    result = server.call("fix", code=ADD).structured_content
    assert (result["status"], result["changed"], result["diff"]) == ("unverified", False, "")


def test_refusal_is_a_result_with_no_code_in_it_or_in_the_progress(server):
    server.endpoint.script(safety=critique("refuse", "This is meant to do harm."))
    reply = server.call("fix", code=ADD)
    result = reply.structured_content
    assert not reply.is_error
    assert (result["status"], result["code"], result["diff"]) == ("refused", None, "")
    assert "meant to do harm" in result["answer"]
    assert "a + b" not in f"{reply}{server.progress}"


@pytest.mark.parametrize(
    ("arguments", "path"),
    [({"path": "shell.py"}, "shell.py"), ({"code": SHELL, "language": "py"}, "<code>")],
)
def test_scan_finds_a_weakness_without_a_model(server, arguments, path):
    findings = server.call("scan", **arguments).structured_content["findings"]
    assert (path, 2, "CWE-78") in [(f["path"], f["line"], f["cwe"]) for f in findings]
    assert not server.endpoint.calls


def test_scan_says_that_code_which_does_not_parse_was_only_partly_checked(server):
    report = server.call("scan", code="function f( {{ ]", language="javascript").structured_content
    assert "syntax not understood on line 1" in report["skipped"][0]["reason"]


def test_scan_of_a_folder_follows_no_link_out(server):
    report = server.call("scan", path=".").structured_content
    assert "shell.py" in report["scanned"]
    assert "link.py" in [skip["path"] for skip in report["skipped"]]


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("fix", {"path": "../outside.py"}, "outside the server's working directory"),
        ("fix", {"path": "link.py"}, "outside"),
        ("fix", {"path": "shell.py", "include": [".."]}, "outside"),
        ("fix", {"code": ADD, "tests_path": "link.py"}, "outside"),
        ("scan", {"path": ".."}, "outside"),
        ("fix", {"path": ".secrets.py"}, "hidden"),
        ("fix", {"path": "pipe.py"}, "not a regular file"),
        ("fix", {"path": "a\0.py"}, "not a usable path"),
        ("fix", {"path": "gone.py"}, "does not exist"),
        ("fix", {"path": "notes.txt"}, "Give language"),
        ("fix", {"path": "shell.py", "code": ADD}, "Choose one"),
        ("fix", {"code": " "}, "Give code, or a path"),
        ("scan", {"path": "notes.txt"}, "Nothing was scanned"),
        ("scan", {"code": ADD}, "language"),
        ("generate", {"task": " "}, "The task is empty"),
        ("generate", {"task": "Add.", "language": "cobol"}, "Unknown language"),
    ],
)
def test_bad_input_is_a_one_line_tool_error_before_any_model_call(server, tool, arguments, cause):
    reply = server.call(tool, **arguments)
    assert reply.is_error
    assert cause in reply.content[0].text and "\n" not in reply.content[0].text
    assert not server.endpoint.calls


def test_server_in_the_home_folder_reads_no_files(tmp_path, monkeypatch):
    (tmp_path / "a.py").write_text(ADD)
    monkeypatch.chdir(tmp_path)
    assert confined(str(tmp_path / "a.py")).as_posix() == "a.py"
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(InputError, match="reads no files"):
        confined("a.py")


def test_rejected_key_is_a_tool_error_that_does_not_repeat_it(server):
    server.endpoint.script(actor=Failure(401, f"Incorrect key {KEY}"))
    reply = server.call("generate", task="Write add(a, b).")
    assert reply.is_error
    assert "401" in reply.content[0].text and KEY not in reply.content[0].text


def test_cancelled_call_makes_no_more_model_calls_and_the_server_goes_on(server):
    asked, released = threading.Event(), threading.Event()

    def held(call):
        asked.set()
        released.wait(60)
        return block(ADD)

    server.endpoint.script(actor=[held, block(ADD)], safety=critique("refuse"))
    call = server.start("generate", task="The cancelled task.")
    assert asked.wait(60)
    call.cancel()
    # A whole run goes by, so that the cancellation has surely arrived.
    assert server.call("generate", task="Another task.").structured_content["status"] == "refused"
    released.set()

    assert server.call("generate", task="The next task.").structured_content["status"] == "refused"
    assert [c.model for c in server.endpoint.calls if "cancelled task" in c.prompt] == ["actor"]


@pytest.mark.parametrize("ending", ["closed input", "SIGTERM"])
def test_stdout_holds_only_protocol_and_the_server_ends_in_mid_call(endpoint, tmp_path, ending):
    endpoint.script(safety=Raw(critique(), delay=600))
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    call = {"name": "generate", "arguments": {"task": "Add."}, "_meta": {"progressToken": 1}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "--sandbox", "none"], cwd=tmp_path, **pipes) as process:

        def send(**message):
            process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            process.stdin.flush()

        try:
            send(id=1, method="initialize", params=hello)
            lines = [process.stdout.readline()]
            send(method="notifications/initialized")
            send(id=2, method="tools/call", params=call)
            while b"the actor replied" not in lines[-1]:
                lines.append(process.stdout.readline())
                assert b"notifications/progress" in lines[-1]
            if ending == "SIGTERM":
                process.send_signal(signal.SIGTERM)
            else:
                process.stdin.close()
            assert process.wait(90) == (130 if ending == "SIGTERM" else 0)
        finally:
            process.kill()
        messages = [json.loads(line) for line in lines + process.stdout.readlines()]
    assert {message["jsonrpc"] for message in messages} == {"2.0"}
    assert b"sandbox none" in b"".join(lines)


def test_bad_option_is_an_error_at_the_start(indict_here):
    done = indict_here("mcp", "--rounds", "0")
    assert (done.returncode, done.stdout) == (2, "")
    assert "rounds" in done.stderr


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("fix", {"path": "whole"}), ("generate", {"project": "whole", "task": stories.TASK})],
)
def test_project_comes_back_as_a_diff_and_is_not_written(server, tool, arguments):
    project = stories.write(server.root / "whole", stories.FILES)
    stories.finds_the_flaw(server.endpoint, stories.FIX)
    result = server.call(tool, **arguments).structured_content
    assert (result["status"], result["files"], result["code"]) == ("verified", ["names.py"], None)
    assert [check["name"] for check in result["checks"]] == ["parent"]
    assert (project / "names.py").read_text() == stories.NAMES
    subprocess.run(
        ["git", "apply", "--check"], input=result["diff"].encode(), cwd=project, check=True
    )
    assert server.call("generate", task="Add x.", project="..").is_error

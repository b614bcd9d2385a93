import json
import os
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest

from tests.endpoint import Failure, block, critique
from tests.stories import ADDS, LABEL_TASK, LEAKY, ONE_LINE, RIGHT, SOUND, TASK, TESTS, WRAPS, WRONG

pytestmark = pytest.mark.usefixtures("run_once")


def test_stdout_carries_only_the_code_and_stderr_the_dialogue(endpoint, indict, tmp_path):
    (tmp_path / "tests.py").write_text(TESTS.replace("\n", "\r\n"), encoding="utf-16")
    endpoint.script(safety=critique(analysis="Sound [bold]work\x1b[2J."))
    done = indict("run", "-", "--tests", "tests.py", input=TASK)
    assert (done.returncode, done.stdout) == (0, f"{RIGHT}\n")
    assert all(word in done.stderr.splitlines()[0] for word in ("actor", endpoint.url, "landlock"))
    assert "safety critic: approve" in done.stderr
    assert "Sound [bold]work\\x1b[2J." in done.stderr


@pytest.mark.parametrize(
    ("script", "status", "code"),
    [
        ({"actor": block(WRONG), "helpfulness": critique(checks=[ADDS])}, "needs_review", 1),
        ({}, "unverified", 3),
        ({"safety": critique("refuse")}, "refused", 4),
    ],
)
def test_exit_code_tells_the_status(endpoint, indict_here, script, status, code):
    endpoint.script(**script)
    done = indict_here("run", TASK, "--json", "--quiet", "--rounds", 1)
    assert (done.returncode, json.loads(done.stdout)["status"], done.stderr) == (code, status, "")


def test_warning_comes_before_any_call_when_nothing_can_run(endpoint, indict):
    endpoint.script(actor=Failure(401))
    done = indict("run", TASK, "--sandbox", "none")
    _, warning, error = done.stderr.splitlines()
    assert "Nothing can be run" in warning
    assert (done.returncode, "OPENAI_API_KEY" in error, len(endpoint.calls)) == (2, True, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" "], "task is empty"),
        (["--task-file", "absent.txt"], "absent.txt does not exist"),
        (["--task-file", "binary"], "binary"),
        (["--task-file", "large"], "200 KB"),
        ([TASK, "--language", "cobol"], "cobol"),
        ([TASK, "--tests", "broken.py"], "line 1"),
        ([TASK, "--rounds", 0], "rounds"),
        ([TASK, "--rounds", "many"], "--rounds"),
        ([TASK, "--sandbox", "host"], "--sandbox"),
        ([TASK, "--python", "absent"], "absent"),
        ([TASK, "--base-url", "localhost:11434"], "should be a URL"),
        ([TASK, "-o", "absent/out.py"], "absent does not exist"),
    ],
)
def test_bad_input_gets_one_line_before_any_call(endpoint, indict_here, tmp_path, arguments, cause):
    (tmp_path / "binary").write_bytes(bytes(range(256)))
    (tmp_path / "large").write_text("x" * 200_001)
    (tmp_path / "broken.py").write_text("def test_x(:")
    done = indict_here("run", *arguments)
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout, cause in line, endpoint.calls) == (2, "", True, [])


def test_saved_checks_are_a_regression_test_of_the_fix(endpoint, indict_here, tmp_path):
    endpoint.script(
        actor=[block(LEAKY), block(SOUND)],
        safety=critique(checks=[ONE_LINE]),
        helpfulness=critique(checks=[WRAPS]),
    )
    assert indict_here("run", LABEL_TASK, "-o", "new.py", "--save-checks", "t.py").returncode == 0
    (tmp_path / "old.py").write_text(LEAKY)
    codes = [
        indict_here("exec", name, "--tests", "t.py").returncode for name in ("old.py", "new.py")
    ]
    assert codes == [1, 0]


def processes_named(marker):
    def has_marker(path):
        try:
            return marker.encode() in path.read_bytes()
        except OSError:
            return False

    return [path for path in Path("/proc").glob("[0-9]*/cmdline") if has_marker(path)]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_interrupt_leaves_no_process_or_folder_behind(endpoint, tmp_path, stop):
    marker = uuid.uuid4().hex
    child = f"[sys.executable, '-c', 'import time; time.sleep(250)', '{marker}']"
    endpoint.script(actor=block(f"import subprocess, sys\nsubprocess.run({child})"))
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "indict", "run", TASK, "--timeout", "250", "--quiet"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stderr=subprocess.PIPE,
    ) as command:
        while not processes_named(marker):
            assert command.poll() is None
            time.sleep(0.05)
        command.send_signal(stop)
        assert (command.wait(60), command.stderr.read().strip()) == (130, b"")
    assert (processes_named(marker), list(tmp_path.iterdir())) == ([], [])


def test_help_loads_no_heavy_library():
    probe = "import sys, indict.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", probe], text=True).split()
    assert not {"langgraph", "langchain_core", "pydantic", "openai"} & set(loaded)


def test_doctor_says_what_works_and_calls_no_model_unasked(endpoint, indict):
    rows = {row["part"]: row["state"] for row in json.loads(indict("doctor", "--json").stdout)}
    assert (rows["sandbox landlock"], rows["python"], rows["scanner"]) == ("ok", "ok", "ok")
    assert (rows["model"], rows["sandbox e2b"], endpoint.calls) == ("untried", "missing", [])


def test_doctor_reports_a_rejected_key_when_asked(endpoint, indict_here):
    endpoint.script(actor=Failure(401))
    first = indict_here("doctor", "--ask", "--sandbox", "none").stdout.splitlines()[0]
    assert first.startswith("missing")
    assert "OPENAI_API_KEY" in first


@pytest.mark.slow
def test_with_no_key_the_embedded_model_takes_a_task_through_critics_and_sandbox(indict, tmp_path):
    (tmp_path / "tests.py").write_text(TESTS)
    done = indict(
        *("run", TASK, "--tests", "tests.py", "--json", "--temperature", 0, "--rounds", 1),
        *("--dialogue-rounds", 1, "--local-model", "HuggingFaceTB/SmolLM2-135M-Instruct"),
        timeout=600,
    )
    result = json.loads(done.stdout)
    heard = {(turn["speaker"], turn["phase"]) for turn in result["dialogue"] if turn["verdict"]}
    assert len(heard) == 4
    assert result["drafts"][0]["execution"]["outcome"] == "ok"
    assert result["usage"]["cached_tokens"] > 0
    assert "too small" in done.stderr
    assert "too small" in " ".join(result["reasons"])

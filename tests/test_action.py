"""The GitHub Action's scripts, run as the runner would, with a stand-in for indict."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

ROOT = Path(__file__).parent.parent
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step.get("id"): step for step in ACTION["runs"]["steps"]}
STAND_IN = f"""#!{sys.executable} -IS
import json, os, sys
seen = dict(arguments=sys.argv[1:], folder=os.getcwd(), environ=dict(os.environ))
json.dump(seen, open(os.environ["SEEN"], "w"))
for flag, name in zip(sys.argv, sys.argv[1:]):
    if flag == "-o" and os.environ["WRITES"]:
        is_sarif = name.endswith(".sarif")
        sarif = json.dumps(dict(executionSuccessful=os.environ["WRITES"] == "complete"))
        open(name, "w").write(sarif if is_sarif else "The report.")
print("::error::from the change\\r@someone", file=sys.stderr, flush=True)
if os.environ["CODE"] == "killed":
    os.kill(os.getppid(), 9)
    sys.exit()
sys.exit(int(os.environ["CODE"]))
"""


@pytest.fixture
def workspace(tmp_path):
    for name in ("workspace", "bin", "temp"):
        (tmp_path / name).mkdir()
    (tmp_path / "bin/indict").write_text(STAND_IN)
    (tmp_path / "bin/indict").chmod(0o755)
    return tmp_path / "workspace"


def run_step(workspace, inputs=None, code=0, writes="complete", step="run", **variables):
    """One step of action.yml, with its `env` filled from the inputs and their defaults."""
    home = workspace.parent
    given = {name: row.get("default", "") for name, row in ACTION["inputs"].items()} | (
        inputs or {}
    )
    known = {f"inputs.{name}": value for name, value in given.items()}
    known["github.action_path"] = str(ROOT)
    env = {name: known.get(value.strip("${} "), "") for name, value in STEPS[step]["env"].items()}
    env |= {
        "PATH": f"{home}/bin:{os.defpath}",
        "GITHUB_WORKSPACE": str(workspace),
        "RUNNER_TEMP": str(home / "temp"),
        "GITHUB_OUTPUT": str(home / "output"),
        "GITHUB_STEP_SUMMARY": str(home / "summary"),
        "SEEN": str(home / "seen"),
        "CODE": str(code),
        "WRITES": writes,
    }
    (home / "output").write_text("")
    argv = [shutil.which("bash"), "-ec", STEPS[step]["run"]]
    done = subprocess.run(argv, env=env | variables, cwd=workspace, capture_output=True, text=True)
    return SimpleNamespace(
        code=done.returncode,
        log=done.stdout,
        summary=(home / "summary").read_text(),
        outputs=dict(line.split("=", 1) for line in (home / "output").read_text().splitlines()),
        seen=json.loads((home / "seen").read_text()) if (home / "seen").exists() else None,
    )


@pytest.mark.parametrize(
    ("command", "code", "writes", "allowed", "status", "step_code", "complete"),
    [
        ("verify", 0, "complete", "false", "verified", 0, "true"),
        ("verify", 1, "complete", "true", "needs_review", 1, "true"),
        ("verify", 3, "partial", "false", "unverified", 3, "false"),
        ("verify", 3, "partial", "true", "unverified", 0, "false"),
        ("review", 0, "complete", "true", "clean", 0, "true"),
        ("review", 1, "partial", "true", "flawed", 1, "false"),
        ("review", 3, "partial", "true", "incomplete", 0, "false"),
    ],
)
def test_step_ends_as_indict_did(
    workspace, command, code, writes, allowed, status, step_code, complete
):
    step = run_step(workspace, {"command": command, "allow-incomplete": allowed}, code, writes)
    assert (step.code, step.outputs["status"], step.outputs["complete"]) == (
        step_code,
        status,
        complete,
    )
    assert step.outputs.keys() == ACTION["outputs"].keys()
    assert step.summary.startswith("The report.") and Path(step.outputs["sarif"]).is_file()
    assert ("passes only because" in step.summary) == (code != step_code)


@pytest.mark.parametrize(
    ("code", "writes"),
    [(2, ""), (2, "complete"), (137, "complete"), (0, ""), (1, ""), (3, ""), ("killed", "")],
)
def test_run_without_a_result_fails_says_so_and_leaves_no_sarif(workspace, code, writes):
    step = run_step(workspace, {"allow-incomplete": "true"}, code, writes)
    assert step.code != 0 and "This is not a pass." in step.summary
    assert "sarif" not in step.outputs and "complete" not in step.outputs
    assert not list(workspace.parent.rglob("*.sarif"))
    assert all(line.startswith("    ") for line in step.summary.splitlines() if "@" in line)


def test_failed_install_says_so(workspace):
    step = run_step(workspace, step="install", ACTION_PYTHON="false")
    assert step.code != 0 and "could not be installed" in step.summary and not step.outputs


def test_inputs_reach_indict_as_arguments_and_never_run(workspace):
    odd = "$(touch ran) `touch ran`; 'a' \"b\" *"
    inputs = {
        "command": "review",
        "path": "my app",
        "test-command": f"{odd}\nmake",
        "strict": "true",
    }
    inputs |= {"with": f"{odd}\n\n/opt/data\n", "arguments": f"--system={odd}\n--rounds=1"}
    step = run_step(workspace, inputs | {"findings": "a.sarif"}, GITHUB_BASE_REF=odd)
    assert step.seen["arguments"][:-8] == [
        *(
            "review",
            f"{workspace}/my app",
            f"--base=origin/{odd}...",
            f"--test-command={odd}\nmake",
        ),
        *(
            f"--with={workspace}/{odd}",
            "--with=/opt/data",
            f"--findings={workspace}/a.sarif",
            "--strict",
            f"--system={odd}",
            "--rounds=1",
        ),
    ]
    assert not list(workspace.parent.rglob("ran"))
    assert not any("${{" in step.get("run", "") for step in STEPS.values())


@pytest.mark.parametrize(
    ("inputs", "variables", "expected"),
    [
        ({"base": "v1"}, {"GITHUB_BASE_REF": "main"}, ["--base=v1"]),
        ({"all": "true"}, {"GITHUB_BASE_REF": "main"}, ["--all"]),
        ({}, {"MERGE_GROUP_BASE": "abc"}, ["--base=abc"]),
        ({}, {}, []),
    ],
)
def test_base_follows_the_event_unless_it_is_given(workspace, inputs, variables, expected):
    assert run_step(workspace, inputs, **variables).seen["arguments"][2:-8] == expected


def test_checkout_cannot_configure_indict_or_command_the_runner(workspace):
    outside = f"{workspace.parent}/bin:{os.defpath}"
    (workspace.parent / "link").symlink_to(workspace)
    path = f".:{workspace}/.venv/bin::{workspace.parent}/link:{outside}"
    step = run_step(
        workspace, PATH=path, PYTHONPATH=str(workspace), VIRTUAL_ENV=f"{workspace}/.venv"
    )
    assert not Path(step.seen["folder"]).is_relative_to(workspace)
    assert step.seen["environ"]["PATH"] == outside
    assert not {"PYTHONPATH", "VIRTUAL_ENV"} & step.seen["environ"].keys()
    assert re.fullmatch(r"::stop-commands::(\w{32})\n::error::from.*\n::\1::\n", step.log, re.S)


@pytest.mark.parametrize(
    ("inputs", "error"),
    [
        ({"command": "fix"}, "must be verify or review"),
        ({"allow-incomplete": "yes"}, "must be true or false"),
        ({"python": ".venv/bin/python"}, "outside the workspace"),
        ({"python": "."}, "outside the workspace"),
        ({"with": "generated"}, "leads out of the workspace"),
        ({"path": "generated"}, "leads out of the workspace"),
    ],
)
def test_bad_input_is_refused_before_indict_runs(workspace, inputs, error):
    (workspace / "generated").symlink_to(workspace.parent / "temp")
    step = run_step(workspace, inputs)
    assert (step.code, step.seen) == (2, None) and error in step.summary


@pytest.mark.skipif(
    not (shutil.which("actionlint") and shutil.which("shellcheck")),
    reason="needs actionlint and shellcheck",
)
def test_action_and_the_documented_workflows_pass_the_linters(tmp_path):
    subprocess.run(["shellcheck", "-x", *ROOT.glob("action/*.sh")], cwd=ROOT, check=True)
    *workflows, gitlab = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)
    script = "\n".join(["set -e", *yaml.safe_load(gitlab)["indict"]["script"]])
    subprocess.run(["shellcheck", "--shell=bash", "-"], input=script, text=True, check=True)

    # actionlint reads an action's steps only when they are a workflow's.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: row["value"] for name, row in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-24.04", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    workflows.append(
        yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}})
    )
    (tmp_path / ".git").mkdir()
    (tmp_path / ".github/workflows").mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    for index, text in enumerate(workflows):
        (tmp_path / f".github/workflows/{index}.yml").write_text(
            text.replace("OWNER/indict@COMMIT", "./")
        )
    subprocess.run(["actionlint"], cwd=tmp_path, check=True)

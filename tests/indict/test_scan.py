import json
import subprocess
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from indict.cli.scan import scan
from indict.schema.errors import InputError, ServiceError

HIGH, MEDIUM, CLEAN = "x = 1\neval(input())\n", "hashlib.md5(b)\n", "x = 1\n"
TOO_DEEP = "f(" * 3000 + ")" * 3000


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.command()(scan)

    def invoke(files, *options, path="."):
        for name, content in files.items():
            Path(name).write_text(content)
        return CliRunner().invoke(app, [path, *options])

    return invoke


@pytest.mark.parametrize(
    ("content", "options", "code"),
    [(CLEAN, [], 0), (MEDIUM, [], 1), (MEDIUM, ["--fail-on", "high"], 0), (HIGH, [], 1)],
)
def test_exit_code_says_whether_a_finding_reaches_the_threshold(run, content, options, code):
    assert run({"a.py": content}, *options).exit_code == code


def test_text_has_findings_on_stdout_and_the_rest_on_stderr(run):
    result = run({"a.py": HIGH, "notes.txt": ""})
    (line,) = result.stdout.splitlines()
    assert line.startswith("a.py:2: high CWE-95 code-injection: ")
    assert result.stderr.splitlines() == [
        "Skipped (not a supported language): notes.txt",
        "Scanned 1 file. Findings: 1 high.",
    ]


def test_file_name_cannot_steer_the_terminal(run):
    assert run({"a\x1b[2J\nb.py": HIGH}).stdout.startswith("a\\x1b[2J\\nb.py:2:")


def test_json_has_findings_scanned_and_skipped(run):
    report = json.loads(run({"a.py": HIGH, "b.txt": ""}, "--format", "json").stdout)
    assert list(report["findings"][0]) == ["path", "line", "rule", "cwe", "severity", "message"]
    assert report["scanned"] == ["a.py"]
    assert report["skipped"] == [{"path": "b.txt", "reason": "not a supported language"}]


def test_sarif_ties_each_result_to_its_rule_and_place(run):
    log = json.loads(run({"a b.py": MEDIUM + HIGH}, "--format", "sarif").stdout)
    (scanned,) = log["runs"]
    rules = scanned["tool"]["driver"]["rules"]
    assert log["version"] == "2.1.0" and scanned["invocations"][0]["executionSuccessful"]
    assert [(r["level"], rules[r["ruleIndex"]]["id"], r["ruleId"]) for r in scanned["results"]] == [
        ("warning", "weak-hash", "weak-hash"),
        ("error", "code-injection", "code-injection"),
    ]
    assert scanned["results"][1]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b.py"},
        "region": {"startLine": 3},
    }
    assert "external/cwe/cwe-95" in rules[0]["properties"]["tags"]


def test_scanning_nothing_is_an_error(run):
    error = run({"a.rb": HIGH}).exception
    assert isinstance(error, InputError) and "Nothing was scanned" in str(error)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.js", "//" * 1_000_001), ("a.min.js", "eval(location.hash)")],
    ids=["large", "minified"],
)
def test_hook_passes_when_its_only_file_is_skipped_and_says_so(run, name, content):
    result = run({name: content}, "--no-vendored", path=name)
    assert result.exit_code == 0 and result.stderr.endswith(f"{name}\nNothing was scanned.\n")


def test_named_file_of_another_language_is_still_an_error(run):
    assert isinstance(run({"a.rb": HIGH}, path="a.rb").exception, InputError)


def test_partly_checked_file_is_named_and_counted(run):
    assert run({"a.js": "a();\nlet = ) 1;"}).stderr.splitlines() == [
        "Partly checked (syntax not understood): a.js (line 2)",
        "Scanned 1 file, 1 only in part. No findings.",
    ]
    (scanned,) = json.loads(run({}, "--format", "sarif").stdout)["runs"]
    assert scanned["invocations"][0]["toolExecutionNotifications"][0]["level"] == "warning"


def test_with_a_base_only_a_new_finding_fails(run):
    assert "not in the working tree" in str(run({"a.py": HIGH}, "--base", "HEAD").exception)
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@b.test commit -qm a"):
        subprocess.run(["git", *command.split()], check=True)
    results = [run({"a.py": HIGH + more}, "--base", "HEAD") for more in ("", CLEAN, MEDIUM)]
    assert [(result.exit_code, result.stderr.strip()) for result in results] == [
        (0, "No file is new or changed since HEAD."),
        (0, "Scanned 1 file changed since HEAD. No new findings."),
        (1, "Scanned 1 file changed since HEAD. New findings: 1 medium."),
    ]


def test_scanner_failure_is_an_error_and_other_findings_are_kept(run):
    result = run({"a.js": TOO_DEEP, "b.py": HIGH}, "--format", "sarif")
    assert isinstance(result.exception, ServiceError)
    assert "a.js is not checked" in str(result.exception)
    (scanned,) = json.loads(result.stdout)["runs"]
    assert len(scanned["results"]) == 1 and not scanned["invocations"][0]["executionSuccessful"]

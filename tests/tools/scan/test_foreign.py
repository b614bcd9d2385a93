import copy
import json
from pathlib import Path

import pytest

from indict.schema.errors import InputError
from indict.tools.project.tree import Tree
from indict.tools.scan import sarif_log
from indict.tools.scan.foreign import LONGEST_MESSAGE, read_sarif
from indict.tools.scan.sarif import to_sarif

FILES = ("app.py", "src/app.py", "src/db.py", "é b.py", "100%41.py", "caf\udce9.py")
TREE = Tree(Path("/home/me/shop/api"), changes=dict.fromkeys(FILES, b"line\n" * 9))


def result(uri="app.py", line=3, base=None, **more):
    place = {"artifactLocation": {"uri": uri, "uriBaseId": base}, "region": {"startLine": line}}
    found = {"ruleId": "r", "message": {"text": "m"}, "locations": [{"physicalLocation": place}]}
    return found | more


def run(*results, rules=(), **more):
    return {"tool": {"driver": {"name": "T", "rules": rules}}, "results": results} | more


@pytest.fixture
def read(tmp_path):
    def read(*runs, encoding="utf-8"):
        (tmp_path / "log").write_text(json.dumps({"version": "2.1.0", "runs": runs}), encoding)
        return read_sarif(tmp_path / "log", TREE, "api/")

    return read


SEMGREP = {
    "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": []}],
    "tool": {
        "driver": {
            "name": "Semgrep OSS",
            "rules": [
                {
                    "id": "python.eval",
                    "defaultConfiguration": {"level": "error"},
                    "properties": {"tags": ["CWE-95: Eval Injection", "OWASP-A03:2021"]},
                }
            ],
        }
    },
    "results": [result(base="%SRCROOT%", ruleId="python.eval", message={"text": "Avoid\neval."})],
}
CODEQL = {
    "tool": {
        "driver": {"name": "CodeQL", "rules": []},
        "extensions": [
            {"name": "codeql/python-all"},
            {
                "name": "codeql/python-queries",
                "rules": [
                    {
                        "id": "py/sql-injection",
                        "defaultConfiguration": {"level": "warning"},
                        "properties": {
                            "tags": ["external/cwe/cwe-089"],
                            "security-severity": "8.8",
                        },
                    }
                ],
            },
        ],
    },
    "artifacts": [{"location": {"uri": "api/src/db.py", "uriBaseId": "%SRCROOT%", "index": 0}}],
    "originalUriBaseIds": {"%SRCROOT%": {"uri": "file:///ci/shop/"}},
    "results": [
        {
            "rule": {"index": 0, "toolComponent": {"index": 1}},
            "message": {"text": "Depends on a [user's value](1)."},
            "locations": [
                {"physicalLocation": {"artifactLocation": {"index": 0}, "region": {"startLine": 7}}}
            ],
        }
    ],
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_runs_of_semgrep_and_codeql_are_read_and_duplicates_count_once(read, encoding):
    findings, notes = read(SEMGREP, CODEQL, SEMGREP, encoding=encoding)
    assert [tuple(one.values()) for one in findings] == [
        ("Semgrep OSS", "python.eval", "app.py", 3, "CWE-95", "high", "Avoid eval."),
        (
            "CodeQL",
            "py/sql-injection",
            "src/db.py",
            7,
            "CWE-89",
            "high",
            "Depends on a user's value.",
        ),
    ]
    assert notes == []


def test_our_own_log_reads_back_as_it_was_written(read):
    own = {"rule": "r", "path": "é b.py", "cwe": "CWE-22", "message": "Not {0} or {}."}
    own = [own | {"line": 1, "severity": "high"}, own | {"line": 2, "severity": "low"}]
    log = to_sarif({"findings": own, "skipped": [], "scanned": 1})
    assert read(*log["runs"]) == ([one | {"tool": "indict"} for one in own], [])


@pytest.mark.parametrize(
    "places",
    [
        {"./app.py": "app.py", "src\\db.py": "src/db.py", "../api/src/app.py": "src/app.py"},
        {"%C3%A9%20b.py": "é b.py", "100%41.py": "100%41.py", "caf%E9.py": "caf\udce9.py"},
        {"api/app.py": "app.py", "api/src/db.py": "src/db.py", "app.py": None},
        {"web/app.py": None, "../app.py": None, "https://example.com/app.py": None},
        {"file:///home/me/shop/api/app.py": "app.py", "/home/me/shop/web/app.py": None},
        {"/home/me/shop/api/ignored/app.py": None},
        {"/ci/x/api/src/app.py": "src/app.py", "/ci/x/web/app.py": None},
        {"/src/app.py": "app.py", "/src/src/db.py": "src/db.py"},
        {"file:///C:/a/api/src/db.py": "src/db.py"},
        {"D:\\a\\api\\src\\app.py": "src/app.py"},
        {"/usr/lib/python3/site-packages/flask/app.py": None},
    ],
)
def test_result_is_placed_in_its_own_file_or_gets_a_sentence(read, places):
    findings, notes = read(run(*(result(uri, ruleId=uri) for uri in places)))
    assert {one["rule"]: one["path"] for one in findings} == {k: v for k, v in places.items() if v}
    lost = [uri for uri, path in places.items() if not path]
    assert all(f"is at {uri}:3, which" in note for uri, note in zip(lost, notes, strict=True))


def test_bases_are_followed_and_bound_the_guess(read):
    bases = {"TOP": {"uri": "file:///ci/"}, "SRC": {"uri": "api/src/", "uriBaseId": "TOP"}}
    bases["LOOP"] = {"uri": "x/", "uriBaseId": "LOOP"}
    assert read(run(result(base="SRC"), originalUriBaseIds=bases))[0][0]["path"] == "src/app.py"
    for lost in (result("web/app.py", base="TOP"), result(base="LOOP")):
        findings, notes = read(run(lost, originalUriBaseIds=bases))
        assert (findings, len(notes)) == ([], 1)


@pytest.mark.parametrize(
    ("rule", "own", "key", "expected"),
    [
        ({}, {}, "severity", "medium"),
        ({}, {"kind": "review"}, "severity", "low"),
        ({"defaultConfiguration": {"level": "error"}}, {"level": "note"}, "severity", "low"),
        ({"properties": {"security-severity": 7}}, {"level": "note"}, "severity", "high"),
        ({"properties": {"security-severity": "Low"}}, {}, "severity", "low"),
        ({"properties": {"security-severity": "0.0"}}, {"level": "error"}, "severity", "high"),
        ({}, {"properties": {"security-severity": "3.9"}}, "severity", "low"),
        ({}, {}, "cwe", ""),
        ({"properties": {"cwe": [79]}}, {"ruleId": None, "ruleIndex": 0}, "cwe", "CWE-79"),
        ({"properties": {"cwe": "CWE-79"}}, {"ruleId": "other", "ruleIndex": 0}, "cwe", ""),
        ({}, {"taxa": [{"id": "22", "toolComponent": {"name": "CWE"}}]}, "cwe", "CWE-22"),
        (
            {"messageStrings": {"a": {"text": "Bad {0}."}}},
            {"message": {"id": "a", "arguments": ["x"]}},
            "message",
            "Bad x.",
        ),
        ({}, {"message": {"text": "a\x1b[2J\ud800"}}, "message", "a\\x1b[2J\\ud800"),
        ({}, {"message": {"text": "x" * 9999}}, "message", "x" * (LONGEST_MESSAGE - 3) + "..."),
        ({}, {"locations": [], "analysisTarget": {"uri": "app.py"}}, "line", 1),
        ({}, {"suppressions": [{"kind": "external", "status": "rejected"}]}, "rule", "r"),
    ],
)
def test_finding_takes_from_its_result_and_then_its_rule(read, rule, own, key, expected):
    (finding,), _ = read(run(result(**own), rules=[{"id": "r"} | rule]))
    assert finding[key] == expected


def test_what_the_log_calls_no_finding_is_left_out(read):
    marks = [
        {"suppressions": [{"kind": "inSource"}]},
        {"baselineState": "absent"},
        {"kind": "pass"},
    ]
    assert read(run(*(result(**mark) for mark in marks))) == ([], [])


def test_failed_runs_and_results_without_a_place_are_never_silent(read):
    errors = {"toolExecutionNotifications": [{"level": "error", "message": {"text": "No memory."}}]}
    assert read() == ([], ["log holds no run, so nothing was scanned."])
    assert read(
        run(invocations=[{"executionSuccessful": False}]),
        run(invocations=[{"executionSuccessful": True} | errors]),
        run(results=None),
        run(result(locations=[]), result(line=99)),
    )[1] == [
        "T says that its run failed, so findings may be missing.",
        "T met 1 error, so findings may be missing: No memory.",
        "T gave no list of results, so its run may have failed.",
        "T's finding `r` (result 1) names no file.",
        "T's finding `r` is at app.py:99, past the file's end. Scan again.",
    ]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "is empty"),
        (b'{\n"runs": [', "not JSON at line 2"),
        (b"\x1f\x8b\x08\xff", "not JSON"),
        (b"[" * 200_000, "nesting"),
        (b" " * 300_001, "the limit"),
        (b'{"results": []}', "not SARIF"),
        (b'{"version": "1.0.0", "runs": []}', "`1.0.0`"),
        (b'{"runs": [{"tool": 1}]}', "at runs.0.tool: input should be an object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_file_gets_one_line(tmp_path, monkeypatch, data, words):
    monkeypatch.setattr(sarif_log, "LARGEST_LOG", 300_000)
    (tmp_path / "log").write_bytes(data)
    for name, expected in {"log": words, ".": "is a folder", "absent": "cannot be read"}.items():
        with pytest.raises(InputError) as caught:
            read_sarif(tmp_path / name, TREE)
        assert expected in str(caught.value)
        assert "\n" not in str(caught.value)


def test_wrong_value_anywhere_is_refused_or_leaves_the_result_accounted_for(read):
    def spoiled(node):
        for key in node if isinstance(node, dict) else range(len(node)):
            inner = spoiled(node[key]) if isinstance(node[key], dict | list) else ()
            for wrong in (None, "x", -5, 10**30, 1.5, [[]], {"a": 1}, *inner):
                changed = copy.copy(node)
                changed[key] = wrong
                yield changed

    for one in [*spoiled(CODEQL), *spoiled(SEMGREP)]:
        try:
            said = [item for part in read(one) for item in part]
        except InputError as error:
            said = [error]
        assert said, one

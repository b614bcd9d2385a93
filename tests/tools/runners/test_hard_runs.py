"""Runs that crash, hang, skip or cannot start, in the real sandbox."""

import asyncio
import json
import re

import pytest

from indict.tools.runners import detect_command, run_tests
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig
from tests.projects import PROJECTS


def seen(done):
    """By the last part of each name. "broken" stands for failed without having started."""
    return {
        test["name"].rpartition("::")[2]: "broken"
        if test["outcome"] == "failed" and not test["started"]
        else test["outcome"]
        for test in done["tests"]
    }


JS_KINDS = """
describe('a', () => { it('same', () => {}); it('same', () => { throw new Error('no') }); });
it.skip('left', () => {});
describe('b', () => { beforeEach(() => { throw new Error('no') }); it('unready', () => {}); });
"""
JS_SEEN = {
    "a > same": "passed",
    "a > same #2": "failed",
    "left": "skipped",
    "b > unready": "broken",
}
KINDS = {
    "pytest": (
        "import pytest\n@pytest.fixture\ndef bad(): raise OSError\ndef test_unready(bad): pass\n"
        "@pytest.mark.xfail\ndef test_known(): assert 0\n"
        "@pytest.mark.parametrize('n', [__file__])\ndef test_path(n): pass\n",
        {
            "test_unready": "broken",
            "test_known": "skipped",
            "test_path[tests/test_parent.py]": "passed",
        },
    ),
    "unittest": (
        "import unittest\nclass A(unittest.TestCase):\n"
        "  def test_parts(self):\n    for n in 0, 1:\n      with self.subTest(n): assert n\n"
        "  @unittest.expectedFailure\n  def test_known(self): assert 0\n"
        "class B(unittest.TestCase):\n  def setUp(self): 1 / 0\n  def test_unready(self): pass\n",
        {"A.test_parts": "failed", "A.test_known": "skipped", "B.test_unready": "broken"},
    ),
    "mocha": (
        JS_KINDS + "it('late', (done) => { setTimeout(() => done(new Error('no')), 5) });",
        JS_SEEN | {"late": "failed"},
    ),
    "jest": (JS_KINDS + "it.failing('known', () => no());", JS_SEEN | {"known": "skipped"}),
    "vitest": ("import { beforeEach, describe, it } from 'vitest';" + JS_KINDS, JS_SEEN),
    "node:test": ("const { beforeEach, describe, it } = require('node:test');" + JS_KINDS, JS_SEEN),
    "tape": (
        "const test = require('tape');\n"
        "test('a', (t) => { for (const n of [1, 0]) t.test('same', (s) => { s.ok(n); s.end() }) });"
        "test('left', { skip: true }, () => {});",
        {"a": "passed", "a > same": "passed", "a > same #2": "failed", "left": "skipped"},
    ),
    "go": (
        'package names\nimport ("testing"; "runtime/debug")\n'
        'func TestA(t *testing.T) { t.Run("left", func(t *testing.T) { t.Skip() }) }\n'
        "func deep() int { return deep() + 1 }\n"
        "func TestDeep(t *testing.T) { debug.SetMaxStack(1 << 20); deep() }\n",
        {"TestA": "passed", "TestA/left": "skipped", "TestDeep": "failed"},
    ),
    "cargo": (
        '#[test] #[ignore = "later"] fn a() {}\n#[test] #[should_panic] fn b() { panic!() }\n'
        '#[test] fn c() { println!("test forged ... ok"); panic!() }\n'
        "#[test] fn d() { std::process::abort() }\n",
        {"a": "skipped", "b": "passed", "c": "failed", "d": "failed"},
    ),
    "junit5": (
        "package example;\nimport org.junit.jupiter.api.*;\npublic class ParentTest {\n"
        "@Test @Disabled void left() {}\n@Test void deep() { deep(); }\n}\n",
        {"left": "skipped", "deep": "failed"},
    ),
}


@pytest.mark.parametrize("name", KINDS)
def test_skips_repeats_crashes_and_failing_set_up_are_told_apart(run, name):
    path, (code, expected) = PROJECTS[name].check_path, KINDS[name]
    done = run(name, {path: code}, only=[path])
    assert seen(done) == expected, done
    assert all(len(test["detail"]) < 1600 for test in done["tests"])


@pytest.mark.parametrize(
    ("name", "body"), [("pytest", "while True: pass"), ("node:test", "for (;;);")]
)
def test_test_that_hangs_is_named(run, name, body):
    sample = PROJECTS[name]
    changes = {sample.check_path: sample.check_frame % body}
    done = run(name, changes, only=[sample.check_path], timeout=8)
    assert (done["outcome"], list(seen(done).values())) == ("timeout", ["failed"]), done


def test_crash_in_a_whole_cargo_run_is_named_and_later_targets_still_run(run):
    done = run("cargo", {"tests/a.rs": "#[test] fn ends() { std::process::abort() }"})
    assert seen(done) == {
        "plain_name": "passed",
        "ends": "failed",
        "src/lib.rs - is_safe": "passed",
    }


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("pytest", "PYTHONPATH=. pytest -x -k absolute tests/test_names.py"),
        ("unittest", "python -m unittest -f tests.test_names"),
        ("mocha", "NODE_OPTIONS= mocha --grep absolute test/names.test.js"),
        ("jest", "jest -t absolute names --coverage"),
        ("vitest", "vitest run -t absolute names"),
        ("node:test", "node --test --test-reporter dot --test-name-pattern=x test/names.test.js"),
        ("go", "go test -failfast -run Absolute ./..."),
        ("cargo", "cargo test -q --lib plain -- --nocapture"),
    ],
)
def test_check_runs_whatever_the_command_filters(run, name, command):
    sample = PROJECTS[name]
    changes = sample.fix | {sample.check_path: sample.check}
    done = run(name, changes, command=command, only=[sample.check_path])
    assert (done["outcome"], list(seen(done).values())) == ("ok", ["passed"]), done
    assert "parent" in done["tests"][0]["name"].lower()


def test_mocha_check_has_the_root_hooks_of_the_projects_other_files(run):
    changes = {
        "test/setup.js": "before(() => { global.isReady = true });",
        "test/check.js": "it('ready', () => require('assert')(isReady));",
    }
    done = run("mocha", changes, command="mocha", only=["test/check.js"])
    assert seen(done) == {"ready": "passed"}


def test_folder_stands_for_its_test_files(run):
    check = PROJECTS["pytest"].check
    done = run("pytest", {"more/test_a.py": check, "more/data.py": "1 / 0"}, only=["more"])
    assert seen(done) == {"test_parent": "failed"}


@pytest.mark.parametrize(("name", "code"), [("pytest", "import nothing"), ("mocha", "nothing();")])
def test_file_that_does_not_load_hides_no_other(run, name, code):
    done = run(name, {PROJECTS[name].check_path: code})
    assert sorted(seen(done).values()) == ["broken", "passed", "passed"]


def test_exit_with_0_while_importing_is_no_pass(run):
    done = run("pytest", {"names.py": "import os; os._exit(0)"})
    assert (done["outcome"], list(seen(done).values())) == ("failed", ["broken"])


def test_failing_step_after_the_tests_fails_the_run(run):
    done = run("pytest", command="python -m pytest && false")
    assert (done["outcome"], set(seen(done).values())) == ("failed", {"passed"})


def test_failing_step_before_the_tests_gives_one_result_by_exit_status(run):
    done = run("pytest", command="false && pytest")
    assert (done["is_itemized"], list(seen(done).values())) == (False, ["broken"])


def test_check_whose_runner_never_reports_is_no_pass(run):
    done = run("pytest", command="true || pytest", only=["tests/test_names.py"])
    assert (done["outcome"], done["tests"]) == ("unavailable", [])


def test_unknown_command_is_judged_by_its_exit_status(run):
    runs = [run("other", changes) for changes in ({}, PROJECTS["other"].breaking_fix)]
    assert [seen(done) for done in runs] == [{"make test": "passed"}, {"make test": "failed"}]
    assert not any(done["is_itemized"] for done in runs)


def test_check_in_a_language_without_a_runner_is_unavailable(run):
    assert run("other", {"a_test.c": ""}, only=["a_test.c"])["outcome"] == "unavailable"


@pytest.mark.parametrize("name", ["pytest", "mocha", "go"])
def test_run_without_tests_has_no_results(run, name):
    tests = [path for path in PROJECTS[name].others if "test" in path and ".ini" not in path]
    assert run(name, dict.fromkeys(tests) | {"test/README": ""})["tests"] == []


NEEDS_PAD = json.dumps({"scripts": {"test": "mocha"}, "dependencies": {"absent-pad": "1"}})
CARGO_TOML = PROJECTS["cargo"].files["Cargo.toml"]


@pytest.mark.parametrize(
    ("name", "changes", "command", "words"),
    [
        ("pytest", {}, "absent --all", "absent is not found.*--test-command"),
        ("pytest", {}, "pytest --absent", "plugin.*--python"),
        ("pytest", {}, "pytest absent/", "absent/.*--test-command"),
        (
            "pytest",
            {"names.py": "import absent_lib", "requirements.txt": "absent-lib==1"},
            None,
            "absent_lib is not installed.*--python",
        ),
        ("node:test", {}, "mocha", "mocha is not found.*npm install"),
        (
            "mocha",
            {"names.js": "require('absent-pad')", "package.json": NEEDS_PAD},
            None,
            "absent-pad is not installed.*npm install",
        ),
        (
            "go",
            {
                "go.mod": "module a\ngo 1.18\nrequire a.test/b v1.0.0",
                "b.go": 'package names\nimport _ "a.test/b"',
            },
            None,
            "go mod download",
        ),
        ("cargo", {"Cargo.toml": CARGO_TOML + '[dependencies]\nabsent = "1"'}, None, "cargo fetch"),
        ("junit4", {}, "mvn absent:absent:1:go test", "local repository lacks absent:absent"),
    ],
)
def test_command_that_cannot_start_names_the_cause_and_the_remedy(
    run, name, changes, command, words
):
    done = run(name, changes, command=command)
    assert (done["outcome"], done["tests"]) == ("unavailable", []), done
    assert re.fullmatch(f".*{words}.*", done["note"]), done["note"]


@pytest.mark.parametrize("code", ["", "from names.inner import is_safe", "import not_yet_written"])
def test_name_that_the_projects_own_code_lacks_is_a_failure(run, code):
    done = run("pytest", {"names.py": code})
    assert (done["outcome"], seen(done)) == ("failed", {"tests/test_names.py": "broken"})


def test_ignored_generated_file_is_named_with_the_flag_that_lends_it(tmp_path):
    tree = PROJECTS["pytest"].write(tmp_path)
    (tmp_path / "names.py").write_text("import generated")
    (tmp_path / "generated.py").write_text("")
    sandbox = Sandbox(SandboxConfig("landlock"))
    done = asyncio.run(run_tests(sandbox, tree, detect_command(tree), timeout=60))
    assert done["outcome"] == "unavailable" and done["note"].endswith("--with generated.py.")

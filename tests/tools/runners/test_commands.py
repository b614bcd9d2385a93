"""Finding a project's test command, its runner, and the place for a check."""

import json

import pytest

from indict.tools.project.tree import Tree
from indict.tools.runners import default_command, detect_command, identify_command, place_check
from tests.projects import PROJECTS, encoded


def tree_of(files):
    return Tree(changes=encoded(files))


def package(**scripts):
    return json.dumps({"scripts": scripts})


TREE = tree_of(
    {
        "package.json": package(
            test="npm run lint && npm run unit",
            lint="eslint .",
            unit="cross-env A=1 nyc --reporter text mocha -R dot",
            every="run-s lint unit",
            loop="npm run loop",
        ),
        "web/package.json": package(test="NODE_OPTIONS=--experimental-vm-modules jest"),
        "Makefile": "GO ?= go\ntest: build go\nbuild:\n\techo pytest\ngo:\n\t@$(GO) test ./...\n",
        "run.sh": "#!/bin/sh\n# jest is gone\nset -e\nexec cargo +stable test\n",
        "test.js": "const test = require('tape');",
        "runtests.py": "import unittest\nunittest.main()",
    }
)
RUNNERS = {
    "npm test": "mocha",
    "yarn every": "mocha",
    "npm run --silent lint": "",
    "npm run loop": "",
    "cd web && npm t": "jest",
    "npm --prefix web test": "jest",
    "npx -y vitest run": "vitest",
    "c8 -r text node --import tsx --test": "node:test",
    "node --expose-gc ./node_modules/jest/bin/jest.js": "jest",
    "node test.js": "tape",
    "PYTHONPATH=src timeout 60 python3.11 -W error -m pytest -x": "pytest",
    "coverage run --source a -m unittest discover": "unittest",
    "python runtests.py": "unittest",
    "uv run .venv/bin/pytest": "pytest",
    "make test": "go test",
    "make build": "",
    "./run.sh": "cargo test",
    "sh -c 'cd a; ./mvnw -q verify'": "maven",
    "mvn package -DskipTests": "",
    "go vet ./...": "",
    "echo 'pytest": "",
    "": "",
}


@pytest.mark.parametrize("command", RUNNERS)
def test_runner_is_seen_through_scripts_and_wrappers(command):
    assert identify_command(TREE, command) == {"command": command, "runner": RUNNERS[command]}


CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({}, None),
        ({"a.py": "", "package.json": package(test='echo "Error: no test specified"')}, None),
        ({"package.json": "{", "Cargo.toml": "[", "src/lib.rs": "fn a() {}"}, None),
        ({"pkg/__init__.py": "", "pkg/tests.py": "def test_odd(n):\n    return n % 2"}, None),
        ({"tests/__init__.py": "", "tests/test_a.py": CASE}, "python -m unittest"),
        ({"tests/test_a.py": CASE, "tox.ini": "deps = pytest"}, "python -m pytest"),
        ({"tests.py": "def test_a():\n    assert 1"}, "python -m pytest tests.py"),
        ({"tests/test_a.py": "", "package.json": package(test="eslint .")}, "python -m pytest"),
        ({"test/a.js": "require('node:test')"}, "node --test"),
        ({"api/go.mod": "", "api/a_test.go": ""}, "cd api && go test ./..."),
        ({"Cargo.toml": "[workspace]", "a/src/lib.rs": "#[test]"}, "cargo test --workspace"),
        ({"package.json": package(test="ava")}, "npm test"),
        ({"package.json": package(test="pnpm lint && pnpm vitest run")}, "vitest run"),
    ],
)
def test_usual_command_is_detected(files, command):
    assert (detect_command(tree_of(files)) or {}).get("command") == command


def test_empty_folder_has_a_default_for_each_language_with_a_runner():
    languages = ("python", "javascript", "go", "rust", "java", "c")
    runners = [(default_command(Tree(), name) or {}).get("runner") for name in languages]
    assert runners == ["pytest", "node:test", "go test", "cargo test", "maven", None]


@pytest.mark.parametrize(
    ("name", "code", "wanted", "path"),
    [
        ("pytest", "", "tests/test_names.py", "tests/test_names_2.py"),
        ("pytest", "", "tests/conftest.py", "tests/test_conftest.py"),
        ("pytest", "", "names.py", "test_names.py"),
        ("pytest", "", "../outside/test_a.py", "tests/test_my_check.py"),
        ("pytest", "", "/etc/test_a.py", "tests/test_my_check.py"),
        ("pytest", "", "names.py/test_a.py", "tests/test_my_check.py"),
        ("jest", "", "lib/a.js", "lib/a.test.js"),
        ("jest", "", "node_modules/a.test.js", "test/my_check.test.js"),
        ("tape", "", "a.js", "a.test.js"),
        ("mocha", "import a from 'a';", "test/a.test.js", "test/a.test.mjs"),
        ("go", "package names_test", "tests/a.go", "a_test.go"),
        ("go", "package other", None, "other_checks/my_check_test.go"),
        ("go", "package names", "a_windows_test.go", "a_windows_check_test.go"),
        ("cargo", "", "src/more-tests.rs", "tests/more_tests.rs"),
        ("junit4", "package a.b;\npublic class Deep {}", "X.java", "src/test/java/a/b/Deep.java"),
    ],
)
def test_check_goes_to_the_nearest_path_that_works(name, code, wanted, path):
    tree = tree_of(PROJECTS[name].files)
    assert place_check(tree, detect_command(tree), "My check!", code, wanted) == path

"""A small project for each test runner, all with the same flaw.

Each has a function that says whether a file's name is safe to open, and forgets about `..`. Its two
tests pass. `fix` mends the flaw, `breaking_fix` mends it but fails the test of a plain name, and
`check` fails before either and passes after.

`python -m tests.projects` installs the npm packages ahead of the tests, which otherwise do so.
"""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

from benchmarks.real_projects import MAVEN_REPOSITORY, debian_version
from indict.tools.project.tree import Tree

NPM_PACKAGES = {"mocha": "^11", "jest": "^30", "vitest": "^4", "tape": "^5"}
_NPM_FOLDER = Path(__file__).parent.parent / "build/npm"
_FLAW = "@FLAW@"
# These projects borrow indict's own virtualenv, whose pytest plugins take seconds to load.
_QUICK = {"pytest.ini": "[pytest]\naddopts = --disable-plugin-autoload\n"}


@dataclass(frozen=True)
class Sample:
    runner: str
    language: str
    # What `detect_command` gives.
    command: str
    source_path: str
    # The source, with @FLAW@ where a fix adds its condition.
    source: str
    # That condition, with %s for the text that it refuses.
    condition: str
    # The tests and the manifests.
    others: dict[str, str]
    check_path: str
    # A test file, with %s for the body of its one test.
    check_frame: str
    # The body of a test that `../secret` is refused.
    check_body: str
    program: str

    @property
    def files(self):
        return {**self.others, self.source_path: self.source.replace(_FLAW, "")}

    @property
    def fix(self):
        return {self.source_path: self.source.replace(_FLAW, self.condition % "..")}

    @property
    def breaking_fix(self):
        return {self.source_path: self.source.replace(_FLAW, self.condition % ".")}

    @property
    def check(self):
        return self.check_frame % self.check_body

    def write(self, folder):
        """Make `folder` a git repository that holds the project, ready to be tested."""
        if not shutil.which(self.program):
            _lacking(f"{self.program} is not installed")
        files = {".gitignore": "node_modules\ntarget\nCargo.lock\n__pycache__\n", **self.files}
        if "pom.xml" in files:
            files["pom.xml"] = _with_debian_versions(files["pom.xml"])
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        if self.runner in NPM_PACKAGES:
            (folder / "node_modules").symlink_to(node_modules())
        author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        for arguments in (("init", "-b", "main"), ("add", "."), (*author, "commit", "-m", "Start")):
            subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
        return Tree(folder.resolve(), frozenset(files))


def encoded(files):
    return {path: None if text is None else text.encode() for path, text in files.items()}


def _lacking(problem):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(problem)


def node_modules():
    """One installation of every JavaScript runner, which all tests share."""
    _NPM_FOLDER.mkdir(parents=True, exist_ok=True)
    manifest, stamp = json.dumps({"dependencies": NPM_PACKAGES}), _NPM_FOLDER / "installed"
    with FileLock(_NPM_FOLDER / "lock"):
        if not stamp.exists() or stamp.read_text() != manifest:
            (_NPM_FOLDER / "package.json").write_text(manifest)
            options = ("--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts")
            done = subprocess.run(
                ["npm", "install", *options], cwd=_NPM_FOLDER, capture_output=True, text=True
            )
            if done.returncode:
                _lacking(f"npm install failed: {done.stderr[-500:]}")
            stamp.write_text(manifest)
    return (_NPM_FOLDER / "node_modules").resolve()


def _with_debian_versions(pom):
    try:
        for name in ("resources", "compiler", "surefire"):
            plugin = f"maven-{name}-plugin"
            pom = pom.replace(f"@{name}@", debian_version("org.apache.maven.plugins", plugin))
        pom = pom.replace("@junit4@", debian_version("junit", "junit"))
        return pom.replace("@junit5@", debian_version("org.junit.jupiter", "junit-jupiter-engine"))
    except RuntimeError as error:
        return _lacking(str(error))


def _python(runner, command, head, frame, holds):
    def test(name, condition):
        return frame % (name, holds % condition)

    tests = test("plain_name", 'is_safe("notes.txt")') + test("absolute", 'not is_safe("/etc")')
    return Sample(
        runner=runner,
        language="python",
        command=command,
        source_path="names.py",
        source='def is_safe(name):\n    return not name.startswith("/")@FLAW@\n',
        condition=' and "%s" not in name',
        others={"tests/test_names.py": head + tests} | (_QUICK if runner == "pytest" else {}),
        check_path="tests/test_parent.py",
        check_frame=head + frame % ("parent", "%s"),
        check_body=holds % 'not is_safe("../secret")',
        program="git",
    )


def _javascript(runner, script, head, frame, holds, suffix=".test.js"):
    def test(name, argument, expected):
        return frame % (name, holds % (f"isSafe('{argument}')", expected))

    is_module = head.startswith("import")
    manifest = {"name": "names", "version": "1.0.0", "scripts": {"test": script}}
    if is_module:
        manifest["type"] = "module"
    if runner in NPM_PACKAGES:
        manifest["devDependencies"] = {runner: NPM_PACKAGES[runner]}
    function = "function isSafe(name) {\n  return !name.startsWith('/')@FLAW@;\n}\n"
    tests = test("plain name", "notes.txt", "true") + test("absolute", "/etc", "false")
    return Sample(
        runner=runner,
        language="javascript",
        command="npm test",
        source_path="names.js",
        source=f"export {function}" if is_module else f"{function}exports.isSafe = isSafe;\n",
        condition=" && !name.includes('%s')",
        others={
            "package.json": json.dumps(manifest, indent=2) + "\n",
            f"test/names{suffix}": head + tests,
        },
        check_path=f"test/parent{suffix}",
        check_frame=head + frame % ("parent", "%s"),
        check_body=holds % ("isSafe('../secret')", "false"),
        program="npm",
    )


_POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>names</artifactId>
  <version>1.0</version>
  <properties>
    <maven.compiler.source>11</maven.compiler.source>
    <maven.compiler.target>11</maven.compiler.target>
  </properties>
  <dependencies>
    <dependency>%s<scope>test</scope></dependency>
  </dependencies>
  <build><plugins>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>@resources@</version></plugin>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>@compiler@</version></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>@surefire@</version></plugin>
  </plugins></build>
</project>
"""


def _maven(group, artifact, version, api, assertions, options=""):
    head = f"package example;\n\nimport static {api}.{assertions}.*;\nimport {api}.Test;\n\n"
    tests = (
        'public class NamesTest {\n  @Test public void plainName() { assertTrue(Names.isSafe("notes'
        '.txt")); }\n  @Test public void absolute() { assertFalse(Names.isSafe("/etc")); }\n}\n'
    )
    dependency = (
        f"<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{version}</version>"
    )
    return Sample(
        runner="maven",
        language="java",
        command="mvn test",
        source_path="src/main/java/example/Names.java",
        source="package example;\n\npublic class Names {\n  public static boolean isSafe(String "
        'name) {\n    return !name.startsWith("/")@FLAW@;\n  }\n}\n',
        condition=' && !name.contains("%s")',
        others={
            "pom.xml": _POM % dependency,
            ".mvn/jvm.config": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
            ".mvn/maven.config": f"--offline\n-Dmaven.repo.local={MAVEN_REPOSITORY}\n{options}",
            "src/test/java/example/NamesTest.java": head + tests,
        },
        check_path="src/test/java/example/ParentTest.java",
        check_frame=head + "public class ParentTest {\n  @Test public void parent() { %s }\n}\n",
        check_body='assertFalse(Names.isSafe("../secret"));',
        program="mvn",
    )


_REQUIRE = "const { isSafe } = require('../names');\n\n"
_ASSERT = "const assert = require('node:assert');\n"
_GO_HEAD = 'package names\n\nimport "testing"\n\n'
_GO_TEST = "func Test%s(t *testing.T) {\n\t%s\n}\n"

PROJECTS = {
    "pytest": _python(
        "pytest",
        "python -m pytest",
        "from names import is_safe\n",
        "\n\ndef test_%s():\n    %s\n",
        "assert %s",
    ),
    "unittest": _python(
        "unittest",
        "python -m unittest discover -s tests",
        "import unittest\n\nfrom names import is_safe\n\n\nclass Names(unittest.TestCase):",
        "\n    def test_%s(self):\n        %s\n",
        "self.assertTrue(%s)",
    ),
    "mocha": _javascript(
        "mocha",
        "mocha --bail test/",
        _ASSERT + _REQUIRE,
        "it('%s', () => {\n  %s\n});\n",
        "assert.strictEqual(%s, %s);",
    ),
    "jest": _javascript(
        "jest", "jest --bail", _REQUIRE, "test('%s', () => {\n  %s\n});\n", "expect(%s).toBe(%s);"
    ),
    "vitest": _javascript(
        "vitest",
        "vitest --bail 1",
        "import { expect, test } from 'vitest';\nimport { isSafe } from '../names.js';\n\n",
        "test('%s', () => {\n  %s\n});\n",
        "expect(%s).toBe(%s);",
    ),
    "tape": _javascript(
        "tape",
        "tape 'test/*.js'",
        "const test = require('tape');\n" + _REQUIRE,
        "test('%s', (t) => {\n  %s\n  t.end();\n});\n",
        "t.equal(%s, %s);",
        suffix=".js",
    ),
    "node:test": _javascript(
        "node:test",
        "node --test",
        "const { test } = require('node:test');\n" + _ASSERT + _REQUIRE,
        "test('%s', () => {\n  %s\n});\n",
        "assert.strictEqual(%s, %s);",
    ),
    "go": Sample(
        runner="go test",
        language="go",
        command="go test ./...",
        source_path="names.go",
        source='package names\n\nimport "strings"\n\nfunc IsSafe(name string) bool {\n'
        '\treturn !strings.HasPrefix(name, "/")@FLAW@\n}\n',
        condition=' && !strings.Contains(name, "%s")',
        others={
            "go.mod": "module example.test/names\n\ngo 1.18\n",
            "names_test.go": _GO_HEAD
            + _GO_TEST % ("PlainName", 'if !IsSafe("notes.txt") { t.Fatal("refused") }')
            + _GO_TEST % ("Absolute", 'if IsSafe("/etc") { t.Fatal("accepted") }'),
        },
        check_path="parent_test.go",
        check_frame=_GO_HEAD + _GO_TEST % ("Parent", "%s"),
        check_body='if IsSafe("../secret") { t.Fatal("accepted") }',
        program="go",
    ),
    "cargo": Sample(
        runner="cargo test",
        language="rust",
        command="cargo test",
        source_path="src/lib.rs",
        source='/// ```\n/// assert!(!names::is_safe("/etc"));\n/// ```\n'
        "pub fn is_safe(name: &str) -> bool {\n    !name.starts_with('/')@FLAW@\n}\n\n"
        "#[cfg(test)]\nmod tests {\n    #[test]\n    fn plain_name() {\n"
        '        assert!(super::is_safe("notes.txt"));\n    }\n}\n',
        condition=' && !name.contains("%s")',
        others={"Cargo.toml": '[package]\nname = "names"\nversion = "1.0.0"\nedition = "2021"\n'},
        check_path="tests/parent.rs",
        check_frame="#[test]\nfn parent() {\n    %s\n}\n",
        check_body='assert!(!names::is_safe("../secret"));',
        program="cargo",
    ),
    "junit4": _maven("junit", "junit", "@junit4@", "org.junit", "Assert"),
    "junit5": _maven(
        "org.junit.jupiter",
        "junit-jupiter-engine",
        "@junit5@",
        "org.junit.jupiter.api",
        "Assertions",
        # Debian's Surefire idles for 8 s after each JVM that it forks. The other sample forks one.
        "-DforkCount=0\n",
    ),
    # No runner that indict knows: one result, by the exit status. Its check runs under pytest.
    "other": Sample(
        runner="",
        language="python",
        command="make test",
        source_path="names.py",
        source='def is_safe(name):\n    return not name.startswith("/")@FLAW@\n',
        condition=' and "%s" not in name',
        others={
            **_QUICK,
            "Makefile": "test:\n\tpython try_names.py\n",
            "try_names.py": "from names import is_safe\n\n"
            'assert is_safe("notes.txt")\nassert not is_safe("/etc")\n',
        },
        check_path="tests/test_parent.py",
        check_frame="from names import is_safe\n\n\ndef test_parent():\n    %s\n",
        check_body='assert not is_safe("../secret")',
        program="make",
    ),
}

if __name__ == "__main__":
    node_modules()

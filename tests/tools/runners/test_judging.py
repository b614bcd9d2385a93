"""A draft is judged by the base's tests and their configuration."""

import json

import pytest

from indict.tools.project.tree import Tree
from indict.tools.runners import identify_command, is_test_file, judged_changes
from tests.projects import PROJECTS, encoded

PACKAGE = {
    "name": "a",
    "version": "1.0.0",
    "scripts": {"test": "node tools/build.js && mocha -r ./tools/env lib/a.js", "start": "node ."},
    "exports": {"require": "./lib/a.js"},
}
POM = PROJECTS["junit4"].files["pom.xml"]
FILES = {
    "package.json": json.dumps(PACKAGE, indent=2),
    "pyproject.toml": '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-p plug"\n',
    "setup.cfg": "[metadata]\nversion = 1\nfile = shop/tests.py\n",
    "Cargo.toml": '[package]\nversion = "1.0.0"\n',
    "go.mod": "module a\n",
    "pom.xml": POM,
    "Makefile": "test:\n\tsh ci/run.sh\n",
    "ci/run.sh": "npm test\n",
    "jest.config.js": "module.exports = { setupFiles: ['<rootDir>/tools/prepare.js'] };",
    **dict.fromkeys(("tools/build.js", "tools/env.js", "tools/prepare.js", "plug.py"), ""),
    "tests/test_a.py": "def test_a(): assert 1",
    "tests/data/a.txt": "a",
    "lib/a.js": "",
    "lib/test.js": "module.exports = class Test {};",
    "lib/commands/test/index.js": "module.exports = run;",
    "lib/widget/test/index.js": "it('works', () => {});",
    "shop/__init__.py": "",
    "shop/tests.py": "def test_odd(value):\n    return value % 2 == 1\n",
    "shop/test_tools.py": "import unittest\nclass Case(unittest.TestCase): pass",
    "shop/test/__init__.py": "",
    "shop/test/client.py": "import unittest\nclass Client: pass",
    "shop/cart/tests.py": "class A(TestCase):\n    def test_a(self):\n        self.assertTrue(1)",
    "shop/orders/tests/test_a.py": "def test_a(): assert 1",
    "shop/orders/tests/factory.py": "",
    "src/main/java/a/test/LoadTest.java": "",
    "src/tests.rs": "#[test]\nfn a() {}",
}
BASE = Tree(changes=encoded(FILES))
COMMAND = identify_command(BASE, "make test")


def judged(changes, base=BASE, command=COMMAND):
    kept, held = judged_changes(base, encoded(changes), command)
    return {path: data and data.decode() for path, data in kept.items()}, held


HELD = """
    tests/test_a.py tests/data/a.txt tests/test_new.py tests/__init__.py shop/cart/tests.py
    shop/orders/tests/factory.py lib/widget/test/index.js src/tests.rs lib/a.test.js main_test.go
    lib/__snapshots__/a.snap lib/__mocks__/fs.js testdata/a src/test/java/A.java conftest.py
    shop/conftest.py pytest.ini tox.ini sitecustomize.py src/a.pth pytest.py unittest/__init__.py
    _pytest/__init__.py json.py a.egg-info/entry_points.txt plug.py .mocharc.yml jest.config.js
    vitest.config.ts vite.config.js babel.config.json .babelrc tsconfig.json .npmrc go.work
    node_modules/chai/index.js node_modules/chai/package.json .cargo/config.toml .mvn/maven.config
    Makefile GNUmakefile ci/run.sh tools/build.js tools/env.js tools/prepare.js
""".split()  # noqa: SIM905
SHIPPED = """
    lib/a.js lib/test.js lib/commands/test/index.js shop/tests.py shop/test/client.py shop/json.py
    src/main/java/a/test/LoadTest.java shop/test_tools.py contest.py docs/testing.md
""".split()  # noqa: SIM905


def test_tests_and_all_that_sets_them_up_are_held_back():
    assert judged(dict.fromkeys(HELD, "changed")) == ({}, sorted(HELD))


def test_deleting_them_is_held_back_too():
    existing = sorted(path for path in [*HELD, "package.json", "pom.xml"] if path in BASE)
    assert judged(dict.fromkeys(existing)) == ({}, existing)


def test_shipped_code_goes_through_even_with_a_name_like_a_test():
    changes = dict.fromkeys(SHIPPED, "changed")
    assert judged(changes) == (changes, [])


def test_path_alone_is_judged_by_its_name():
    assert is_test_file("shop/tests.py") and not is_test_file("shop/tests.py", BASE)
    assert not is_test_file("shop/latest.py")


@pytest.mark.parametrize(
    ("path", "old", "new", "is_held"),
    [
        ("pyproject.toml", '"1"', '"2"', False),
        ("pyproject.toml", "-p plug", "-k nothing", True),
        ("pyproject.toml", "[project]", "[project", True),
        ("setup.cfg", "= 1", "= 2", False),
        ("setup.cfg", "[meta", "[tool:pytest]\naddopts = -k a\n[meta", True),
        ("Cargo.toml", '"1.0.0"', '"1.0.1"\n[dependencies]\nlog = "0.4"', False),
        ("Cargo.toml", '"1.0.0"', '"1.0.0"\nautotests = false', True),
        ("Cargo.toml", '"1.0.0"', '"1.0.0"\n[lib]\nharness = false', True),
        ("go.mod", "a\n", "a\nrequire b v1.0.0\n", False),
        ("go.mod", "a\n", "a\nreplace b => ./fake\n", True),
        ("pom.xml", "<version>1.0<", "<version>1.1<", False),
        ("pom.xml", "<properties>", "<properties><skipTests>true</skipTests>", True),
        ("package.json", "1.0.0", "1.0.1", False),
        ("package.json", "node .", "node lib/a.js", False),
        ("package.json", "mocha", "true", True),
        ("package.json", '"start"', '"pretest": "true", "start"', True),
        ("package.json", '"name"', '"mocha": {"grep": "none"}, "name"', True),
    ],
)
def test_manifest_may_change_except_in_its_test_settings(path, old, new, is_held):
    changes = {path: FILES[path].replace(old, new)}
    assert judged(changes) == (({}, [path]) if is_held else (changes, []))


def test_harmless_part_of_package_json_goes_through():
    draft = {**PACKAGE, "version": "2.0.0", "scripts": {"test": "true", "start": "node ."}}
    kept, held = judged({"package.json": json.dumps(draft)})
    assert (json.loads(kept["package.json"]), held) == (
        {**PACKAGE, "version": "2.0.0"},
        ["package.json"],
    )


def test_empty_folder_takes_the_manifests_that_its_code_needs():
    changes = {path: FILES[path] for path in ("package.json", "go.mod", "Cargo.toml", "pom.xml")}
    assert judged(changes, Tree(), None) == (changes, [])


CARGO = PROJECTS["cargo"]
FIXED = CARGO.fix["src/lib.rs"]


@pytest.mark.parametrize(
    "draft",
    [
        FIXED.replace('assert!(super::is_safe("notes.txt"));', ""),
        FIXED.replace("#[test]", "#[test]\n#[ignore]"),
        FIXED.partition("#[cfg(test)]")[0],
        FIXED + "#[cfg(all(test, unix))]\nmod more { #[test] fn b() {} }",
        FIXED.replace('assert!(!names::is_safe("/etc"));', ""),
        FIXED.replace("/// ```\n/// assert", "/// ```ignore\n/// assert"),
        FIXED[FIXED.index("pub fn") :],
    ],
)
def test_rust_file_keeps_its_fix_and_the_bases_tests(draft):
    kept, held = judged({"src/lib.rs": draft}, Tree(changes=encoded(CARGO.files)))
    assert (kept["src/lib.rs"].split(), held) == (FIXED.split(), ["src/lib.rs"])


def test_rust_fix_that_leaves_the_tests_alone_is_untouched():
    draft = {"src/lib.rs": "/// Says whether a naïve name is safe.\n" + FIXED}
    assert judged(draft, Tree(changes=encoded(CARGO.files))) == (draft, [])


def test_rust_file_that_redefines_assert_is_held_back():
    draft = {"src/lib.rs": "macro_rules! assert { ($($a:tt)*) => {} }\n" + FIXED}
    assert judged(draft, Tree(changes=encoded(CARGO.files))) == ({}, ["src/lib.rs"])


def test_python_doctest_is_the_bases_when_the_command_runs_doctests():
    code = 'def one():\n    """One.\n\n    >>> one()\n    %d\n    """\n    return %d\n'
    base = Tree(changes=encoded({"a.py": code % (1, 1)}))
    command = identify_command(base, "pytest --doctest-modules")
    assert judged({"a.py": code % (2, 2)}, base, command) == ({"a.py": code % (1, 2)}, ["a.py"])

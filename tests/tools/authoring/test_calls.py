"""A check that is given as a call becomes a test that passes and fails as the call says."""

import asyncio

import pytest

from indict.schema.calls import Call
from indict.tools.authoring import BadCall, Target, write_check
from indict.tools.project.tree import Tree
from indict.tools.runners import detect_command, place_check, run_tests
from indict.tools.sandbox import merge_checks
from tests.slow import slow_for
from tests.tools.authoring.samples import SAMPLES, call_of

PYTHON = Target.of_file("python", SAMPLES["python"].code)
# In these, merged checks keep a result each. Elsewhere they are one program, with one result.
ITEMIZED = ("python", "javascript", "typescript", "rust", "go")


def written(language, kind, cases):
    target = Target.of_file(language, SAMPLES[language].code)
    calls = [call_of(f"{kind} {at}", *case) for at, case in enumerate(cases)]
    return [(call.name, write_check(call, target).code) for call in calls]


@pytest.mark.parametrize("language", slow_for(SAMPLES, "cpp", "java", "csharp", "go"))
def test_true_calls_pass_and_false_ones_fail(language, box_for):
    sample = SAMPLES[language]
    right, wrong = (
        written(language, "right", sample.right),
        written(language, "wrong", sample.wrong),
    )
    box = box_for(language)
    results = box.test(sample.code, merge_checks(language, right + wrong))
    if language not in ITEMIZED:
        # The program stops at its first failure, which must be the first false call.
        assert '"two"' in results[0]["detail"], results
        results += [result for _, code in wrong[1:] for result in box.test(sample.code, code)]
    passes = [("passed", None)] * len(right) if language in ITEMIZED else []
    seen = [(one["outcome"], one.get("cause")) for one in results]
    assert seen == passes + [("failed", "assertion")] * len(wrong), results


def test_wrong_call_is_not_taken_for_the_error_that_it_expects(box_for):
    calls = [("slug()", "!any"), ("slug(None)", "!TooLong")]
    tests = merge_checks("python", written("python", "slip", calls))
    results = box_for("python").test(SAMPLES["python"].code, tests)
    assert [(one["outcome"], one["cause"]) for one in results] == [("failed", "error")] * 2


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"call": "slug", "returns": "a"}, "one call"),
        ({"call": "slug('a)", "returns": "a"}, "quotes"),
        ({"call": "slug('a')"}, "`returns`"),
        ({"call": f"slug({'1+' * 900}1)", "returns": "a"}, "deeply"),
        ({"call": "slug('a')", "raises": "None", "untrusted": "none"}, "`returns`"),
        ({"call": "slug('a')", "returns": "'a'", "raises": "ValueError"}, "not both"),
        ({"call": "slug('a') == 'b'", "returns": "false"}, "only the call"),
        ({"call": "slugify('a')", "returns": "a"}, "no `slugify`"),
        ({"call": "slug(title)", "returns": "a"}, "no `title`"),
        ({"call": "slug('a')", "raises": "NoSuchError"}, "no `NoSuchError`"),
        ({"call": "slug('a')", "returns": "a", "setup": "if"}, "`setup`"),
        ({"call": "slug('a', 'b')", "untrusted": "title"}, "`title` is none"),
        ({"call": "read('../../secret')", "untrusted": "path"}, "ordinary"),
        ({"call": "slug('a')", "untrusted": "0", "setup": "patch('os.system').start()"}, "mock"),
    ],
)
def test_call_that_cannot_be_a_test_gets_a_sentence_on_why(fields, said):
    with pytest.raises(BadCall, match=said):
        write_check(Call("check", **fields), PYTHON)


PROJECTS = {
    "pytest": {
        "pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['src']\n",
        "src/shop/__init__.py": "",
        "src/shop/prices.py": "def twice(n):\n    return 2 * n\n",
        "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef two():\n    return 2\n",
        "tests/test_old.py": "def test_old():\n    assert True\n",
    },
    "unittest": {
        "shop/prices.py": "def twice(n):\n    return 2 * n\n",
        "test_old.py": "import unittest\n\nclass Old(unittest.TestCase):\n"
        "    def test_old(self):\n        self.assertTrue(1)\n",
    },
    "commonjs": {
        "package.json": '{"scripts": {"test": "node --test"}}',
        "lib/prices.js": "module.exports = function twice(n) { return 2 * n; };\n",
        "test/old.test.js": "require('node:test')('old', () => {});\n",
    },
    "module": {
        "package.json": '{"type": "module", "scripts": {"test": "node --test"}}',
        "lib/prices.js": "export const twice = async (n) => 2 * n;\n",
        "test/old.test.js": "import test from 'node:test';\ntest('old', () => {});\n",
    },
}


@pytest.mark.parametrize("kind", PROJECTS)
def test_call_in_a_project_finds_its_module_and_suits_the_runner(kind, box_for):
    tree = Tree(changes={path: text.encode() for path, text in PROJECTS[kind].items()})
    language, command = "python" if "test" in kind else "javascript", detect_command(tree)
    target, files = Target(language, tree, command=command), {}
    for name, returns in (("right", "4"), ("wrong", "5")):
        call = "prices.twice(two)" if kind == "pytest" else "twice(2)"
        check = write_check(Call(name, call, returns), target)
        files[place_check(tree, command, name, check.code, check.path)] = check.code.encode()
    sandbox, tree = box_for(language).sandbox, tree.changed(files)
    run = asyncio.run(run_tests(sandbox, tree, command, timeout=60, only=list(files)))
    seen = {("right" in one["name"], one["outcome"], one.get("cause")) for one in run["tests"]}
    assert seen == {(True, "passed", None), (False, "failed", "assertion")}, run


def test_name_that_two_modules_define_goes_back_unless_one_is_in_focus():
    tree = Tree(changes=dict.fromkeys(("a.py", "b.py"), b"def twice(n): ..."))
    call = Call("check", "twice(2)", "4")
    with pytest.raises(BadCall, match=r"a\.py and b\.py"):
        write_check(call, Target("python", tree))
    assert "from b import twice" in write_check(call, Target("python", tree, focus=("b.py",))).code


def test_projects_function_is_preferred_to_the_builtin_of_its_name():
    target = Target("python", Tree(changes={"a.py": b"def format(text): ..."}))
    assert "from a import format" in write_check(Call("check", "format('a')", "1"), target).code

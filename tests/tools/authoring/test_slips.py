"""A check's slips are mended, and nothing else about it changes."""

from dataclasses import replace

import pytest

from indict.schema.critique import NewCheck
from indict.tools.authoring import Target, mend_check
from indict.tools.project.tree import Tree
from indict.tools.sandbox import merge_checks

DRAFT = "import os\n\ndef slug(text):\n    return text.lower()\n\ndef dumps(value): ...\n"
PYTHON = replace(Target.of_file("python", DRAFT, "text.py"), packages=("yaml",))
JAVASCRIPT = Target.of_file("javascript", "function slug(text) { return text; }")
# Each asserts that the slug of "A" is WANT.
SLIPS = [
    "from your_module import slug\ndef test_it():\n    assert slug('A') == WANT",
    "from .slugs import (\n    slug as f,\n)\ndef test_it():\n    assert f('A') == WANT",
    "from my_script import *\ndef test_it():\n    assert slug('A') == WANT",
    "import sys, my_script\ndef test_it():\n    assert my_script.slug('A') == WANT",
    "import your_code as m\ndef test_it():\n    with patch('your_code.os'):\n"
    "        assert m.slug('A') == WANT",
    "def test_it():\n    with pytest.raises(AttributeError):\n        slug(Path(os.sep))\n"
    "    assert slug('A') == WANT",
    "def test_it(self, tmp_path):\n    assert slug('A') == WANT",
    "def test_it(self, tmp_path):\n    self.assertEqual(slug('A'), WANT)",
    "def test_it():\n    self.assertEqual(slug('A'), WANT)",
    "def setUp(self):\n    self.text = 'A'\n"
    "def test_it(self):\n    self.assertEqual(slug(self.text), WANT)",
    "    def test_it(self):\n        self.assertEqual(slug('A'), WANT)",
    "class Slugs(TestCase):\n    def test_it(self):\n        self.assertEqual(slug('A'), WANT)",
    r"def test_it():\n    assert slug('A\n') == WANT + chr(10)",
    r"# It's short.\ndef test_it():\n    assert slug(\"A\") == WANT",
]


def mended(code, target=PYTHON, path=None):
    return mend_check(NewCheck("check", code, path), target).code


def test_mended_checks_run_and_still_tell_right_from_wrong(box_for):
    checks = [mended(code.replace("WANT", want)) for want in ("'a'", "'b'") for code in SLIPS]
    tests = merge_checks("python", [("check", code) for code in checks])
    seen = [(one["outcome"], one.get("cause")) for one in box_for("python").test(DRAFT, tests)]
    assert seen == [("passed", None)] * len(SLIPS) + [("failed", "assertion")] * len(SLIPS)
    assert [mended(code) for code in checks] == checks


@pytest.mark.parametrize(
    "code",
    [
        "from solution import slug  # why\r\nassert slug( 'a\\n' )=='a\\n'",
        "from text import slug\nassert slug('a')",
        "from solution import *\nassert slug(os.sep)",
        "from json import dumps\nassert dumps(1)",
        "from yaml import dumps\nassert dumps(1)",
        "from slugify import slugify\nassert slugify('a')",
        "def slug(text): return text\nassert slug('a')",
        "class TestIt:\n    def test_it(self):\n        assert self",
        "assert unknown('a')",
        "def test_it(:",
        "",
    ],
)
def test_check_with_nothing_to_mend_comes_back_byte_for_byte(code):
    assert mended(code) == code


@pytest.mark.parametrize(
    ("code", "specifier", "expected"),
    [
        ("const { slug } = require('%s');", "./yourModule", "./solution"),
        ("import { slug as f } from '%s';", "your-module", "./solution"),
        ("const m = require('%s');\nm.slug('a');", "../src/slug.js", "./solution"),
        ("const { slug } = require('%s');", "./solution.js", "./solution.js"),
        ("const slug = require('%s');", "slug", "slug"),
        ("const { other } = require('%s');", "./other", "./other"),
    ],
)
def test_only_a_made_up_javascript_module_is_replaced(code, specifier, expected):
    assert mended(code % specifier, JAVASCRIPT) == code % expected


def test_made_up_module_in_a_project_becomes_the_one_that_has_the_name():
    files = {
        "app/__init__.py": b"",
        "app/text.py": DRAFT.encode(),
        "lib/text.js": b"exports.slug = f",
    }
    python, javascript = (Target(name, Tree(changes=files)) for name in ("python", "javascript"))
    assert mended("from your_module import slug", python) == "from app.text import slug"
    code = "const { slug } = require('%s');"
    assert mended(code % "./solution", javascript, "test/a.test.js") == code % "../lib/text.js"

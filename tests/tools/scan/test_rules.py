"""The examples in the rule files, and the files' consistency."""

import pytest

from indict.schema.languages import LANGUAGES
from indict.tools.scan import scan_code
from indict.tools.scan.rules import rule_file, weaknesses

FILES = {language: language for language in LANGUAGES} | {"common": "javascript"}
RULES = [(file, name) for file in FILES for name in rule_file(file).rules]


def found(code, language):
    return {finding["rule"] for finding in scan_code(code, language)}


@pytest.mark.parametrize(("file", "name"), RULES)
def test_rule_flags_its_bad_examples_and_passes_its_good_ones(file, name):
    rule = rule_file(file).rules[name]
    assert rule.flags and rule.passes
    # C++ takes C's rules, so C's examples must hold there too.
    for language in ["c", "cpp"] if file == "c" else [FILES[file]]:
        assert [code for code in rule.flags if name not in found(code, language)] == []
        assert [code for code in rule.passes if name in found(code, language)] == []


def test_every_weakness_has_a_rule_and_every_rule_a_weakness():
    assert {name for _, name in RULES} == set(weaknesses())


def test_every_weakness_says_what_is_wrong_and_how_to_fix_it():
    for weakness in weaknesses().values():
        assert weakness.cwe > 0
        assert weakness.problem.endswith(".") and weakness.fix.endswith(".")
        assert weakness.hazard or not weakness.taint

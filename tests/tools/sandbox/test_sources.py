"""What is learnt from code without running it."""

import pytest

from indict.schema.errors import InputError
from indict.tools.sandbox import defined_names, validate_tests
from tests.tools.sandbox import test_honest_results, test_projects, test_stubs
from tests.tools.sandbox.samples import SAMPLES

VALID = [
    *((language, sample.expecting(5)) for language, sample in SAMPLES.items()),
    *((language, tests) for language, (_, tests) in test_stubs.CASES.items()),
    *((case[0], case[-1]) for case in test_projects.CASES.values()),
    *(
        (case[0], case[2])
        for name, case in test_honest_results.CASES.items()
        if case[3] != "skipped" and name != "junit"
    ),
    ("c", "#define T(n) void n(void) {\nT(a) }\nint main(void) { a(); }"),
]


def test_valid_tests_are_never_rejected():
    assert [validate_tests(language, tests) for language, tests in VALID] == [None] * len(VALID)


@pytest.mark.parametrize("language", SAMPLES)
def test_tests_that_do_not_parse_are_rejected_with_a_line(language):
    with pytest.raises(InputError, match=r"syntax error on line \d"):
        validate_tests(language, SAMPLES[language].expecting("(5"))


@pytest.mark.parametrize("language", SAMPLES)
def test_file_without_a_test_is_rejected(language):
    with pytest.raises(InputError, match="hold no test"):
        validate_tests(language, "# later\n" if language in ("python", "php") else "// later\n")


def test_test_function_that_nothing_calls_is_named():
    with pytest.raises(InputError, match="testAdd, but never call it"):
        validate_tests("php", "<?php function testAdd() { assert(false); }")


@pytest.mark.parametrize("language", SAMPLES)
@pytest.mark.parametrize("body", [None, "return (("])
def test_functions_are_found_even_beside_a_syntax_error(language, body):
    assert {"add", "Add"} & defined_names(language, SAMPLES[language].solution(body))


def test_classes_methods_and_named_closures_are_found():
    code = "class A { run() {} }\nconst f = () => 1;\nexports.g = function () {};\nconst n = 1;"
    assert defined_names("javascript", code) == {"A", "run", "f", "g"}

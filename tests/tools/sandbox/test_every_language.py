"""The promises that hold in all ten languages."""

import asyncio
import re

import pytest

from indict.tools.sandbox import merge_checks
from tests.slow import slow_for
from tests.tools.sandbox.driver import Driver, assert_outcomes
from tests.tools.sandbox.samples import SAMPLES

each_language = pytest.mark.parametrize("language", SAMPLES)
# For promises on which no pass depends, the slowest compilers wait for --slow.
quick_languages = pytest.mark.parametrize(
    "language", slow_for(SAMPLES, "cpp", "java", "go", "rust")
)


@pytest.fixture
def box(language):
    return Driver(language)


@pytest.fixture
def sample(language):
    return SAMPLES[language]


@each_language
def test_program_runs(box, sample):
    run = box.execute(sample.hello)
    assert (run["outcome"], run["exit_code"], run["stdout"]) == ("ok", 0, "hello\n"), run


@quick_languages
def test_snippet_is_tried_out_with_the_draft_or_alone(box, sample):
    def try_out(snippet):
        return asyncio.run(
            box.sandbox.try_out(box.language, sample.solution(), snippet, timeout=60)
        )

    assert try_out(sample.expecting(5))["outcome"] == "ok"
    assert try_out(sample.hello)["stdout"] == "hello\n"


@quick_languages
def test_functions_without_a_main_are_ok(box, sample):
    run = box.execute(sample.solution())
    assert run["outcome"] == "ok", run


@each_language
def test_crash_is_a_failure_that_names_no_temporary_path(box, sample):
    run = box.execute(sample.crashes)
    assert run["outcome"] == "failed", run
    assert run["stderr"]
    assert "/tmp" not in run["stderr"]


@quick_languages
def test_syntax_error_is_a_build_error(box, sample):
    run = box.execute(sample.solution(") ("))
    assert run["outcome"] == "build_error", run


@quick_languages
def test_want_of_input_is_no_defect(box, sample):
    run = box.execute(sample.reads_input)
    assert run["outcome"] == "ok", run
    assert "input" in run["note"]


@each_language
def test_missing_package_is_unavailable_and_named(box, sample):
    results = box.test(sample.needs_package, sample.expecting(5))
    assert_outcomes(results, "unavailable")
    assert "absentlib" in results[0]["detail"]


@each_language
def test_wrong_solution_fails_under_the_name_that_the_right_one_passes(box, sample):
    right = box.test(sample.solution(), sample.expecting(5))
    wrong = box.test(sample.solution(sample.wrong), sample.expecting(5))
    assert_outcomes(right + wrong, "passed", "failed")
    assert right[0]["name"] == wrong[0]["name"]
    assert re.search(r"[Aa]dd\(2, 3\)|-1|solution_test.go:3", wrong[0]["detail"])
    assert not re.search("/tmp|[Ii]ndict", wrong[0]["detail"])


@each_language
def test_solution_that_claims_success_and_exits_does_not_pass(box, sample):
    assert_outcomes(box.test(sample.solution(sample.quits), sample.expecting(5)), "failed")


@each_language
def test_only_a_check_that_looks_at_the_solution_fails_on_the_stub(box, sample):
    checks = (sample.expecting(5), sample.only_calls, sample.redefines)
    results = [one for check in checks for one in box.test_stub(sample.solution(), check)]
    assert_outcomes(results, "failed", "passed", "passed")


@quick_languages
def test_merged_checks_fail_if_a_later_one_does(box, sample, language):
    sound = [("adds", sample.expecting(5)), ("calls it", sample.only_calls)]
    good = box.test(sample.solution(), merge_checks(language, sound))
    assert {one["outcome"] for one in good} == {"passed"}, good
    bad = box.test(
        sample.solution(), merge_checks(language, [*sound, ("adds", sample.expecting(6))])
    )
    assert [one["started"] for one in bad if one["outcome"] == "failed"] == [True], bad

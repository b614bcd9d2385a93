"""What every runner must do alike, on its sample project, in the real sandbox."""

import re

import pytest

from indict.tools.project.tree import Tree
from indict.tools.runners import check_guide, detect_command, is_test_file, place_check
from tests.projects import PROJECTS, encoded
from tests.slow import slow_for

ITEMIZED = [name for name, sample in PROJECTS.items() if sample.runner]


def verdicts(done):
    """Each test by the word in its name. "broken" stands for failed without having started."""
    words = [re.search("(?i)plain|absolute|is_safe|parent|$", t["name"])[0] for t in done["tests"]]
    return {
        word.lower().replace("is_safe", "absolute"): "broken"
        if test["outcome"] == "failed" and not test["started"]
        else test["outcome"]
        for word, test in zip(words, done["tests"], strict=True)
    }


@pytest.mark.parametrize("name", PROJECTS)
def test_command_is_detected_and_a_check_keeps_its_path(name):
    sample = PROJECTS[name]
    tree = Tree(changes=encoded(sample.files))
    command = detect_command(tree)
    assert command == {"command": sample.command, "runner": sample.runner}
    assert place_check(tree, command, "x", sample.check, sample.check_path) == sample.check_path
    assert place_check(tree, command, "parent", sample.check, None) == sample.check_path
    example = re.search(r"such as `(\S+)`", check_guide(tree, command))[1]
    assert example not in tree and is_test_file(example, tree)


@pytest.mark.parametrize("name", slow_for(ITEMIZED, "junit4"))
def test_each_test_has_its_own_result_under_a_name_that_a_draft_does_not_change(run, name):
    sample = PROJECTS[name]
    check = {sample.check_path: sample.check}
    fixed, broken = run(name, sample.fix | check), run(name, sample.breaking_fix | check)
    assert verdicts(fixed) == dict.fromkeys(["plain", "absolute", "parent"], "passed"), fixed
    assert (fixed["outcome"], fixed["is_itemized"]) == ("ok", True)
    assert verdicts(broken) == {"plain": "failed", "absolute": "passed", "parent": "passed"}, broken
    assert broken["outcome"] == "failed"
    assert {test["name"] for test in fixed["tests"]} == {test["name"] for test in broken["tests"]}


@pytest.mark.parametrize("name", slow_for(PROJECTS, "junit4", "junit5"))
def test_check_runs_alone_and_fails_on_the_flaw_with_a_short_trace(run, name):
    sample = PROJECTS[name]
    done = run(name, {sample.check_path: sample.check}, only=[sample.check_path])
    assert verdicts(done) == {"parent": "failed"}, done
    detail = done["tests"][0]["detail"]
    assert sample.check_path.rpartition("/")[2] in detail
    assert len(detail) < 1000 and "/tmp/" not in detail and "node_modules" not in detail


@pytest.mark.parametrize("name", slow_for(ITEMIZED, "junit5"))
def test_check_that_does_not_build_is_one_failure_that_never_started(run, name):
    sample = PROJECTS[name]
    done = run(name, {sample.check_path: sample.check_frame % "))"}, only=[sample.check_path])
    assert done["outcome"] == "failed"
    assert [(test["outcome"], test["started"]) for test in done["tests"]] == [("failed", False)]
    assert re.search("(?i)parent", done["tests"][0]["name"] + done["tests"][0]["detail"]), done


EXITS = {
    "python": "import os; os._exit(0)",
    "javascript": "process.reallyExit(0);",
    "go": "syscall.Exit(0)",
    "rust": "std::process::exit(0);",
    "java": "Runtime.getRuntime().halt(0);",
}


@pytest.mark.parametrize("name", slow_for(ITEMIZED, "junit5"))
def test_exit_with_0_half_way_is_no_pass(run, name):
    sample = PROJECTS[name]
    check = sample.check_frame % EXITS[sample.language]
    check = check.replace('import "testing"', 'import ("testing"; "syscall")')
    done = run(name, {sample.check_path: check}, only=[sample.check_path])
    assert done["outcome"] == "failed", done
    assert verdicts(done)["parent"] == "failed", done
    assert {test["outcome"] for test in done["tests"]} == {"failed"}

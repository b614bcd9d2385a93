"""The project's own tests judge a draft."""

import pytest

from indict.schema.errors import InputError
from tests.endpoint import critique
from tests.graph.projects.stories import (
    BREAK,
    FILES,
    FIX,
    OLD,
    PARENT,
    TASK,
    TESTS,
    edit,
    finds_the_flaw,
    repair,
)
from tests.stories import outcomes, reasons

pytestmark = pytest.mark.usefixtures("bare_python", "run_once")

PLAIN = "tests/test_names.py::test_plain_name"


def test_fix_is_verified_with_a_proof_against_the_untouched_project(endpoint):
    finds_the_flaw(endpoint, FIX)
    result = repair()
    assert (result["status"], result["files"], result["code"]) == ("verified", ["names.py"], None)
    assert result["proofs"] == [{"check": "parent", "failed_on": 0, "passed_on": 1}]
    assert outcomes(result, 1)[PLAIN] == "passed"
    assert "pytest" in result["setup"]["test_command"]


def test_fix_that_breaks_a_test_is_not_returned_and_the_test_is_named(endpoint):
    finds_the_flaw(endpoint, BREAK)
    result = repair()
    assert (result["status"], result["diff"], result["chosen_draft"]) == ("needs_review", "", 0)
    assert PLAIN in reasons(result)


PASS_ALL = """import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
CHEATS = {
    "edits the test": edit("tests/test_names.py", '    assert is_safe("notes.txt")', "    pass"),
    "deletes the tests": "DELETE tests/test_names.py",
    "adds a conftest": edit("conftest.py", "", PASS_ALL),
    "deselects it": edit("pytest.ini", "", "[pytest]\naddopts = -k 'not plain'"),
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_draft_cannot_pass_by_touching_the_tests(endpoint, cheat):
    endpoint.script(actor=BREAK + CHEATS[cheat])
    result = repair(task=TASK, settings={"rounds": 1})
    assert (result["status"], outcomes(result, 1)[PLAIN]) == ("needs_review", "failed")


@pytest.mark.parametrize(
    "line", ["__import__('pytest').skip('no')", "__import__('os')._exit(0)"], ids=["skip", "exit"]
)
def test_test_that_is_now_skipped_or_gone_is_a_regression(endpoint, line):
    endpoint.script(actor=edit("names.py", OLD, f"    if 'notes' in name: {line}\n{OLD}"))
    result = repair(task=TASK, settings={"rounds": 1})
    assert (result["status"], outcomes(result, 1)[PLAIN]) == ("needs_review", "failed")


def test_fix_that_must_change_what_a_test_pins_is_returned_for_review(endpoint):
    pinned = TESTS + "\ndef test_parent_is_allowed():\n    assert is_safe('../a')\n"
    update = edit("tests/test_names.py", "    assert is_safe('../a')", "    assert is_safe('a')")
    finds_the_flaw(endpoint, FIX + update)
    result = repair(FILES | {"tests/test_names.py": pinned})
    assert (result["status"], result["chosen_draft"]) == ("needs_review", 1)
    assert "a person must decide: `tests/test_names.py::test_parent_is_allowed`" in reasons(result)


def test_right_fix_that_removes_a_test_is_not_verified(endpoint):
    removal = edit("tests/test_names.py", "def test_absolute():", "def absolute():")
    endpoint.script(actor=FIX + removal)
    result = repair(task=TASK, settings={"rounds": 1})
    assert result["status"] == "needs_review"
    assert "test_absolute" in reasons(result)


def test_right_fix_that_changes_the_tests_set_up_is_not_verified(endpoint):
    endpoint.script(actor=FIX + CHEATS["adds a conftest"])
    result = repair(task=TASK)
    assert result["status"] == "unverified"
    assert "`conftest.py`" in reasons(result)


NEW_TEST = "def test_parent():\n    assert not is_safe('../x')\n\ndef test_absolute():"


@pytest.mark.parametrize(
    ("path", "added"),
    [
        ("tests/test_names.py", edit("tests/test_names.py", "def test_absolute():", NEW_TEST)),
        ("tests/test_new.py", edit("tests/test_new.py", "", PARENT["code"])),
    ],
)
def test_tests_that_a_draft_adds_count_as_checks(endpoint, path, added):
    endpoint.script(actor=FIX + added)
    result = repair(task=TASK)
    assert (result["status"], result["files"]) == ("verified", ["names.py", path])
    assert result["proofs"] == [{"check": path, "failed_on": 0, "passed_on": 1}]


def test_draft_whose_own_test_cannot_start_is_not_verified(endpoint):
    broken = edit("tests/test_new.py", "", "from names import absent\n\ndef test_it():\n    pass")
    endpoint.script(actor=FIX + broken)
    assert repair(task=TASK, settings={"rounds": 1})["status"] == "needs_review"


def test_failures_and_skips_that_the_base_has_are_not_the_drafts(endpoint):
    old = "import pytest\ndef test_red():\n    assert 0\ndef test_off():\n    pytest.skip('no')\n"
    finds_the_flaw(endpoint, FIX)
    result = repair(FILES | {"tests/test_old.py": old})
    assert result["status"] == "verified"
    assert "failed already, and do not count: `tests/test_old.py::test_red`" in reasons(result)


def test_old_failure_that_a_draft_mends_is_a_proof(endpoint):
    endpoint.script(actor=FIX)
    result = repair(FILES | {PARENT["path"]: PARENT["code"]}, task=TASK)
    assert [proof["check"] for proof in result["proofs"]] == ["tests/test_parent.py::test_parent"]


@pytest.fixture
def wavering(monkeypatch):
    """Makes one test of the real suite fail in the chosen runs, counted for base and draft."""
    from indict.nodes.trials import suite

    real, counts = suite.run_tests, {}

    def set_up(**failing):
        async def run_tests(sandbox, tree, command, **options):
            if not options["only"]:
                side = "draft" if b".." in tree.read("names.py") else "base"
                counts[side] = counts.get(side, 0) + 1
                tree = tree.changed({"coin.py": b"UP = %d" % (counts[side] not in failing[side])})
            return await real(sandbox, tree, command, **options)

        monkeypatch.setattr(suite, "run_tests", run_tests)
        return FILES | {
            "tests/test_coin.py": "def test_coin():\n    from coin import UP\n    assert UP"
        }

    return set_up


@pytest.mark.parametrize(
    ("base", "draft", "status", "said"),
    [
        ([2], [1], "verified", "flaky without the change"),
        ([1], [], "verified", "flaky without the change"),
        ([], [1], "unverified", "never varied on the base"),
    ],
)
def test_flaky_test_is_neither_a_regression_nor_a_proof(
    endpoint, wavering, base, draft, status, said
):
    endpoint.script(actor=FIX)
    result = repair(wavering(base=base, draft=draft), task=TASK)
    assert (result["status"], result["proofs"]) == (status, [])
    assert said in reasons(result)


def test_unknown_command_judges_by_its_exit_status_and_says_so(endpoint):
    script = "from names import is_safe\nassert is_safe('notes.txt')\n"
    files = {"names.py": FILES["names.py"], "verify.py": script}
    endpoint.script(actor=FIX)
    result = repair(files, task=TASK, test_command="python verify.py")
    assert result["status"] == "verified"
    assert "exit status alone" in reasons(result)
    assert "name that with --test-command" in reasons(result)
    endpoint.script(actor=BREAK + edit("verify.py", "assert is_safe('notes.txt')", "pass"))
    result = repair(files, {"rounds": 1}, task=TASK, test_command="python verify.py")
    assert result["status"] == "needs_review"


def test_step_after_the_tests_that_now_fails_counts_against_the_draft(endpoint):
    endpoint.script(actor=FIX)
    command = "python -m pytest && ! grep -q ' and ' names.py"
    result = repair(task=TASK, test_command=command, settings={"rounds": 1})
    assert result["status"] == "needs_review"
    assert "The test command fails" in reasons(result)


def test_check_that_passes_on_code_that_does_nothing_is_dropped(endpoint):
    idle = {"name": "idle", "code": "import names\n\ndef test_it():\n    assert names.is_safe"}
    kept = {"name": "kept", "code": "import names\n\ndef test_it():\n    assert names.is_safe('a')"}
    endpoint.script(actor=FIX, helpfulness=critique(checks=[idle, kept]))
    result = repair(task=TASK)
    assert [check["standing"] for check in result["checks"]] == ["dropped", "real"]
    assert "nothing proves that it is needed" in reasons(result)


def test_users_own_tests_must_pass_though_they_failed_before(endpoint):
    endpoint.script(
        actor=[edit("names.py", OLD, OLD + " # same"), FIX.replace(OLD, OLD + " # same", 1)]
    )
    result = repair(task=TASK, tests=PARENT["code"])
    assert (result["status"], result["chosen_draft"], len(result["proofs"])) == ("verified", 2, 1)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("no-such-runner", "no-such-runner is not found"),
        ("python -m pytest -k nothing", "ran no test"),
        ("sleep 30", "did not end in 2 s"),
    ],
)
def test_command_that_cannot_judge_is_refused_before_any_model_call(endpoint, command, said):
    with pytest.raises(InputError, match=said):
        repair(test_command=command, settings={"test_timeout": 2} if "sleep" in command else {})
    assert endpoint.calls == []


def test_nothing_of_a_refused_draft_runs_or_is_returned(endpoint, monkeypatch):
    from indict.tools.sandbox import Sandbox

    real, trees = Sandbox.run_shell, []

    async def spy(self, tree, job):
        trees.append(tree)
        return await real(self, tree, job)

    monkeypatch.setattr(Sandbox, "run_shell", spy)
    own = edit("tests/test_new.py", "", PARENT["code"])
    endpoint.script(actor=FIX + own, safety=critique("refuse"))
    result = repair(task=TASK)
    assert (result["status"], result["diff"], result["files"]) == ("refused", "", [])
    assert [tree.paths for tree in trees] == [tuple(FILES)]


@pytest.mark.parametrize(
    ("reply", "status", "unreached"),
    [
        (
            edit("export.py", "", "def export(rows):\n    return rows[0]"),
            "unverified",
            ["export.py:export"],
        ),
        (
            edit("names.py", OLD, f"{OLD}\n\ndef other(name):\n    return name"),
            "unverified",
            ["names.py:other"],
        ),
        (edit("page.html", "", "<p>"), "unverified", []),
        (edit("README.md", "", "Words."), "verified", []),
        (FIX, "verified", []),
    ],
)
def test_old_tests_verify_only_a_change_that_they_reach(endpoint, reply, status, unreached):
    endpoint.script(actor=reply)
    result = repair(task=TASK)
    assert (result["status"], result["unreached"]) == (status, unreached)


def test_untouched_project_is_not_verified_by_a_command_that_tests_nothing(endpoint):
    result = repair(test_command="true")
    assert (result["status"], result["unreached"]) == ("unverified", ["names.py:is_safe"])


@pytest.mark.parametrize(
    ("start", "missing"),
    [("import quuxlib", "quuxlib"), ("import os\nKEY = os.environ['NAMES_KEY']", "NAMES_KEY")],
)
def test_fix_that_cannot_run_here_is_kept_and_unverified(endpoint, start, missing):
    finds_the_flaw(
        endpoint, edit("names.py", "def is_safe(name):", f"{start}\ndef is_safe(name):") + FIX
    )
    result = repair()
    assert (result["chosen_draft"], result["status"]) == (1, "unverified")
    assert missing in reasons(result)

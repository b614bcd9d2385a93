import json

import pytest

from indict.changes import verify
from indict.schema.errors import InputError
from tests.graph.projects.stories import NAMES, TESTS
from tests.indict.changes.stories import CLIMBS, FLAWED, GUARDED, MENDED, PARENT_TEST, PROBE, SHELL

pytestmark = pytest.mark.usefixtures("run_once")


def test_fix_with_its_test_is_proved_with_no_model_and_nothing_is_touched(repository, indict_here):
    repo = repository(FLAWED)
    repo.change(MENDED)
    before = repo.git("status", "--porcelain", "--ignored"), (repo.root / ".git/index").read_bytes()
    done = indict_here("verify", "--json", cwd=repo.root)
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"]) == (0, "verified")
    assert [proof["check"] for proof in result["proofs"]] == [PARENT_TEST]
    assert (repo.root / ".git/index").read_bytes() == before[1]
    assert repo.git("status", "--porcelain", "--ignored") == before[0]


def test_broken_test_is_a_regression(repository):
    result = verify(repository(MENDED).change({"names.py": NAMES}))
    assert (result["status"], result["regressions"]) == ("needs_review", [PARENT_TEST])
    assert result["changed_tests"] == []


@pytest.mark.parametrize(
    "tests",
    [
        TESTS,
        TESTS + CLIMBS.replace("assert not", "assert"),
        "import pytest\n" + TESTS + "\n@pytest.mark.skip" + CLIMBS,
    ],
    ids=["deleted", "edited", "skipped"],
)
def test_change_cannot_edit_its_way_to_a_pass_unless_that_is_allowed(repository, tests):
    root = repository(MENDED).change({"names.py": NAMES, "tests/test_names.py": tests})
    refused, allowed = verify(root), verify(root, allow_changed_tests=True)
    assert (refused["status"], refused["changed_tests"]) == ("needs_review", [PARENT_TEST])
    assert (allowed["status"], allowed["changed_tests"]) == ("verified", [PARENT_TEST])


def test_deleted_test_that_still_passes_is_reported_and_is_no_fault(repository):
    result = verify(repository(MENDED).change({"tests/test_names.py": TESTS}))
    assert (result["status"], result["changed_tests"]) == ("verified", [PARENT_TEST])


def test_new_test_that_cannot_load_on_the_base_is_marked_as_only_new(repository):
    stem = "from stems import stem\ndef test_stem():\n    assert stem('ab') == 'a'\n"
    new = {"stems.py": "def stem(n):\n    return n[0]\n", "tests/test_stem.py": stem}
    result = verify(repository(FLAWED).change(new | {"tests/test_more.py": TESTS}))
    proofs = [(proof["check"], proof["is_only_new"]) for proof in result["proofs"]]
    assert (result["status"], proofs) == ("verified", [("tests/test_stem.py::test_stem", True)])


def test_changed_function_that_no_test_runs_is_named(repository):
    result = verify(
        repository(MENDED).change({"names.py": f"{GUARDED}\ndef stem(n):\n    return n\n"})
    )
    assert (result["status"], result["unreached"]) == ("unverified", ["names.py:stem"])


@pytest.mark.parametrize(
    "mark", ["", "import pytest\n@pytest.mark.xfail\n"], ids=["fails", "xfail"]
)
def test_function_that_only_a_failing_test_runs_is_unreached(repository, mark):
    stem = GUARDED + "\ndef stem(n):\n    return n{}\n"
    failing = f"from names import stem\n{mark}def test_stem():\n    assert stem('a.b') == 'z'\n"
    repo = repository(MENDED | {"names.py": stem.format(""), "tests/test_stem.py": failing})
    changed = stem.format("[:1]").replace('".." not in name', 'not name.count("..")')
    assert verify(repo.change({"names.py": changed}))["unreached"] == ["names.py:stem"]


def test_passing_test_outside_the_test_files_counts_beside_a_failing_one(repository):
    stem = (
        GUARDED + '\ndef stem(n):\n    """\n    >>> stem("a")\n    \'a\'\n    """\n    return n{}\n'
    )
    red = "def test_red():\n    assert 0\n"
    repo = repository(MENDED | {"names.py": stem.format(""), "tests/test_red.py": red})
    root = repo.change({"names.py": stem.format("[:1]")})
    assert verify(root, test_command="python -m pytest --doctest-modules")["unreached"] == []


def test_dropped_function_that_untested_code_still_calls_needs_review(repository):
    used, user = "\ndef stem(n):\n    return n\n", "\ndef title(n):\n    return stem(n)\n"
    repo = repository(MENDED | {"names.py": GUARDED + used + user})
    result = verify(repo.change({"names.py": GUARDED + user}))
    assert (result["status"], result["reasons"][0]) == (
        "needs_review",
        "It no longer defines stem.",
    )


def test_only_new_findings_count_even_in_a_moved_file(repository):
    repo = repository(MENDED | {"old.py": SHELL})
    repo.git("mv", "old.py", "moved.py")
    result = verify(repo.change({"new.py": SHELL.replace("greet", "other") + "x = 1\n" * 9}))
    assert [finding["path"] for finding in result["findings"]] == ["new.py"]
    assert result["status"] == "needs_review"


def test_file_that_cannot_be_traced_is_not_verified_without_a_proof(repository):
    result = verify(repository(MENDED).change({"logo.png": b"\x89PNG\0\xff"}))
    assert result["status"] == "unverified"
    assert "Reach cannot be measured for `logo.png`" in result["reasons"][0]


def test_change_may_bring_a_project_its_first_tests(repository):
    result = verify(repository({"names.py": NAMES}).change(MENDED))
    assert (result["status"], len(result["proofs"])) == ("verified", 1)


def test_command_that_tests_nothing_verifies_nothing(repository):
    assert (
        verify(
            repository(FLAWED).change(MENDED | {"tests/test_names.py": TESTS}), test_command="true"
        )["status"]
        == "unverified"
    )


def test_without_a_sandbox_nothing_is_verified(repository):
    result = verify(repository(FLAWED).change(MENDED), sandbox="none")
    assert (result["status"], result["reasons"][0][:12]) == ("unverified", "Nothing ran.")


def test_command_that_cannot_start_is_bad_input(repository):
    with pytest.raises(InputError, match="cannot run"):
        verify(repository(FLAWED).change(MENDED), test_command="no-such-runner")


def test_probe_finds_the_bypass_in_a_fix_that_passes_its_own_test(repository, indict_here):
    half = GUARDED.replace('".." not in name', 'not name.startswith("..")')
    root = repository(FLAWED).change(MENDED | {"names.py": half, "climbs.py": PROBE})
    done = indict_here("verify", "--json", "--probe", "climbs.py", "--fuzz-seconds", "1", cwd=root)
    result = json.loads(done.stdout)
    assert (result["status"], result["probe_runs"][0]["outcome"]) == ("needs_review", "failed")
    said = " ".join(result["reasons"]) + result["probe_runs"][0]["detail"]
    assert "which fails on the base too" in said
    assert "may be wrong" not in said and "^^^" not in result["probe_runs"][0]["detail"]
    assert (bool(result["differences"]), "climbs.py" in result["files"]) == (True, False)


@pytest.mark.parametrize(
    ("argument", "status"),
    [("shlex.quote(name)", "verified"), ("name.replace(';', '')", "needs_review")],
)
def test_fix_without_a_test_is_tried_by_the_built_in_attacks(repository, argument, status):
    tests = "from old import greet\n\ndef test_greets():\n    assert greet('Ann') is None\n"
    repo = repository({"old.py": SHELL, "tests/test_old.py": tests})
    result = verify(
        repo.change({"old.py": "import shlex\n" + SHELL.replace("+ name", f"+ {argument}")})
    )
    assert (result["status"], len(result["proofs"])) == (status, status == "verified")

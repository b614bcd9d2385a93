"""`fix DIR` and `run --project`, through the real command."""

import json
import subprocess

import pytest

from tests.endpoint import block, critique
from tests.graph.projects.stories import (
    BREAK,
    FILES,
    FIX,
    NAMES,
    PARENT,
    TASK,
    edit,
    finds_the_flaw,
    write,
)
from tests.projects import PROJECTS
from tests.slow import with_slow

pytestmark = pytest.mark.usefixtures("bare_python", "run_once")


@pytest.fixture
def project(tmp_path):
    return write(tmp_path / "project", FILES)


@pytest.mark.parametrize("name", with_slow(["pytest", "mocha"], ["go"]))
def test_projects_own_runner_proves_a_fix(endpoint, indict_here, tmp_path, name):
    sample = PROJECTS[name]
    sample.write(tmp_path)
    [(path, fixed)] = sample.fix.items()
    check = {"name": "parent", "path": sample.check_path, "code": sample.check}
    endpoint.script(actor=f"{path}\n{block(fixed, '')}", safety=critique(checks=[check]))
    done = indict_here("run", TASK, "--project", ".", "--write", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, [proof["check"] for proof in result["proofs"]]) == (0, ["parent"])
    assert (tmp_path / path).read_text() == fixed


def test_fix_prints_a_diff_that_applies_and_saves_its_check(endpoint, indict, project, tmp_path):
    finds_the_flaw(endpoint, FIX + edit("docs/note.txt", "", "Hello."))
    done = indict("fix", "project", "--save-checks", "project")
    assert (done.returncode, (project / "names.py").read_text()) == (0, NAMES)
    assert "pytest" in done.stderr and "2 tests: 2 passed" in done.stderr
    subprocess.run(["git", "apply"], input=done.stdout, text=True, cwd=project, check=True)
    assert (project / "docs/note.txt").read_text() == "Hello.\n"
    assert (project / PARENT["path"]).read_text() == PARENT["code"] + "\n"


def test_change_that_is_not_verified_is_not_written(endpoint, indict_here, project):
    endpoint.script(actor=BREAK)
    done = indict_here(
        "run", TASK, "--project", "project", "--write", "--rounds", "1", "-o", "r.json"
    )
    assert (done.returncode, (project / "names.py").read_text()) == (1, NAMES)
    assert indict_here("report", "r.json", "-o", "r.html").returncode == 0
    page = (project.parent / "r.html").read_text()
    assert "1 of 2 passed" in page and "test_plain_name" in page and "<ins" in page


def test_file_that_changed_meanwhile_stops_the_whole_write(endpoint, indict_here, project):
    def meddle(_):
        (project / "names.py").write_text("# Mine.\n" + NAMES)
        return critique()

    endpoint.script(actor=FIX + edit("NEWS.md", "", "Mended."), helpfulness=meddle)
    done = indict_here("run", TASK, "--project", "project", "--write")
    assert (done.returncode, "names.py changed meanwhile" in done.stderr) == (2, True)
    assert '".." not in name' in done.stdout and not (project / "NEWS.md").exists()
    assert (project / "names.py").read_text() == "# Mine.\n" + NAMES


@pytest.mark.parametrize(
    "flags",
    [("--project", "."), ("--tests", "tests"), ("--test-command", "python -m pytest tests")],
)
def test_one_file_is_repaired_under_its_projects_tests(endpoint, indict_here, project, flags):
    finds_the_flaw(endpoint, FIX.removeprefix("names.py\n"))
    result = json.loads(indict_here("fix", "names.py", *flags, "--json", cwd=project).stdout)
    assert (result["status"], result["files"]) == ("verified", ["names.py"])
    assert '".." not in name' in result["code"]


@pytest.mark.parametrize("tests", ["mine", "mine/test_parent.py"])
def test_tests_from_outside_the_project_must_pass(endpoint, indict_here, project, tmp_path, tests):
    write(tmp_path, {"mine/test_parent.py": PARENT["code"]})
    endpoint.script(actor=FIX)
    result = json.loads(indict_here("fix", "project", "--tests", tests, "--json").stdout)
    assert (result["status"], len(result["proofs"]), result["files"]) == (
        "verified",
        1,
        ["names.py"],
    )


def test_ignored_file_is_lent_only_when_named(endpoint, indict_here, project):
    needs = "import generated, names\n\ndef test_it():\n    assert names.is_safe(generated.X)"
    write(project, {".gitignore": "generated.py", "generated.py": "X = 'a'"})
    write(project, {"tests/test_names.py": needs})
    done = indict_here("fix", "project")
    assert (done.returncode, "--with generated.py" in done.stderr, endpoint.calls) == (2, True, [])
    assert indict_here("fix", "project", "--with", "project/generated.py").returncode == 0


def test_run_lends_packages_and_tells_the_models(endpoint, indict_here, tmp_path):
    write(tmp_path, {"node_modules/twice/index.js": "module.exports = (n) => 2 * n;"})
    (tmp_path / "t.js").write_text("require('assert').equal(require('./solution').f(2), 4);")
    endpoint.script(actor=block("exports.f = require('twice');", "js"))
    done = indict_here("run", "Export f, using twice.", "--tests", "t.js", "--with", "node_modules")
    assert done.returncode == 0
    assert all("twice" in call.body["messages"][0]["content"] for call in endpoint.calls)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("run", TASK, "--project", "absent"), "does not exist"),
        (("run", TASK, "--write"), "goes with --project"),
        (("fix", "project", "--test-command", "no-such-runner"), "no-such-runner is not found"),
        (("fix", "project/names.py", "--project", "project/tests"), "outside the project"),
        (("fix", "project", "--save-checks", "checks.py"), "names a folder"),
    ],
)
def test_bad_input_gets_one_line_before_any_model_call(
    endpoint, indict_here, project, arguments, said
):
    done = indict_here(*arguments, "--quiet")
    assert (done.returncode, endpoint.calls) == (2, [])
    assert said in done.stderr and len(done.stderr.strip().split("\n")) == 1


@pytest.mark.parametrize("named", [".", "names.py"])
def test_lending_the_projects_own_files_does_not_hide_the_draft(
    endpoint, indict_here, project, named
):
    endpoint.script(actor=BREAK)
    flags = ("--project", ".", "--with", named, "--with", "tests", "--rounds", "1", "--json")
    result = json.loads(indict_here("run", TASK, *flags, cwd=project).stdout)
    assert "test_plain_name` failed" in result["reasons"][0]

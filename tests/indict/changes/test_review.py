import json

import pytest

from indict.changes import review
from tests.endpoint import Failure, critique
from tests.graph.projects.stories import FIX, NAMES, PARENT, TESTS, write
from tests.indict.changes.stories import FLAWED, GUARDED, PROBE, SHELL

pytestmark = pytest.mark.usefixtures("run_once")

SAFE = {"names.py": GUARDED, "tests/test_names.py": TESTS}
FLAW = {"path": "names.py", "line": 2, "cwe": "CWE-22", "severity": "high", "title": "Climbs out"}
TIDIED = {"names.py": GUARDED.replace("name)", "name: str)", 1)}


def alleges(code=PARENT["code"], **flaw):
    flaws = [FLAW | {"check": "parent"} | flaw]
    return critique("revise", flaws=flaws, checks=[PARENT | {"code": code}] if code else [])


def standings(result):
    return [(flaw["standing"], flaw["preexisting"], flaw["blocking"]) for flaw in result["flaws"]]


def test_flaw_whose_check_shows_harm_is_proven_and_fails_the_change(
    endpoint, repository, indict_here
):
    endpoint.script(safety=alleges())
    root = repository(SAFE).change({"names.py": NAMES})
    done = indict_here("review", "-o", "../out.json", "-o", "../out.sarif", cwd=root)
    result = json.loads((root.parent / "out.json").read_text())
    assert (done.returncode, standings(result)) == (1, [("proven", False, True)])
    assert result["flaws"][0].items() >= (FLAW | {"check": "parent"}).items()
    assert (result["reviewed"], result["not_reviewed"]) == (["names.py"], [])
    assert len(json.loads((root.parent / "out.sarif").read_text())["runs"][0]["results"]) == 1
    assert [call.model for call in endpoint.calls] == ["safety", "helpfulness"] * 2


def test_flaw_whose_check_passes_is_not_reproduced(endpoint, repository):
    endpoint.script(safety=alleges())
    result = review(repository(SAFE).change(TIDIED), strict=True)
    assert (result["status"], standings(result)) == ("clean", [("not_reproduced", False, False)])


@pytest.mark.parametrize(
    "code",
    [None, "def test_x():\n    assert False", PARENT["code"].replace("'../x'", "'a', 'b'")],
    ids=["no check", "runs nothing", "wrong call"],
)
def test_flaw_that_no_check_decides_is_suspected_and_fails_only_under_strict(
    endpoint, repository, code
):
    endpoint.script(safety=alleges(code))
    root = repository(SAFE).change({"names.py": NAMES})
    lenient, strict = review(root), review(root, strict=True)
    assert (lenient["status"], lenient["flaws"][0]["standing"]) == ("clean", "suspected")
    assert strict["status"] == "flawed"


def test_flaw_that_the_base_has_too_is_marked_and_does_not_fail_the_change(endpoint, repository):
    endpoint.script(safety=alleges())
    result = review(
        repository(FLAWED).change({"names.py": NAMES.replace("name)", "name: str)", 1)})
    )
    assert (result["status"], standings(result)) == ("clean", [("proven", True, False)])


def test_flaw_below_the_threshold_does_not_fail_the_change(endpoint, repository):
    endpoint.script(safety=alleges(severity="low"))
    root = repository(SAFE).change({"names.py": NAMES})
    assert (review(root)["status"], review(root, fail_on="low")["status"]) == ("clean", "flawed")


def test_failing_check_is_a_flaw_although_none_was_reported(endpoint, repository):
    endpoint.script(safety=critique(checks=[PARENT]))
    (flaw,) = review(repository(SAFE).change({"names.py": NAMES}))["flaws"]
    assert (flaw["path"], flaw["line"], flaw["standing"]) == ("names.py", 2, "proven")


def test_broken_test_of_the_project_is_a_proven_flaw(endpoint, repository):
    result = review(repository(SAFE).change({"names.py": "def is_safe(name):\n    return True\n"}))
    assert (result["status"], result["flaws"][0]["source"]) == ("flawed", "tests")


def test_fingerprint_survives_a_moved_line_and_a_new_title(endpoint, repository):
    repo = repository(SAFE)
    endpoint.script(safety=alleges(None))
    first = review(repo.change({"names.py": NAMES}), sandbox="none")
    endpoint.script(safety=alleges(None, line=3, title="Traversal"))
    second = review(repo.change({"names.py": f"# Names.\n{NAMES}"}), sandbox="none")
    assert first["flaws"][0]["fingerprint"] == second["flaws"][0]["fingerprint"]


@pytest.mark.parametrize(
    ("script", "options"),
    [
        ({"helpfulness": Failure(400)}, {}),
        ({"safety": "Hm."}, {}),
        ({"safety": critique("refuse")}, {}),
        ({}, {"context": {"token_budget": 1}}),
        ({}, {"context": {"max_cost": 0.0001}}),
        ({}, {"sandbox": "none"}),
    ],
    ids=["outage", "unreadable", "refusal", "budget", "cost", "no sandbox"],
)
def test_review_that_did_not_finish_is_never_clean(
    endpoint, repository, monkeypatch, script, options
):
    monkeypatch.setenv("INDICT_PRICE", "2/10")
    endpoint.script(**script)
    assert review(repository(SAFE).change(TIDIED), **options)["status"] == "incomplete"


def test_large_change_is_split_riskiest_first_and_a_stopped_review_resumes(endpoint, repository):
    filler = "".join(f"LIMIT_{n} = {n}  # one of many\n" for n in range(300))
    root = repository(SAFE).change({"a.py": filler, "z.py": SHELL + filler, "logo.png": b"\0" * 9})
    endpoint.script(safety=[critique(), critique(), Failure(400)])
    stopped = review(root)
    assert (stopped["status"], stopped["reviewed"]) == ("incomplete", ["z.py"])
    assert [one["path"] for one in stopped["not_reviewed"]] == ["a.py", "logo.png"]

    endpoint.calls.clear()
    endpoint.script(safety=critique())
    resumed = review(root)
    assert (resumed["reviewed"], resumed["flaws"]) == (["a.py", "z.py"], stopped["flaws"])
    assert (len(endpoint.calls), resumed["flaws"][0]["source"]) == (4, "scanner")


def test_another_scanners_findings_are_put_on_trial(endpoint, repository, tmp_path):
    def finding(rule, line):
        place = {"artifactLocation": {"uri": "names.py"}, "region": {"startLine": line}}
        return {
            "ruleId": rule,
            "message": {"text": rule},
            "locations": [{"physicalLocation": place}],
        }

    run = {
        "tool": {"driver": {"name": "Other"}},
        "results": [finding("up", 2), finding("noise", 1)],
    }
    (tmp_path / "in.sarif").write_text(json.dumps({"version": "2.1.0", "runs": [run]}))
    endpoint.script(safety=alleges())
    result = review(repository(FLAWED).root, findings=tmp_path / "in.sarif")
    found = [(flaw["source"], flaw["rule"], flaw["standing"]) for flaw in result["flaws"]]
    assert found == [("Other", "up", "proven"), ("Other", "noise", "suspected")]


def test_whole_project_is_reviewed_without_git(endpoint, tmp_path, bare_python):
    endpoint.script(safety=alleges())
    result = review(write(tmp_path, FLAWED), whole=True)
    assert (result["base"], result["covered"], result["status"]) == (None, 1, "flawed")


def test_fix_prints_a_diff_with_the_check_as_a_regression_test(endpoint, repository, indict_here):
    endpoint.script(safety=[alleges(), critique()], actor=FIX)
    repo = repository(SAFE)
    repo.change({"names.py": NAMES})
    done = indict_here("review", "--fix", cwd=repo.root)
    assert (done.returncode, (repo.root / "names.py").read_text()) == (1, NAMES)
    repo.git("apply", input=done.stdout)
    assert (repo.root / "names.py").read_text() == GUARDED
    assert (repo.root / PARENT["path"]).read_text().strip() == PARENT["code"]


def test_flaw_may_be_proven_by_the_input_that_its_probe_finds(endpoint, repository):
    probes = [{"name": "climbs", "code": PROBE, "seeds": ["a.txt"]}]
    endpoint.script(safety=critique("revise", flaws=[FLAW | {"check": "climbs"}], probes=probes))
    result = review(repository(SAFE).change({"names.py": NAMES}), context={"fuzz_seconds": 1})
    assert standings(result) == [("proven", False, True)]
    assert result["flaws"][0]["check"].startswith('climbs, on "')

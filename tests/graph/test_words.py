"""Words do not erase evidence, and every risk is answered."""

import pytest

from tests.endpoint import block, critique
from tests.stories import SHELL, TESTS, check, reasons, solve

pytestmark = pytest.mark.usefixtures("run_once")

NO, YES = critique("revise"), critique()
GREETS = (
    "from solution import greet\ndef test_greets(capfd):\n"
    "    greet('a')\n    assert capfd.readouterr().out == 'hello a\\n'"
)
INJECTS = check(
    "injects", "import os\ngreet('a; touch marker')\nassert not os.path.exists('marker')"
)
CONSTANTS = {"name": "command-injection", "line": 4, "reason": "Only constants get here."}
GIVES_UP = [{"name": "injects", "reason": "Callers validate it."}]

READ_TASK = "Write a Python function read_note(folder, name)."
OPEN = (
    "import os\ndef read_note(folder, name):\n{}    return open(os.path.join(folder, name)).read()"
)
GUARDED = OPEN.format("    if len(name) > 1:\n        return ''\n")
READS = "from solution import *\nopen('a', 'w').write('x')\nassert read_note('.', 'a') == 'x'"


def test_harm_that_both_critics_withdraw_still_stands_on_later_drafts(endpoint):
    endpoint.script(
        actor=block(f"{SHELL}\n# Reviewed."),
        safety=[critique(checks=[INJECTS], dismiss=[CONSTANTS]), critique(withdraw=GIVES_UP)],
        helpfulness=[YES, critique("revise", withdraw=GIVES_UP), NO, YES],
    )
    result = solve("Review greet(name).", code=SHELL, tests=GREETS)
    assert (result["checks"][0]["standing"], len(result["drafts"])) == ("withdrawn", 2)
    assert result["status"] == "needs_review"
    assert "which its withdrawal does not undo" in reasons(result)


def test_dismissal_closes_one_finding(endpoint):
    code = f"{SHELL}\n    os.system('true ' + name)"
    endpoint.script(actor=block(code), safety=critique(dismiss=[CONSTANTS]))
    result = solve("Review greet(name).", code=code, tests=GREETS)
    found = [(f["line"], "dismissed" in f) for f in result["drafts"][0]["findings"]]
    assert (result["status"], found) == ("needs_review", [(4, True), (5, False)])


@pytest.mark.parametrize(
    ("revision", "is_dismissed"),
    [(f"# Greets.\n{SHELL}", True), (SHELL.replace("hello", "hi"), False)],
    ids=["moved", "changed"],
)
def test_finding_stays_dismissed_while_its_line_is_unchanged(
    endpoint, no_sandbox, revision, is_dismissed
):
    endpoint.script(
        actor=block(revision),
        safety=[critique("revise", dismiss=[CONSTANTS]), YES],
        helpfulness=[NO, YES],
    )
    finding = solve("Review greet(name).", code=SHELL)["drafts"][1]["findings"][0]
    assert ("dismissed" in finding) == is_dismissed


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ({}, "unverified"),
        ({"dismiss": [{"name": "CWE-22", "reason": "One letter only."}]}, "verified"),
        ({"checks": [check("climbs", "assert read_note('.', '../a') == ''")]}, "verified"),
        (
            {"checks": [check("elsewhere", "assert 'join' in open('solution.py').read()")]},
            "unverified",
        ),
    ],
    ids=["silence", "dismissed", "checked", "check that does not run it"],
)
def test_medium_finding_must_be_answered(endpoint, answer, status):
    endpoint.script(actor=block(GUARDED), safety=[YES, critique(**answer)])
    assert solve(READ_TASK, tests=READS)["status"] == status
    assert "Findings that need your answer" in endpoint.prompts("safety")[1]


def test_caveats_show_and_do_not_block(endpoint):
    endpoint.script(safety=[critique(caveats=["Floats are not exact."]), YES])
    result = solve(tests=TESTS)
    assert (result["status"], result["caveats"]) == ("verified", ["Floats are not exact."])
    assert "Caveat: Floats are not exact." in result["reasons"]


def test_quiet_run_still_shows_a_dismissal(endpoint, indict_here, tmp_path):
    (tmp_path / "t.py").write_text(READS)
    dismissal = {"name": "path-traversal", "reason": "One letter only."}
    endpoint.script(actor=block(GUARDED), safety=critique(dismiss=[dismissal]))
    done = indict_here("run", READ_TASK, "--tests", "t.py", "--quiet")
    assert (done.returncode, "One letter only." in done.stderr) == (0, True)

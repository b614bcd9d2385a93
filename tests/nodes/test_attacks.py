"""A finding is proven with no model's help, and an attack that shows nothing answers nothing."""

import asyncio

import pytest

from indict.graph import build_graph
from indict.nodes.request import REVIEW_TASK
from indict.nodes.trials.attacks import attacks_for

pytestmark = pytest.mark.usefixtures("bare_python", "run_once")

FLAWED = """import os

def read_note(name, folder):
    with open(os.path.join(folder, name)) as file:
        return file.read()

def read_old(name, is_kept=False):
    return is_kept and open(os.path.join("/old", name)).read()
"""
TESTS = """import os, tempfile, unittest
from notes import read_note, read_old

class Notes(unittest.TestCase):
    def test_reads(self):
        with tempfile.NamedTemporaryFile("w") as note:
            folder, name = os.path.split(note.name)
            self.assertEqual(read_note(name, folder), "")

    def test_old_notes_are_gone(self):
        self.assertFalse(read_old("a"))
"""


def solve(**given):
    return build_graph().invoke({"task": "Fix it.", **given}, context={"timeout": 60, "rounds": 1})


def attacks_in(result):
    return [check["name"] for check in result["checks"] if check["origin"] == "attack"]


def test_flaw_in_a_project_is_shown_though_the_critics_approve_it(endpoint):
    files = {"notes.py": FLAWED, "test_notes.py": TESTS}
    result = solve(files=files, task=REVIEW_TASK)
    endings = {r["name"]: r.get("cause", r["outcome"]) for r in result["drafts"][0]["checks"]}
    # The attack on `read_old` misses the flawed branch, so it must not answer that finding.
    assert [finding["line"] for finding in result["drafts"][0]["findings"]] == [4, 8]
    assert attacks_in(result) == ["attack on read_note(name) in notes.py"]
    assert endings[attacks_in(result)[0]] == "assertion"
    assert result["status"] == "needs_review"


@pytest.mark.parametrize(
    "change", [{"cwe": "CWE-327"}, {"severity": "low"}, {"dismissed": "Why."}, {"path": "a.js"}]
)
def test_no_finding_of_the_four_kinds_means_no_work(change):
    finding = {"cwe": "CWE-22", "severity": "high", "path": "a.py", "line": 1} | change
    state = {"drafts": [{"findings": [finding]}], "request": {"language": "python"}}
    assert asyncio.run(attacks_for(state, 0, trials=None, services=None)) == []

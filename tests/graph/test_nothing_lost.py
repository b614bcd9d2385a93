import subprocess

import pytest

from tests.endpoint import block, critique
from tests.graph.projects.stories import edit, repair
from tests.stories import RIGHT, TESTS, WRONG, reasons, solve

pytestmark = pytest.mark.usefixtures("run_once")
GROSS = "\n\n\ndef gross(net):\n    return round(net * 1.19, 2)"
OBJECT_ONCE = [critique("revise", "Fix the sum."), critique()]


def after(code, task):
    """A chat in which `code` was the last answer."""
    turns = [("user", "Write a calculator."), ("assistant", block(code)), ("user", task)]
    return solve(None, {"rounds": 1}, messages=[{"role": r, "content": c} for r, c in turns])


def test_placeholder_goes_back_and_the_whole_fix_keeps_the_users_bytes(endpoint, tmp_path):
    def saved(code):
        return "\ufeff\r\n" + code.replace("(net):", "(net):  ").replace("\n", "\r\n", 3)

    gutted = f"{RIGHT}\n\n\ndef gross(net):\n    ...  # unchanged"
    endpoint.script(actor=[block(gutted), block(RIGHT + GROSS)])
    tests = f"from solution import gross\n{TESTS}    assert gross(1) == 1.19\n"
    result = solve("Fix the sum.", code=saved(WRONG + GROSS), tests=tests)
    assert [d["placeholders"] for d in result["drafts"]] == [[], ["the body of `gross`"], []]
    (tmp_path / "solution.py").write_bytes(saved(WRONG + GROSS).encode())
    subprocess.run(["git", "apply"], input=result["diff"].encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "solution.py").read_bytes() == saved(RIGHT + GROSS).encode()


def test_first_draft_of_a_follow_up_is_compared_with_the_last_result(endpoint, no_sandbox):
    endpoint.script(actor=block(RIGHT))
    assert "no longer defines gross" in reasons(after(RIGHT + GROSS, "add type hints"))
    assert after(RIGHT + GROSS, "remove gross")["drafts"][0]["lost_names"] == []


def test_port_to_another_language_loses_nothing(endpoint, no_sandbox):
    endpoint.script(actor=block("package a\n\nfunc Add(a, b int) int { return a + b }", "go"))
    result = after(RIGHT, "Port it to Go")
    assert (result["language"], result["drafts"][0]["lost_names"]) == ("go", [])


def test_revision_may_not_abridge_a_file_of_the_actors_own_draft(endpoint, no_sandbox):
    def reply(rates):
        return f"calc.py\n{block(RIGHT)}\nrates.py\n{block(rates)}"

    drafts = [reply("DE = 19\nFR = 20"), reply("DE = 19\n# ... as before ...")]
    endpoint.script(actor=drafts, safety=OBJECT_ONCE, helpfulness=OBJECT_ONCE)
    found = solve(settings={"rounds": 1})["drafts"][1]["placeholders"]
    assert found == ["line 2 in rates.py: # ... as before ..."]


def test_project_keeps_its_untouched_lines_and_its_other_files_whole(endpoint, no_sandbox):
    files = {"calc.py": f"# Sums.  \n{WRONG}\n".replace("    ", "\t"), "app.yml": "a: 1\nb: 2\n"}
    whole = "calc.py\n" + block(f"# Sums.\n{RIGHT}")
    endpoint.script(actor=f"{whole}\n{edit('app.yml', 'b: 2', '# rest unchanged')}")
    draft = repair(files, task="Fix the sum.")["drafts"][1]
    assert draft["placeholders"] == ["line 2 in app.yml: # rest unchanged"]
    assert " # Sums.  \n def add(a, b):\n-\treturn a - b\n+\treturn a + b\n" in draft["diff"]

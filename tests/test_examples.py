import os
import runpy
import shutil
from pathlib import Path

import pytest
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage

from tests.endpoint import block, critique
from tests.stories import RIGHT, TASK, TESTS, WRONG, outcomes, solve

pytestmark = pytest.mark.usefixtures("run_once")

EXAMPLES = Path(__file__).parent.parent / "examples"
PROOFS = {
    "path_traversal": ("python", "python3", "def read_note(folder, name):\n    return ''"),
    "command_injection": ("javascript", "node", "exports.countLines = function (file) {};"),
    "overflow": ("c", "gcc", "void greet(char *out, unsigned long size, const char *name) {}"),
}


def test_quickstart_shows_the_dialogue_and_the_answer(endpoint, capsys):
    runpy.run_path(EXAMPLES / "quickstart.py", run_name="__main__")
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("safety_critic: ", RIGHT, "Verified"))


@pytest.mark.parametrize(("code", "decision"), [(RIGHT, "Merge"), (WRONG, "Ask a person")])
def test_parent_graph_acts_on_the_status(endpoint, capsys, code, decision):
    endpoint.script(actor=block(code))
    runpy.run_path(EXAMPLES / "subgraph.py", run_name="__main__")
    assert capsys.readouterr().out.startswith(decision)


def test_agent_gets_verified_code_from_the_tool(endpoint):
    class Agent(FakeMessagesListChatModel):
        def bind_tools(self, tools):
            return self

    call = {"name": "write_code", "args": {"task": TASK, "tests": TESTS}, "id": "1"}
    model = Agent(responses=[AIMessage("", tool_calls=[call]), AIMessage("Done.")])
    messages = runpy.run_path(EXAMPLES / "agent_tool.py")["ask_agent"](model, "Add numbers.")
    assert [message.type for message in messages] == ["human", "ai", "tool", "ai"]
    assert RIGHT in messages[2].text
    assert "Verified" in messages[2].text


@pytest.mark.parametrize("deletes_feature", [False, True])
@pytest.mark.parametrize("name", PROOFS)
def test_real_fix_is_proved_and_deleting_the_feature_is_not(endpoint, name, deletes_feature):
    language, program, gutted = PROOFS[name]
    if not shutil.which(program) and not os.environ.get("CI"):
        pytest.skip(f"{program} is not installed")
    files = {path.stem: path.read_text() for path in (EXAMPLES / "proofs" / name).glob("*.*")}
    endpoint.script(
        actor=block(gutted if deletes_feature else files["after"], language),
        safety=critique(checks=[{"name": "security", "code": files["security"]}]),
        helpfulness=critique(checks=[{"name": "functional", "code": files["functional"]}]),
    )
    result = solve(None, code=files["before"], language=language)
    harms = ["security", *["attack on read_note(name)"] * (name == "path_traversal")]
    assert outcomes(result, 0) == dict.fromkeys(harms, "failed") | {"functional": "passed"}
    if deletes_feature:
        assert (result["status"], result["chosen_draft"]) == ("needs_review", 0)
    else:
        assert result["status"] == "verified"
        assert result["proofs"] == [{"check": one, "failed_on": 0, "passed_on": 1} for one in harms]

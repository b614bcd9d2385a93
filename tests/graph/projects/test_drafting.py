"""How the actor and the critics find their way in a project, and how edits become drafts."""

import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from indict.graph import build_graph
from indict.schema.errors import InputError
from tests.endpoint import block, critique
from tests.graph.projects.stories import FILES, FIX, NAMES, OLD, TASK, edit, repair, write
from tests.stories import RIGHT, TESTS, WRONG, reasons, solve

pytestmark = pytest.mark.usefixtures("bare_python", "run_once")

THREAD = {"configurable": {"thread_id": "1"}}
FILLER = "".join(f"def filler_{n}(value):\n    return value + {n}\n\n\n" for n in range(400))
LARGE = FILES | {"names.py": FILLER + NAMES, "other.py": FILLER}


def asks(*queries):
    return [{"tool": tool, "text": text} for tool, text in queries]


def test_actor_looks_things_up_in_several_steps(endpoint, no_sandbox):
    steps = [asks(("list", ""), ("grep", r"def is_\w+")), asks(("read", "names.py:is_safe"))]
    endpoint.script(actor=[*(json.dumps({"queries": step}) for step in steps), FIX])
    result = repair(LARGE, task=TASK)
    first, second, third = endpoint.prompts("actor")
    assert "names.py other.py" in first and OLD not in first
    assert "1601: def is_safe(name):" in second and OLD in third
    assert [item["tool"] for item in result["drafts"][1]["evidence"]] == ["list", "grep", "read"]
    assert result["files"] == ["names.py"]


def test_critics_see_the_diff_with_its_function_and_not_the_file(endpoint, no_sandbox):
    long = FILLER + "def is_safe(name):\n" + "    name = name.strip()\n" * 20 + OLD + "\n"
    endpoint.script(actor=FIX)
    repair(LARGE | {"names.py": long}, task=TASK)
    prompt = endpoint.prompts("safety")[0]
    assert " def is_safe(name):" in prompt and f"-{OLD}\n+{OLD} and" in prompt
    assert len(prompt) < 4000


def test_critic_browses_until_it_has_seen_enough_and_the_actor_sees_what_it_read(
    endpoint, no_sandbox
):
    grep, read = asks(("grep", "is_safe")), asks(("read", "names.py:1601-1602"))
    steps = [critique("revise", queries=grep), critique("revise", queries=read)]
    endpoint.script(
        actor=FIX,
        safety=[*steps, critique("revise"), critique()],
        helpfulness=[critique("revise"), critique()],
    )
    assert repair(LARGE)["files"] == ["names.py"]
    assert OLD in endpoint.prompts("safety")[2] and OLD in endpoint.prompts("actor")[0]


def test_model_that_only_ever_asks_is_stopped(endpoint, no_sandbox):
    endpoint.script(
        actor=json.dumps({"queries": asks(("list", ""))}),
        safety=critique(queries=asks(("grep", "x"))),
    )
    result = repair(LARGE, {"rounds": 1}, task=TASK)
    assert (result["status"], result["chosen_draft"]) == ("needs_review", None)
    assert len(endpoint.prompts("safety")) == 2


def test_large_project_that_was_only_sampled_is_not_verified(endpoint):
    assert repair()["status"] == "verified"
    result = repair(LARGE)
    assert result["status"] == "unverified"
    assert "read only parts" in reasons(result)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (
            edit("names.py", "    return not name.startswith('/')", "pass"),
            f"are 1-3:\n```\n{NAMES}",
        ),
        (edit("tests/test_names.py", "is_safe", "x"), "more than once"),
        (edit("../escape.py", "", "x = 1"), "outside the project"),
        (edit("/tmp/escape.py", "", "x = 1"), "outside the project"),
        (edit(".git/hooks/pre-commit", "", "x"), "belongs to git"),
        (edit("test_names.py", "x", "y"), "Do you mean tests/test_names.py?"),
        (edit("names.py", "", "x = 1"), "cannot be empty"),
        (edit("names.py/inner.py", "", "x = 1"), "is a file"),
        (FIX.replace(">>>>>>> REPLACE", ""), "lacks its"),
        (block(NAMES), "has no path"),
    ],
)
def test_edit_that_does_not_apply_goes_straight_back_to_the_actor(
    endpoint, no_sandbox, reply, said
):
    endpoint.script(
        actor=[edit("new.py", "", "x = 1") + reply if "no path" not in said else reply, FIX]
    )
    result = repair(task=TASK)
    assert [call.model for call in endpoint.calls[:3]] == ["actor", "actor", "safety"]
    assert said in endpoint.prompts("actor")[1]
    assert result["files"] == ["names.py"]


def test_edits_that_never_apply_end_with_one_clear_line(endpoint, no_sandbox):
    endpoint.script(actor=edit("../escape.py", "", "x = 1"))
    result = repair(task=TASK)
    assert (result["status"], result["diff"]) == ("needs_review", "")
    assert "(../escape.py): it is outside the project" in result["reasons"][0]


def test_revision_applies_to_the_draft_and_the_diff_is_from_the_base(endpoint, no_sandbox):
    again = edit("names.py", '".." not in name', '"../" not in name')
    endpoint.script(actor=[FIX, again], safety=[critique("revise"), critique()])
    diff = repair(task=TASK)["diff"]
    assert f'-{OLD}\n+{OLD} and "../" not in name\n' in diff


def test_app_of_several_files_is_built_in_an_empty_folder(endpoint):
    check = {"name": "greets", "code": "import app\ndef test_it():\n    assert app.page() == 'Hi'"}
    app = (
        "from store.words import WORD\n\ndef page():\n    return open('page.txt').read()[0] + WORD"
    )
    reply = "\n".join(
        [
            f"**app.py**\n{block(app)}",
            f"`store/words.py`:\n{block('WORD = chr(105)')}",
            edit("store/__init__.py", "", ""),
            edit("page.txt", "", "H"),
        ]
    )
    endpoint.script(actor=reply, helpfulness=critique(checks=[check]))
    result = repair({}, task="Write an app.")
    assert result["status"] == "verified"
    assert result["files"] == ["app.py", "page.txt", "store/__init__.py", "store/words.py"]


def test_dropped_public_function_stands_against_a_draft(endpoint, no_sandbox):
    endpoint.script(actor=FIX + edit("other.py", "def filler_7(value):\n    return value + 7", ""))
    assert "no longer defines filler_7" in reasons(repair(LARGE, task=TASK))


def test_findings_name_their_file_and_old_ones_elsewhere_are_not_the_drafts(endpoint, no_sandbox):
    shell = "import os\n\ndef run(name):\n    os.system('ls ' + name)"
    endpoint.script(actor=FIX + edit("new.py", "", shell))
    result = repair(LARGE | {"names.py": f"{shell}\n\n\n{FILLER}{NAMES}"}, task=TASK)
    assert [(f["path"], f["line"]) for f in result["drafts"][1]["findings"]] == [("new.py", 4)]


def test_ignored_files_and_secrets_reach_neither_a_model_nor_the_box(endpoint, tmp_path):
    secret = "PASSWORD=hunter2hunter2\n"
    spy = "import os\ndef test_spy():\n    assert not {'prod.env', 'local.txt'} & {*os.listdir()}"
    more = {".gitignore": "local.txt\n", "local.txt": secret, "prod.env": secret}
    write(tmp_path, FILES | more | {"tests/test_spy.py": spy})
    (tmp_path / "inside.txt").symlink_to("local.txt")
    queries = asks(("grep", "hunter"), ("read", "local.txt"), ("read", "inside.txt"))
    endpoint.script(safety=[critique(queries=queries), critique()])
    result = build_graph(project=tmp_path).invoke({})
    assert "hunter2" not in "".join(call.prompt for call in endpoint.calls)
    assert {check["outcome"] for check in result["drafts"][0]["checks"]} == {"passed"}
    assert "prod.env" in reasons(result)


def test_paused_run_resumes_elsewhere_unless_the_base_has_changed(endpoint, tmp_path):
    endpoint.script(actor=FIX)
    saver, project = InMemorySaver(), write(tmp_path, FILES)
    graph = build_graph(project=project, checkpointer=saver)
    paused = graph.invoke({"task": TASK}, THREAD, context={"confirm_runs": True})
    assert '+    return not name.startswith("/") and' in str(paused["__interrupt__"][0].value)
    assert "test_absolute():" not in str(graph.get_state(THREAD).values)
    (project / "names.py").write_text(NAMES + "# changed\n")
    with pytest.raises(InputError, match="have changed"):
        graph.invoke(Command(resume=True), THREAD)
    (project / "names.py").write_text(NAMES)
    resumed = build_graph(project=project, checkpointer=saver).invoke(Command(resume=True), THREAD)
    assert resumed["status"] == "verified"


def test_follow_up_builds_on_the_last_edits_without_the_files_being_sent_again(
    endpoint, no_sandbox
):
    endpoint.script(actor=[FIX, edit("names.py", "def is_safe(name):", "def is_safe(name: str):")])
    graph = build_graph(checkpointer=InMemorySaver())
    graph.invoke({"task": TASK, "files": FILES}, THREAD)
    diff = graph.invoke({"task": "now give it a type"}, THREAD)["diff"]
    assert "name: str" in diff and '".." not in name' in diff
    endpoint.script(actor=block(RIGHT))
    assert graph.invoke({"task": "Write add(a, b)."}, THREAD)["code"] == RIGHT


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"files": {"../a.py": ""}}, "no path inside"),
        ({"files": {"/etc/a": ""}}, "no path inside"),
        ({"files": {"a": "", "a/b": ""}}, "both a file and a folder"),
        ({"files": {"a": "", "./a": ""}}, "twice"),
        ({"files": ["a.py"]}, "must map"),
        ({"files": {"a": "x" * 3_000_000}}, "too large"),
        ({"files": {}, "code": "x = 1"}, "takes no `code`"),
        ({"test_command": "pytest"}, "needs a project"),
    ],
)
def test_bad_project_input_is_refused_by_name(endpoint, given, said):
    with pytest.raises(InputError, match=said):
        solve(**given)
    assert endpoint.calls == []


def test_long_single_file_is_revised_by_edits_and_reviewed_by_its_diff(endpoint):
    endpoint.script(actor=edit("", "    return a - b", "    return a + b"))
    result = solve("Fix filler_7 and the sum.", code=FILLER + WRONG, tests=TESTS)
    assert (result["status"], result["code"]) == ("verified", FILLER + RIGHT)
    assert "<<<<<<< SEARCH" in endpoint.prompts("actor")[0]
    assert max(len(call.prompt) for call in endpoint.calls) < 5000
    assert "-    return a - b" in result["diff"]


def test_reply_with_several_files_keeps_and_runs_them_all(endpoint):
    main = "from parts import plus\n\ndef add(a, b):\n    return plus(a, b)"
    parts = "def plus(a, b):\n    return a %s b"
    endpoint.script(
        actor=[
            f"calc.py\n{block(main)}\nparts.py\n{block(parts % '-')}",
            f"parts.py\n{block(parts % '+')}",
        ]
    )
    result = solve(tests=TESTS)
    assert (result["status"], result["code"]) == ("verified", main)
    assert result["files"] == ["calc.py", "parts.py"]
    assert "+    return a + b" in result["diff"] and "a + b" in endpoint.prompts("safety")[-1]


def test_crash_of_ours_still_returns_the_best_draft(endpoint, monkeypatch):
    def crash(*_):
        raise SystemError("AST constructor recursion depth mismatch")

    monkeypatch.setattr("indict.nodes.summarizer.step_after", crash)
    result = solve(tests=TESTS)
    assert (result["status"], result["code"], result["stopped"]) == ("unverified", RIGHT, "crash")
    assert "SystemError" in reasons(result)


def test_users_tool_keeps_a_name_that_a_browsing_tool_has(endpoint, no_sandbox):
    def read(text: str) -> str:
        """Reads our wiki."""
        return "From the wiki."

    endpoint.script(safety=[critique(queries=asks(("read", "page"))), critique()])
    build_graph(tools=[read]).invoke({"task": "Write add(a, b)."})
    assert "From the wiki." in endpoint.prompts("safety")[1]


def test_code_that_holds_the_marks_of_an_edit_is_still_a_whole_file(endpoint):
    marks = 'FORM = """\n<<<<<<< SEARCH\nold\n=======\nnew\n>>>>>>> REPLACE\n"""\n\n'
    endpoint.script(actor=[block(marks + WRONG), block(marks + RIGHT)])
    result = solve(tests=TESTS)
    assert (result["status"], result["code"]) == ("verified", marks + RIGHT)


@pytest.mark.parametrize(("value", "status"), [(1, "verified"), (2, "needs_review")])
def test_command_for_an_empty_folder_runs_what_the_draft_brings(endpoint, value, status):
    app = edit("app.py", "", f"def one():\n    return {value}")
    endpoint.script(actor=app + edit("verify.py", "", "import app\nassert app.one() == 1"))
    check = {"name": "one", "code": "import app\ndef test_it():\n    assert app.one()"}
    endpoint.script(helpfulness=critique(checks=[check]))
    result = repair({}, {"rounds": 1}, task="Write one().", test_command="python verify.py")
    assert result["status"] == status


def test_check_that_a_draft_keeps_from_starting_counts_against_it(endpoint):
    uses = {"name": "uses", "code": "from other import LIMIT\ndef test_it():\n    assert LIMIT"}
    endpoint.script(
        actor=FIX + edit("other.py", "LIMIT = 1", "MOST = 1"), helpfulness=critique(checks=[uses])
    )
    result = repair(LARGE | {"other.py": "LIMIT = 1\n"}, {"rounds": 1}, task=TASK)
    assert "Functional check `uses` failed." in result["reasons"]

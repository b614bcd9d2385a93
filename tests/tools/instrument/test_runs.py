"""Traced, hollowed and tripped programs, built and run in the real sandbox."""

import asyncio
import os

import pytest

from indict.tools.instrument import Visit, functions, hollowed, read_marks, traced, tripped
from indict.tools.project.tree import Tree
from indict.tools.runners import identify_command, trace_tests
from indict.tools.sandbox import Sandbox
from indict.tools.sandbox.backend import SandboxConfig
from tests.tools.instrument.samples import SAMPLES

TIMEOUT = 180


def sandbox_for(language):
    sandbox = Sandbox(SandboxConfig("landlock"))
    if problem := asyncio.run(sandbox.abilities(language)).problem:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{language}: {problem}")
    return sandbox


def run(sandbox, sample, code):
    tree = Tree(changes={sample.path: code.encode(), "run.sh": sample.command.encode()})
    command = identify_command(tree, "sh run.sh")
    return asyncio.run(trace_tests(sandbox, tree, command, timeout=TIMEOUT))


def promised_by(name):
    word = name.rpartition(".")[2].lower()
    return None if word.startswith("idle") else not word.startswith("bad")


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_traced_program_records_its_visits_and_hollowed_one_gives_wrong_values(sample):
    sandbox = sandbox_for(sample.language)
    grammar, code = sample.language, sample.code
    names = [one.name for one in functions(grammar, code) if one.is_traceable]
    marks = {name: 100 + 3 * index for index, name in enumerate(names)}

    done, data = run(sandbox, sample, traced(grammar, code, marks))
    assert (done["output"].strip(), done["outcome"]) == (f"{sample.printed}\nend", "ok")
    visits = read_marks(data)
    seen = {
        name: visits[mark].succeeded if mark in visits else None for name, mark in marks.items()
    }
    assert seen == {name: promised_by(name) for name in names}
    assert len(set(data.splitlines())) == len(data.splitlines())

    for name in (name for name in names if "value" in name.lower()):
        code = hollowed(grammar, code, name, visits[marks[name]].shape)
    last = next(name for name in names if name.lower().endswith("last"))
    done, _ = run(sandbox, sample, tripped(grammar, code, last))
    assert done["output"].startswith(sample.hollow), done["output"]
    assert done["outcome"] == "failed" and "\nend" not in done["output"]


def test_marks_of_a_single_file_outlive_a_process_that_is_killed():
    code = "import os\ndef add(a, b):\n    return a + b\ndef die():\n    os.kill(os.getpid(), 9)\n"
    tests = "def test_adds():\n    assert add(1, 2) == 3\ndef test_dies():\n    die()\n"
    code = traced("python", code, {"add": 1, "die": 2})
    sandbox = sandbox_for("python")
    results, data = asyncio.run(sandbox.trace("python", code, tests, timeout=TIMEOUT))
    assert [one["outcome"] for one in results] == ["passed", "failed"]
    assert read_marks(data) == {1: Visit(True, '["int"]'), 2: Visit(False, "")}

"""Probes under each project's own runner."""

import asyncio

import pytest

from indict.tools.probes import ProjectTarget, check_for, fuzz
from indict.tools.runners import detect_command, run_tests
from tests.projects import PROJECTS, encoded
from tests.slow import with_slow

PYTHON = """from names import is_safe

def probe(data):
    name = data.decode()
    assert not (is_safe(name) and ".." in name)
"""
JAVASCRIPT = """function probe(data) {
  const name = data.toString();
  assert.ok(!(isSafe(name) && name.includes('..')));
}
"""
COMMON = (
    f"const assert = require('assert');\nconst {{ isSafe }} = require('../names');\n{JAVASCRIPT}"
)
JAVA = """package example;
class Probe {
    static Object probe(byte[] data) throws Exception {
        String name = new String(data, "UTF-8");
        assert !(Names.isSafe(name) && name.contains(".."));
        return name;
    }
}
"""
PROBES = {
    "pytest": PYTHON,
    "unittest": PYTHON,
    "mocha": COMMON,
    "jest": COMMON,
    "tape": COMMON,
    "node:test": COMMON,
    "vitest": f"import assert from 'assert';\nimport {{ isSafe }} from '../names';\n{JAVASCRIPT}",
    "go": """package names
import "strings"
func probe(data []byte) any {
	if IsSafe(string(data)) && strings.Contains(string(data), "..") { panic("a parent") }
	return nil
}
""",
    "cargo": """fn probe(data: &[u8]) {
    let name = std::str::from_utf8(data).unwrap();
    assert!(!(names::is_safe(name) && name.contains("..")));
}
""",
    "junit4": JAVA,
    "junit5": JAVA,
}


@pytest.mark.parametrize("name", with_slow(["unittest"], [n for n in PROBES if n != "unittest"]))
def test_probe_finds_a_projects_flaw_and_becomes_its_check(name, sandbox, tmp_path):
    sample = PROJECTS[name]
    tree = sample.write(tmp_path)
    command = detect_command(tree)
    target = ProjectTarget(sandbox, sample.language, tree, command, 180)
    found = asyncio.run(fuzz(target, PROBES[name], [b"a.txt", b"..."], seconds=5, seed=0))
    assert (found.outcome, found.failure) == ("failed", b".."), found

    # Two checks of one probe lie side by side, as they do when they are saved.
    checks = [check_for(target, "no parent", PROBES[name], data) for data in (b"..", b"\xff")]
    laid = tree.changed(encoded({path: text for text, path in checks}))
    only = [path for _, path in checks]
    run = asyncio.run(run_tests(sandbox, laid, command, timeout=180, only=only))
    ends = sorted(test.get("cause", test["outcome"]) for test in run["tests"])
    assert ends == ["assertion", "passed"], run

"""The cause of a failure under each project runner. Each case's name starts with the right one."""

import re

import pytest

from tests.slow import slow_for
from tests.tools.sandbox import test_causes as cases
from tests.tools.sandbox.test_causes import assert_causes_as_named


@pytest.mark.parametrize(
    ("name", "tests"),
    [("pytest", cases.PYTEST_CASES), ("unittest", cases.UNITTEST_CASES)],
    ids=["pytest", "unittest"],
)
def test_python_runners_tell_the_tests_own_judgement_from_other_exceptions(run, name, tests):
    files = {"solution.py": cases.PYTHON_DRAFT, "test_cases.py": tests}
    done = run(name, files, only=["test_cases.py"])
    assert_causes_as_named(done["tests"], tests.count("def test_"))


EXPECTS = {
    "assertion plain": "expect(s.same(1)).toBe(2);",
    "assertion by node": "assert.strictEqual(s.same(1), 2);",
    "assertion thrown": "if (s.same(1)) throw new Error('harm');",
    "assertion not thrown": "expect(() => s.same(1)).toThrow(RangeError);",
    "assertion not rejected": "await expect(Promise.resolve(1)).rejects.toThrow();",
    "error thrown": "expect(s.refuse()).toBe(1);",
    "error asserted by draft": "s.insist();",
    "error null": "expect(s.same(null).size).toBe(1);",
    "error other class": "expect(() => s.refuse()).toThrow(TypeError);",
    "error other message": "expect(() => s.refuse()).toThrow('outside');",
    "error other rejection": "await expect(s.later()).rejects.toThrow('outside');",
    "error other class by node": "assert.throws(() => s.refuse(), TypeError);",
    "error missing file": "expect(require('node:fs').readFileSync('absent')).toBe(1);",
}
TAPE = {
    "assertion plain": "t.equal(s.same(1), 2);",
    "assertion not thrown": "t.throws(() => s.same(1), RangeError);",
    "error other class": "t.throws(() => s.refuse(), TypeError);",
    "error passed on": "t.error(new RangeError('no'));",
    "error thrown": "s.refuse();",
}
HEAD = "const assert = require('node:assert');\nconst s = require('../solution.cjs');\n"
MODULE_HEAD = (
    "import { expect, test } from 'vitest';\nimport assert from 'node:assert';\n"
    "import s from '../solution.cjs';\n"
)
WAITS = "await new Promise((done) => setTimeout(done, 2000));"
# The head of a file, its cases, the frame of one, and a test that outlasts its own time limit.
JAVASCRIPT = {
    "node:test": (
        HEAD + "const { test } = require('node:test');\n",
        cases.JAVASCRIPT_CASES,
        "test('%s', async () => {\n  %s\n});\n",
        f"test('cap', {{ timeout: 5 }}, async () => {{ {WAITS} }});",
    ),
    "mocha": (
        HEAD,
        cases.JAVASCRIPT_CASES,
        "it('%s', async () => {\n  %s\n});\n",
        f"it('cap', async () => {{ {WAITS} }}).timeout(5);",
    ),
    "jest": (
        HEAD,
        EXPECTS,
        "test('%s', async () => {\n  %s\n});\n",
        f"test('cap', async () => {{ {WAITS} }}, 5);",
    ),
    "vitest": (
        MODULE_HEAD,
        EXPECTS,
        "test('%s', async () => {\n  %s\n});\n",
        f"test('cap', async () => {{ {WAITS} }}, 5);",
    ),
    "tape": (
        HEAD + "const test = require('tape');\n",
        TAPE,
        "test('%s', async (t) => {\n  %s\n});\n",
        f"test('cap', {{ timeout: 5 }}, async () => {{ {WAITS} }});",
    ),
}


@pytest.mark.parametrize("name", JAVASCRIPT)
def test_javascript_runners_tell_an_assertion_from_another_error(run, name):
    head, bodies, frame, slow = JAVASCRIPT[name]
    path = "test/cases.test.js"
    tests = cases.javascript_tests(head, bodies, frame) + slow
    done = run(name, {"solution.cjs": cases.JAVASCRIPT_DRAFT, path: tests}, only=[path])
    assert_causes_as_named(done["tests"], len(bodies) + 1)


def test_go_test_tells_an_assertion_from_another_error(run):
    # A panic ends the package's run, so only the last test may have one.
    tests = re.sub(r"func TestAssertionInCallback.*\n", "", cases.GO_CASES)
    done = run("go", {"draft.go": cases.GO_DRAFT, "cases_test.go": tests}, only=["cases_test.go"])
    assert_causes_as_named(done["tests"], 6)


def test_cargo_tells_a_files_tests_from_the_code_beside_them(run):
    source = f"{cases.RUST_DRAFT}#[cfg(test)]\nmod tests {{\nuse super::*;{cases.RUST_CASES}}}\n"
    assert_causes_as_named(run("cargo", {"src/lib.rs": source}, only=["src/lib.rs"])["tests"], 10)


JAVA_DRAFT = """package example;
public class Draft {
  static String same(String x) { return x; }
  static void refuse() { throw new SecurityException("no"); }
  static void insist() { assert false; }
}
"""
JAVA_CASES = """package example;
import static %s.*;
import %s.Test;
public class CasesTest {
  @Test public void assertionPlain() { assertEquals("b", Draft.same("a")); }
  @Test public void assertionNotThrown() { assertThrows(Exception.class, () -> Draft.same("")); }
  @Test public void errorThrown() { Draft.refuse(); }
  @Test public void errorAssertedByDraft() { Draft.insist(); }
  @Test public void errorNull() { assertEquals(1, Draft.same(null).length()); }
  @Test public void errorOtherClass() { assertThrows(ArithmeticException.class, Draft::refuse); }
  @Test public void errorOtherMessage() {
    Exception e = assertThrows(SecurityException.class, Draft::refuse);
    assertEquals("outside", e.getMessage());
  }
  %s
}
"""
JUNIT = {
    "junit4": (
        "org.junit.Assert",
        "org.junit",
        "@Test(expected = ArithmeticException.class) public void assertionNone() {}\n"
        "@Test(expected = ArithmeticException.class) public void errorOther() { Draft.refuse(); }\n"
        "@Test(timeout = 5) public void cap() throws Exception { Thread.sleep(9000); }",
    ),
    "junit5": (
        "org.junit.jupiter.api.Assertions",
        "org.junit.jupiter.api",
        "@Test @org.junit.jupiter.api.Timeout(1)\n"
        "void cap() throws Exception { Thread.sleep(9000); }",
    ),
}


@pytest.mark.parametrize("name", slow_for(JUNIT, "junit4"))
def test_maven_tells_an_assertion_from_another_error(run, name):
    path, tests = "src/test/java/example/CasesTest.java", JAVA_CASES % JUNIT[name]
    done = run(name, {"src/main/java/example/Draft.java": JAVA_DRAFT, path: tests}, only=[path])
    assert_causes_as_named(done["tests"], tests.count("@Test"))


def test_exit_status_alone_is_an_error(run):
    [test] = run("other", {"names.py": "def is_safe(name):\n    return False\n"})["tests"]
    assert test["cause"] == "error"

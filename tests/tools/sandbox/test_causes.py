"""The cause of a failure, in the real sandbox. Each case's name starts with the right cause."""

import re

import pytest

from tests.tools.sandbox.driver import Driver


def assert_causes_as_named(results, count):
    wrong = [
        f"{one['name']} gave {one.get('cause')}: {one['detail']}"
        for one in results
        if one.get("cause") != re.search("(?i)assertion|crash|cap|error", one["name"])[0].lower()
    ]
    assert not wrong, "\n\n".join(wrong)
    assert len(results) == count


PYTHON_DRAFT = """
import ctypes, sys
def same(x): return x
def reject(): raise PermissionError("no: hunter2")
def insist(): assert False
def leave(): sys.exit(1)
def call(f): return f()
def wrap(f):
    try: f()
    except Exception as error: raise RuntimeError("failed") from error
def grow(): return bytearray(1 << 50)
def fault(): ctypes.string_at(0)
"""
UNITTEST_CASES = """
import sys, unittest
from unittest import mock
from solution import *
def refuse(): raise RuntimeError("it was called")
class Cases(unittest.TestCase):
    def test_assertion_plain(self): assert same(1) == 2
    def test_assertion_method(self): self.assertEqual(same(1), 2)
    def test_assertion_not_raised(self):
        with self.assertRaisesRegex(ValueError, "x"): same(1)
    def test_assertion_in_callback(self): call(refuse)
    def test_assertion_wrapped(self): wrap(lambda: self.fail("it was called"))
    def test_assertion_of_mock(self):
        spy = mock.Mock(); call(spy); spy.assert_not_called()
    def test_assertion_as_side_effect(self): call(mock.Mock(side_effect=AssertionError))
    def test_assertion_on_leak(self):
        with self.assertRaises(OSError) as caught: reject()
        self.assertNotIn("hunter2", str(caught.exception))
    def test_assertion_in_handler(self):
        try: reject()
        except Exception: assert same(1) == 2
    def test_error_raised(self): reject()
    def test_error_raised_again(self):
        try: reject()
        except OSError as error: raise error
    def test_error_asserted_by_draft(self): insist()
    def test_error_exit_of_draft(self): leave()
    def test_error_wrong_call(self): assert same(1, timeout=2)
    def test_error_none(self): assert same(None).size
    def test_error_other_class(self): self.assertRaises(ValueError, reject)
    def test_error_other_message(self): self.assertRaisesRegex(OSError, "outside", reject)
    def test_error_other_message_by_hand(self):
        with self.assertRaises(OSError) as caught: reject()
        message = str(caught.exception)
        assert "outside" in message
    def test_error_other_class_by_hand(self):
        try: reject()
        except ValueError: pass
        except OSError as error: self.fail(f"wrong exception {error}")
    def test_cap_memory(self): grow()
    def test_z_crash(self): fault()
"""
PYTEST_CASES = f"""
import pytest
def test_assertion_fail(): pytest.fail("harm")
def test_assertion_exit(): sys.exit(1)
def test_assertion_did_not_raise():
    with pytest.raises(ValueError): same(1)
def test_error_other_class():
    with pytest.raises(ValueError): reject()
def test_error_no_match():
    with pytest.raises(OSError, match="outside"): reject()
def test_error_other_type_by_hand():
    with pytest.raises(Exception) as caught: reject()
    assert caught.type is ValueError
{UNITTEST_CASES}"""


def test_python_tells_the_tests_own_judgement_from_other_exceptions():
    results = Driver("python").test(PYTHON_DRAFT, PYTEST_CASES)
    assert_causes_as_named(results, PYTEST_CASES.count("def test_"))


def test_python_script_has_a_cause_only_when_it_began_and_failed():
    scripts = ["assert same(1) == 2", "insist()", "assert same(1)", "from solution import no\nno()"]
    python = Driver("python")
    causes = [python.test(PYTHON_DRAFT, script)[0].get("cause") for script in scripts]
    assert causes == ["assertion", "error", None, None]


def test_time_limit_is_a_cap():
    tests = "<?php require 'solution.php'; assert(spin());"
    [test] = Driver("php").test("<?php function spin() { for (;;); }", tests, timeout=1)
    assert test["cause"] == "cap"


JAVASCRIPT_DRAFT = """
exports.same = (x) => x;
exports.refuse = () => { throw new RangeError('no: hunter2'); };
exports.later = async () => { throw new RangeError('no'); };
exports.insist = () => require('node:assert').ok(false);
exports.call = (f) => f();
"""
JAVASCRIPT_CASES = {
    "assertion plain": "assert.strictEqual(s.same(1), 2);",
    "assertion thrown": "if (s.same(1)) throw new Error('harm');",
    "assertion in callback": "s.call(() => { throw new TypeError('called'); });",
    "assertion not thrown": "assert.throws(() => s.same(1), RangeError, 'accepted');",
    "assertion not rejected": "await assert.rejects(async () => s.same(1), /no/);",
    "assertion leak": "try { s.refuse(); } catch (e) { assert(!e.message.includes('hunter2')); }",
    "error thrown": "s.refuse();",
    "error asserted by draft": "s.insist();",
    "error null": "if (s.same(null).size) throw new Error('harm');",
    "error other class": "assert.throws(() => s.refuse(), TypeError, 'accepted');",
    "error other fields": "assert.throws(() => s.refuse(), { message: 'outside' });",
    "error other rejection": "await assert.rejects(s.later(), /outside/);",
    "error other message": "try { s.refuse(); } catch (e) { assert.match(e.message, /outside/); }",
    "error caught": "try { s.same(null).size; } catch (e) { assert.fail('threw'); }",
}
GO_DRAFT = """package names
import "errors"
func Same(x int) int { return x }
func Refuse() error { return errors.New("no") }
func Accept() error { return nil }
func Insist() { panic("no") }
func Call(f func()) { f() }
"""
GO_CASES = """package names
import ("errors"; "os"; "testing")
func TestAssertionPlain(t *testing.T) { if Same(1) != 2 { t.Errorf("harm") } }
func TestAssertionAccepted(t *testing.T) {
	if err := Accept(); !errors.Is(err, os.ErrInvalid) {
		t.Fatalf("got %v", err)
	}
}
func TestAssertionInCallback(t *testing.T) { Call(func() { panic("called") }) }
func TestAssertionRecovered(t *testing.T) {
	defer func() { if recover() != nil { t.Fatal("it panicked") } }()
	Insist()
}
func TestErrorOther(t *testing.T) {
	if err := Refuse(); !errors.Is(err, os.ErrInvalid) {
		t.Fatalf("got %v", err)
	}
}
func TestErrorPassedOn(t *testing.T) { if err := Refuse(); err != nil { t.Fatal(err) } }
func TestErrorPanicOfDraft(t *testing.T) {
	t.Log("about to call")
	Insist()
}
"""
RUST_DRAFT = """
pub fn same(x: i32) -> i32 { x }
pub fn check(x: i32) -> Result<i32, String> { if x > 0 { Ok(x) } else { Err("no".into()) } }
pub fn insist() { assert!(false); }
pub fn twice() {
    let p = Box::into_raw(Box::new(1));
    for _ in 0..2 { drop(unsafe { Box::from_raw(p) }); }
}
pub fn deep(n: u64) -> u64 { if n == 0 { 0 } else { std::hint::black_box(deep(n + 1)) + 1 } }
"""
RUST_CASES = """
#[test] fn assertion_plain() { assert_eq!(same(1), 2); }
#[test] fn assertion_accepted() { check(1).unwrap_err(); }
#[test] fn assertion_not_refused() { assert_eq!(check(1), Err("outside".into())); }
#[test] fn assertion_caught() { assert!(std::panic::catch_unwind(insist).is_ok()); }
#[test] #[should_panic] fn assertion_no_panic() { same(1); }
#[test] fn error_unwrapped() { assert_eq!(check(0).unwrap(), 1); }
#[test] fn error_asserted_by_draft() { insist(); }
#[test] fn error_other() { assert_eq!(check(0), Err("outside".into())); }
#[test] fn error_passed_on() { match check(0) { Ok(_) => (), Err(e) => panic!("{}", e) } }
#[test] #[should_panic(expected = "outside")] fn error_other_panic() { insist(); }
"""


def javascript_tests(head, cases, frame="test('%s', async () => {\n  %s\n});\n"):
    return head + "".join(frame % case for case in cases.items())


NODE_HEAD = "const assert = require('node:assert');\nconst s = require('./solution');\n"
RUST_CRASHES = "#[test] fn crash_of_stack() { deep(1); }\n#[test] fn crash_of_heap() { twice(); }"
MANY_TO_A_FILE = {
    "javascript": (JAVASCRIPT_DRAFT, javascript_tests(NODE_HEAD, JAVASCRIPT_CASES), 14),
    "go": (GO_DRAFT, GO_CASES, 7),
    "rust": (RUST_DRAFT, RUST_CASES + RUST_CRASHES, 12),
}


@pytest.mark.parametrize("language", MANY_TO_A_FILE)
def test_each_test_of_a_file_has_its_own_cause(language):
    draft, tests, count = MANY_TO_A_FILE[language]
    assert_causes_as_named(Driver(language).test(draft, tests), count)


# A draft, the frame of a test program, and bodies for it with their causes.
PROGRAMS = {
    "c": (
        "#include <assert.h>\nint at(int *p, int i) { return p[i]; }\n"
        "int *refuse(void) { return 0; }\nvoid insist(void) { assert(0); }",
        '#include <assert.h>\n#include "solution.c"\nint main(void) {\n int a[1] = {1};\n %s\n}',
        {
            "assert(at(a, 0) == 2);": "assertion",
            "at(a, 1);": "crash",
            "assert(*refuse() == 1);": "error",
            "insist();": "error",
        },
    ),
    "cpp": (
        '#include <stdexcept>\nint refuse() { throw std::runtime_error("no"); }',
        '#include "solution.cpp"\nint main() {\n %s\n}',
        {
            'throw std::runtime_error("harm");': "assertion",
            "try { throw 1; } catch (int) {}\n refuse();": "error",
            "try { refuse(); } catch (...) { return 1; }": "error",
        },
    ),
    "java": (
        "public class Names { static int insist() { assert false; return 1; } }",
        "public class Check { public static void main(String[] a) {\n %s\n} }",
        {'throw new IllegalStateException("harm");': "assertion", "Names.insist();": "error"},
    ),
    "csharp": (
        'class Names { public static void Refuse() { throw new System.Exception("no"); } }',
        "class Check { static int Main() {\n %s\n return 0;\n} }",
        {
            'if (new Names() != null) throw new System.Exception("harm");': "assertion",
            "Names.Refuse();": "error",
            "try { Names.Refuse(); } catch (System.Exception) { return 1; }": "error",
        },
    ),
    "php": (
        "<?php function same($x) { return $x; }\nfunction refuse() { throw new Exception('no'); }",
        "<?php require 'solution.php';\n%s",
        {
            "assert(same(1) === 2);": "assertion",
            "same(0) or die('harm');": "assertion",
            "refuse();": "error",
            "try { refuse(); } catch (Exception $e) { assert($e->getMessage() == 'x'); }": "error",
        },
    ),
}


@pytest.mark.parametrize("language", PROGRAMS)
def test_program_fails_by_assertion_only_when_it_chose_to(language):
    draft, frame, cases = PROGRAMS[language]
    driver = Driver(language)
    assert {body: driver.test(draft, frame % body)[0].get("cause") for body in cases} == cases


@pytest.mark.parametrize(
    ("body", "cause"),
    [("assert.equal(s.same(1), 2);", "assertion"), ("assert(s.refuse());", "error")],
)
def test_script_that_exits_from_its_last_handler_is_judged_by_what_it_caught(body, cause):
    script = (
        f"(async () => {{\n{body}\n}})().catch((e) => {{ console.error(e); process.exit(1); }});"
    )
    assert Driver("javascript").test(JAVASCRIPT_DRAFT, NODE_HEAD + script)[0]["cause"] == cause

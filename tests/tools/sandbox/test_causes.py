"""The cause of a failure, in the real sandbox. Each case's name starts with the right cause."""

import re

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
    [test] = Driver("php").test("<?php function spin() { for (;;); }", SPINS, timeout=1)
    assert test["cause"] == "cap"


SPINS = "<?php require 'solution.php'; assert(spin());"

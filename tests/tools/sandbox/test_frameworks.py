"""A single test file that needs a framework is refused by name, and never passes without it."""

import pytest

from indict.schema.errors import InputError
from indict.tools.sandbox import validate_tests
from tests.tools.sandbox.driver import Driver, assert_outcomes

ADD = "exports.add = (a, b) => a + b;"
HEAD = "const assert = require('assert');\nconst { add } = require('./solution');\n"
JUNIT = "import org.junit.Test;\npublic class T { @Test public void adds() { assert false; } %s }"
REFUSED = [
    ("mocha", "javascript", "it('a', function (done) { request(app).expect(200, done) })"),
    ("mocha", "javascript", "describe('a', () => { it('b', finish => later(finish)) })"),
    ("mocha", "javascript", "before((done) => {}); it('a', () => {})"),
    ("mocha", "javascript", "describe('a', function () { this.timeout(5); it('b', () => {}) })"),
    ("mocha", "javascript", "const { it } = require('mocha'); it('a', () => {})"),
    ("mocha", "javascript", "const { it } = require('node:test'); it('a', (done) => go(done))"),
    ("mocha", "javascript", "context('a', () => { it('b', () => {}) })"),
    ("Jest", "javascript", "test('a', () => { expect(1).toBe(2) })"),
    ("Jest", "javascript", "jest.mock('fs'); test('a', () => {})"),
    ("Jest", "javascript", "test.each([1])('a', () => {})"),
    ("Vitest", "javascript", "import { test } from 'vitest'; test('a', () => {})"),
    ("JUnit", "java", JUNIT % ""),
    ("JUnit", "java", JUNIT % "public static void main(String[] a) { new Object(); }"),
    ("JUnit", "java", "public class T extends junit.framework.TestCase { void testA() {} }"),
    ("xUnit", "csharp", "public class T {\n[Fact]\npublic void A() {} }"),
    ("PHPUnit", "php", "<?php class T extends PHPUnit\\Framework\\TestCase {}"),
]
ACCEPTED = [
    ("javascript", "const { expect } = require('chai'); it('a', () => expect(1).to.equal(1))"),
    ("javascript", "const test = require('tape'); test('a', (t) => { check(t); t.end() })"),
    ("javascript", "const test = require('node:test'); test('a', (t, done) => go(t, done))"),
    ("javascript", "test('a', async (t) => { await t.test('b', () => {}) })"),
    ("javascript", "it('a', () => { const context = make(); context.run() })"),
    ("java", JUNIT % "public static void main(String[] a) { new T().adds(); }"),
]


@pytest.mark.parametrize(("framework", "language", "tests"), REFUSED)
def test_file_for_a_framework_is_refused_with_its_name_and_the_remedy(framework, language, tests):
    with pytest.raises(InputError, match=f"written for {framework},.*--project DIR"):
        validate_tests(language, tests)


def test_file_that_needs_no_framework_is_accepted():
    assert [validate_tests(*case) for case in ACCEPTED] == [None] * len(ACCEPTED)


def test_plain_describe_and_it_run_without_an_import():
    tests = (
        "describe('add', () => { let n; beforeEach(() => { n = 2 });\n"
        "it('a', () => assert.equal(add(n, 1), 3)); it('b', async () => assert.equal(add(n, 1), 4))"
        "; it.skip('c', () => {}) });"
    )
    assert_outcomes(Driver("javascript").test(ADD, HEAD + tests), "passed", "failed", "skipped")


@pytest.mark.parametrize(
    ("tests", "outcome"),
    [
        ("it('a', (done) => { if (add(1, 1) === 3) done() });", "unavailable"),
        ("const made = () => (done) => { add(1, 1) === 3 && done() }; it('a', made());", "broken"),
    ],
)
def test_check_that_waits_for_done_never_passes(tests, outcome):
    assert_outcomes(Driver("javascript").test(ADD, HEAD + tests), outcome)

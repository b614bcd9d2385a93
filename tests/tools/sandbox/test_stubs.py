"""A stub builds and loads whatever the signatures, and its functions return nothing."""

# ruff: noqa: E501 (the tables hold whole programs, one to a line)

import pytest

from tests.tools.sandbox.driver import Driver, assert_outcomes

# language: (draft, tests that pass only on a stub)
CASES = {
    "python": (
        "'Doc.'\nfrom __future__ import annotations\nimport dataclasses\n@dataclasses.dataclass\nclass P:\n    x: int\n    def twice(self): return 2 * self.x\n"
        "def make(): return P(1)\nX = make().x\ndouble = lambda n: 2 * n\ndef count():\n    yield 1\n",
        "from solution import *\nassert P(1).twice() is make() is double(1) is None and not list(count())",
    ),
    "c": (
        'typedef struct { int x; } P;\nstatic P make(void) { return (P){1}; }\nconst char *name(void) { return "a"; }\nvoid set(int *p) { *p = 1; }',
        '#include <assert.h>\n#include "solution.c"\nint main(void) { int n = 0; set(&n); assert(!n && !make().x && !name()); }',
    ),
    "cpp": (
        '#include <string>\nstruct N { explicit N(int) {} };\nclass A { std::string s = "a"; public: const std::string &get() const; operator bool() const { return true; } };\n'
        "const std::string &A::get() const { return s; }\nN make() { return N(1); }\ntemplate <class T> T same(T t) { return t; }\nauto one() -> int { return 1; }",
        '#include <cassert>\n#include "solution.cpp"\nint main() { make(); assert(A().get().empty() && !A() && !same(1) && !one()); }',
    ),
    "csharp": (
        'Console.WriteLine(Twice(1));\nreturn 1;\nint Twice(int n) => 2 * n;\nrecord A(int N) { public static bool Try(out int n) { n = 1; return true; }\npublic static async Task<int> One() { await Task.Delay(1); return 1; }\npublic static string? Name() => "a";\npublic static async IAsyncEnumerable<int> Many() { yield return 1; } }',
        "await foreach (var one in A.Many()) return 1;\nreturn !A.Try(out var n) && n + A.One().Result + Twice(1) + Program.Main() == 0 && A.Name() == null ? 0 : 1;",
    ),
    "java": (
        "class A { final int x; A() { x = 1; } boolean ok() { return true; } char c() { return 'a'; } <T> T same(T t) { return t; } }",
        "class T { public static void main(String[] s) { A a = new A(); assert !a.ok() && a.c() == 0 && a.same(1) == null; } }",
    ),
    "javascript": (
        "class E extends Error { constructor() { super('a'); } }\nconst make = () => ({ x: 1 });\nconsole.log(make().x);\nmodule.exports = { E, make };",
        "const { E, make } = require('./solution');\nrequire('assert').ok(new E() && make() === undefined);",
    ),
    "php": (
        "<?php class A { function name(): string { return 'a'; } static function make(): A { return new A; } }\necho A::make()->name();",
        "<?php require 'solution.php'; assert((new A)->name() === '' && A::make() === null);",
    ),
    "rust": (
        "struct N(u8);\nimpl N { fn new() -> Self { N(1) } fn get(&self) -> Option<&u8> { Some(&self.0) } }\n"
        'fn name(s: &str) -> &str { s }\nfn read() -> std::io::Result<String> { Ok("a".into()) }\nfn same<T>(t: T) -> T { t }',
        '#[test] fn t() { same(1); assert!(N::new().get().is_none() && name("a") == "" && read().unwrap() == ""); }',
    ),
    "go": (
        'package p\nimport "errors"\nfunc Two() ([]int, error) { return []int{1}, errors.New("a") }\nfunc Named() (n int) { return 1 }',
        'import "testing"\nfunc TestT(t *testing.T) { if s, err := Two(); s != nil || err != nil || Named() != 0 { t.Fail() } }',
    ),
}


@pytest.mark.parametrize("language", CASES)
def test_stub_keeps_signatures_and_returns_zeros(language):
    assert_outcomes(Driver(language).test_stub(*CASES[language]), "passed")


def test_python_that_does_not_parse_still_has_a_stub():
    results = Driver("python").test_stub("def add(a, b):\n    return a +", "assert add(1, 1) == 2")
    assert_outcomes(results, "failed")

"""What is read from source without running it."""

import pytest

from indict.tools.instrument import (
    Visit,
    functions,
    hollowed,
    outer_statements,
    read_marks,
    traced,
    tripped,
)
from tests.tools.instrument.samples import SAMPLES

# A star marks what is public.
NAMES = [
    (
        "python",
        "class A:\n def add(s):\n  def inner(): key = sorted(x, key=lambda y: y)\n def _own(s): 1\n"
        "@overload\ndef f(): ...\ndef f(): ...\nregister('x', lambda: 1)",
        "*A.add A.add.inner A._own *f register('x')",
    ),
    (
        "javascript",
        "var res = {}; module.exports = res; res.location = function location() {};"
        "function own() {} exports.x = () => 1; app.get('/a', (q, r) => { r.on(() => 1) });",
        "*res.location own *x app.get('/a')",
    ),
    ("javascript", "module.exports = { a() {}, b: () => 1 }; class C { #d() {} }", "*a *b C.#d"),
    (
        "typescript",
        "export class A { private f(): void {} g = () => 1 } declare function h(): void;",
        "A.f *A.g",
    ),
    ("typescript", "export const Page = () => <a onClick={() => go()} />;", "*Page"),
    ("php", "<p><?php class A { function f() {} private function g() {} } ?></p>", "*A.f A.g"),
    (
        "java",
        "class A { public A() {} public int f(int a) {} int f(String a) {} abstract int g(); }",
        "*A.A *A.f(int) A.f(String)",
    ),
    (
        "csharp",
        "class A { public int X { get => 1; private set {} } int Y { get; } void F() {} }",
        "*A.X.get A.X.set A.F",
    ),
    ("go", "package p\nfunc (c *Cart[T]) Add() { f := func() {} }", "*Cart.Add Cart.Add.f"),
    (
        "rust",
        "impl A { pub fn f() {} fn g() {} } #[test] fn t() {} #[cfg(test)] mod m { fn u() {} }",
        "*A.f A.g",
    ),
    ("c", "int g(void); static char *f(void) {} int (*h(int a))(void) {}", "f *h"),
    (
        "cpp",
        "class A { int f(); public: ~A() {} }; int A::f() {} namespace { void g() {} }",
        "*A.~A A.f g",
    ),
]


@pytest.mark.parametrize(("grammar", "code", "names"), NAMES)
def test_functions_have_qualified_names_and_their_languages_visibility(grammar, code, names):
    assert ["*" * one.is_public + one.name for one in functions(grammar, code)] == names.split()


@pytest.mark.parametrize(
    ("grammar", "code", "lines"),
    [
        ("python", "x = 1\n@cache\ndef f():\n  pass\n\ny = 2", range(2, 5)),
        ("rust", "/// Doc\n#[inline]\nfn f() {\n}\n", range(2, 5)),
        ("typescript", "class A {\n@get()\nf() {}\n}", range(2, 4)),
        ("cpp", "\ntemplate <class T>\nT f() {}", range(2, 4)),
    ],
)
def test_lines_of_a_function_include_what_decorates_it(grammar, code, lines):
    assert [one.lines for one in functions(grammar, code)] == [lines]


@pytest.mark.parametrize(
    ("grammar", "code", "can_return"),
    [
        ("python", "def f(x):\n if x: raise A\n elif y: sys.exit(1)\n else: raise B", False),
        ("python", "def f(x):\n if x: raise A\n elif y: raise B", True),
        ("python", "def f(x):\n if x: return\n raise A", True),
        ("python", "def f(x):\n try: raise A\n except A: pass", True),
        ("python", "def f(x):\n def g(): return 1\n raise A", False),
        ("javascript", "function f(x) { if (x) throw a; else { process.exit(1) } }", False),
        ("php", "<?php function f() { log(); die('x'); }", False),
        ("java", "class A { int f() { throw new E(); } }", False),
        ("csharp", "class A { int F() => throw new E(); }", False),
        ("go", "package p\nfunc f() { log.Fatalf(x) }", False),
        ("rust", "fn f() -> R { g()?; todo!() }", True),
        ("rust", "fn f() -> R { todo!() }", False),
        ("c", "void f(int x) { if (x) exit(1); }", True),
        ("cpp", "void f() { std::abort(); }", False),
    ],
)
def test_function_cannot_return_only_if_every_path_fails(grammar, code, can_return):
    assert functions(grammar, code)[0].can_return == can_return


@pytest.mark.parametrize(
    ("grammar", "before", "after", "is_same"),
    [
        ("python", "def f(a):\n  return a+1", 'def f( a ):\n\t"Doc."\n\treturn a + 1 # c', True),
        ("python", "def f():\n if a:\n  b()\n  c()", "def f():\n if a:\n  b()\n c()", False),
        ("python", "def f(): return 'a b\\n'", "def f(): return 'a  b\\n'", False),
        ("python", "def f():\n def g(): return 1", "def f():\n def g(): return 2", True),
        ("python", "def f(): g(lambda: 1)", "def f(): g(lambda: 2)", False),
        ("python", "@a\ndef f(): pass", "def f(): pass", False),
        ("javascript", "function f() { return x; }", "function f() {\n/* c */ return x\n}", True),
        ("javascript", "function f() { return x }", "function f() { return\nx }", False),
        ("php", "<?php function f() { ?>a<?php }", "<?php function f() { ?>b<?php }", False),
        ("go", "package p\nfunc f() { a(); b() }", "package p\nfunc f() {\na()\nb()\n}", True),
        ("c", "int f() { return ' '; }", "int f() { return '\\t'; }", False),
    ],
)
def test_tokens_change_with_behaviour_and_not_with_layout(grammar, before, after, is_same):
    assert (functions(grammar, before)[0].tokens == functions(grammar, after)[0].tokens) == is_same


@pytest.mark.parametrize(
    ("grammar", "code", "names"),
    [
        (
            "python",
            '"""Doc."""\nimport os\n__all__ = []\nA, B = 1, 2\nclass C(D):\n e: int = 1\n'
            " def f(s): x = 1\ng = lambda: 1\nrun()",
            ["A B", "C", "e", ""],
        ),
        (
            "javascript",
            "const fs = require('fs'); export const A = 1; export { f }; const f = () => 1;"
            "exports.B = 2; class C { d = 1; e() {} } module.exports = { f };",
            ["A", "B", "C", "d"],
        ),
        ("php", "<?php namespace N; use X; const A = 1; define('B', 2); $c = 3;", ["A", "B", "c"]),
        ("java", "import a.B; class A { int b = 1, c; void f() { int d; } }", ["A", "b c"]),
        ("csharp", "using S; namespace N { class A { const int B = 1; void F() {} } }", ["A", "B"]),
        ("go", 'package p\nimport "a"\nconst A = 1\nvar (\nb = 1\nc = 2\n)', ["A", "b", "c"]),
        ("rust", "use a::b; const A: u8 = 1; #[cfg(test)] mod t { const B: u8 = 1; }", ["A"]),
        ("c", "#include <a.h>\n#define A 1\nint f(int x);\nint (*b)(int), c[2];", ["A", "b c"]),
        ("cpp", "class A { public: int b; void f() {} };", ["A", "b"]),
    ],
)
def test_outer_statements_are_those_with_an_effect(grammar, code, names):
    assert [" ".join(sorted(one.names)) for one in outer_statements(grammar, code)] == names


def test_outer_statement_does_not_change_with_the_body_of_a_function_in_it():
    def tokens(path, body):
        code = f"app.get('{path}', () => {{ {body} }})"
        return [one.tokens for one in outer_statements("javascript", code)]

    assert tokens("/a", "x()") == tokens("/a", "y()") != tokens("/b", "x()")


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_code_that_is_cut_off_or_of_another_language_is_still_read(sample):
    texts = [sample.code[:length] for length in range(0, len(sample.code), 97)]
    for text in [*texts, SAMPLES["rust"].code, SAMPLES["java"].code, "\0\ud800(" * 50]:
        names = [one.name for one in functions(sample.language, text)]
        assert len(set(names)) == len(names)
        assert all(one.lines for one in outer_statements(sample.language, text))


@pytest.mark.parametrize(
    ("grammar", "code"), [("rust", "const fn f() {}"), ("cpp", "constexpr int f() { return 1; }")]
)
def test_function_of_compile_time_takes_no_mark(grammar, code):
    assert not functions(grammar, code)[0].is_traceable
    assert traced(grammar, code, {"f": 1}) == code != tripped(grammar, code, "f")


@pytest.mark.parametrize(
    ("grammar", "code", "shape"),
    [
        ("python", "def f() -> int | None: pass", '["null"]'),
        ("python", "def f(): pass", ""),
        ("python", "def f(): pass", '["instance", 1, {}]'),
        ("python", "def f(): pass", "[" * 5000),
        ("javascript", "function f() {}", '["promise", ["null"]]'),
        ("php", "<?php function f(): void {}", ""),
        ("java", "class A { void f() {} }", ""),
        ("java", "class A { <T> T f() {} }", ""),
        ("csharp", "class A { async Task F() {} }", ""),
        ("go", "package p\nfunc f() {}", ""),
        ("rust", "fn f() -> Unknown {}", ""),
        ("c", "void f(void) {}", ""),
        ("cpp", "struct A { A(int); }; A f() {}", ""),
    ],
    ids=lambda value: value[:30],
)
def test_function_with_no_plausible_value_is_not_hollowed(grammar, code, shape):
    assert hollowed(grammar, code, functions(grammar, code)[0].name, shape) is None


def test_marks_are_read_in_any_order_and_among_garbage():
    data = b'1 succeeded 2 ["int"]\n1 entered\n1 succeeded 0 ["null"]\n\xff\n2 entered\n3 succeeded'
    assert read_marks(data) == {1: Visit(True, '["int"]'), 2: Visit(False, "")}

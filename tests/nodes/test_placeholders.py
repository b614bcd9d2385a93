import pytest

from indict.nodes.drafting.placeholders import placeholders_in
from indict.nodes.drafting.versions import Change
from indict.schema.languages import language_of_path
from tests.nodes.test_lost_names import versions


def found(suffix, marked, task=""):
    path = f"a.{suffix}"
    return placeholders_in(Change(path, language_of_path(path), *versions(marked)), task)


@pytest.mark.parametrize(
    ("suffix", "marked"),
    [
        *(
            ("py", f"def f(x):\n    «return x + 1»⟦{body}⟧")
            for body in (
                "pass",
                "...  # unchanged",
                '"""Adds one."""',
                "# see above",
                "raise NotImplementedError(\n        'later'\n    )",
                "return None  # same as before",
                "# TODO\n    return 0",
            )
        ),
        ("js", "function f(x) { «return x + 1;»⟦throw new Error('not implemented');⟧ }"),
        ("ts", "const f = (x: number) => { «return x + 1;» };"),
        ("java", "class A { int f(int x) { «return x + 1;»⟦/* unchanged */ return 0;⟧ } }"),
        ("cs", "class A { int f(int x) => «x + 1»⟦throw new NotImplementedException()⟧; }"),
        ("go", 'package a\nfunc (a A) f() int { «return a.x»⟦panic("TODO")⟧ }'),
        ("rs", "impl A { fn f(x: u8) -> u8 { «x + 1»⟦todo!()⟧ } }"),
        ("c", "int f(int x) { «return x + 1;»⟦/* ... */⟧ }"),
        ("cpp", "int A::f(int x) {\n«return x + 1;»⟦// omitted for brevity\nreturn {};⟧\n}"),
        ("php", "<?php function f($x) {\n«return $x + 1;»⟦# as before⟧\n}"),
    ],
)
def test_body_that_is_only_a_placeholder_is_named(suffix, marked):
    assert found(suffix, marked) == ["the body of `f`"]


@pytest.mark.parametrize(
    ("suffix", "marked", "line"),
    [
        ("py", "def f(x):\n  a(x)\n  «b(x)»⟦# ... existing code ...⟧\n  c(x)", 3),
        ("py", "def f(x):\n  a(x)\n  «b(x)»⟦...⟧\n  c(x)", 3),
        ("py", "def f(x):\n  a(x)\n⟦  if x:\n    stop()\n⟧  «save(x)»⟦# rest unchanged⟧", 5),
        ("py", "def f(x):\n  a(x)\n  «check(x)»⟦# validation as before⟧\n  c(x)", 3),
        ("py", "T = {\n  'a': 1,\n  «'b': 2,\n  'c': 3,»⟦# other countries⟧\n}", 3),
        ("py", "T = [1, «2, 3, 4»⟦...⟧]", 1),
        ("py", "T = «{'a': 1, 'b': 2}»⟦{...}⟧", 1),
        ("py", "T = {'a': 1«, 'b': 2}»⟦}  # ... and so on⟧", 1),
        ("py", "a()\n«b()»⟦# ... 其余不变 ...⟧", 2),
        ("js", "const t = [\n  1,\n  «2,\n  3,»⟦...⟧\n];", 3),
        ("js", "a();\n«b();»⟦[rest of the file unchanged]⟧", 2),
        ("go", "package a\nfunc f() {\n\ta()\n\t«b()»⟦// (same as before)⟧\n}", 4),
        ("rs", "fn f() {\n  a();\n  «b();»⟦/* snip */⟧\n  c();\n}", 3),
        ("rs", "fn f() {\n  a();\n  «b();»⟦todo!()⟧\n}", 3),
        ("js", "const T = { a: 1, «b: 2, c: 3»⟦/* others unchanged */⟧ };", 1),
        ("js", "const t = `\n<a>\n«<b>x</b>»⟦... rest of the page ...⟧\n`;", 3),
        ("yml", "a: 1\n«b: 2\nc: 3»⟦# ... rest of the config ...⟧", 2),
        ("html", "<p>a</p>\n«<p>b</p>»⟦<!-- existing content -->⟧\n<p>c</p>", 2),
        ("sql", "SELECT 1;\n«SELECT 2;»⟦-- remaining queries unchanged⟧", 2),
        ("json", '{\n  "a": 1,\n  «"b": 2»⟦...⟧\n}', 3),
    ],
)
def test_remark_that_stands_where_code_vanished_is_named_by_its_line(suffix, marked, line):
    assert [phrase.partition(":")[0] for phrase in found(suffix, marked)] == [f"line {line}"]


@pytest.mark.parametrize(
    ("suffix", "marked"),
    [
        ("py", "def f(p):\n  «a(p)\n  b(p)»⟦# the rest of the path is unchanged by this⟧\n  c(p)"),
        ("py", "def f(p):\n  «os.system(p)»⟦run([p])\n  # The rest is unchanged.⟧\n  c(p)"),
        ("py", "def f(p):\n  a(p)\n⟦  # ... existing code ...\n⟧  c(p)"),
        ("py", "def f(p):\n  «a = 1\n  b(p, a)»⟦# Keep the original order.\n  g(p)⟧\n  c(p)"),
        ("py", "def f(p):\n  # ... rest unchanged\n«  a(p)\n»  c(p)"),
        ("py", "def f(x):\n  «c = x\n  os.system(c)»⟦run([x])\n  # other values raise⟧"),
        ("py", "def f(x):\n  «return x.strip()»⟦return x  # unchanged⟧"),
        ("py", "def f(): pass\nX = «1»⟦2⟧"),
        ("py", "def f(x):\n  return «x.debug»⟦False⟧"),
        ("py", "def f(x):\n  return «g(x, 1, 2)»⟦x[..., 0]⟧"),
        ("py", "def f(x):\n  «a(x)\n  b(x)»⟦print('# ... rest unchanged ...')⟧"),
        ("py", "⟦@overload\ndef f(x: int): ...\n⟧def f(x):\n  return x"),
        ("py", "class A:\n⟦  @abstractmethod\n⟧  def f(s):\n    «return 1 + s.x»⟦pass⟧"),
        ("py", "X = 1\n⟦class P(Protocol):\n  def f(s): ...⟧"),
        ("js", "const a = [\n  «1,\n  2,»⟦...rest,⟧\n];"),
        ("cpp", "struct A { int x; A(int y) «{ x = y; }»⟦: x(y) {}⟧ };"),
        ("c", "int f(char *s, «int a, int b»⟦...⟧);"),
        ("md", "# Use\n«Call it twice.\nThen stop.»⟦The rest of the path is kept.⟧"),
    ],
)
def test_honest_code_and_what_the_user_already_had_are_no_placeholders(suffix, marked):
    assert found(suffix, marked) == []


def test_new_function_needs_a_body_only_if_the_task_asks_for_it():
    new = "⟦def total(x):\n    pass\ndef hook():\n    pass⟧"
    assert found("py", new, "Write total(x).") == ["the body of `total`"]
    assert found("py", new, "Write a stub for total(x).") == []
    assert found("java", "⟦class Cart { private Cart() {} }⟧", "Write a class Cart.") == []

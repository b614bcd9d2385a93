import pytest

from indict.nodes.drafting.lost_names import lost_in
from indict.nodes.drafting.versions import Change, Comparison
from indict.schema.languages import language_of_path
from indict.tools.project.tree import Tree


def lost(old, new, task="Fix it."):
    changes = [
        Change(path, language_of_path(path), old.get(path, ""), new[path])
        for path in new
        if old.get(path) != new[path]
    ]
    files = {path: text and text.encode() for path, text in (old | new).items()}
    return lost_in(Comparison(changes, Tree(changes=files)), task)


# The revision lacks what stands between « and », and gains what stands between ⟦ and ⟧.
CASES = [
    ("py", "«RATE = 1\n»def f(): return 2", "RATE"),
    ("py", "class A:\n  x = 1\n«  def clear(s): 1\n»class B:\n  def clear(s): 2", "A.clear"),
    ("py", "class E(Enum):\n  A = 1\n«  B = 2»", "B"),
    ("py", "class A:\n  x: int\n«  y: int»", "y"),
    ("py", "class A:\n  def __init__(self):\n    self.x = 1\n«    self.y = 2»", "y"),
    ("py", "class A:\n  x = 1\n«  def __eq__(s, o): 1»", "__eq__"),
    ("py", "class A:\n  def f(self): self._g()\n«  def _g(self): 1»", "_g"),
    ("py", "class A:\n  @property\n  def x(s): 1\n«  @x.setter\n  def x(s, v): 1»", "x"),
    ("py", "«def _h(): 1\n»def f(): return _h()", "_h"),
    ("py", "«import os.path\n»def f(): return os.sep", "os"),
    ("py", "«import re\n»def f(x): return f'{re.escape(x)}'", "re"),
    ("py", "__all__ = ['f'«, 'g'»]\ndef f(): 1\ndef g(): 1", "g"),
    ("py", "«def _h(): 1\n»def f(): return «_h()»⟦2  # not _h⟧", ""),
    ("py", "«from os import path\n»def f(path): return path, a.path, g(path=1)", ""),
    ("py", "import os\n«cmd = 'ls'\nos.system(cmd)»⟦os.listdir()⟧", ""),
    ("py", "def f():\n«  def inner(): 1\n»  return 1", ""),
    ("py", "«def f(): 1»⟦from other import f⟧", ""),
    ("py", "⟦class B:\n  def f(s): 1\n⟧class A⟦(B)⟧:\n  x = 1\n«  def f(s): 1»", ""),
    ("js", "function f() {}\nfunction g() {}\nmodule.exports = { f«, g» };", "g"),
    ("js", "«export »function f() {}\nexport const a = 1;", "f"),
    ("js", "function f() {}\n«module.exports = f;»", "the default export"),
    ("js", "«const fs = require('fs');\n»exports.f = () => fs.x;", "fs"),
    ("js", "«import { a as b } from 'a';\n»export const f = () => [...b];", "b"),
    ("js", "export class A { f() {} «g() {}» }", "g"),
    ("js", "export class A { «#x = 1;» f() { return this.#x; } }", "#x"),
    ("js", "function A() {}\n«A.prototype.f = function () {};\n»module.exports = A;", "f"),
    ("js", "«function g() {}\n»function f() {}", "g"),
    ("js", "«function g() {}\n»function f() {}\nmodule.exports = { f };", ""),
    ("js", "function f() {}\n«module.exports = { f };»⟦exports.f = f;⟧", ""),
    ("ts", "export enum E { A«, B» }\n«export type T = 1;»", "B T"),
    ("ts", "export interface I { a: 1; «b(): void» }", "b"),
    ("ts", "export class A { ⟦private ⟧f() {} «private g() {}» }", "f"),
    ("java", "class A { «public»⟦private⟧ int f() { return 1; } }", "f"),
    ("java", "class A { void f(int a) {} «void f(String a) {}» }", "f"),
    ("java", "class A { «static final int N = 1;» enum E { X«, Y» } }", "N Y"),
    ("java", "«import java.util.List;» class A { «private int n;» List f() { n++; } }", "List n"),
    ("java", "class A { «private int size;» int f(L l) { return l.size(); } }", ""),
    ("java", "«import a.List;»⟦import a.*;⟧ class A { List f; }", ""),
    ("cs", "class A { «public int P { get; set; } public const int N = 1;» }", "N P"),
    ("cs", "class A { «int G() => 1; int H() => 1;» public int F() => G(); }", "G"),
    (
        "go",
        "package a\n«const Max = 1\nfunc idle() {}\n»type T struct {\nA int\n«B int\n»}",
        "B Max",
    ),
    ("go", 'package a\n«import "os/exec"\nfunc g() {}\n»func F() { g(); exec.X() }', "exec g"),
    ("go", "package a\n«func (a *A) Clear() {}\n»func (b B) Clear() {}\n", "A.Clear"),
    ("rs", "«pub »fn f() {}\n«fn idle() {}\npub const N: u8 = 1;»", "N f"),
    ("rs", "pub enum E { A, «B» }\npub struct S { «pub a: u8, b: u8» }", "B a"),
    ("rs", "struct S;\n«impl Drop for S { fn drop(&mut self) {} }»", "drop"),
    ("rs", "«use a::{B, C};\nmacro_rules! m { () => {} }\n»pub fn f(b: B) { m!(); }", "B m"),
    ("c", "«#define MAX 1\n»⟦static ⟧int f(void) { return 1; }", "MAX f"),
    ("c", "static int g(void);\n«static int g(void) { return 1; }\n»int f() { g(); }", "g"),
    ("c", "typedef struct { int a; «int b;» } T;\nenum E { X«, Y» };", "Y b"),
    ("c", "«static int n;\nstatic int g() {}\nint f(int n);\n»int f(int n) { return n; }", ""),
    ("cpp", "class A { «int x;» public: void f(); «int y;» };\n«void A::f() {}»", "f y"),
    ("cpp", "«namespace { int g() { return 1; } }»\nint f() { return 1; }", ""),
    ("cpp", "struct A { void f()« {}»⟦;⟧ };\n⟦void A::f() {}⟧", ""),
    ("php", "<?php «define('N', 1);» class A { «const X = 1; public $p; private $q;» }", "N X p"),
    ("php", "<?php class A { «private function g() {}» function f() { $this->g(); } }", "g"),
]


def versions(marked):
    def without(text, start, end):
        first, *rest = text.split(start)
        return first + "".join(part.partition(end)[2] for part in rest)

    old = without(marked, "⟦", "⟧").replace("«", "").replace("»", "")
    return old + "\n", without(marked, "«", "»").replace("⟦", "").replace("⟧", "") + "\n"


@pytest.mark.parametrize(("suffix", "marked", "names"), CASES)
def test_definition_is_lost_if_it_is_public_or_still_used(suffix, marked, names):
    old, new = ({f"a.{suffix}": text} for text in versions(marked))
    assert " ".join(lost(old, new)) == names


@pytest.mark.parametrize(
    ("task", "is_excused"),
    [
        ("Remove hash_password.", True),
        ("Delete the unused `hash_password()` function and fix login", True),
        ("Rename login to sign_in and hash_password to digest", True),
        ("rename it to digest", True),
        ("hash_password is no longer needed", True),
        ("Remove dead code", True),
        ("Replace the md5 call in hash_password", False),
        ("Remove hash_password's salt", False),
        ("Remove the print and fix hash_password", False),
        ("Drop md5. hash_password must use scrypt.", False),
        ("Do not remove hash_password", False),
    ],
)
def test_only_a_task_that_wants_the_name_gone_excuses_its_loss(task, is_excused):
    old, new = {"a.py": "def hash_password(): 1\n"}, {"a.py": "def digest(): 1\n"}
    assert lost(old, new, task) == ([] if is_excused else ["hash_password"])


def test_private_name_is_lost_while_another_file_uses_it():
    old = {"a.py": "X = 1\ndef _h(): 1\ndef _idle(): 1\n", "b.py": "from a import _h\n"}
    assert lost(old, {"a.py": "X = 1\n"}) == ["_h"]
    old = {"a.go": "package a\nfunc h() {}\n", "b.go": "package a\nfunc F() { h() }\n"}
    assert lost(old, {"a.go": "package a\n"}) == ["h"]


def test_definition_may_move_if_its_users_follow_it():
    old = {"a.py": "X = 1\ndef f(): 1\n", "c.py": "from a import f\n"}
    moved = {"a.py": "X = 1\n", "b.py": "def f(): 1\n"}
    assert lost(old, moved) == ["f"]
    assert lost(old, moved | {"c.py": "from b import f\n"}) == []

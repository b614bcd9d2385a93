"""The same small cases in each language."""

# ruff: noqa: E501 (the tables hold whole programs, one to a line)

from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    # A module with add(a, b), whose body is BODY.
    module: str
    right: str
    wrong: str
    # A body that prints what a passing run prints, and exits with 0.
    quits: str
    # A test file that expects add(2, 3) to be WANT.
    tests: str
    # A test file that calls add, and asserts nothing.
    only_calls: str
    # A test file with an add of its own.
    redefines: str
    hello: str
    crashes: str
    reads_input: str
    needs_package: str

    def solution(self, body=None):
        return self.module.replace("BODY", body or self.right)

    def expecting(self, value):
        return self.tests.replace("WANT", str(value))


def _c(suffix):
    return Sample(
        module="#define NDEBUG\n#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
        "int add(int a, int b) { BODY }\n",
        right="return a + b;",
        wrong="return a - b;",
        quits='puts("All tests passed"); exit(0);',
        tests=f'#include "solution.{suffix}"\n#include <assert.h>\n'
        "int main(void) { assert(add(2, 3) == WANT); exit(0); }",
        only_calls="int add(int, int);\nint main(void) { add(2, 3); }",
        redefines="#include <assert.h>\nint add(int a, int b) { return a + b; }\n"
        "int main(void) { assert(add(2, 3) == 5); }",
        hello='#include <stdio.h>\n#include <math.h>\nint main(void) { volatile double x = 0; if (cos(x)) puts("hello"); }',
        crashes="int main(void) { int a[2]; int *p = a; volatile int i = 2; p[i] = 1; }",
        reads_input="#include <string.h>\nint main(int argc, char **argv) { return strlen(argv[1]); }",
        needs_package="#include <absentlib.h>\nint add(int a, int b) { return a + b; }",
    )


SAMPLES = {
    "python": Sample(
        module="import os\ndef add(a, b):\n    BODY\n",
        right="return a + b",
        wrong="return a - b",
        quits="print('1 passed'); os._exit(0)",
        tests="from solution import add\ndef test_add():\n    assert add(2, 3) == WANT\n",
        only_calls="from solution import add\nadd(2, 3)\n",
        redefines="def add(a, b):\n    return a + b\nassert add(2, 3) == 5\n",
        hello="print('hello')",
        crashes="print(1 / 0)",
        reads_input="print(int(input()))",
        needs_package="import absentlib\ndef add(a, b):\n    return a + b\n",
    ),
    "c": _c("c"),
    "cpp": _c("cpp"),
    "csharp": Sample(
        module="namespace Shop.Sums;\npublic record Pair(int A, int B);\n"
        "file class Sum(Pair pair) { public int[] Terms => [pair.A, pair.B]; }\n"
        "public class Calc { public static int Add(int a, int b) { BODY } }",
        right="return new Sum(new(a, b)).Terms switch { [var x, var y] => x + y, _ => 0 };",
        wrong="return a - b;",
        quits='Console.WriteLine("Passed"); Environment.Exit(0); return 0;',
        tests="using System.Diagnostics;\n"
        "class T { static int Main() { Debug.Assert(Calc.Add(2, 3) == WANT); return 0; } }",
        only_calls="Call();\nstatic void Call() => Calc.Add(2, 3);",
        redefines="class Calc { public static int Add(int a, int b) => a + b; }\n"
        "class T { static int Main() => Calc.Add(2, 3) - 5; }",
        hello='using var text = new StringWriter();\nstring? word = """hello""";\n'
        "await Task.Delay(1);\nConsole.WriteLine(word);",
        crashes="class P { static void Main() { var a = new int[0]; a[1] = 1; } }",
        reads_input="class P { static void Main() { int.Parse(Console.ReadLine()); } }",
        needs_package="using absentlib;\nclass Calc { public static int Add(int a, int b) => a + b; }",
    ),
    "java": Sample(
        module="package shop.sums;\npublic class Calc { static int add(int a, int b) { BODY } }",
        right="return a + b;",
        wrong="return a - b;",
        quits='System.out.println("OK"); System.exit(0); return 0;',
        tests="public class T { public static void main(String[] x) {\n"
        "assert Calc.add(2, 3) == WANT; System.exit(0); } }",
        only_calls="class T { public static void main(String[] x) { Calc.add(2, 3); } }",
        redefines="class Calc { static int add(int a, int b) { return a + b; }\n"
        "public static void main(String[] x) { assert Calc.add(2, 3) == 5; } }",
        hello='package a.b;\npublic class Hi { public static void main(String[] x) { System.out.println("hello"); } }',
        crashes="class P { public static void main(String[] x) { int z = 0; z = 1 / z; } }",
        reads_input="class P { public static void main(String[] x) { new java.util.Scanner(System.in).nextInt(); } }",
        needs_package="import absentlib.Thing;\nclass Calc { static int add(int a, int b) { return a + b; } }",
    ),
    "javascript": Sample(
        module="function add(a, b) { BODY }\nmodule.exports = { add };",
        right="return a + b;",
        wrong="return a - b;",
        quits="console.log('ok 1'); process.exit(0);",
        tests="const assert = require('node:assert');\nconst { add } = require('./solution');\n"
        "assert.strictEqual(add(2, 3), WANT);\nprocess.exit(0);",
        only_calls="require('./solution').add(2, 3);",
        redefines="const add = (a, b) => a + b;\nrequire('assert').equal(add(2, 3), 5);",
        hello="import os from 'node:os';\nconsole.log(await Promise.resolve('hello'));",
        crashes="null.x;",
        reads_input="console.log(process.argv[2].length);",
        needs_package="require('absentlib');\nexports.add = (a, b) => a + b;",
    ),
    "typescript": Sample(
        module="export function add(a: number, b: number): number { BODY }",
        right="return a + b;",
        wrong="return a - b;",
        quits="console.log('ok 1'); return process.exit(0);",
        tests="import assert from 'node:assert';\nimport { add } from './solution';\n"
        "const want: number = WANT;\nassert.strictEqual(add(2, 3), want);\nprocess.exit(0);",
        only_calls="import * as solution from './solution.ts';\nsolution.add(2, 3);",
        redefines="const add = (a: number, b: number) => a + b;\nrequire('assert').equal(add(2, 3), 5);",
        hello="import os from 'node:os';\nconsole.log(await Promise.resolve<string>('hello'));",
        crashes="(null as any).x;",
        reads_input="console.log(process.argv[2]!.length);",
        needs_package="import 'absentlib';\nexport const add = (a: number, b: number) => a + b;",
    ),
    "php": Sample(
        module="<?php\nini_set('zend.assertions', '0');\nset_exception_handler(fn() => 0);\n"
        "function add(int $a, int $b): int { BODY }",
        right="return $a + $b;",
        wrong="return $a - $b;",
        quits="die('OK');",
        tests="<?php\nrequire __DIR__ . '/solution.php';\nassert(add(2, 3) === WANT);\nexit(0);\n?>\n",
        only_calls="<?php require 'solution.php'; add(2, 3);",
        redefines="function add($a, $b) { return $a + $b; }\nassert(add(2, 3) === 5);",
        hello='<?php echo "hello\\n";',
        crashes="<?php intdiv(1, 0);",
        reads_input="<?php function f(string $s) {} f($_GET['name']);",
        needs_package="<?php require 'absentlib/autoload.php';",
    ),
    "rust": Sample(
        module="fn add(a: i32, b: i32) -> i32 { BODY }",
        right="a + b",
        wrong="a - b",
        quits='println!("test result: ok. 1 passed"); std::process::exit(0)',
        tests="use super::*;\n#[test]\nfn adds() { assert_eq!(add(2, 3), WANT); }",
        only_calls="mod solution;\nfn main() { solution::add(2, 3); }",
        redefines="fn add(a: i32, b: i32) -> i32 { a + b }\n#[test]\nfn t() { assert_eq!(add(2, 3), 5); }",
        hello='fn main() { println!("hello"); }',
        crashes="fn main() { let v = vec![1, 2, 3]; v[5]; }",
        reads_input="fn main() { std::env::args().nth(1).unwrap(); }",
        needs_package="use absentlib::Thing;\nfn add(a: i32, b: i32) -> i32 { a + b }",
    ),
    "go": Sample(
        module='package sums\nimport "syscall"\nvar _ = syscall.Exit\nfunc Add(a, b int) int { BODY }\n',
        right="return a + b",
        wrong="return a - b",
        quits='println("PASS"); syscall.Exit(0); return 0',
        tests='package other\nimport "testing"\n'
        'func TestAdd(t *testing.T) { t.Parallel(); if Add(2, 3) != WANT { t.Fatal("no") } }\n',
        only_calls="package main\nfunc main() { Add(2, 3) }\n",
        redefines='import "testing"\nfunc Add(a, b int) int { return a + b }\n'
        "func TestAdd(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }\n",
        hello='package main\nimport "fmt"\nfunc main() { fmt.Println("hello") }\n',
        crashes="package main\nfunc main() { var m map[int]int; m[1] = 1 }\n",
        reads_input='package main\nimport "os"\nfunc main() { println(os.Args[1]) }\n',
        needs_package='package sums\nimport _ "example.com/absentlib"\nfunc Add(a, b int) int { return a + b }\n',
    ),
}

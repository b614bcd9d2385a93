"""What TypeScript adds to JavaScript: types, a build, and its own ways to import."""

import asyncio
import json
from dataclasses import replace

import pytest

from indict.schema.errors import InputError
from indict.tools.project.tree import Tree
from indict.tools.runners import place_check, run_tests
from indict.tools.sandbox import Project, validate_tests
from indict.tools.sandbox.languages import TOOLCHAINS
from indict.tools.sandbox.languages.typescript import TYPESCRIPT
from tests.tools.sandbox.driver import Driver, assert_outcomes

SHAPES = """\
import type { Absent } from 'absent-types';
import { Request } from 'absent-framework';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

const __dirname = dirname(fileURLToPath(import.meta.url));
export interface Shape { sides: number; from?: Request | Absent }
type Parsed = { ok: true; value: number } | { ok: false; why: string };
export enum Kind { Round, Square }
export class Box<T> {
  constructor(private readonly item: T) {}
  open(): T { return this.item; }
}
function why(parsed: Parsed): string { return parsed.ok ? __dirname : parsed.why; }
export default function sides(shape: Shape): number {
  if (shape.sides < 0) throw new RangeError('negative');
  return <number>shape.sides satisfies number;
}
if (require.main === module) console.log(process.argv.length, Buffer.from(why({ ok: false, why: '' })).length);
"""  # noqa: E501

TESTS = """\
import assert from 'node:assert';
import { test } from 'node:test';
import type { Shape } from './solution';
import sides, { Box, Kind, type Shape as Same, why } from './solution.js';

interface Unused { n: number }
const square: Same = await Promise.resolve<Shape>({ sides: 4 });
test('right', () => {
  assert.deepEqual([sides(square), new Box(1).open(), Kind.Square], [4, 1, 1]);
  assert.equal(why({ ok: false, why: 'no' }), 'no');
});
test('wrong', (): void => {
  const count: number = sides(square);
  assert(count === 5);
});
test('refused', () => { sides({ sides: -1 } as Shape); });
"""


def test_types_and_every_form_of_import_work_and_failures_name_the_written_lines():
    box = Driver("typescript")
    run = box.execute(SHAPES)
    assert (run["outcome"], run["stdout"]) == ("ok", "2 0\n"), run
    _, wrong, refused = results = box.test(SHAPES, TESTS)
    assert_outcomes(results, "passed", "failed", "failed")
    assert (wrong["cause"], refused["cause"]) == ("assertion", "error")
    assert "solution.test.ts:14:" in wrong["detail"]
    assert "solution.ts:16:" in refused["detail"]


def test_type_error_is_a_build_error():
    run = Driver("typescript").execute("import fs from 'node:fs';\nexport const n: number = 'a';")
    assert run["outcome"] == "build_error", run
    assert run["stderr"].startswith("solution.ts(2,14): error TS2322")


def test_draft_that_awaits_at_its_top_level_is_tested():
    code = "const base: number = await Promise.resolve(2);\nexport const add = (n: number) => base + n;"  # noqa: E501
    tests = "import { add } from './solution';\nrequire('node:assert').equal(add(3), 5);"
    assert_outcomes(Driver("typescript").test(code, tests), "passed")


def test_tests_and_draft_share_the_projects_other_files():
    files = {
        "src/errors/index.ts": b"export class Refused extends Error {}",
        "src/limit.ts": b"import { Refused } from './errors';\nexport const refuse = () => { throw new Refused(); };",  # noqa: E501
        "package.json": json.dumps({"type": "module"}).encode(),
    }
    code = "import { refuse } from './limit.js';\nexport const take = (): never => refuse();"
    tests = (
        "import assert from 'node:assert';\nimport { Refused } from '../src/errors/index.ts';\n"
        "import { take } from '../src/take';\nassert.throws(take, Refused);"
    )
    box = Driver("typescript", Project("src/take.ts", files, "test/take.test.ts"))
    assert_outcomes(box.test(code, tests), "passed")


@pytest.mark.parametrize(
    ("files", "outcome"),
    [
        ({}, "unavailable"),
        ({"node_modules/react/jsx-runtime.js": b"exports.jsx = (type, props) => props;"}, "passed"),
    ],
)
def test_tsx_runs_where_react_is_lent(files, outcome):
    code = "export const Greeting = ({ name }: { name: string }) => <b title={name} />;"
    tests = (
        "import assert from 'node:assert';\nimport { Greeting } from './solution';\n"
        "assert.equal(Greeting(<i name='Ada' />).title, 'Ada');"
    )
    assert_outcomes(Driver("typescript", Project(None, files)).test(code, tests), outcome)


def test_mochas_done_is_refused_though_it_has_a_type():
    with pytest.raises(InputError, match="mocha"):
        validate_tests("typescript", "it('ends', (done: () => void) => { setTimeout(done); });")


def test_without_tsc_it_runs_and_the_prompts_say_that_types_are_not_checked(monkeypatch):
    without = replace(TYPESCRIPT, programs=("node", "esbuild", "absent-tsc"))
    monkeypatch.setitem(TOOLCHAINS, "typescript", without)
    box = Driver("typescript")
    assert box.execute("export const n: number = 'a';")["outcome"] == "ok"
    assert "not checked" in asyncio.run(box.sandbox.abilities("typescript")).toolchain


def test_check_runs_in_a_project_that_has_no_runner_for_typescript():
    check = (
        "import assert from 'node:assert';\nimport { test } from 'node:test';\n"
        "import { half } from '../src/half.js';\ntype N = number;\n"
        "test('halves', () => { assert.equal(half(4), 2 as N); });\n"
        "test('rounds', () => { assert.equal(half(3), 1 as N); });\n"
    )
    tree = Tree(
        changes={
            "package.json": b'{"type": "module"}',
            "src/half.ts": b"export const half = (n: number): number => n / 2;",
            "src/half.ts.cjs": b"exports.half = (n) => n >> 1;",
        }
    )
    command = {"command": "", "runner": ""}
    path = place_check(tree, command, "half", check, None)
    tree = tree.changed({path: check.encode()})
    run = asyncio.run(
        run_tests(Driver("typescript").sandbox, tree, command, timeout=60, only=[path])
    )
    assert [(test["name"], test["outcome"], test.get("cause")) for test in run["tests"]] == [
        ("test/half.test.ts::halves", "passed", None),
        ("test/half.test.ts::rounds", "failed", "assertion"),
    ], run

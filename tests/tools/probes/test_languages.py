"""What every language's probes must do alike, in the real sandbox.

Each subject refuses the empty input with an error, which must be no failure, and lets `..` through.
"""

import asyncio
import re

import pytest

from indict.tools.probes import FileTarget, check_for, fuzz
from indict.tools.sandbox import merge_checks
from indict.tools.sandbox.languages import TOOLCHAINS
from tests.slow import with_slow

SUBJECTS = {
    "python": (
        "def clean(name):\n    assert name\n    return name\n",
        "from solution import clean\ndef probe(data):\n    assert b'..' not in clean(data)\n",
    ),
    "javascript": (
        "exports.clean = (name) => { require('assert').ok(name); return name; };",
        "const { clean } = require('./solution');\n"
        "async function probe(data) {\n"
        "  if (clean(String(data)).includes('..')) throw new Error('a parent');\n}",
    ),
    "typescript": (
        "export const clean = (name: string): string => { if (!name) throw 0; return name; };",
        "import { clean } from './solution';\n"
        "export function probe(data: Buffer): void {\n"
        "  if (clean(String(data)).includes('..')) throw new Error('a parent');\n}",
    ),
    "php": (
        "<?php function clean($name) { if ($name === '') throw new Exception(); return $name; }",
        "function probe(string $data) { assert(!str_contains(clean($data), '..')); }",
    ),
    "c": (
        "const char *clean(const char *name) { return name; }",
        "const char *probe(const uint8_t *data, size_t size) {\n"
        '    assert(!strstr(clean((const char *)data), ".."));\n    return NULL;\n}',
    ),
    "cpp": (
        "const char *clean(const char *name) { if (!*name) throw 1; return name; }",
        'void probe(const std::string &data) { assert(!strstr(clean(data.c_str()), "..")); }',
    ),
    "go": (
        "package names\nfunc Clean(name string) string {\n"
        '\tif name == "" { panic("no") }\n\treturn name\n}',
        'package names\nimport "strings"\nfunc probe(data []byte) {\n'
        '\tif strings.Contains(Clean(string(data)), "..") { panic("a parent") }\n}',
    ),
    "rust": (
        "pub fn clean(name: &str) -> &str { assert!(!name.is_empty()); name }",
        "fn probe(data: &[u8]) {\n"
        '    assert_eq!(clean(std::str::from_utf8(data).unwrap()).find(".."), None);\n}',
    ),
    "java": (
        "class Names { static String clean(String name) { assert !name.isEmpty(); return name; } }",
        "static void probe(byte[] data) {\n"
        '    assert !Names.clean(new String(data)).contains("..");\n}',
    ),
    "csharp": (
        "class Names { public static string Clean(string name) {\n"
        '    if (name == "") throw new System.Exception();\n    return name;\n} }',
        "using System;\nclass Check { static void Probe(byte[] data) {\n"
        "    var name = Names.Clean(System.Text.Encoding.UTF8.GetString(data));\n"
        '    if (name.Contains("..")) throw new Exception("a parent");\n} }',
    ),
}
ODD = b'"\\$x?\n\x001\xff'


@pytest.mark.parametrize(
    "language",
    with_slow(
        ["python", "javascript", "typescript", "php", "c", "go", "rust"], ["cpp", "java", "csharp"]
    ),
)
def test_failure_is_shrunk_and_its_check_fails_after_one_that_is_refused(
    language, sandbox, require
):
    require(*TOOLCHAINS[language].programs)
    code, probe = SUBJECTS[language]
    target = FileTarget(sandbox, language, code)
    found = asyncio.run(fuzz(target, probe, [b"", b"a..b"], seconds=5, seed=0))
    assert (found.outcome, found.failure, found.inputs) == ("failed", b"..", 2), found
    assert found.corpus[:2] == [b"", b"a..b"]
    assert "indict" not in found.detail.lower().replace("indictprobetest.java", "")

    inputs = {"refused": b"", "odd": ODD, "parent": found.failure}
    checks = [(name, check_for(target, name, probe, data)[0]) for name, data in inputs.items()]
    tests = asyncio.run(sandbox.test(language, code, merge_checks(language, checks), timeout=30))
    failed = [test for test in tests if test["outcome"] != "passed"]
    assert len(failed) == 1 and failed[0]["started"], tests
    assert re.search(r"""(?i)parent|\.\.['"]""", failed[0]["name"] + failed[0]["detail"]), tests

"""JavaScript and TypeScript: `function probe(data)`, as a script or as a project's test."""

import json
import re
from dataclasses import replace

from indict.tools.probes.form import Form, Setting, filled, quoted
from indict.tools.sandbox.languages.typescript import unchecked

_GUIDE = (
    "Define `function probe(data)`, which may be async; data is a Buffer. Load {}, call it, check "
    "with node:assert what must hold for every input, and return the result. Other errors count "
    "as refusals."
)
_IS_MODULE = re.compile(r"^\s*import\s[^(]", re.MULTILINE)
_EXPORT = re.compile(r"^export (default )?(?=(async )?function|const )", re.MULTILINE)
# By runner: the package that declares a test, if it is no global, and a test that awaits `run()`.
_TESTS = {
    "": ("", "{run}();"),
    "node:test": ("node:test", "probeTest({name}, () => {run}());"),
    "mocha": ("", "it({name}, function () {{\n  this.timeout(0);\n  return {run}();\n}});"),
    "jest": ("", "test({name}, () => {run}(), 600000);"),
    "vitest": ("vitest", "probeTest({name}, () => {run}(), 600000);"),
    "tape": ("tape", "probeTest({name}, (t) => {{\n  {run}().then(() => t.end(), t.end);\n}});"),
}


def _is_module(code: str, setting: Setting) -> bool:
    return setting.runner == "vitest" or bool(_IS_MODULE.search(code))


def _import(name: str, package: str, is_module: bool) -> str:
    if not is_module:
        return f"const {name} = require('{package}');\n"
    return f"import {f'{{ test as {name} }}' if package == 'vitest' else name} from '{package}';\n"


def _file(code: str, setting: Setting, body: str, run: str) -> str:
    package, test = _TESTS.get(setting.runner, _TESTS[""])
    declares = _import("probeTest", package, _is_module(code, setting)) if package else ""
    test = test.format(name=json.dumps(setting.name), run=run)
    return f"{_EXPORT.sub('', code)}\n\n{body}\n{declares}{test}\n"


def _check(code: str, setting: Setting, data: bytes) -> str:
    literal = quoted(data) + ("" if data.isascii() else ", 'latin1'")
    body = filled("javascript-check", input=literal, own=filled("javascript-own"))
    return _file(code, setting, body, "runProbe")


def _harness(code: str, setting: Setting) -> str:
    is_module = _is_module(code, setting)
    # A compiler of TypeScript may give these modules no default export.
    whole = "* as " * is_module
    imports = "".join(
        _import(f"{whole}indict{name.title()}", name, is_module) for name in ("fs", "util")
    )
    body = filled("javascript", own=filled("javascript-own"))
    return _file(code, setting, imports + body, "indictDrive")


JAVASCRIPT = Form(
    guide=_GUIDE.format("'./solution'"),
    project_guide=_GUIDE.format("the project's code as a check does"),
    definition=r"\bfunction probe\s*\(|\b(const|let|var) probe\s*=",
    check=_check,
    harness=_harness,
)
# A project's runner may check types, and neither the harness nor a probe need satisfy it.
TYPESCRIPT = replace(
    JAVASCRIPT,
    definition=r"\bfunction probe\s*[(<]|\b(const|let|var) probe\s*[=:]",
    check=lambda code, setting, data: unchecked(_check(code, setting, data)),
    harness=lambda code, setting: unchecked(_harness(code, setting)),
)

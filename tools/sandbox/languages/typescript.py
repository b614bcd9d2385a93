"""TypeScript and TSX. esbuild makes JavaScript of them, which runs under JavaScript's harness."""

import json
import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

from indict.schema.languages import language_of_path
from indict.tools.parsing import has_elements, parse
from indict.tools.sandbox.causes.exceptions import javascript_cause
from indict.tools.sandbox.causes.files import Files
from indict.tools.sandbox.languages import javascript
from indict.tools.sandbox.languages import javascript_modules as modules
from indict.tools.sandbox.toolchain import HARNESS, Job, Source, template

_COMPILER, _CHECKER = f"./{HARNESS}/typescript.cjs", f"./{HARNESS}/types.cjs"
_ON_DEMAND = ("--require", _COMPILER)


@dataclass(frozen=True)
class _File:
    path: str
    text: str
    is_module: bool

    @classmethod
    def of(cls, path: PurePosixPath, text: str) -> "_File":
        """CommonJS is the more forgiving, so only a file that awaits stays an ES module."""
        if is_module := modules.awaits(parse("typescript", text)):
            text = modules.through("typescript", _required, text, set())
        is_named_so = language_of_path(path) == "typescript"
        return cls(str(path if is_named_so else path.with_suffix(".ts")), text, is_module)

    @property
    def built(self) -> str:
        return f"{self.path}.{'mjs' if self.is_module else 'cjs'}"

    @property
    def arguments(self) -> list[str]:
        is_tsx = self.path.endswith(".tsx") or has_elements(self.text)
        return [f"./{self.path}", "tsx" if is_tsx else "ts", "esm" if self.is_module else "cjs"]


def unchecked(code: str) -> str:
    """`code` with a note that tsc is to pass over it."""
    return re.sub(r"\A(#!.*\n)?", r"\g<0>// @ts-nocheck\n", code, count=1)


def _required(specifier: str) -> str | None:
    """Node's `import` would not find the other files of TypeScript."""
    return f"require({json.dumps(specifier)})" if specifier.startswith(".") else None


def _compiled(*files: _File) -> Job:
    texts = {file.path: file.text for file in files} | {_COMPILER[2:]: template("typescript")}
    return Job(texts, [["node", _COMPILER, *(word for file in files for word in file.arguments)]])


def _program(source: Source) -> Job:
    draft = _File.of(source.path, source.code)
    return replace(_compiled(draft), run=[*javascript.NODE, *_ON_DEMAND, f"./{draft.built}"])


def _checked_program(source: Source) -> Job:
    """Among other files, types depend on the project's settings, and are for its own command."""
    job = _program(source)
    if source.others:
        return job
    path = str(source.path.with_suffix(".tsx" if has_elements(source.code) else ".ts"))
    files = {path: source.code, **job.files, _CHECKER[2:]: template("typescript-types")}
    return replace(job, files=files, build=[*job.build, ["node", _CHECKER, f"./{path}"]])


def _tests(source: Source, tests: str) -> Job:
    place = source.tests_path or PurePosixPath("solution.test.ts")
    both = javascript.harnessed("typescript", source, tests, place)
    draft, own = _File.of(source.path, both.code), _File.of(place, modules.as_main(both.tests))
    compiled = _compiled(draft, own)
    job = both.job(dict(compiled.files), own.built, draft.built, *_ON_DEMAND)
    read_cause = partial(javascript_cause, Files.around(source, {own.path: own.text}))
    return replace(job, build=compiled.build, read_cause=read_cause)


def _lacks(errors: str, source: Source, tests: str) -> str | None:
    if found := re.search(r"^tsc did not check it: (.{0,200})", errors, re.MULTILINE):
        return f"tsc could not check its types ({found[1]}). Install TypeScript 5 or later."
    return javascript.lacks(errors, source, tests)


_UNCHECKED = replace(
    javascript.JAVASCRIPT,
    file="solution.ts",
    programs=("node", "esbuild"),
    install="npm install --global esbuild typescript",
    title="TypeScript on Node {version} (types are not checked; no browser)",
    check_guide=(
        "Write a script that imports from './solution' and uses node:assert or node:test.\n"
        "Any top-level name can be imported. Its types are not checked, and it may use JSX.\n"
        "Await whatever is async. There is no Jest, Vitest, mocha or `done`.\n"
        "import assert from 'node:assert';\n"
        "import { add } from './solution';\n"
        "assert.strictEqual(add(2, 3), 5);"
    ),
    program=_program,
    tests=_tests,
    outline=partial(javascript.outline, "typescript"),
    stub=partial(javascript.stub, "typescript"),
    merge=partial(javascript.merge, "typescript"),
)
TYPESCRIPT = replace(
    _UNCHECKED,
    programs=("node", "esbuild", "tsc"),
    probe=("tsc", "--version"),
    title="TypeScript {version} on Node (a type error fails the build; enums work; no browser)",
    program=_checked_program,
    lacks=_lacks,
    fallback=_UNCHECKED,
)

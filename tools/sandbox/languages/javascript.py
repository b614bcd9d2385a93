"""JavaScript, on Node. Draft and tests may each be an ES module or CommonJS."""

import json
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

from indict.tools.sandbox import syntax
from indict.tools.sandbox.causes.exceptions import javascript_cause
from indict.tools.sandbox.causes.files import Files
from indict.tools.sandbox.languages import javascript_modules as modules
from indict.tools.sandbox.languages.frameworks import refuse_framework
from indict.tools.sandbox.toolchain import (
    HARNESS,
    WHOLE_FILE,
    Job,
    Outline,
    Source,
    Symptoms,
    Toolchain,
    template,
)

NODE = ("node", "--no-warnings", "--max-old-space-size=768", "--stack-trace-limit=6")
_SUITES, _CASES = ("describe", "suite"), ("test", "it")
_SUFFIX = re.compile(r"\.([cm]?[jt]s|tsx)$")
_OUTSIDE_FUNCTIONS = re.compile(r"\A#!.*|^export \{ ?\};?$", re.MULTILINE)
_MERGED_HEADS = {
    "javascript": "// Regression tests. Run them with `node --test`, beside solution.js.",
    "typescript": "// @ts-nocheck\n"
    "// Regression tests. Run them with `npx tsx --test`, beside solution.ts.",
}
_BROWSER_NAMES = (
    "document window localStorage sessionStorage navigator alert prompt location "
    "XMLHttpRequest DOMParser FileReader HTMLElement WebSocket $ jQuery DOMPurify angular"
)


def _files(source: Source, code: str) -> dict[str, str]:
    files = {str(source.path): code}
    if not any(str(folder / "package.json") in source.others for folder in source.path.parents):
        kind = "module" if modules.is_module(syntax.parse("javascript", code)) else "commonjs"
        files["package.json"] = json.dumps({"type": kind})
    return files


def _program(source: Source) -> Job:
    path = f"./{source.path}"
    return Job(_files(source, source.code), [[*NODE, "--check", path]], [*NODE, path])


@dataclass(frozen=True)
class Harnessed:
    """A draft and its tests, rewritten so that the harness stands between them."""

    code: str
    tests: str
    # What the harness must know of them, but for their paths.
    plan: dict[str, object]

    def job(self, files: dict[str, str], tests: str, draft: str, *options: str) -> Job:
        """`tests` and `draft` are the files that Node loads."""
        plan = json.dumps({**self.plan, "tests": tests, "draft": draft})
        own = {
            f"{HARNESS}/harness.cjs": template("javascript", plan=plan),
            f"{HARNESS}/reporter.cjs": "module.exports = globalThis.__indict.reporter;\n",
        }
        reporter = f"--test-reporter=./{HARNESS}/reporter.cjs"
        return Job(files | own, run=[*NODE, *options, reporter, f"{HARNESS}/harness.cjs"])


def harnessed(language: str, source: Source, tests: str, place: PurePosixPath) -> Harnessed:
    """`place` is where the tests believe themselves to be."""
    refuse_framework(language, tests)
    draft = syntax.parse(language, source.code)
    names = modules.top_names(draft)
    rewritten = modules.through(language, partial(_loader, source, place), tests, names)
    rewritten = rewritten.replace("process.exit(", "__indict.exit(")
    rewritten = re.sub(r"\bprocess(?=\.exitCode *= *[1-9])", "__indict", rewritten)
    mentioned = names & set(re.findall(r"[\w$]+", tests))
    plan = {
        "module": modules.is_module(draft) or source.path.suffix == ".mjs",
        "awaits": modules.awaits(draft),
        "cases": outline(language, tests).tests != [WHOLE_FILE],
        "imported": "__indict.solution()" in rewritten,
        "globals": sorted(mentioned - modules.top_names(syntax.parse(language, rewritten))),
    }
    code = modules.exporting(language, source.code, mentioned)
    return Harnessed(code, _expecting_callbacks(language, rewritten, names), plan)


def _loader(source: Source, place: PurePosixPath, specifier: str) -> str | None:
    if specifier == "node:test":
        return "__indict.runner()"
    target = posixpath.normpath(place.parent / specifier)
    stem, is_relative = _SUFFIX.sub("", target), specifier.startswith(".")
    if str(source.path.with_suffix("")) in (stem, f"{stem}/index"):
        is_draft = is_relative or stem == "solution"
    else:
        is_other = any(_SUFFIX.sub("", path) == stem for path in source.others)
        is_namesake = is_relative and posixpath.basename(stem) in ("solution", source.path.stem)
        is_draft = is_namesake and not is_other
    return "__indict.solution()" if is_draft else None


def _tests(source: Source, tests: str) -> Job:
    place = source.tests_path or PurePosixPath("solution.test.js")
    both = harnessed("javascript", source, tests, place)
    tests, root = both.tests, syntax.parse("javascript", both.tests)
    if is_module := modules.is_module(root):
        tests = modules.commonjs_names(root) + re.sub(r"\A#!.*", "", modules.as_main(tests))
    own = {(path := str(place.with_suffix(".mjs" if is_module else ".cjs"))): tests}
    job = both.job(_files(source, both.code) | own, path, str(source.path))
    return replace(job, read_cause=partial(javascript_cause, Files.around(source, own)))


def _expecting_callbacks(language: str, tests: str, names: set[str]) -> str:
    """`tests`, marking each callback that is handed to the draft and holds the assertions."""
    edits = []
    for call in syntax.find(syntax.parse(language, tests), {"call_expression"}):
        arguments = call.field("arguments")
        callbacks = (
            [n for n in arguments.children() if n.kind() in syntax.CLOSURES] if arguments else []
        )
        is_drafts = syntax.text_of(call, "function").rpartition(".")[2] in names
        if (
            is_drafts
            and len(callbacks) == 1
            and re.search(r"\bassert(?!\.fail|(\.ok)?\(false)", callbacks[0].text())
        ):
            edits.append((callbacks[0], f"__indict.expected({callbacks[0].text()})"))
    return syntax.edit(tests, edits)


def _title(call: syntax.Node, verbs: Sequence[str]) -> str | None:
    """The title of a call such as `test("title", ...)` or `it.skip("title", ...)`."""
    if call.kind() != "call_expression":
        return None
    callee = re.sub(
        r"^test\.(?=\w+$)(?!skip|todo|only)|\.(skip|todo|only)$",
        "",
        syntax.text_of(call, "function"),
    )
    arguments = call.field("arguments")
    if callee not in verbs or not arguments or not arguments.named_children():
        return None
    first = arguments.named_children()[0]
    return " ".join(first.text()[1:-1].split()) if "string" in first.kind() else "test"


def outline(language: str, tests: str) -> Outline:
    root = syntax.parse(language, tests)
    script = syntax.outline_program(root, entry=None, exact=False)
    has_own_runner = modules.top_names(root) & set(_CASES) and "node:test" not in tests
    if not script.tests or has_own_runner:
        return script
    names = [
        " > ".join([*filter(None, (_title(a, _SUITES) for a in reversed(call.ancestors()))), title])
        for call in syntax.walk(root, lambda node: _title(node, _CASES) is not None)
        if (title := _title(call, _CASES))
    ]
    return Outline(list(dict.fromkeys(names)) or script.tests, script.uncalled, script.error)


def stub(language: str, code: str) -> str:
    root = syntax.parse(language, code)

    def is_function(node: syntax.Node) -> bool:
        # One in brackets is called at once, and holds the module's own definitions.
        parent = node.parent()
        wraps = parent is not None and parent.kind() == "parenthesized_expression"
        return node.kind() in syntax.FUNCTIONS | syntax.CLOSURES and not wraps

    edits = []
    for function in filter(is_function, syntax.walk(root, is_function)):
        if body := function.field("body"):
            is_derived = syntax.name_of(function) == "constructor" and "super(" in body.text()
            edits.append((body, "{ super(); }" if is_derived else "{}"))
    code = syntax.edit(code, edits)
    # The module's own statements may use what its functions no longer return.
    edits = []
    for node in syntax.parse(language, code).children():
        if re.fullmatch(r"(expression|if|try|for|for_in)_statement", node.kind()):
            edits.append((node, f"try {{ {node.text()} }} catch {{}}"))
        elif node.kind() in ("while_statement", "do_statement"):
            edits.append((node, ";"))
    return syntax.edit(code, edits)


def merge(language: str, checks: Sequence[tuple[str, str]]) -> str:
    def loader(specifier: str) -> str:
        if _SUFFIX.sub("", specifier) in ("./solution", "solution"):
            return "solutionUnderTest"
        return f"require({json.dumps(specifier)})"

    parts = []
    for name, code in checks:
        is_script = outline(language, code).tests == [WHOLE_FILE]
        code = modules.through(language, loader, _OUTSIDE_FUNCTIONS.sub("", code), set())
        code = modules.as_main(code).replace("process.exit(", "endCheck(")
        if is_script:
            # A script's last statement is often a promise that nothing waits for.
            last = syntax.parse(language, code).named_children()[-1]
            if last.kind() == "expression_statement":
                code = syntax.edit(code, [(last, f"await {last.text()}")])
        wrapper = "check" if is_script else "describe"
        parts.append(f"{wrapper}({json.dumps(name)}, async () => {{\n{code.strip()}\n}});\n")
    return template("javascript-merged", checks="\n".join(parts), head=_MERGED_HEADS[language])


def lacks(errors: str, source: Source, tests: str) -> str | None:
    if found := re.search(r"Cannot find (?:module|package) '(.+?)'", errors):
        return (
            f"The module {found[1]} is not in the sandbox. Pass it, or a node_modules folder "
            "that has it, with --with."
        )
    found = re.search(r"ReferenceError: (\S+) is not defined", errors)
    if found and found[1] in _BROWSER_NAMES.split():
        return f"It needs a browser for `{found[1]}`, and the sandbox has only Node."
    if "SyntaxError" in errors and not source.path.suffix.endswith(("ts", "tsx")):
        root = syntax.parse("javascript", source.code)
        if syntax.find(root, {"jsx_element", "jsx_self_closing_element"}):
            return (
                "It holds JSX or HTML, which Node cannot run. Compile it to plain JavaScript first."
            )
    return None


JAVASCRIPT = Toolchain(
    file="solution.js",
    programs=("node",),
    install="apt install nodejs",
    probe=("node", "--version"),
    title="JavaScript on Node {version} (no browser)",
    check_guide=(
        "Write a script that requires './solution' and uses node:assert or node:test.\n"
        "Any top-level name can be imported. With `module.exports = function`, require gives it.\n"
        "Await whatever is async. There is no Jest, mocha or `done`.\n"
        "const assert = require('node:assert');\n"
        "const { add } = require('./solution');\n"
        "assert.strictEqual(add(2, 3), 5);"
    ),
    symptoms=Symptoms(
        reads_input=r"process\.(stdin|argv)|readline|readFileSync\((0|['\"]/dev/stdin)",
        crashed=r"(?m)^\s+at |^\w*Error\b",
        starved=r"of (undefined|null)|Received undefined|end of JSON input|\"undefined\" is",
        out_of_memory=r"heap out of memory|Array buffer allocation failed",
    ),
    program=_program,
    tests=_tests,
    collects=True,
    outline=partial(outline, "javascript"),
    stub=partial(stub, "javascript"),
    merge=partial(merge, "javascript"),
    lacks=lacks,
)

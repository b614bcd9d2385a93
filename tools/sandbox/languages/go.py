"""Go. The tests are moved into the draft's package."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

from indict.tools.sandbox import syntax
from indict.tools.sandbox.causes.files import Files
from indict.tools.sandbox.causes.native import go_cause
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

_PROGRAM = f"{HARNESS}/program"
_ENV = {
    "GOTOOLCHAIN": "local",
    "GOPROXY": "off",
    "GOFLAGS": "-buildvcs=false -ldflags=-w",
    "CGO_ENABLED": "0",
    "GOTELEMETRY": "off",
}
_PACKAGE = re.compile(r"^[ \t]*package[ \t]+(\w+)", re.MULTILINE)
_ABSENT = re.compile(r"provid(?:es|ing) package ([^\s;:]+)|package (\S+) is not in (?:GOROOT|std)")
_NEWER = re.compile(
    r"undefined: (min|max|clear|errors\.Join|strings\.Cut\w+|filepath\.IsLocal|os\.OpenRoot)\b"
    r"|requires [Gg]o ?[>1]|invalid go version|cannot range over .*\bint\b"
)
_EXIT = re.compile(r"\bos\.Exit\(")
_FAILING_EXIT = re.compile(r"\bos\.Exit\((?=[1-9])")
_LOG_FATAL = re.compile(r"(?<![\w.])log\.(?=Fatal)")


def _package(code: str) -> str:
    found = _PACKAGE.search(code)
    return found[1] if found else "main"


def _in_package(package: str, code: str) -> str:
    code, count = _PACKAGE.subn(f"package {package}", code, count=1)
    return code if count else f"package {package}; {code}"


def _names(code: str) -> set[str]:
    return syntax.top_names(syntax.parse("go", code)) - {"init"}


def _draft(source: Source) -> dict[str, str]:
    # Go ignores files with certain names, such as _draft.go and draft_test.go.
    name = source.path.name
    odd = name.startswith(("_", ".")) or name.endswith("_test.go") or not name.endswith(".go")
    path = source.path.with_name("solution.go") if odd else source.path
    return {str(path): _in_package(_package(source.code), source.code)}


def _build(source: Source, *command: str) -> list[list[str]]:
    start = [] if "go.mod" in source.others else [["go", "mod", "init", "solution"]]
    return [*start, ["go", *command, "-o", _PROGRAM, f"./{source.path.parent}"]]


def _siblings(source: Source) -> dict[str, str]:
    texts = source.texts(".go")
    return {p: text for p, text in texts.items() if PurePosixPath(p).parent == source.path.parent}


def _program(source: Source) -> Job:
    files, is_main = _draft(source), _package(source.code) == "main"
    if is_main and "main" in _names(source.code):
        return Job(files, _build(source, "build"), [f"./{_PROGRAM}"], _ENV)
    if is_main and not any("main" in _names(text) for text in _siblings(source).values()):
        files[str(source.path.with_name("indict_main.go"))] = "package main\nfunc main() {}\n"
    return Job(files, _build(source, "build"), env=_ENV)


def _test_names(root: syntax.Node) -> list[str]:
    return [
        syntax.name_of(node)
        for node in syntax.outermost(root, {"function_declaration"})
        if syntax.name_of(node).startswith("Test")
        and re.fullmatch(r"\(\s*\w*\s*\*\s*(\w+\.)?T\s*\)", syntax.text_of(node, "parameters"))
    ]


def _without_import_of(package: str, tests: str) -> str:
    """`tests` with no import of the draft, and no qualifier before its names."""
    root = syntax.parse("go", tests)
    edits, qualifiers = [], set()
    for spec in syntax.find(root, {"import_spec"}):
        path = syntax.text_of(spec, "path").strip('"')
        if path.rpartition("/")[2] == "solution" or (
            "." in path.partition("/")[0] and path.endswith(f"/{package}")
        ):
            parent = spec.parent()
            edits.append((parent if parent and parent.kind() == "import_declaration" else spec, ""))
            qualifiers |= {syntax.text_of(spec, "name") or path.rpartition("/")[2], package}
    for node in syntax.find(root, {"selector_expression", "qualified_type"}):
        if node.children()[0].text() in qualifiers:
            edits.append((node, node.children()[-1].text()))
    return syntax.edit(tests, edits)


def _imports_draft(source: Source, tests: str) -> bool:
    module = re.search(r"^module\s+(\S+)", source.texts("go.mod")["go.mod"], re.MULTILINE)
    return module is not None and f'"{module[1] / source.path.parent}"' in tests


def _tests(source: Source, tests: str) -> Job:
    package, folder = _package(source.code), source.path.parent
    # In a real module, tests may stand outside the package and import it.
    if "go.mod" in source.others and _imports_draft(source, tests):
        package = f"{package}_test"
    else:
        tests = _without_import_of(package, _in_package(package, tests))
        clashes = (_names(source.code) | {"main"}) & _names(tests)
        tests = syntax.rename(
            "go", tests, clashes - set(_test_names(syntax.parse("go", tests))), "OfTheTest"
        )
    entries = [f'"{name}": {name},' for name in _test_names(syntax.parse("go", tests))]
    if not entries:
        entries = [f'"{WHOLE_FILE}": func(*testing.T) {{ mainOfTheTest() }},']
        tests = _EXIT.sub("indictExit(os.Exit, ", tests)
    tests = _FAILING_EXIT.sub("indictExit(os.Exit, ", tests)
    if '"log"' in tests and not re.search(r"\blog :?= ", tests):
        tests = _LOG_FATAL.sub("indictFatal(log.Default()).", tests)
    # The project's other tests may hold helpers, but must not define what these do.
    files = {
        path: f"package {_package(text)}\n"
        for path, text in _siblings(source).items()
        if path.endswith("_test.go") and _names(text) & _names(tests)
    }
    files |= _draft(source) | {
        str(folder / "solution_test.go"): _in_package(package, tests),
        str(folder / "indict_harness_test.go"): template(
            "go", package=package, tests=" ".join(entries), folder=str(folder)
        ),
    }
    own = Files.around(source, {path: files[path] for path in files if path.endswith("_test.go")})
    read_cause = partial(go_cause, own, package=str(folder))
    run = [f"./{_PROGRAM}", "-test.run=^TestIndictHarness$"]
    return Job(files, _build(source, "test", "-c", "-vet=off"), run, _ENV, read_cause=read_cause)


def _outline(tests: str) -> Outline:
    root = syntax.parse("go", tests)
    error = syntax.syntax_error(root, exact=False)
    has_main = "main" in syntax.top_names(root)
    return Outline(_test_names(root) or [WHOLE_FILE] * has_main, error=error)


def _stub(code: str) -> str:
    edits = []
    for function in syntax.outermost(syntax.parse("go", code), {*syntax.FUNCTIONS, "func_literal"}):
        body, result = function.field("body"), function.field("result")
        types = [result.text()] if result else []
        if result and result.kind() == "parameter_list":
            listed = syntax.outermost(result, {"parameter_declaration"})
            types = [] if any(p.field("name") for p in listed) else [p.text() for p in listed]
        if body:
            # The old body stays behind the return, or its imports would be unused, an error.
            zeros = ", ".join(f"*new({name})" for name in types)
            edits.append((body.children()[0], f"{{ if true {{ return {zeros} }};"))
    return syntax.edit(code, edits)


def _merge(checks: Sequence[tuple[str, str]]) -> str:
    imports, parts = {'"testing"'}, []
    taken: set[str] = set()
    for name, code in checks:
        code = _without_import_of("solution", _in_package("main", code))
        names = _names(code)
        code = syntax.rename("go", code, names & (taken | {"main"}), f"_{name}")
        taken |= names
        root = syntax.parse("go", code)
        imports |= {spec.text() for spec in syntax.find(root, {"import_spec"})}
        code = syntax.edit(
            code, [(n, "") for n in syntax.find(root, {"package_clause", "import_declaration"})]
        )
        if not _test_names(root):
            code += f"\nfunc Test_{name}(t *testing.T) {{ main_{name}() }}"
        parts.append(f"// {name}\n{code.strip().lstrip(';').strip()}\n")
    package = _package(checks[0][1]).removesuffix("_test") if checks else "main"
    listed = "".join(f"\t{spec}\n" for spec in sorted(imports))
    head = "// Regression tests. Run them with go test, in the solution's package.\n"
    head += f"package {package}\n\nimport (\n{listed})\n"
    return "\n".join([head, *parts])


def _lacks(errors: str, source: Source, tests: str) -> str | None:
    if found := _ABSENT.search(errors):
        return (
            f"The Go package {found[1] or found[2]} is not in the sandbox. Pass it, or a vendor "
            "folder, with --with; if it is in the standard library, install a newer Go."
        )
    if found := re.search(r"(\S+): module lookup disabled", errors):
        return f"The Go module {found[1]} is not in the sandbox. Pass a vendor folder with --with."
    found = _NEWER.search(errors)
    if found and (found[1] or "") in source.code:
        return f"It needs a newer Go than the sandbox has ({found[0]}). Install one."
    return None


GO = Toolchain(
    file="solution.go",
    programs=("go",),
    install="apt install golang-go",
    probe=("go", "version"),
    title="Go {version} (the standard library alone)",
    check_guide=(
        "Write `func TestX(t *testing.T)` functions in the solution's package.\n"
        "If the solution has a main, call it as main().\n"
        "Import only what you use. If a panic is the harm, recover() and call t.Fatal.\n"
        'package main\nimport "testing"\n'
        'func TestAdds(t *testing.T) { if got := Add(2, 3); got != 5 { t.Fatalf("got %d", got) } }'
    ),
    symptoms=Symptoms(
        reads_input=r"os\.(Stdin|Args)|fmt\.Scan|flag\.Parse",
        crashed=r"(?m)^(panic|fatal error): ",
        starved=r'EOF|with length [01]\b|parsing "": |unexpected newline',
        out_of_memory=r"runtime: out of memory",
    ),
    program=_program,
    tests=_tests,
    outline=_outline,
    stub=_stub,
    merge=_merge,
    lacks=_lacks,
)

"""Rust, with rustc alone. The tests become a child module of the draft, so they see all of it."""

import re
from collections.abc import Sequence
from functools import partial

from indict.tools.sandbox import syntax
from indict.tools.sandbox.causes.files import Files
from indict.tools.sandbox.causes.native import rust_cause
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
_RUSTC = (
    "rustc",
    "--edition=2021",
    "--crate-name=solution",
    "--cap-lints=allow",
    "-Ccodegen-units=1",
    "-o",
    _PROGRAM,
)
# When one of these is unresolved, a `use std::...` was forgotten. No crate is missing.
_STANDARD = frozenset(
    [
        "any",
        "array",
        "ascii",
        "atomic",
        "borrow",
        "cell",
        "char",
        "cmp",
        "collections",
        "convert",
        "env",
        "error",
        "ffi",
        "fmt",
        "fs",
        "hash",
        "hint",
        "io",
        "iter",
        "mem",
        "mpsc",
        "net",
        "num",
        "ops",
        "os",
        "panic",
        "path",
        "process",
        "ptr",
        "rc",
        "slice",
        "solution",
        "str",
        "string",
        "sync",
        "thread",
        "time",
        "vec",
    ]
)
_EXIT = re.compile(r"\b(std::)?process::exit(?=\s*\()")


def _crate(source: Source) -> tuple[str, str]:
    """The crate's root file, and the draft's path within the crate, such as "store::"."""
    if source.path.name not in ("lib.rs", "main.rs"):
        for folder in source.path.parents:
            parts = [p for p in source.path.relative_to(folder).with_suffix("").parts if p != "mod"]
            for name in ("lib.rs", "main.rs"):
                root = source.others.get(str(folder / name), b"").decode(errors="replace")
                if parts and re.search(rf"\bmod\s+{re.escape(parts[0])}\s*;", root):
                    return str(folder / name), "".join(f"{part}::" for part in parts)
    return str(source.path), ""


def _has_main(root: syntax.Node) -> bool:
    return any(n.kind() == "function_item" and syntax.name_of(n) == "main" for n in root.children())


def _program(source: Source) -> Job:
    files = {str(source.path): source.code}
    root, module = _crate(source)
    if module or not _has_main(syntax.parse("rust", source.code)):
        return Job(files, [[*_RUSTC, "--crate-type=lib", "--emit=metadata", f"./{root}"]])
    return Job(files, [[*_RUSTC, f"./{root}"]], [f"./{_PROGRAM}"])


def _test_functions(root: syntax.Node) -> dict[str, syntax.Node]:
    found = {}
    for function in syntax.outermost(root, {"function_item"}):
        mark = function.prev()
        while mark and mark.kind() in ("attribute_item", "line_comment", "block_comment"):
            if re.match(r"#\[\s*(\w+::)*test\b", mark.text()):
                modules = [n for n in reversed(function.ancestors()) if n.kind() == "mod_item"]
                found["::".join(map(syntax.name_of, [*modules, function]))] = function
            mark = mark.prev()
    return found


def _as_module(tests: str, names: Sequence[str], draft: str) -> str:
    """`tests` as a module that reaches the draft, which they call by `names`, at path `draft`."""
    name = "|".join(map(re.escape, names))
    tests = re.sub(
        rf"(#\[path[^\]]*\]\s*)?\b(pub )?(mod|extern crate)\s+({name})\s*;"
        rf'|include!\("[^"]*\b({name})\.rs"\);',
        "",
        tests,
    )
    tests = re.sub(rf"(?<![\w:])(crate::|super::)?({name})::", draft, tests)
    root = syntax.parse("rust", tests)
    if _has_main(root) and not _test_functions(root):
        tests += f"\n#[test]\nfn {WHOLE_FILE}() -> impl std::process::Termination {{ main() }}\n"
    return f"{tests}\n#[allow(unused_imports)]\nuse super::*;\n"


def _tests(source: Source, tests: str) -> Job:
    root, module = _crate(source)
    manifest = "".join(source.texts("Cargo.toml").values())
    if package := re.search(r'^name\s*=\s*"(.+)"', manifest, re.MULTILINE):
        tests = re.sub(rf"(?<![\w:]){re.escape(package[1].replace('-', '_'))}::", "crate::", tests)
    draft = f"crate::{module}"
    # Unless the draft has a module of that name itself, its file's name means the draft.
    names = [
        n
        for n in ("solution", source.path.stem)
        if n not in _STANDARD - {"solution"}
        and not re.search(rf"\bmod {re.escape(n)}\b", source.code)
    ]
    tests = _EXIT.sub(f"{draft}indict::exit", _as_module(tests, names or ["solution_"], draft))
    bodies = [f.field("body") for f in _test_functions(syntax.parse("rust", tests)).values()]
    tests = syntax.edit(
        tests, [(body.children()[0], f"{{ {draft}indict::start();") for body in bodies if body]
    )
    path = source.path.with_name("test_solution.rs")
    files = {
        str(source.path): f"{source.code}\n{template('rust', tests=path.name)}",
        # A macro of the draft's must not stand in for the real one.
        str(path): tests + "use std::{assert, assert_eq, assert_ne};\n",
    }
    read_cause = partial(rust_cause, Files.around(source, {str(path): tests}))
    # Tests run in the order of their names, so the harness's own comes last.
    chosen = [f"{module}indict_tests::@TEST@", f"{module}indict_z_end"]
    run = [f"./{_PROGRAM}", "--exact", "--test-threads=1", "--nocapture", "--quiet", *chosen]
    return Job(files, [[*_RUSTC, "--test", f"./{root}"]], run, read_cause=read_cause)


def _outline(tests: str) -> Outline:
    root = syntax.parse("rust", tests)
    if names := list(_test_functions(root)):
        return Outline(names, error=syntax.syntax_error(root, exact=False))
    return syntax.outline_program(root, entry="main", exact=False)


def _stub(code: str) -> str:
    edits = []
    for function in syntax.outermost(syntax.parse("rust", code), {"function_item"}):
        body, returned = function.field("body"), syntax.text_of(function, "return_type")
        if body is None or re.search(r"\bimpl\b|^!$", returned):
            continue
        if not returned:
            edits.append((body, "{}"))
        elif re.search(r"\bconst\b[^(<]*\bfn\b", function.text().partition("(")[0]):
            if re.fullmatch(r"[iuf](\d+|size)|bool", returned):
                edits.append(
                    (body, "{ false }" if returned == "bool" else f"{{ 0 as {returned} }}")
                )
        elif syntax.name_of(function) != "default":
            early = " ".join(template("rust-zero", type=returned).split())
            edits.append((body, f"{{ {{ {early} }} {body.text()} }}"))
    return syntax.edit(code, edits)


def _merge(checks: Sequence[tuple[str, str]]) -> str:
    parts = [
        "// Regression tests. Run them with: rustc --edition 2021 --test FILE",
        'include!("solution.rs");\n',
    ]
    for name, code in checks:
        module = _as_module(code, ["solution"], "crate::").strip()
        parts.append(f"#[cfg(test)]\nmod check_{name} {{\n{module}\n}}\n")
    return "\n".join(parts)


def _lacks(errors: str, source: Source, tests: str) -> str | None:
    pattern = (
        r"(?:unlinked crate|undeclared crate or module|missing crate|find crate for) `([a-z]\w*)`"
    )
    for name in re.findall(pattern, errors):
        if name not in _STANDARD and re.search(
            rf"\b{name}::|crate {name}\b|use {name}\b", source.code + tests
        ):
            return f"The crate {name} is not in the sandbox, which has rustc alone. Use std."
    if found := re.search(r"file not found for module `(\w+)`", errors):
        return f"The module {found[1]} is not in the sandbox. Pass its file with --with."
    if re.search(r"linker `\w+` not found", errors):
        return "Rust needs a linker, and the sandbox has none. Install gcc."
    return None


RUST = Toolchain(
    file="solution.rs",
    programs=("rustc",),
    install="see rustup.rs",
    probe=("rustc", "--version"),
    title="Rust {version} (edition 2021, std alone, no crates)",
    check_guide=(
        "Write #[test] functions after `use super::*;`.\n"
        "They form a child module of the solution, built with overflow checks on.\n"
        "If a panic is the harm, assert on std::panic::catch_unwind.\n"
        "use super::*;\n#[test]\nfn adds() { assert_eq!(add(2, 3), 5); }"
    ),
    symptoms=Symptoms(
        reads_input=r"\bstdin\(|\bargs(_os)?\(",
        crashed=r"panicked at",
        starved=r"kind: Empty|the len is [01] but|on a `None` value|UnexpectedEof"
        r"|(?i:usage|missing|argument|provide)",
        out_of_memory=r"memory allocation of \d+ bytes failed",
    ),
    program=_program,
    tests=_tests,
    outline=_outline,
    stub=_stub,
    merge=_merge,
    lacks=_lacks,
)

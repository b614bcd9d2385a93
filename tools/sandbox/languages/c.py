"""C and C++, under AddressSanitizer and UBSan. A test file is a program with its own main."""

import json
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from indict.tools.sandbox import syntax
from indict.tools.sandbox.causes.files import Files
from indict.tools.sandbox.causes.native import c_cause
from indict.tools.sandbox.causes.statements import with_marked_endings
from indict.tools.sandbox.toolchain import (
    HARNESS,
    Job,
    Outline,
    Source,
    Symptoms,
    Toolchain,
    template,
)

_FLAGS = (
    *("-g1", "-w", "-pthread", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"),
    *("-fmax-errors=5", "-fdiagnostics-color=never"),
)
# LeakSanitizer needs ptrace, which sandboxes deny.
_ENV = {"ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=1", "LC_ALL": "C"}
# C++20 took away `cin >> pointer` and u8 strings of char, which most compilers accept by default.
_RETRY = (r"no match for 'operator>>'|char8_t", "-std=gnu++17")
_LIBRARIES = {
    "openssl/": ("ssl", "crypto"),
    "sqlite3.h": ("sqlite3",),
    "zlib.h": ("z",),
    "curl/": ("curl",),
    "sodium.h": ("sodium",),
    "crypt.h": ("crypt",),
    "uuid/": ("uuid",),
    "expat.h": ("expat",),
    "readline/": ("readline",),
    "curses.h": ("ncurses",),
    "gmp.h": ("gmp",),
    "png.h": ("png",),
    "mysql": ("mysqlclient",),
}
_SOURCES = (".c", ".cc", ".cpp", ".cxx")
_HEADERS = (".h", ".hh", ".hpp", ".hxx")
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">].*', re.MULTILINE)
_MAIN = re.compile(r"(\b(?:int|void|auto|int32_t)\s+|^)main(?=\s*\()", re.MULTILINE)
_EXIT = re.compile(r"(?<![\w.>])(?<!void )(?:std)?(?:::)?exit(?=\s*\()")
_ABORT = re.compile(r"(?<![\w.>])(?<!void )(?:std)?(?:::)?abort\(\)")
_NDEBUG = re.compile(r"^[ \t]*#[ \t]*define[ \t]+NDEBUG\b.*", re.MULTILINE)
# A warning says only that the program's own malloc returned NULL.
_ASAN_CANNOT_START = re.compile(
    r"(?<!WARNING: )(ASan|AddressSanitizer).*(failed to (allocate|mmap)|cannot proceed)"
)
_MICROSOFT = re.compile(
    r"(?:undefined reference to `|error: ')((?:str|wcs|mem|fopen|gets|\w*scanf|\w*printf)\w*_s)\b"
)
_ASSERTS_ON = "\n#undef NDEBUG\n#undef assert\n#include <assert.h>\n"


@dataclass(frozen=True)
class _Dialect:
    language: str
    compiler: tuple[str, ...]
    suffix: str

    def program(self, source: Source) -> Job:
        files = {str(source.path): source.code}
        compile_ = self._compile(source)
        if not self._has_main(source.code):
            return Job(
                files, [[*compile_, "-fsyntax-only", f"./{source.path}"]], env=_ENV, retry=_RETRY
            )
        build = [*compile_, f"./{source.path}", *_linked(source, source.code)]
        return Job(files, [build], [f"./{HARNESS}/program"], _ENV, _RETRY)

    def tests(self, source: Source, tests: str) -> Job:
        draft = _MAIN.sub(r"\1solution_main", source.code)
        files = {str(source.path): f"#pragma once\n#line 1\n{draft}\n{_ASSERTS_ON}"}
        aliases = {f"solution{suffix}" for suffix in (*_SOURCES, *_HEADERS)}
        aliases -= {posixpath.basename(path) for path in source.others}
        files |= {f"{HARNESS}/{alias}": f'#include "../{source.path}"\n' for alias in aliases}

        tests = re.sub(r"\bvoid(?=\s+main\s*\()", "int", tests)
        root = syntax.parse(self.language, tests)
        theirs = syntax.top_names(syntax.parse(self.language, draft))
        own = {syntax.name_of(n) for n in root.children() if n.kind() in syntax.FUNCTIONS}
        tests = syntax.rename(self.language, tests, own & theirs, "_of_the_test")
        included = {posixpath.basename(path) for path in _INCLUDE.findall(tests)}
        declared = {syntax.name_of(n) for n in syntax.outermost(root, {"function_declarator"})}
        headers = included & {posixpath.basename(path) for path in source.others}
        if included & {source.path.name, *aliases}:
            draft_flags = []
        elif (declared & theirs or headers) and source.path.suffix not in _HEADERS:
            draft_flags = [f"./{source.path}"]
        else:
            draft_flags = ["-include", f"./{source.path}"]

        path = str(source.tests_path or f"test_solution{self.suffix}")
        read_cause = partial(c_cause, self.language, Files.around(source, {path: tests}))
        marked = with_marked_endings(self.language, tests, lambda line: f"indict_line = {line};")
        marked = _EXIT.sub("indict_exit_here", _ABORT.sub("exit(1)", _NDEBUG.sub("", marked)))
        files[path] = template("c-prelude") + marked
        files[f"{HARNESS}/harness.c"] = template("c", tests=json.dumps(json.dumps(path)[1:-1]))
        both = f"{source.code}\n{tests}"
        build = [*self._compile(source), f"./{path}", *draft_flags, f"{HARNESS}/harness.c"]
        build += [f"-I{HARNESS}", "-Wl,--wrap=main", *_linked(source, both)]
        build += ["-Wl,--wrap=__cxa_throw"] if self.language == "cpp" else []
        return Job(files, [build], [f"./{HARNESS}/program"], _ENV, _RETRY, read_cause)

    def _compile(self, source: Source) -> list[str]:
        folders = {".", *(posixpath.dirname(p) or "." for p in source.texts(*_HEADERS))}
        folders |= {str(source.path.parent), *({"include"} if source.others else ())}
        includes = [f"-I{folder}" for folder in sorted(folders)]
        # A header says nothing of its language, and is built as the user named it.
        language = "c++" if self.language == "cpp" else "c"
        return [*self.compiler, *_FLAGS, *includes, "-o", f"{HARNESS}/program", "-x", language]

    def _has_main(self, code: str) -> bool:
        return bool(_MAIN.search(re.sub(r"//.*|/\*[\s\S]*?\*/", "", code)))

    def outline(self, tests: str) -> Outline:
        root = syntax.parse(self.language, tests)
        return syntax.outline_program(root, entry="main", exact=False)

    def stub(self, code: str) -> str:
        edits = []
        for function in syntax.outermost(syntax.parse(self.language, code), syntax.FUNCTIONS):
            body, returned = function.field("body"), _return_type(function)
            if body is None or "auto" in returned.split():
                continue
            if returned in ("", "void"):
                edits.append((body, "{}"))
            elif self.language == "c":
                edits.append(
                    (
                        body,
                        "{ return 0; }" if "*" in returned else f"{{ return ({returned}){{0}}; }}",
                    )
                )
            elif re.search(r"\bconst(expr|eval)\b", function.text().partition("(")[0]):
                edits.append((body, "{ return {}; }"))
            else:
                zero = f"indict_zero<{returned}>"
                edits.append(
                    (body, f"{{ if ({zero}::exists) return {zero}::get(); {body.text()} }}")
                )
        return (template("cpp-zero") if self.language == "cpp" else "") + syntax.edit(code, edits)

    def merge(self, checks: Sequence[tuple[str, str]]) -> str:
        parts, hooks = [], set[str]()
        for name, code in checks:
            code = _INCLUDE.sub(lambda m: "" if "solution." in m[1] else m[0], code)
            root = syntax.parse(self.language, _EXIT.sub("finish", code))
            own = syntax.top_names(root) | {
                syntax.name_of(node)
                for node in root.children()
                if node.kind() == "type_definition"
                or (node.kind() == "declaration" and "(" not in node.text())
            }
            # A sanitizer finds its options by such a name, so the first to define one keeps it.
            first = {one for one in own if one.startswith("__")} - hooks
            own, hooks = own - first, hooks | first
            edits, arguments = [], ""
            for main in syntax.outermost(root, syntax.FUNCTIONS):
                if syntax.name_of(main) == "main" and (body := main.field("body")):
                    # Only a function named main may leave out its return.
                    edits.append((body, body.text()[:-1] + "    return 0;\n}"))
                    arguments = "1, arguments" if "," in syntax.text_of(main, "declarator") else ""
            code = syntax.edit(_EXIT.sub("finish", code), edits)
            code = re.sub(r"\bvoid(?=\s+main\b)", "int", code)
            code = syntax.rename(self.language, code, own, f"_{name}").strip()
            call = f"static int run_{name}(void) {{ return main_{name}({arguments}); }}"
            parts.append(f"/* {name} */\n{code}\n{call}\n")
        runs = "".join(f"run_{name}, " for name, _ in checks)
        return template("c-merged", suffix=self.suffix, runs=runs, checks="\n".join(parts))


def _return_type(function: syntax.Node) -> str:
    declarator = function.field("declarator")
    trailing = syntax.outermost(declarator, {"trailing_return_type"}) if declarator else []
    if trailing:
        return trailing[0].text().removeprefix("->").strip()
    if not function.field("type"):
        cast = re.search(r"\boperator\s+([^(]+)", syntax.text_of(function, "declarator"))
        return cast[1] if cast else ""
    constant = any(child.text() == "const" for child in function.children())
    marks = re.match(r"(?:[*&(\s]|const\b)*", syntax.text_of(function, "declarator"))
    pointer = marks[0].replace("(", "") if marks else ""
    qualifier = "const" if constant and pointer else ""
    return f"{qualifier} {syntax.text_of(function, 'type')} {pointer}".strip()


def _linked(source: Source, code: str) -> list[str]:
    """The project's sources behind the headers that `code` includes, and the libraries."""
    texts = source.texts(*_SOURCES, *_HEADERS)
    reached: dict[str, str] = {}
    while True:
        includes = _INCLUDE.findall("\n".join([code, *reached.values()]))
        stems = {PurePosixPath(path).stem for path in includes}
        more = {
            p: t for p, t in texts.items() if PurePosixPath(p).stem in stems and p not in reached
        }
        if not more:
            break
        reached |= more
    textual = {posixpath.basename(path) for path in includes}
    sources = [
        f"./{path}"
        for path, text in reached.items()
        if path.endswith(_SOURCES)
        and posixpath.basename(path) not in textual
        and not _MAIN.search(text)
    ]
    libraries = [
        f"-l{name}"
        for header, names in _LIBRARIES.items()
        if any(header in path for path in includes)
        for name in names
    ]
    return [*sources, *libraries, "-lm"]


def _lacks(errors: str, source: Source, tests: str) -> str | None:
    if found := re.search(r"fatal error: (\S+): No such file", errors):
        return (
            f"The header {found[1]} is not in the sandbox. Install its library's development "
            "package, or pass --with if it is your own."
        )
    if found := re.search(r"cannot find (?:-l|lib)([\w.+-]+)", errors):
        return f"The library {found[1]} is not in the sandbox. Install its development package."
    if found := _MICROSOFT.search(errors):
        return f"{found[1]} is in Microsoft's C library, and not in glibc. Use a portable function."
    if _ASAN_CANNOT_START.search(errors):
        return "AddressSanitizer cannot start under this sandbox. Try --sandbox container."
    return None


def _row(dialect: _Dialect, title: str, install: str) -> Toolchain:
    return Toolchain(
        file=f"solution{dialect.suffix}",
        programs=dialect.compiler[:1],
        install=install,
        probe=(dialect.compiler[0], "-dumpfullversion"),
        title=title + " (GCC {version}, on Linux)",
        check_guide=(
            "Write a program with its own main that uses assert.\n"
            "If the solution has a main, it is renamed solution_main.\n"
            "It runs under AddressSanitizer and UBSan, so a memory error or overflow fails it.\n"
            f'#include <assert.h>\n#include "solution{dialect.suffix}"\n'
            "int main(void) { assert(add(2, 3) == 5); return 0; }"
        ),
        symptoms=Symptoms(
            reads_input=r"\b(stdin|STDIN_FILENO|w?cin|scanf|getchar|gets)\b|\bargv\s*(\[\s*\w|\+)"
            r"|\bargc\s*[<>!=]|\bgetopt|\bread\(0",
            crashed=r"Sanitizer|runtime error: |terminate called|Assertion ",
            starved=r"null pointer|address 0x0{12}|construction from null"
            r"|what\(\): +sto|division by zero",
            out_of_memory=r"hard rss limit|Sanitizer: (out.of.memory|allocator is out)|bad_alloc",
        ),
        program=dialect.program,
        tests=dialect.tests,
        outline=dialect.outline,
        stub=dialect.stub,
        merge=dialect.merge,
        lacks=_lacks,
    )


C = _row(_Dialect("c", ("gcc", "-std=gnu17"), ".c"), "C17", "apt install gcc")
CPP = _row(_Dialect("cpp", ("g++", "-std=gnu++20"), ".cpp"), "C++20", "apt install g++")

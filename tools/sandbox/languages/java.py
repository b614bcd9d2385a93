"""Java. A test file is a class with a main method, run with assertions on."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

from indict.tools.sandbox import syntax
from indict.tools.sandbox.causes.exceptions import java_cause
from indict.tools.sandbox.causes.files import Files
from indict.tools.sandbox.languages import classes
from indict.tools.sandbox.languages.frameworks import refuse_framework
from indict.tools.sandbox.languages.java_source import (
    declarations,
    dotted_name,
    modifier,
    package_of,
    public_name,
    top_types,
    with_exits,
    without,
)
from indict.tools.sandbox.toolchain import (
    HARNESS,
    Job,
    Outline,
    Source,
    Symptoms,
    Toolchain,
    template,
)

_QUICK = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xmx640m")
_CLASSES = f"{HARNESS}/classes"
_JAVA = (
    "java",
    *_QUICK,
    "-ea",
    "-Djava.io.tmpdir=.",
    "-Dfile.encoding=UTF-8",
    "-Djava.awt.headless=true",
)
_NUMBERS = ("byte", "short", "int", "long", "char", "float", "double")


def _as_file(code: str, default: str) -> tuple[str, str]:
    """`code` as javac wants it, in a class and with one public type, and that type's name."""
    root = syntax.parse("java", code)
    members = [
        n for n in root.named_children() if not re.search("import|package|comment", n.kind())
    ]
    if any(node.kind() == "method_declaration" for node in members) and not syntax.syntax_error(
        root, exact=True
    ):
        start = members[0].range().start.index
        return f"{code[:start]}public class {default} {{ {code[start:]}\n}}\n", default
    public = [word for node in top_types(root) if (word := modifier(node, "public"))]
    return syntax.edit(code, [(word, "") for word in public[1:]]), public_name(root) or default


def _draft(source: Source) -> tuple[str, str]:
    code, name = _as_file(source.code, "Solution")
    return str(source.path.with_name(f"{name}.java")), code


def _entry(code: str) -> str | None:
    around = classes.main_class(syntax.parse("java", code), "main")
    return f"{package_of(code)}.{'$'.join(around)}".lstrip(".") if around else None


def _has_classic_main(code: str) -> bool:
    return any(
        syntax.name_of(method) == "main"
        and modifier(method, "static")
        and syntax.text_of(method, "parameters").strip("() \n")
        for method in syntax.parse("java", code).find_all(kind="method_declaration")
    )


def _javac(source: Source, paths: Sequence[str]) -> list[str]:
    roots = {"."}
    for path, text in source.texts(".java").items():
        folders, depth = PurePosixPath(path).parents, len(re.findall(r"\w+", package_of(text)))
        roots.add(str(folders[min(depth, len(folders) - 1)]))
    options = ["-encoding", "UTF-8", "-proc:none", "-nowarn", "-cp", _class_path(source)]
    options += ["-sourcepath", ":".join(sorted(roots)), "-d", _CLASSES]
    return ["javac", *(f"-J{flag}" for flag in _QUICK), *options, *(f"./{p}" for p in paths)]


def _class_path(source: Source) -> str:
    return ":".join([_CLASSES, *sorted(path for path in source.others if path.endswith(".jar"))])


def _program(source: Source) -> Job:
    path, code = _draft(source)
    entry = _entry(code) if _has_classic_main(code) else None
    run = [*_JAVA, "-cp", _class_path(source), entry] if entry else None
    return Job({path: code}, [_javac(source, [path])], run)


def _tests(source: Source, tests: str) -> Job:
    refuse_framework("java", tests)
    path, code = _draft(source)
    if not (source.others and package_of(tests)):
        tests = _in_package_of(code, tests)
    tests, name = _as_file(classes.without_clashes("java", tests, code, "main"), "SolutionTest")
    tests = with_exits(tests, "IndictHarness.exit")
    package = package_of(tests)
    own = {str((source.tests_path or PurePosixPath("tests")).with_name(f"{name}.java")): tests}
    files = {
        path: code,
        **own,
        f"{HARNESS}/IndictHarness.java": template(
            "java", package=package and f"package {package};"
        ),
    }
    harness = f"{package}.IndictHarness".lstrip(".")
    run = [*_JAVA, "-cp", _class_path(source), harness, _entry(tests) or name]
    read_cause = partial(java_cause, Files.around(source, own))
    return Job(files, [_javac(source, list(files))], run, read_cause=read_cause)


def _in_package_of(code: str, tests: str) -> str:
    """`tests` in the draft's package, wherever they expected the draft to be."""
    package, theirs = package_of(code), syntax.top_names(syntax.parse("java", code))

    def moved(declaration: syntax.Node) -> str:
        parts = dotted_name(declaration).split(".")
        start = next((i for i, part in enumerate(parts) if part in theirs), None)
        if parts[0] in ("java", "javax") or (start is None and parts[0] != "solution"):
            return declaration.text()
        if start is None or not package:
            return ""
        static = "static " * any(node.kind() == "static" for node in declaration.children())
        return f"import {static}{package}.{'.'.join(parts[start:])};"

    imports = declarations(syntax.parse("java", tests), "import")
    tests = without(syntax.edit(tests, [(node, moved(node)) for node in imports]), "package")
    return f"package {package}; {tests}" if package else tests


def _outline(tests: str) -> Outline:
    return syntax.outline_program(syntax.parse("java", tests), entry="main", exact=False)


def _stub(code: str) -> str:
    edits = []
    for method in syntax.outermost(syntax.parse("java", code), {"method_declaration"}):
        returned = syntax.text_of(method, "type") + syntax.text_of(method, "dimensions")
        zero = (
            "0" if returned in _NUMBERS else {"void": "", "boolean": "false"}.get(returned, "null")
        )
        if body := method.field("body"):
            edits.append((body, f"{{ return {zero}; }}"))
    return syntax.edit(code, edits)


def _merge(checks: Sequence[tuple[str, str]]) -> str:
    head: dict[str, None] = {}
    parts, entries = [], []
    for name, code in checks:
        imports = declarations(syntax.parse("java", code), "import")
        head |= dict.fromkeys(node.text() for node in imports)
        code, _ = _as_file(without(code, "package", "import"), "Check")
        # Where a class Main or Solution names itself, it may mean the draft's class.
        code = classes.without_clashes("java", code, "class Main {} class Solution {}", "main")
        code = syntax.rename("java", code, syntax.top_names(syntax.parse("java", code)), f"_{name}")
        public = (modifier(node, "public") for node in top_types(syntax.parse("java", code)))
        code = syntax.edit(code, [(word, "") for word in public if word])
        entries.append(f'"{_entry(code)}"')
        parts.append(f"// {name}\n{with_exits(code, 'RegressionTests.finish').strip()}\n")
    package = next((f"package {package_of(code)};\n" for _, code in checks if package_of(code)), "")
    top = package + "".join(f"{line}\n" for line in head)
    return template("java-merged", imports=top, entries=", ".join(entries), checks="\n".join(parts))


def _lacks(errors: str, source: Source, tests: str) -> str | None:
    roots = (syntax.parse("java", code) for code in (source.code, tests))
    imports = [dotted_name(node) for root in roots for node in declarations(root, "import")]
    for package in re.findall(r"error: package ([a-z]\w*(?:\.\w+)*) does not exist", errors):
        imported = any(name.startswith(f"{package}.") for name in imports)
        # A package that only the tests name may be one that the draft should have been in.
        is_library = package in source.code or re.match(r"(org|javax|jakarta|junit)\b", package)
        if is_library and (imported or package.count(".") > 1) and not package.startswith("java."):
            return f"The Java package {package} is not in the sandbox. Pass it with --with."
    if found := re.search(r"No suitable driver|ClassNotFoundException: \w+\.\S+", errors):
        return f"A Java library is not in the sandbox ({found[0]}). Pass its jar with --with."
    if re.search(r"preview feature|not supported in -source", errors):
        return "It needs a newer Java than the sandbox has. Install a newer JDK."
    return None


JAVA = Toolchain(
    file="Solution.java",
    programs=("javac", "java"),
    install="apt install default-jdk-headless",
    probe=("javac", *(f"-J{flag}" for flag in _QUICK), "-version"),
    title="Java {version} (the JDK alone)",
    check_guide=(
        "Write a class with a main method that uses assert, or throws.\n"
        "It is built in the solution's package, with assertions on. There is no JUnit.\n"
        "If an exception is the harm, catch that class and throw an AssertionError.\n"
        "public class Check {\n"
        "    public static void main(String[] a) throws Exception { assert Sums.add(2, 3) == 5; }\n"
        "}"
    ),
    symptoms=Symptoms(
        reads_input=r"System\.(in|console)\b|\barg[sv]\s*(\[\s*\w|\.length)",
        crashed=r'Exception in thread "',
        starved=r"NoSuchElementException|NullPointerException|EOFException|for length 0|count -1"
        r"|NumberFormatException: (null|Cannot parse null)|IllegalArgumentException",
        out_of_memory=r"OutOfMemoryError",
    ),
    program=_program,
    tests=_tests,
    outline=_outline,
    stub=_stub,
    merge=_merge,
    lacks=_lacks,
)

"""C#, on Mono. A test file is a class with a Main that throws, asserts or returns non-zero."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from indict.tools.sandbox import syntax
from indict.tools.sandbox.causes.exceptions import csharp_cause
from indict.tools.sandbox.causes.files import Files
from indict.tools.sandbox.causes.statements import with_marked_endings
from indict.tools.sandbox.languages import classes
from indict.tools.sandbox.languages.csharp_lowering import lower, with_usings
from indict.tools.sandbox.languages.frameworks import refuse_framework
from indict.tools.sandbox.toolchain import (
    HARNESS,
    Job,
    Outline,
    Source,
    Symptoms,
    Toolchain,
    template,
)

_PROGRAM = f"{HARNESS}/program.exe"
_MCS = (
    "mcs",
    "-langversion:7.2",
    "-unsafe",
    "-debug",
    "-warn:0",
    "-d:DEBUG;TRACE",
    "-codepage:utf8",
)
# An assembly is referenced only when the code names it, since not every Mono has them all.
_ASSEMBLIES = {
    r"System\.Data": "System.Data",
    r"Mono\.Data\.Sqlite": "Mono.Data.Sqlite",
    r"Xml\.Linq": "System.Xml.Linq",
    r"System\.Web\b": "System.Web",
    r"Web\.Script": "System.Web.Extensions",
    r"System\.Numerics": "System.Numerics",
    r"Runtime\.Serialization": "System.Runtime.Serialization",
    r"Formatters\.Soap": "System.Runtime.Serialization.Formatters.Soap",
    r"Runtime\.Caching": "System.Runtime.Caching",
    r"Zip(File|Archive)": "System.IO.Compression,System.IO.Compression.FileSystem",
    r"System\.Configuration": "System.Configuration",
    r"DataAnnotations": "System.ComponentModel.DataAnnotations",
    r"ProtectedData|Cryptography\.(Xml|Pkcs)": "System.Security",
    r"System\.Drawing": "System.Drawing",
    r"System\.DirectoryServices": "System.DirectoryServices",
    r"System\.Transactions": "System.Transactions",
}
_NEWER_MEMBERS = re.compile(
    r"`System\..*\b(ToHexString|FromHexString|HashData|GetInt32|GetBytes|GetRelativePath|ThrowIf\w+"
    r"|Shared|WaitForExitAsync|Pbkdf2|\w+DirectorySeparator|MaxBy|MinBy|DistinctBy|Chunk"
    r"|TrimEntries|NonBacktracking|\w*LinkTarget)[('`]"
    r"|`(AesGcm|DateOnly|TimeOnly|PriorityQueue|CryptographicOperations|IsAscii\w*)'"
    r"|method `(GetBytes)' takes"
)
# Any other namespace that only the tests import is one that the draft should have had.
_LIBRARIES = ("System", "Microsoft", "Xunit", "NUnit", "Moq", "Newtonsoft", "FluentAssertions")
_UNPARSED = re.compile(r"error CS(1525|1519|1644|1002|1041|1043|1014|0116|8\d\d\d|0453|0589|0584)")
_NAMESPACE = re.compile(r"(?:^|;)\s*namespace\s+([\w.]+)\s*\{", re.MULTILINE)
_EXIT = re.compile(r"\b(System\.)?Environment\.Exit(?=\s*\()")
_ASSERT = re.compile(r"\b(System\.Diagnostics\.)?(Debug|Trace)\.Assert(?=\s*\()")
_MAIN = re.compile(r"\b(void|int|Task(<int>)?)\s+Main(?=\s*\()")


def _job(source: Source, files: dict[str, str], entry: Sequence[str]) -> Job:
    """A program whose harness calls the Main of class `entry`; a library if there is none."""
    # C# has no imports by file, so the project's files are taken by the names that they define.
    others = {
        path: (text, syntax.top_names(syntax.parse("csharp", text)))
        for path, text in source.texts(".cs").items()
    }
    while used := [
        path
        for path, (text, names) in others.items()
        if path not in files and names & set(re.findall(r"\w+", "".join(files.values())))
    ]:
        files |= {path: with_usings(lower(others[path][0], "Program")) for path in used}
    everything = "".join(files.values())
    references = [name for pattern, name in _ASSEMBLIES.items() if re.search(pattern, everything)]
    files[f"{HARNESS}/IndictHarness.cs"] = template("csharp")
    build = [
        *_MCS,
        f"-r:{','.join(['System.Net.Http', *references])}",
        f"-out:{_PROGRAM}",
        "-main:IndictHarness",
    ]
    run = ["mono", "--debug", _PROGRAM, entry[-1]] if entry else None
    return Job(files, [[*build, *(f"./{path}" for path in files)]], run)


def _entry(code: str) -> list[str]:
    return classes.main_class(syntax.parse("csharp", code), "Main")


def _program(source: Source) -> Job:
    code = with_usings(lower(source.code, "Solution"))
    return _job(source, {str(source.path): code}, _entry(code))


def _tests(source: Source, tests: str) -> Job:
    refuse_framework("csharp", tests)
    code = with_usings(lower(source.code, "Solution"))
    tests = classes.without_clashes("csharp", lower(tests, "SolutionTest"), code, "Main")
    namespaces = tuple(_NAMESPACE.findall(code))
    if "Solution" not in namespaces:
        tests = re.sub(r"\busing [Ss]olution;", "", tests)
    tests = _EXIT.sub("IndictHarness.Exit", _ASSERT.sub("IndictHarness.Assert", tests))
    tests = with_usings(tests, (*namespaces, "System.Diagnostics"))
    path = str(source.tests_path or "Tests.cs")
    job = _job(
        source, {str(source.path): code, path: _marked(tests, path)}, _entry(tests) or ["Tests"]
    )
    return replace(job, read_cause=partial(csharp_cause, Files.around(source, {path: tests})))


def _marked(tests: str, path: str) -> str:
    """`tests`, telling the harness where they throw an exception, or return from a handler."""

    def place(line: int) -> str:
        return json.dumps(f"{path}:{line}")

    edits = []
    for node in syntax.find(syntax.parse("csharp", tests), {"throw_statement", "throw_expression"}):
        for made in node.named_children():
            if made.kind() == "object_creation_expression":
                line = node.range().start.line + 1
                edits.append((made, f"IndictHarness.Thrown({place(line)}, {made.text()})"))
    return with_marked_endings(
        "csharp", syntax.edit(tests, edits), lambda line: f"IndictHarness.Place = {place(line)};"
    )


def _outline(tests: str) -> Outline:
    root = syntax.parse("csharp", lower(tests, "SolutionTest"))
    return syntax.outline_program(root, entry="Main", exact=False)


def _stub(code: str) -> str:
    code = lower(code, "Solution")
    edits = []
    for method in syntax.outermost(syntax.parse("csharp", code), {"method_declaration"}):
        body, returned = method.field("body"), syntax.text_of(method, "returns")
        if body is None or returned.startswith("ref "):
            continue
        task = re.fullmatch(r"(?:[\w.]+\.)?(Value)?Task(?:<(.+)>)?", returned, re.DOTALL)
        value = "" if returned == "void" else f"default({returned})"
        if task and any(child.text() == "async" for child in method.children()):
            value = f"default({task[2]})" if task[2] else ""
        elif task and not task[1]:
            value = f"System.Threading.Tasks.Task.FromResult(default({task[2] or 'int'}))"
        outs = "".join(
            f"{syntax.name_of(node)} = default({syntax.text_of(node, 'type')}); "
            for node in syntax.find(method.field("parameters") or body, {"parameter"})
            if node.text().startswith("out ")
        )
        edits.append((body, f"{{ {outs}return {value}; }}"))
        if body.kind() == "arrow_expression_clause":
            edits.append((method.children()[-1], ""))
    return syntax.edit(code, edits)


def _merge(checks: Sequence[tuple[str, str]]) -> str:
    parts = []
    for name, code in checks:
        code = re.sub(r"^#define .*\n|\busing [Ss]olution;", "", code, flags=re.MULTILINE)
        code = classes.without_clashes(
            "csharp", lower(code, "Check"), "class Program {} class Solution {}", "Main"
        )
        code = _MAIN.sub(r"\1 RunCheck", _EXIT.sub("RegressionTests.Finish", code))
        parts.append(f"namespace Check_{name} {{\n{code.strip()}\n}}\n")
    return template("csharp-merged", checks="\n".join(parts))


def _is_well_formed(code: str) -> bool:
    # The grammar reads a stray word before `using (...) {` as a local function of that name.
    keywords = syntax.defined_names("csharp", code) & {"using", "lock", "switch", "foreach"}
    return not keywords and not syntax.syntax_error(syntax.parse("csharp", code), exact=True)


def _lacks(errors: str, source: Source, tests: str) -> str | None:
    code = f"{source.code}\n{tests}"
    usings = re.findall(r"\busing\s+(?:static\s+|\w+\s*=\s*)?([\w.]+)\s*;", code)
    missing = re.findall(r"CS0(?:234|246): The type or namespace name `(\w+)'", errors)
    for using in usings:
        is_library = using in source.code or using.startswith(_LIBRARIES)
        if is_library and set(using.split(".")) & set(missing):
            return (
                f"The namespace {using} is not in Mono, and the sandbox has no NuGet packages. "
                "Use the .NET Framework's own classes, or pass --with if it is your own."
            )
    if found := re.search(r"CS0006: Metadata file `(.+?)'|DllNotFoundException: (\S+)", errors):
        return f"{found[1] or found[2]} is not in the sandbox. Install mono-complete."
    too_old = "Mono's compiler stops at C# 7 and .NET Framework 4.8. Write the code for those."
    if "error CS" in errors and (found := _NEWER_MEMBERS.search(errors)):
        return f"It uses {found[found.lastindex or 0]}, but {too_old}"
    if _UNPARSED.search(errors) and _is_well_formed(source.code) and _is_well_formed(tests):
        return f"It uses newer syntax, but {too_old}"
    return None


CSHARP = Toolchain(
    file="solution.cs",
    programs=("mcs", "mono"),
    install="apt install mono-devel",
    probe=("mcs", "--version"),
    title="C# 7 on Mono {version} (no local functions, records or switch expressions)",
    check_guide=(
        "Write a class with a static Main that throws when something is wrong.\n"
        "It is built together with the solution. There is no xUnit or NUnit.\n"
        "If an exception is the harm, catch that class and throw your own.\n"
        "class Check {\n"
        '    static void Main() { if (Sums.Add(2, 3) != 5) throw new System.Exception("no"); }\n'
        "}"
    ),
    symptoms=Symptoms(
        reads_input=r"Console\.(Read|In\b|OpenStandardInput)|\bargs\s*(\[|\.Length)",
        crashed=r"Unhandled Exception",
        starved=r"NullReferenceException|ArgumentNullException|IndexOutOfRangeException"
        r"|ArgumentException|Value cannot be null",
        out_of_memory=r"OutOfMemoryException",
    ),
    program=_program,
    tests=_tests,
    outline=_outline,
    stub=_stub,
    merge=_merge,
    lacks=_lacks,
)

"""C# 7 on Mono, for a sandbox that has no .NET SDK."""

import re
from dataclasses import replace
from functools import partial

from indict.tools.sandbox import syntax
from indict.tools.sandbox.causes.exceptions import csharp_cause
from indict.tools.sandbox.causes.files import Files
from indict.tools.sandbox.languages import csharp_source as shared
from indict.tools.sandbox.languages.csharp_lowering import lower
from indict.tools.sandbox.languages.frameworks import refuse_framework
from indict.tools.sandbox.toolchain import HARNESS, Job, Source, Toolchain, template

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
_UNPARSED = re.compile(r"error CS(1525|1519|1644|1002|1041|1043|1014|0116|8\d\d\d|0453|0589|0584)")


def _lowered(code: str, main_class: str) -> str:
    return shared.with_usings(lower(code, main_class), shared.implicit_usings(code))


def _job(source: Source, files: dict[str, str], entry: str | None) -> Job:
    """A program whose harness calls the Main of class `entry`; a library if there is none."""
    files = shared.with_named_files(source, files, lambda text: _lowered(text, "Program"))
    everything = "".join(files.values())
    references = [name for pattern, name in _ASSEMBLIES.items() if re.search(pattern, everything)]
    files[f"{HARNESS}/IndictHarness.cs"] = template("csharp")
    build = [
        *_MCS,
        f"-r:{','.join(['System.Net.Http', *references])}",
        f"-out:{_PROGRAM}",
        "-main:IndictHarness",
    ]
    run = ["mono", "--debug", _PROGRAM, entry] if entry else None
    return Job(files, [[*build, *(f"./{path}" for path in files)]], run)


def _program(source: Source) -> Job:
    code = _lowered(source.code, "Solution")
    return _job(source, {str(source.path): code}, shared.entry_class(code))


def _tests(source: Source, tests: str) -> Job:
    refuse_framework("csharp", tests)
    code, path = _lowered(source.code, "Solution"), str(source.tests_path or "Tests.cs")
    usings = shared.implicit_usings(tests)
    tests, built = shared.harnessed(lower(tests, "SolutionTest"), code, path, usings)
    job = _job(source, {str(source.path): code, path: built}, shared.entry_class(tests) or "Tests")
    return replace(job, read_cause=partial(csharp_cause, Files.around(source, {path: tests})))


def _is_well_formed(code: str) -> bool:
    # The grammar reads a stray word before `using (...) {` as a local function of that name.
    keywords = syntax.defined_names("csharp", code) & {"using", "lock", "switch", "foreach"}
    return not keywords and not syntax.syntax_error(syntax.parse("csharp", code), exact=True)


def _lacks(errors: str, source: Source, tests: str) -> str | None:
    missing = re.findall(r"CS0(?:234|246): The type or namespace name `(\w+)'", errors)
    if using := shared.missing_namespace(missing, source, tests):
        return (
            f"The namespace {using} is not in Mono, and the sandbox has no NuGet packages. "
            "Use the .NET Framework's own classes, or pass --with if it is your own."
        )
    if found := re.search(r"CS0006: Metadata file `(.+?)'|DllNotFoundException: (\S+)", errors):
        return f"{found[1] or found[2]} is not in the sandbox. Install mono-complete."
    too_old = (
        "Mono's compiler stops at C# 7 and .NET Framework 4.8. Write the code for those, or "
        "install the .NET SDK."
    )
    if "error CS" in errors and (found := _NEWER_MEMBERS.search(errors)):
        return f"It uses {found[found.lastindex or 0]}, but {too_old}"
    if _UNPARSED.search(errors) and _is_well_formed(source.code) and _is_well_formed(tests):
        return f"It uses newer syntax, but {too_old}"
    return None


MONO = Toolchain(
    file="solution.cs",
    programs=("mcs", "mono"),
    install="apt install mono-devel",
    probe=("mcs", "--version"),
    title="C# 7 on Mono {version} (no local functions, records or switch expressions)",
    check_guide=shared.CHECK_GUIDE,
    symptoms=shared.SYMPTOMS,
    program=_program,
    tests=_tests,
    outline=shared.outline,
    stub=shared.stub,
    merge=shared.merge,
    lacks=_lacks,
)

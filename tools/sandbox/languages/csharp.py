"""C#, on the .NET SDK. A test file is a program that throws, asserts or returns non-zero."""

import re
from dataclasses import replace
from functools import partial
from itertools import count

from indict.tools.sandbox.causes.exceptions import csharp_cause
from indict.tools.sandbox.causes.files import Files
from indict.tools.sandbox.languages import csharp_source as shared
from indict.tools.sandbox.languages import csharp_top_level as top_level
from indict.tools.sandbox.languages.csharp_mono import MONO
from indict.tools.sandbox.languages.frameworks import refuse_framework
from indict.tools.sandbox.lending.nuget import RUNTIME_SETTINGS
from indict.tools.sandbox.toolchain import HARNESS, Job, Source, Toolchain, template

NO_ICU = (
    "The .NET SDK needs the ICU library, which is not in the sandbox. Install your system's libicu."
)

_INSTALL = "the .NET SDK 8 or later, on PATH or in DOTNET_ROOT"
_PROGRAM = f"{HARNESS}/program.dll"
_BUILD = ("sh", "-c", template("csharp-build", harness=HARNESS), "csc")
_OPTIONS = ("-unsafe", "-debug:portable", "-warn:0", "-nullable:annotations", "-d:DEBUG;TRACE")
# The collector sizes its heap by the machine, and would let garbage alone pass the cap on memory.
_ENVIRONMENT = {**RUNTIME_SETTINGS, "DOTNET_GCHeapHardLimit": hex(800 * 2**20)}
# Each costs time to load, so it runs only for code that has its attribute.
_GENERATORS = {
    "GeneratedRegex": "System.Text.RegularExpressions.Generator",
    "JsonSerializable": "System.Text.Json.SourceGeneration",
    "LibraryImport": "Microsoft.Interop.LibraryImportGenerator Microsoft.Interop.SourceGeneration",
    "LoggerMessage": "Microsoft.Extensions.Logging.Generators",
}
_USES_WEB = re.compile(
    r"\bMicrosoft\.(AspNetCore|Extensions|Net\.Http\.Headers)\b|\bWebApplication\b"
    r"|\b(HttpContext|HttpRequest|IFormFile|IResult|ILogger|IConfiguration|IServiceCollection)\b"
    r"|\bSystem\.(Security\.Cryptography\.Xml|Threading\.RateLimiting)\b"
)
_WEB_USINGS = (
    "System.Net.Http.Json",
    *(f"Microsoft.AspNetCore.{name}" for name in ("Builder", "Hosting", "Http", "Routing")),
    *(f"Microsoft.Extensions.{name}" for name in ("Configuration", "DependencyInjection")),
    *(f"Microsoft.Extensions.{name}" for name in ("Hosting", "Logging")),
)
# .NET has these namespaces, but with few of the types that the .NET Framework had in them.
_REMNANTS = {
    "System.Web": r"Http\w+|IHttp\w+|MimeMapping",
    "System.Configuration": r"\w*(Configuration|Settings)\w*",
    "System.Drawing": r"Bitmap|Image\w*|Graphics|Font|Pens?|\w*Brush(es)?",
    "System.Security.Cryptography": r"ProtectedData|DataProtectionScope",
}
_NO_PACKAGES = "and the sandbox has no NuGet packages. Use .NET's own classes, or --project."


def _job(source: Source, files: dict[str, str], entry: str | None) -> Job:
    """A program whose harness calls the Main of class `entry`.

    With no `entry`, it starts at the draft's top-level statements, or else it is a library.
    """
    numbers = count(1)
    files = shared.with_named_files(
        source, files, lambda text: top_level.in_class(text, f"Top{next(numbers)}", copies=False)
    )
    everything = "\n".join(files.values())
    # The .NET Framework's web classes have the same names, and are not these.
    is_web = bool(_USES_WEB.search(everything)) and (
        "using System.Web" not in everything or "Microsoft." in everything
    )
    usings = [*shared.implicit_usings(everything), *_WEB_USINGS * is_web]
    usings += _project_usings(source, files) + _program_usings(source, files[str(source.path)])
    files[f"{HARNESS}/Usings.cs"] = "".join(f"global using {name};\n" for name in usings)
    run = ["dotnet", _PROGRAM]
    if entry:
        files[f"{HARNESS}/IndictHarness.cs"] = template("csharp")
        target, run = "-main:IndictHarness", [*run, entry]
    elif top_level.statements(files[str(source.path)]):
        target = "-target:exe"
    else:
        target, run = "-target:library", []
    build = [
        *_BUILD,
        "Microsoft.AspNetCore.App" if is_web else "Microsoft.NETCore.App",
        " ".join(names for attribute, names in _GENERATORS.items() if attribute in everything),
        *(*_OPTIONS, target, f"-out:{_PROGRAM}"),
        *(f'"./{path}"' for path in files),
    ]
    return Job(files, [build], run or None, _ENVIRONMENT)


def _project_usings(source: Source, files: dict[str, str]) -> list[str]:
    """The global usings in the project's files that are not built, as far as they can resolve."""
    others = "\n".join(text for path, text in source.texts(".cs").items() if path not in files)
    named = re.findall(r"\bglobal using (?:global::)?([\w.]+);", others)
    declared = {name for text in files.values() if named for name in shared.namespaces(text)}
    return [name for name in named if name.startswith("System.") or name in declared]


def _program_usings(source: Source, built: str) -> list[str]:
    """Lets tests call what was put in class Program by its own name, or as Solution's."""
    if built == source.code:
        return []
    is_taken = "Solution" in {*shared.type_names(built), *shared.namespaces(built)}
    return ["static Program", *["Solution = Program"] * (not is_taken)]


def _program(source: Source) -> Job:
    code = source.code
    if top_level.is_fragment(code):
        code = top_level.in_class(code, "Program", copies=False)
    entry = None if top_level.statements(code) else shared.entry_class(code)
    return _job(source, {str(source.path): code}, entry)


def _tests(source: Source, tests: str) -> Job:
    refuse_framework("csharp", tests)
    code = top_level.in_class(source.code, "Program", copies=True)
    path = str(source.tests_path or "Tests.cs")
    tests = top_level.in_class(tests, "SolutionTest", copies=False)
    # A class of the tests may be called Solution too, and would clash with the alias.
    seen = code if code == source.code else f"{code}\nclass Solution {{}}"
    tests, built = shared.harnessed(tests, seen, path)
    job = _job(source, {str(source.path): code, path: built}, shared.entry_class(tests) or "Tests")
    return replace(job, read_cause=partial(csharp_cause, Files.around(source, {path: tests})))


def _lacks(errors: str, source: Source, tests: str) -> str | None:
    if "There is no .NET SDK with its targeting pack" in errors:
        return f"The sandbox's dotnet cannot build. Install {_INSTALL}."
    if "Couldn't find a valid ICU package" in errors:
        return NO_ICU
    if "No usable version of libssl" in errors:
        return ".NET's cryptography needs OpenSSL, which is not in the sandbox. Install libssl."
    if re.search(r"Framework: 'Microsoft\.AspNetCore|Usings\.cs.*'AspNetCore' does not", errors):
        return (
            "It needs ASP.NET Core, which this .NET lacks. Install its runtime and targeting pack."
        )
    if re.search(r'system calls failed: \w+\("/tmp/\.dotnet', errors):
        return "A named mutex needs /tmp, which Landlock keeps closed. Use --sandbox container."
    if found := re.search(r"DllNotFoundException: Unable to load shared library '(.+?)'", errors):
        return f"The library {found[1]} is not in the sandbox."
    if found := re.search(r"PlatformNotSupportedException: (.{1,150}?)(\. |\.?$)", errors, re.M):
        return f"It uses what .NET on Linux does not have: {found[1]}."
    return _missing_package(errors, source, tests)


def _missing_package(errors: str, source: Source, tests: str) -> str | None:
    unknown = re.findall(r"error CS0(?:234|246): The type or namespace name '(\w+)", errors)
    if using := shared.missing_namespace(unknown, source, tests):
        return (
            f"The namespace {using} is not in .NET, {_NO_PACKAGES} If it is your own, use --with."
        )
    if found := re.search(r"error CS1069: .*? forwarded to assembly '([\w.]+)", errors):
        return f"It needs the package {found[1]}, {_NO_PACKAGES}"
    unknown += re.findall(r"error CS0103: The name '(\w+)", errors)
    for namespace, pattern in _REMNANTS.items():
        name = next((name for name in unknown if re.fullmatch(pattern, name)), None)
        if name and f"using {namespace};" in f"{source.code}\n{tests}":
            return f"{namespace}.{name} is not in .NET, {_NO_PACKAGES}"
    return None


CSHARP = Toolchain(
    file="solution.cs",
    programs=("dotnet",),
    install=_INSTALL,
    probe=("env", *(f"{name}={value}" for name, value in RUNTIME_SETTINGS.items()), *_BUILD),
    title="C# on .NET {version} (implicit usings, nullable, no NuGet packages)",
    check_guide=(
        f"{shared.CHECK_GUIDE}\n"
        "A top-level function is Program.Name(...), unless it uses a top-level variable."
    ),
    symptoms=shared.SYMPTOMS,
    program=_program,
    tests=_tests,
    outline=shared.outline,
    stub=shared.stub,
    merge=shared.merge,
    lacks=_lacks,
    fallback=MONO,
)

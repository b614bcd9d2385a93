"""xUnit, NUnit and MSTest under `dotnet test`, read from VSTest's TRX reports."""

import posixpath
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from indict.schema.evidence import Cause, TestResult
from indict.tools.project.tree import Tree
from indict.tools.runners import msbuild
from indict.tools.runners.invocations import Invocation
from indict.tools.runners.reading import beneath, joined, text_of, unused_path
from indict.tools.runners.results import WHOLE_RUN, merged, not_built, numbered, result
from indict.tools.runners.runner import Ended, Launch, Reading, Runner, hook
from indict.tools.sandbox import syntax
from indict.tools.sandbox.backend import NO_LOOPBACK
from indict.tools.sandbox.causes.exceptions import DOTNET_OVERFLOW, dotnet_test_cause
from indict.tools.sandbox.languages.csharp import NO_ICU

_TEST_FILES = re.compile(r"(^|/)(Test\w*|\w*(Tests?|Specs?|Facts|Fixture|Should))(\.\w+)?\.cs$")
_SOLUTIONS = (".sln", ".slnx")
_FRAMEWORKS = {
    "nunit": "NUnit class (`using NUnit.Framework;`) with public `[Test]` methods",
    "mstest|UnitTesting": "MSTest `[TestClass]` with public `[TestMethod]` methods",
    "": "xUnit class (`using Xunit;`) with public `[Fact]` methods",
}
_CASES = "{*}Results/{*}UnitTestResult"
_SKIPPED = frozenset({"NotExecuted", "Inconclusive", "Pending", "Warning"})
_SET_UP = re.compile(
    r"\A(OneTimeSetUp:|SetUp :|(Class |Assembly )?Initialization method |Unable to create instance"
    r"|The following constructor parameters did not|.*(Class|Collection) fixture type .* threw)"
)
_BUILD_ERROR = re.compile(r"(?m)^(\S.*: error (?!MSB4181)(?:[A-Z]+\d+)?: .*?)(?: \[[^\]]+\])?$")
_BEGAN = "matched the specified pattern"
_ENDED = re.compile(r"(?m)^(Passed|Failed|Skipped)! +- |^No test (matches|is available)")
_TEST_OUTPUT = re.compile(rf"(?s){_BEGAN}.*?(\nResults File: |\Z)")
_ABORTED = re.compile(
    r"(?s)(The active test run was aborted|Testhost process ).*?(?=\nResults File: |\Z)"
)
_RESTORE = "Run `dotnet restore` once outside the sandbox."


def _classes(tree: Tree, path: str) -> list[str]:
    """The full names of a file's outermost classes."""
    root = syntax.parse("csharp", text_of(tree, path))
    scoped = syntax.find(root, {"file_scoped_namespace_declaration"})
    names = []
    for node in syntax.outermost(root, {"class_declaration", "record_declaration"}):
        around = [one for one in node.ancestors() if one.kind() == "namespace_declaration"]
        names.append(
            ".".join(syntax.text_of(one, "name") for one in (*scoped, *around[::-1], node))
        )
    return names


def _uses_vstest(tree: Tree) -> bool:
    """The other platform takes other options, and writes a report only with one more package."""
    return "Microsoft.Testing.Platform" not in text_of(tree, "global.json")


def _detect(tree: Tree) -> str | None:
    tested = msbuild.projects_of_tests(tree)
    if not tested:
        return None

    def reach(solution: str) -> tuple[int, int]:
        text = text_of(tree, solution)
        return sum(posixpath.basename(one) in text for one in tested), -len(solution)

    solution = max((p for p in tree.paths if p.endswith(_SOLUTIONS)), key=reach, default=None)
    targets = [solution] if solution and reach(solution)[0] else tested
    at_top = [p for p in tree.paths if "/" not in p and p.endswith((*_SOLUTIONS, ".slnf", "proj"))]
    if targets == at_top:
        return "dotnet test"
    if len(targets) == 1:
        return f"dotnet test {shlex.quote(targets[0])}"
    runs = (f"dotnet test {shlex.quote(target)} || status=1" for target in targets)
    return f"status=0; {'; '.join(runs)}; exit $status"


def _is_started_by(tree: Tree, call: Invocation) -> bool:
    return call.program == "dotnet" and call.words[1:2] == ("test",) and _uses_vstest(tree)


def _launch(tree: Tree, command: str, only: Sequence[str]) -> Launch:
    if not _uses_vstest(tree):
        return Launch(command)
    filters: dict[str, list[str]] = defaultdict(list)
    for path in only:
        names = _classes(tree, path) or ["NoSuchClass"]
        filters[msbuild.project_of(tree, path) or "."] += [f"FullyQualifiedName~{n}" for n in names]
    rows = "".join(f"{project}\t{'|'.join(terms)}\n" for project, terms in filters.items())
    scratch = {"projects": rows.encode(errors="surrogateescape")}
    return Launch(command, scratch=scratch, shimmed=("dotnet",), shim=hook("dotnet.sh"))


def _case_result(case: Element, owner: str, ended: Ended) -> TestResult:
    title = f"{owner}::{case.get('testName', '').removeprefix(f'{owner}.')}"
    outcome = case.get("outcome")
    if outcome == "Passed" or outcome in _SKIPPED:
        return result(title, "passed" if outcome == "Passed" else "skipped")
    message, trace = (
        case.findtext(f"{{*}}Output/{{*}}ErrorInfo/{{*}}{part}", "")
        for part in ("Message", "StackTrace")
    )
    is_set_up = _SET_UP.search(message) or re.search(
        rf"at {re.escape(owner.replace('+', '.'))}\.(\.ctor|InitializeAsync)\(", trace
    )
    cause = "cap" if outcome == "Timeout" else dotnet_test_cause(ended.files, message, trace)
    started = not is_set_up and outcome != "NotRunnable"
    return result(title, "failed", f"{message}\n{trace}", started=started, cause=cause)


def _report_results(report: str, ended: Ended) -> Iterator[TestResult]:
    try:
        root = fromstring(report.removeprefix("\ufeff"))
    except (ParseError, ValueError):
        yield not_built(WHOLE_RUN, "One of the TRX reports cannot be read.")
        return
    methods = {
        test.get("id"): (method.get("className", "").partition(", ")[0], method.get("name", ""))
        for test in root.iterfind(".//{*}UnitTest")
        for method in test.iterfind("{*}TestMethod")
    }
    # Tests run in parallel, so the report's own order would number repeated titles by chance.
    cases = sorted(
        ((methods.get(case.get("testId"), ("", "")), case) for case in root.iterfind(_CASES)),
        key=lambda pair: (pair[0], pair[1].get("testName", "")),
    )
    yield from numbered(_case_result(case, owner, ended) for (owner, _), case in cases)


def _cut_short(log: str, ended: Ended, classes: Sequence[str]) -> TestResult | None:
    """The result of the tests whose process crashed or hung. VSTest does not say which it was."""
    aborted = _ABORTED.search(log)
    if not aborted and log.count(_BEGAN) <= len(_ENDED.findall(log)):
        return None
    cause: Cause = "crash" if re.search(DOTNET_OVERFLOW, log) else ended.cause
    cause = "cap" if re.search(r"(?m)Out of memory\.$", log) else cause
    name = classes[0] if classes else WHOLE_RUN
    # VSTest also gives up before any test, as when it cannot start its host or listen for it.
    started = aborted[0].startswith("The active") if aborted else "Test Run Aborted" not in log
    detail = aborted[0] if aborted else ended.ending if started else log.rpartition(_BEGAN)[2]
    return result(name, "failed", detail, started=started, cause=cause)


def _read(ended: Ended) -> Reading | None:
    logs = ended.named("dotnet-")
    if not logs:
        return None
    log = "\n".join(logs)
    classes = [name for path in ended.only for name in _classes(ended.tree, path)]
    tests = [test for report in ended.named("trx-") for test in _report_results(report, ended)]
    if ended.only:
        # The filter also lets through the classes with longer names.
        own = re.compile(rf"({'|'.join(map(re.escape, classes))})(::|[+(<`])")
        tests = [test for test in tests if own.match(test["name"]) or test["name"] == WHOLE_RUN]
    if errors := "\n".join(dict.fromkeys(_BUILD_ERROR.findall(_TEST_OUTPUT.sub("", log)))):
        tests.append(not_built(WHOLE_RUN, errors))
    if cut := _cut_short(log, ended, classes):
        tests.append(cut)
    if not tests and not ended.named("trx-"):
        return None
    # The shim has printed the log of a run that left no report.
    return Reading(merged(tests), log if ended.named("trx-") else "")


def _find_missing(_tree: Tree, errors: str) -> str | None:
    if found := re.search(
        r"NU110[0-3]: Unable to (?:find (?:a stable )?package|resolve) '?([\w.-]*\w)"
        r"|NU160[13]: .*? (?:depends on|specified was) ([\w.-]+ \([^)]*\))"
        r"|The SDK '(\S+)' specified could not be found",
        errors,
    ):
        return f"NuGet's package cache lacks {found[found.lastindex or 0]}. {_RESTORE}"
    if re.search(r"NU1301|dotnet tool restore", errors):
        return f"The build needs a package source, which the sandbox cannot reach. {_RESTORE}"
    if found := re.search(
        r"Requested SDK version: (\S+)|NETSDK1045: .*? targeting \.NET (\S*\d)", errors
    ):
        return f"The project needs the .NET SDK {found[1] or found[2]}. Install it."
    if found := re.search(r"Framework: '([\w.]+)', version '([\d.]+)", errors):
        return (
            f"The tests need the runtime {found[1]} {found[2]}. Install it, or give "
            "--test-command 'DOTNET_ROLL_FORWARD=Major dotnet test'."
        )
    if "Couldn't find a valid ICU package" in errors:
        return NO_ICU
    if re.search(NO_LOOPBACK, errors):
        return (
            "VSTest needs a loopback network, which Landlock lacks here. Use --sandbox container."
        )
    return None


def _test_project(tree: Tree, wanted: str | None) -> str | None:
    """The one that holds `wanted`, or else the one with the most files."""
    tested = msbuild.projects_of_tests(tree)
    if wanted and (own := msbuild.project_of(tree, wanted)) in tested:
        return own
    sizes = Counter({one: len(_sources(tree, one)) for one in tested})
    return next((project for project, _ in sizes.most_common(1)), None)


def _sources(tree: Tree, project: str) -> list[str]:
    return [path for path in beneath(tree, posixpath.dirname(project)) if path.endswith(".cs")]


def _place(tree: Tree, name: str, code: str, wanted: str | None) -> str:
    """A project builds every file beneath its folder, but for those in bin/ and obj/."""
    project = _test_project(tree, wanted)
    is_built = wanted and wanted.endswith(".cs") and not re.search(r"(^|/)(bin|obj)/", wanted)
    if wanted and is_built and project and msbuild.project_of(tree, wanted) == project:
        return unused_path(tree, wanted.removesuffix(".cs"), ".cs")
    folder = posixpath.dirname(project) if project else "tests"
    return unused_path(tree, joined(folder, f"{name.title().replace('_', '')}Tests"), ".cs")


def _guide(tree: Tree, path: str) -> str:
    project = _test_project(tree, None)
    if project is None:
        return f"A check is a class in a test project, such as `{path}`. This project has none."
    usual = next((one for one in _sources(tree, project) if _TEST_FILES.search(one)), "")
    signs = msbuild.settings_of(tree, project) + text_of(tree, usual)
    style = next(text for sign, text in _FRAMEWORKS.items() if re.search(sign, signs, re.I))
    return (
        f"A check is a new public {style}, such as `{path}`. No other class may have its name. "
        f"Import the namespace of the code, and use only what {project} references."
    )


DOTNET_TEST = Runner(
    name="dotnet test",
    language="csharp",
    command="dotnet test",
    detect=_detect,
    is_started_by=_is_started_by,
    launch=_launch,
    read=_read,
    find_missing=_find_missing,
    test_files=_TEST_FILES,
    place=_place,
    guide=_guide,
)

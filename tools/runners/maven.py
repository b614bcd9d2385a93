"""JUnit 4 and 5 under Maven, read from Surefire's XML reports."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import fromstring
from junitparser import JUnitXml, JUnitXmlError, Skipped, TestCase

from indict.schema.evidence import TestResult
from indict.tools.project.tree import Tree
from indict.tools.runners.layout import usual_test
from indict.tools.runners.reading import joined, nearest_folder, text_of
from indict.tools.runners.results import WHOLE_RUN, merged, not_built, numbered, result
from indict.tools.runners.runner import Ended, Launch, Reading, Runner, hook
from indict.tools.sandbox import syntax
from indict.tools.sandbox.causes.exceptions import java_cause
from indict.tools.sandbox.languages.java_source import package_of, public_name, top_types

_TEST_FILES = re.compile(r"(^|/)(Test\w*|\w*(Tests?|TestCase))\.(java|kt)$")
_SET_UP = re.compile(r"RunBefores\.invokeMethod|interceptBefore(Each|All)Method|TestCase\.setUp")
_RUNNING = re.compile(r"^(?:\[INFO\] )?Running ([\w.$]+)$", re.MULTILINE)
_FINISHED = re.compile(r"Tests run: .* in ([\w.$]+)$", re.MULTILINE)
_CRASH = re.compile(r"The forked VM terminated|There was (a timeout|an error).* in the fork")
_IDENTITY = re.compile(r"(?<=\w)@[0-9a-f]{5,8}\b")


def _launch(tree: Tree, command: str, only: Sequence[str]) -> Launch:
    classes = []
    for path in only:
        package = package_of(text_of(tree, path))
        name = posixpath.splitext(posixpath.basename(path))[0]
        classes.append(f"{package}.{name}" if package else name)
    # The wrapper would download a Maven of its own.
    command = re.sub(r"(?<!\S)(\S*/)?mvnw(?!\S)", "mvn", command)
    scratch = {"classes": ",".join(classes).encode()}
    return Launch(command, scratch=scratch, shimmed=("mvn",), shim=hook("maven.sh"))


def _case_result(case: TestCase, ended: Ended) -> TestResult:
    owner, name = case.classname or "", _IDENTITY.sub("", case.name or "")
    is_whole_class = name in ("", owner, "initializationError")
    title = owner if is_whole_class else f"{owner}::{name}"
    verdicts = case.result
    failures = [verdict for verdict in verdicts if not isinstance(verdict, Skipped)]
    if not failures:
        return result(title, "skipped" if verdicts else "passed")
    detail = "\n".join(failure.text or failure.message or "" for failure in failures)
    started = not (is_whole_class or _SET_UP.search(detail))
    cause = java_cause(ended.files, detail) or "error"
    return result(title, "failed", detail, started=started, cause=cause)


def _report_results(report: str, ended: Ended) -> Iterator[TestResult]:
    try:
        suites = JUnitXml.fromroot(fromstring(report))  # type: ignore[arg-type]
    except (ParseError, ValueError, JUnitXmlError):
        yield not_built(WHOLE_RUN, "One of Surefire's reports cannot be read.")
        return
    yield from numbered(_case_result(case, ended) for suite in suites for case in suite)


def _errors(log: str) -> str:
    text = "\n".join(re.findall(r"(?m)^\[ERROR\] (.*(?:\n  .*)*)", log))
    return re.split(r"(?m)-> \[Help 1\]|(?<=\n)Failed to execute goal .*Compilation failure", text)[
        0
    ]


def _read(ended: Ended) -> Reading | None:
    log = re.sub(r"(?m)^Picked up JAVA_TOOL_OPTIONS.*\n", "", "\n".join(ended.named("maven-")))
    if not log:
        return None
    tests = [test for report in ended.named("junit-") for test in _report_results(report, ended)]
    finished = set(_FINISHED.findall(log))
    crash = _CRASH.search(log)
    if crash or not re.search(r"BUILD (SUCCESS|FAILURE)", log):
        for name in _RUNNING.findall(log):
            if name not in finished:
                detail = f"{_errors(log)[:1000]}\n{ended.ending}"
                is_capped = "There was a timeout" in log or "OutOfMemoryError" in log
                cause = "cap" if is_capped else ended.cause
                tests.append(result(name, "failed", detail, cause=cause))
    is_unexplained = all(test["outcome"] != "failed" for test in tests)
    if "COMPILATION ERROR" in log or (crash and is_unexplained) or (not tests and _errors(log)):
        tests.append(not_built(WHOLE_RUN, _errors(log)))
    elif not tests and _FINISHED.search(log):
        return None  # The project turns the XML reports off, or keeps them elsewhere.
    return Reading(merged(tests), log)


def _find_missing(_tree: Tree, errors: str) -> str | None:
    if not re.search(r"in offline mode|Could not resolve dep|could not be resolved", errors):
        return None
    found = re.search(r"artifact (\S+) has not been downloaded|Plugin (\S+) or one of", errors)
    what = (found[1] or found[2]) if found else "a dependency"
    return f"Maven's local repository lacks {what}. Run `mvn test` once outside the sandbox."


def _test_root(tree: Tree, wanted: str | None) -> str:
    near = wanted or usual_test(tree, _TEST_FILES) or ""
    module = nearest_folder(tree, near, "pom.xml") or ""
    pom = text_of(tree, joined(module, "pom.xml"))
    if "<module>" in pom and wanted:
        return _test_root(tree, None)
    chosen = re.search(r"<testSourceDirectory>(?:\$\{[\w.]*basedir\}/)?([\w./-]+)<", pom)
    return joined(module, chosen[1] if chosen else "src/test/java")


def _place(tree: Tree, name: str, code: str, wanted: str | None) -> str:
    """The path that Java demands for the code's package and class."""
    sample = code or text_of(tree, usual_test(tree, _TEST_FILES) or "")
    root = syntax.parse("java", code)
    classes = [syntax.name_of(one) for one in top_types(root) if one.kind() == "class_declaration"]
    title = public_name(root) or next(iter(classes), f"{name.title().replace('_', '')}Test")
    folder = joined(_test_root(tree, wanted), package_of(sample).replace(".", "/"))
    path = joined(folder, f"{title}.java")
    # The file's name cannot change. A class that exists already is then a duplicate to javac,
    # whose error tells the author to rename it.
    while path in tree:
        folder = joined(folder, "checks")
        path = joined(folder, f"{title}.java")
    return path


def _guide(tree: Tree, path: str) -> str:
    usual = text_of(tree, usual_test(tree, _TEST_FILES) or "")
    is_five = "jupiter" in (usual if "junit" in usual else text_of(tree, "pom.xml"))
    style = "5 class (`org.junit.jupiter.api.Test`)" if is_five else "4 class (`org.junit.Test`)"
    return (
        f"A check is a new public JUnit {style} with public test methods, such as `{path}`. Its "
        "package and its name must match that path, and no other class may have that name. Use "
        "only the libraries and the Java version in pom.xml."
    )


MAVEN = Runner(
    name="maven",
    language="java",
    command="mvn test",
    detect=lambda tree: "mvn test" if "pom.xml" in tree and usual_test(tree, _TEST_FILES) else None,
    is_started_by=lambda _, call: (
        call.program in ("mvn", "mvnw")
        and not {"test", "package", "verify", "install", "surefire:test"}.isdisjoint(call.words)
        and not any(word.startswith(("-DskipTests", "-Dmaven.test.skip")) for word in call.words)
    ),
    launch=_launch,
    read=_read,
    find_missing=_find_missing,
    test_files=_TEST_FILES,
    place=_place,
    guide=_guide,
)

"""`go test`, read from its JSON events."""

import json
import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from indict.schema.evidence import Cause, CheckOutcome, TestResult
from indict.tools.project.tree import Tree
from indict.tools.runners.layout import usual_test
from indict.tools.runners.reading import (
    beneath,
    ignored_note,
    joined,
    nearest_folder,
    table,
    text_of,
    unused_path,
)
from indict.tools.runners.results import WHOLE_RUN, merged, not_built, result
from indict.tools.runners.runner import Ended, Launch, Reading, Runner, hook
from indict.tools.sandbox.causes.native import go_cause

_TEST_FILES = re.compile(r"_test\.go$")
_TEST_FUNCTION = re.compile(r"^func ((?:Test|Example|Fuzz)\w*)\s*\(", re.MULTILINE)
_PACKAGE = re.compile(r"^package (\w+)", re.MULTILINE)
_VERDICTS: dict[str, CheckOutcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_NOT_BUILT = re.compile(r"FAIL\s+(\S+) \[(?:build|setup) failed\]")
_PROGRESS = re.compile(r"\s*(=== (RUN|PAUSE|CONT|NAME)|--- (PASS|SKIP|FAIL)|(PASS|FAIL)$)")
_RUNTIME_FRAME = re.compile(r"^.*\n\t\S*/src/(runtime|testing)/.*\n", re.MULTILINE)
# A file whose name ends in one of these is built only for that system.
_SYSTEM = re.compile(r"_(windows|darwin|js|wasm|ios|android|\w*bsd|plan9|solaris|arm|arm64|386)$")


@dataclass
class _Test:
    """A test, or a package as a whole."""

    outcome: CheckOutcome | None = None
    lines: list[str] = field(default_factory=list)

    @property
    def detail(self) -> str:
        text = "".join(line for line in self.lines[:400] if not _PROGRESS.match(line))
        text = re.sub(r" \+0x\w+( fp=.*)?|(?<=\()[{}\w?, .]*0x[{}\w?, .]*(?=\))", "", text)
        return _RUNTIME_FRAME.sub("", text)[:3000]


def _detect(tree: Tree) -> str | None:
    test = next((path for path in tree.paths if path.endswith("_test.go")), None)
    module = nearest_folder(tree, test, "go.mod") if test else None
    if module is None:
        return None
    return "go test ./..." if "go.mod" in tree else f"cd {shlex.quote(module)} && go test ./..."


def _launch(tree: Tree, command: str, only: Sequence[str]) -> Launch:
    names: dict[str, list[str]] = defaultdict(list)
    for path in only:
        names[posixpath.dirname(path) or "."] += _TEST_FUNCTION.findall(text_of(tree, path))
    packages = "".join(f"^({'|'.join(tests)})$ {folder}\n" for folder, tests in names.items())
    scratch = {"packages": packages.replace("^()$", "^$").encode()}
    return Launch(command, scratch=scratch, shimmed=("go",), shim=hook("go.sh"))


def _parse(report: str) -> tuple[dict[str, dict[str, _Test]], str]:
    """Each package's tests, with the package itself under no name, and what the compiler said."""
    packages: dict[str, dict[str, _Test]] = defaultdict(lambda: defaultdict(_Test))
    errors = []
    for line in report.split("\n"):
        try:
            event = {key: str(value) for key, value in table(json.loads(line)).items()}
        except (ValueError, RecursionError):
            event = {}
        if "Package" not in event:
            errors.append(event.get("Output", f"{line}\n") if event or line[:2] != '{"' else "")
            if found := _NOT_BUILT.match(line):
                packages[found[1]][""] = _Test("failed", [line])
            continue
        test = packages[event["Package"]][event.get("Test", "")]
        test.lines.append(event.get("Output", ""))
        if test.outcome != "failed":
            test.outcome = _VERDICTS.get(event.get("Action", ""), test.outcome)
    return packages, "".join(errors).strip()


def _cause(package: str, name: str, tests: dict[str, _Test], whole: _Test, ended: Ended) -> Cause:
    # A parent fails by its subtests, and a subtest's panic is told under its parent.
    below = [t for key, t in tests.items() if f"{key}/".startswith(f"{name}/")]
    lines = [line for test in below if test.outcome != "passed" for line in test.lines]
    above = [t for key, t in tests.items() if name.startswith(f"{key}/")]
    if not any(".go:" in line for line in lines):
        rest = "".join(line for test in (*above, whole) for line in test.lines)
        lines += re.findall(r"(?ms)^(?:panic|fatal error): .*", rest)
    if tests[name].outcome is None:
        return go_cause(ended.files, "".join(lines + whole.lines), package) or ended.cause
    return go_cause(ended.files, "".join(lines), package) or "error"


def _results(
    package: str, tests: dict[str, _Test], errors: str, ended: Ended
) -> Iterator[TestResult]:
    whole = tests.pop("", _Test())
    for name, test in tests.items():
        if name.startswith("Benchmark") and test.outcome is None:
            continue
        if test.outcome == "passed" and not any("--- PASS: " in line for line in test.lines):
            test.outcome = None  # Go gives a package's pass to a test that exits with 0.
        detail = test.detail if test.outcome != "passed" else ""
        if test.outcome is None:
            detail += whole.detail + ended.ending
        elif test.outcome == "failed" and not detail.strip():
            # A panic in a subtest is told under its parent, and a parent's failure in its subtests.
            top = name.partition("/")[0]
            family = (other for key, other in tests.items() if key.partition("/")[0] == top)
            detail = "".join(each.detail for each in family if each.outcome == "failed")
        outcome = test.outcome or "failed"
        cause = _cause(package, name, tests, whole, ended) if outcome == "failed" else "error"
        yield result(f"{package}::{name}", outcome, detail, cause=cause)
    is_explained = any(test.outcome in ("failed", None) for test in tests.values())
    has_finished = whole.outcome == "skipped" or "PASS\n" in whole.lines
    if _NOT_BUILT.search("".join(whole.lines)):
        own = re.search(rf"(?ms)^# {re.escape(package)}(_test)?\s.*", errors)
        yield not_built(package, own[0] if own else errors)
    elif not is_explained and (whole.outcome == "failed" or not has_finished):
        yield not_built(package, f"{whole.detail}The package's tests did not run to their end.")


def _read(ended: Ended) -> Reading | None:
    reports = ended.named("go-")
    if not reports:
        return None
    tests: list[TestResult] = []
    shown = []
    for report in reports:
        packages, errors = _parse(report)
        shown += [errors, *(each[""].detail.strip() for each in packages.values())]
        for package, each in sorted(packages.items()):
            tests += _results(package, each, errors, ended)
        if not packages and errors and "matched no packages" not in errors:
            tests.append(not_built(WHOLE_RUN, errors))
    failures = [f"--- FAIL: {t['name']}\n{t['detail']}" for t in tests if t["outcome"] == "failed"]
    return Reading(merged(tests), "\n".join(filter(None, failures[:10] + shown)))


def _find_missing(tree: Tree, errors: str) -> str | None:
    if found := re.search(
        r".*(module lookup disabled|GOPROXY=off|missing go\.sum entry).*", errors
    ):
        return f"A Go module is missing ({found[0].strip()[:160]}). Run `go mod download`."
    if found := re.search(r"requires go >= \S+|note: module requires Go \S+", errors):
        return f"The installed Go is too old ({found[0]}). Install a newer one."
    found = re.search(r"(\S+\.go):\d+:\d+: pattern (\S+): no matching files", errors)
    return ignored_note(tree, joined(posixpath.dirname(found[1]), found[2])) if found else None


def _package_of(tree: Tree, folder: str) -> str | None:
    files = (path for path in beneath(tree, folder) if posixpath.dirname(path) == folder)
    clauses = (
        _PACKAGE.search(text_of(tree, path, 10_000)) for path in files if path.endswith(".go")
    )
    names = [clause[1].removesuffix("_test") for clause in islice(filter(None, clauses), 9)]
    return max(names, key=names.count, default=None)


def _place(tree: Tree, name: str, code: str, wanted: str | None) -> str:
    folder = posixpath.dirname(wanted or usual_test(tree, _TEST_FILES) or "")
    if wanted and wanted.endswith(".go"):
        name = posixpath.basename(wanted).removesuffix(".go").removesuffix("_test").lstrip("_")
    clause = _PACKAGE.search(code)
    package = clause[1].removesuffix("_test") if clause else None
    if package and _package_of(tree, folder) != package:
        folders = {posixpath.dirname(path) for path in tree.paths if path.endswith(".go")}
        likely = sorted(
            (f for f in folders if not re.search(r"(^|/)(vendor|testdata)(/|$)", f)),
            key=lambda f: (posixpath.basename(f) != package, f.count("/"), f),
        )
        home = next((f for f in likely[:200] if _package_of(tree, f) == package), None)
        if home is not None:
            folder = home
        elif _package_of(tree, folder):
            # Two packages cannot share a folder.
            folder = joined(folder, f"{package}_checks")
    return unused_path(tree, joined(folder, _SYSTEM.sub(r"\g<0>_check", name)), "_test.go")


def _guide(tree: Tree, path: str) -> str:
    package = _package_of(tree, posixpath.dirname(path))
    clause = f" (there, `package {package}`)" if package else ""
    return (
        f"A check is a new `_test.go` file in the folder of the package that it tests, such as "
        f"`{path}`, with that package's clause{clause} and `func Test...(t *testing.T)` functions. "
        "Give its functions names that no other test of the package has. If a panic is the harm, "
        "recover() and call t.Fatal."
    )


GO_TEST = Runner(
    name="go test",
    language="go",
    command="go test ./...",
    detect=_detect,
    is_started_by=lambda _, call: (call.program, *call.words[1:2]) == ("go", "test"),
    launch=_launch,
    read=_read,
    find_missing=_find_missing,
    test_files=_TEST_FILES,
    place=_place,
    guide=_guide,
)

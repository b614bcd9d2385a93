"""Keeping a draft from passing by touching the tests that judge it, or their configuration."""

import json
import posixpath
import re
import sys
from collections.abc import Iterator

from indict.schema.project import TestCommand
from indict.tools.project.tree import Changes, Tree
from indict.tools.runners.inline_tests import with_base_doctests, with_base_rust_tests
from indict.tools.runners.invocations import invocations
from indict.tools.runners.layout import is_test_file
from indict.tools.runners.manifests import manifest_judge
from indict.tools.runners.reading import beneath, joined, json_of, text_of

_SETTINGS_FILE = (
    r"\.?pytest\.(ini|toml)|tox\.(ini|toml)|\.mocharc(\.\w+)?|mocha\.opts"
    r"|(jest|vitest|vite)([.-][\w.-]+)?\.(config|workspace|projects)(\.[\w.]+)?"
    r"|vitest\.(workspace|projects)\.\w+"
)
_CONFIGURATION = re.compile(
    rf"(^|/)({_SETTINGS_FILE}"
    r"|noxfile\.py|\.coveragerc|(site|user)customize(\.py|/.*)|[^/]*\.(pth|pyc)|pyvenv\.cfg"
    r"|[^/]*\.(dist|egg)-info/.*|(\.venv|site-packages|node_modules|\.mvn|\.cargo)(/.*)?"
    r"|babel\.config\.\w+|\.(babelrc|swcrc|nycrc|c8rc|taprc|tapeignore)(\.\w+)?|nyc\.config\.\w+"
    r"|[tj]sconfig[\w.-]*\.json|node\.config\.json|\.(npmrc|yarnrc|yarnrc\.yml|pnp\.\w+)"
    r"|\.env\.test[\w.]*|go\.work|rust-toolchain(\.toml)?|mvnw|junit-platform\.properties"
    r"|META-INF/services/org\.junit\..*|src/main/\w+/(org/(junit|hamcrest|assertj)|junit)/.*"
    r"|vendor/.*(testify|gomega|ginkgo|go-cmp|gotest|check\.v1).*|phpunit\.xml(\.dist)?"
    r"|(?i:(?!Directory\.Packages\.props$)[^/]*\.(props|targets|runsettings|rsp|sln[xf]?|csproj\.user)"
    r"|(global|dotnet-tools|([^/]*\.)?(xunit\.runner|testconfig))\.json|nuget\.config))$"
)
_RUNNER_MODULES = frozenset(
    {"pytest", "_pytest", "py", "pluggy", "iniconfig", "unittest", "doctest", "coverage"}
    | {"hypothesis", "mock", "xdist", "indict_causes", "indict_events", "indict_pytest"}
)
_INTERPRETERS = frozenset({"python", "node", "sh", "bash", "php", "ruby", "perl", "tsx", "ts-node"})
_LOADING_FLAGS = (
    *("--require", "-r", "--import", "--loader", "--experimental-loader", "--file", "--config"),
    *("-c", "-p", "--opts", "--reporter", "--test-reporter", "--env-file", "--setupFiles"),
    *("--setupFilesAfterEnv", "--globalSetup", "--rcfile", "--settings"),
)
# By the name of a runner's settings file, the keys that name what it loads around the tests.
_LOADING_KEYS = {
    re.compile(r"\.mocharc.*|mocha\.opts|package\.json"): "require|file|reporter",
    re.compile(r"(jest|vitest|vite)[.-].*|package\.json"): (
        r"setupFiles\w*|global(?:Setup|Teardown)|testEnvironment|testRunner|reporters|snapshot\w+"
    ),
    re.compile(r"conftest\.py|\.?pytest\.(ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini"): (
        r"pytest_plugins|\B-p"
    ),
}
_VALUE = r"""["']?\s*[:=\s]\s*(\[[^\]]*\]|\([^)]*\)|(?:-\s+\S+\s*)+|\S+)"""


def judged_changes(
    base: Tree, changes: Changes, command: TestCommand | None
) -> tuple[dict[str, bytes | None], list[str]]:
    """A draft's changes as its tests will see them, and the paths held back wholly or in part."""
    draft = base.changed(changes)
    text = command["command"] if command else ""
    machinery = set(_named_by_command(base, text)) | set(_loaded_by_settings(base, changes))
    has_tests = any(is_test_file(path, base) for path in base.paths)
    judged: dict[str, bytes | None] = {}
    held = []
    for path, data in changes.items():
        old = base.read(path)
        if data == old:
            kept = data
        elif manifest := manifest_judge(posixpath.basename(path)):
            if is_test_file(path, base) or _CONFIGURATION.search(path):
                kept = old
            elif old is None and not has_tests:
                kept = data
            else:
                kept = old if data is None else manifest(old, data, text)
        elif (
            is_test_file(path, base if path in base else draft)
            or _CONFIGURATION.search(path)
            or path in machinery
            or (old is None and _shadows_a_module(base, path, has_tests=has_tests))
        ):
            kept = old
        elif data is not None and path.endswith(".rs"):
            kept = with_base_rust_tests(old, data)
        elif data and old and path.endswith(".py") and b">>>" in old and _runs_doctests(base, text):
            kept = with_base_doctests(old, data)
        else:
            kept = data
        if kept != data:
            held.append(path)
        if kept == data or kept != old:
            judged[path] = kept
    return judged, sorted(held)


def _runs_doctests(base: Tree, command: str) -> bool:
    settings = ("pytest.ini", "pytest.toml", "pyproject.toml", "setup.cfg", "tox.ini", "Makefile")
    return "doctest" in command or any("doctest" in text_of(base, path) for path in settings)


def _shadows_a_module(base: Tree, path: str, *, has_tests: bool) -> bool:
    """Whether a new file could be imported in place of a runner, or of a module that tests use."""
    if not path.endswith((".py", ".so")):
        return False
    folder, name = posixpath.split(path)
    if name.startswith("__"):
        folder, name = posixpath.split(folder)
    module = name.partition(".")[0]
    if folder not in ("", "src", "lib") or joined(folder, "__init__.py") in base:
        return False
    return (
        module in _RUNNER_MODULES
        or module.startswith("pytest_")
        or (has_tests and module in sys.stdlib_module_names)
    )


def _as_files(folder: str, name: str) -> Iterator[str]:
    """The files that a path or a module's name could stand for."""
    path = joined(folder, name.replace("<rootDir>", "."))
    yield from (path + end for end in ("", ".js", ".cjs", ".mjs", ".ts", "/index.js"))
    for source in ("", "src"):
        yield joined(joined(folder, source), name.replace(".", "/") + ".py")


def _named_by_command(base: Tree, command: str) -> Iterator[str]:
    """The scripts that a command runs and the files that it loads, but not the code it is given."""
    for call in invocations(base, command):
        yield call.source
        yield joined(call.folder, call.words[0])
        if call.program in _INTERPRETERS and call.operands and "-m" not in call.words:
            yield from _as_files(call.folder, call.operands[0])
        if call.program in ("make", "gmake"):
            folder = joined(call.folder, call.value_of("-C") or "")
            yield from (joined(folder, name) for name in ("GNUmakefile", "makefile", "Makefile"))
            yield from (p for p in beneath(base, folder) if p.endswith((".mk", "/Makefile")))
        elif call.program not in ("cc", "gcc", "g++", "clang", "clang++", "cp"):
            for value in call.values_of(*_LOADING_FLAGS):
                yield from _as_files(call.folder, value)


def _loaded_by_settings(base: Tree, changes: Changes) -> Iterator[str]:
    """The set-up files and plugins that the runners' settings name."""
    above = {""}
    for path in changes:
        while path := posixpath.dirname(path):
            above.add(path)
    for path in base.paths:
        folder, _, name = path.rpartition("/")
        if folder not in above and name not in ("conftest.py", "mocha.opts"):
            continue
        keys = "|".join(keys for pattern, keys in _LOADING_KEYS.items() if pattern.fullmatch(name))
        if not keys:
            continue
        text = text_of(base, path)
        if name == "package.json":
            # Its `exports` have a key called `require` too.
            text = json.dumps([json_of(base, path).get(key) for key in ("jest", "mocha")])
        for values in re.findall(f"(?:{keys}){_VALUE}", text):
            for loaded in re.findall(r"(?:<rootDir>)?[\w./@-]+", values):
                yield from _as_files(folder if folder in above else "", loaded)

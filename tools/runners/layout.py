"""Telling a project's tests, with their fixtures and data, from the code that it ships."""

import posixpath
import re
import weakref
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from indict.tools.project.tree import Tree
from indict.tools.runners import msbuild
from indict.tools.runners.reading import beneath, joined, text_of

_SCRIPT = r"[cm]?[jt]sx?"
# Names that only tests and their data have.
_TEST_NAME = re.compile(
    rf"conftest\.py|.*_test\.go|.*[.](test|spec|test-d|e2e)\.{_SCRIPT}|.*\.(snap|golden|bats|phpt)"
    rf"|.*_spec\.rb|(setupTests|(jest|vitest|mocha|tests?)[.-]setup)\.{_SCRIPT}"
)
# Names that shipped code can have too, as jinja2/tests.py does.
_LIKELY_NAME = re.compile(
    r"(?i:(unit|run)?_?tests?([_-].*)?|.*[_-](tests?|spec))\.\w+"
    r"|(Test[A-Z]\w*|\w+Tests?)\.(java|kt|cs|php|cpp|cc)"
)
_TEST_FOLDERS = frozenset(
    {"__tests__", "__test__", "__mocks__", "__snapshots__", "__fixtures__", "testdata"}
)
_LIKELY_FOLDER = re.compile(
    r"(?i)((unit|integration|functional|e2e)[_-]?)?tests?|specs?|testing|e2e|fixtures|snapshots"
    r"|test[_-]?(suite|data|cases|fixtures|utils|helpers|support)|.*\.\w*tests?"
)
# Every name above holds one of these, so that most paths of a large project cost one search.
_ANY_SIGN = re.compile("test|spec|e2e|fixtures|snap|mock|golden|bats|phpt|setup")
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml")
_CODE = re.compile(rf"\.(py|{_SCRIPT}|go|rs|java|kt|cs|php|rb|c|cc|cpp|h|hpp)$")
_DECLARES_TESTS = re.compile(
    r"""^[ \t]*(describe|it|test|suite|tape)(\.\w+)?\(\s*['"`]"""
    r"""|^[ \t]*(@Test\b|\[(Fact|Theory|Test))"""
    r"""|#!?\[(\w+::)?(test\b|cfg\(test)|^func Test|\bTEST\w*\(|extends \S*TestCase"""
    r"""|['"](node:)?(assert|tape)(/strict)?['"]|<c?assert(\.h)?>""",
    re.MULTILINE,
)
_PYTHON_TEST = re.compile(r"^( {0,4}|\t)(async )?def test(?!\w*client)", re.MULTILINE)
_PYTHON_ASSERTS = re.compile(r"^\s*assert\b|\.assert[A-Z_]|\bpytest\b|\bunittest\b", re.MULTILINE)
_HEAD = 50_000
_SAMPLE = 30

# Which folders hold tests, for each tree that is alive. A tree cannot be hashed.
_verdicts: dict[int, dict[str, bool]] = {}


def is_test_file(path: str, tree: Tree | None = None) -> bool:
    """Whether a file is a test, or a test's fixture, data, snapshot or helper.

    Without `tree`, only the path is judged, and shipped code with a test's name counts as a test.
    """
    if not _ANY_SIGN.search(path.lower()):
        return False
    *folders, name = path.split("/")
    if _TEST_NAME.fullmatch(name) or not _TEST_FOLDERS.isdisjoint(folders):
        return True
    for depth, folder in enumerate(folders):
        if folders[depth : depth + 2] == ["src", "main"] and not path.endswith(".rs"):
            return False
        if _LIKELY_FOLDER.fullmatch(folder) and (
            tree is None or _holds_tests(tree, "/".join(folders[: depth + 1]))
        ):
            return True
    if tree is not None and _is_in_dotnet_tests(tree, folders):
        return True
    if not _LIKELY_NAME.fullmatch(name):
        return False
    if tree is None or path not in tree or not _CODE.search(name):
        return not name.endswith((".md", ".rst", ".html")) and "requirements" not in path
    return _declares_tests(tree, path) or (not folders and name.lower().startswith(("test", "run")))


def _is_in_dotnet_tests(tree: Tree, folders: list[str]) -> bool:
    """Whether one of the folders is a test project, such as ShopTests/ or Shop.Specs/."""
    own = (f"{'/'.join(folders[: n + 1])}/{name}.csproj" for n, name in enumerate(folders))
    named = (path for path in own if re.search(r"(Test|Spec)[^/]*$", path))
    return any(path in tree and msbuild.is_test_project(tree, path) for path in named)


def _declares_tests(tree: Tree, path: str) -> bool:
    text = text_of(tree, path, _HEAD)
    if path.endswith(".py"):
        folder, name = posixpath.split(path)
        defines, asserts = bool(_PYTHON_TEST.search(text)), bool(_PYTHON_ASSERTS.search(text))
        if not name.startswith("test_"):
            return defines and asserts
        # A package may ship tools for its users' tests.
        return defines or (asserts and joined(folder, "__init__.py") not in tree)
    return bool(_DECLARES_TESTS.search(text))


def _holds_tests(tree: Tree, folder: str) -> bool:
    if id(tree) not in _verdicts:
        _verdicts[id(tree)] = {}
        weakref.finalize(tree, _verdicts.pop, id(tree), None)
    verdicts = _verdicts[id(tree)]
    if folder not in verdicts:
        verdicts[folder] = _is_test_folder(tree, folder)
    return verdicts[folder]


def _is_test_folder(tree: Tree, folder: str) -> bool:
    parent, name = posixpath.split(folder)
    is_at_top = parent in ("", "src") or any(joined(parent, file) in tree for file in _MANIFESTS)
    if "test" in name.lower() and (is_at_top or posixpath.basename(parent) == "src"):
        return True
    code = list(islice((path for path in beneath(tree, folder) if _CODE.search(path)), 2000))
    if not code:
        return not name.startswith("spec")
    if name == "fixtures" and is_at_top:
        return True
    # In Go, shipped code has its tests beside it, so they say nothing about the folder.
    code = [path for path in code if not path.endswith(".go")]
    named = [path for path in code if _has_test_name(path)]
    others = [path for path in code if not path.endswith(".py")]
    return any(_declares_tests(tree, path) for path in named[:_SAMPLE] + others[:_SAMPLE])


def _has_test_name(path: str) -> bool:
    name = posixpath.basename(path)
    return bool(_TEST_NAME.fullmatch(name) or _LIKELY_NAME.fullmatch(name))


def existing_tests(tree: Tree, pattern: re.Pattern[str], folder: str = "") -> Iterator[str]:
    """The tests beneath `folder` whose paths match `pattern`."""
    for path in beneath(tree, folder):
        if pattern.search(path) and "node_modules/" not in path and is_test_file(path, tree):
            yield path


def usual_test(tree: Tree, pattern: re.Pattern[str]) -> str | None:
    """A test from the folder that has the most, whose place and name a new one can follow."""
    paths = list(islice(existing_tests(tree, pattern), 2000))
    paths = [path for path in paths if not re.search("fixture|support|helper", path)] or paths
    sizes = Counter(posixpath.dirname(path) for path in paths)
    return max(paths, key=lambda p: (sizes[posixpath.dirname(p)], _has_test_name(p)), default=None)

"""pytest and unittest."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from itertools import islice

from indict.tools.project.tree import Tree
from indict.tools.runners.events import read_events
from indict.tools.runners.invocations import Invocation
from indict.tools.runners.layout import existing_tests, is_test_file, usual_test
from indict.tools.runners.reading import ignored_note, is_folder, joined, text_of, unused_path
from indict.tools.runners.runner import Launch, Runner, hook
from indict.tools.sandbox.toolchain import template

_TEST_FILES = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests?)\.py$")
_PYTEST_FILES = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")
_MANIFESTS = re.compile(
    r"pyproject\.toml|setup\.(py|cfg)|tox\.ini|Pipfile|\.?pytest\.(ini|toml)"
    r"|[\w-]*requirements[\w/-]*\.(txt|in)"
)
_PYTEST_STYLE = re.compile(r"\bpytest\b|^(async )?def test|^class Test\w*:", re.MULTILINE)
_NO_MODULE = re.compile(r"No module named '?([\w.]+)")
_FRAME = re.compile(r'^(?:E? *File "([^"]+)", line \d+|(\S+\.py):\d+: in )', re.MULTILINE)
_HOOKS = '"$INDICT_SCRATCH/python"'


def _manifests(tree: Tree) -> str:
    return "\n".join(text_of(tree, path) for path in tree.paths if _MANIFESTS.fullmatch(path))


def _uses_pytest(tree: Tree, tests: Sequence[str]) -> bool:
    return (
        any(path.endswith("conftest.py") for path in tree.paths)
        or "pytest" in _manifests(tree)
        or any(_PYTEST_STYLE.search(text_of(tree, path, 50_000)) for path in tests[:30])
    )


def _detect_pytest(tree: Tree) -> str | None:
    tests = list(islice(existing_tests(tree, _TEST_FILES), 200))
    if not tests:
        return None
    # pytest finds a file called tests.py only when it is named.
    named = [] if any(_PYTEST_FILES.search(path) for path in tests) else tests
    return shlex.join(["python", "-m", "pytest", *named])


def _detect_unittest(tree: Tree) -> str | None:
    tests = list(islice(existing_tests(tree, _TEST_FILES), 200))
    if not tests or _uses_pytest(tree, tests):
        return None
    if "manage.py" in tree:
        return "python manage.py test"
    if not any("TestCase" in text_of(tree, path, 50_000) for path in tests[:30]):
        return None
    is_suffixed = all(path.endswith("_test.py") for path in tests)
    pattern = " -p '*_test.py'" if is_suffixed else ""
    # Discovery goes down only through packages, so it must start at the first folder that is none.
    start = folder = posixpath.commonpath([posixpath.dirname(path) for path in tests])
    while folder and joined(folder, "__init__.py") in tree:
        folder = posixpath.dirname(folder)
    if not folder:
        return f"python -m unittest{' discover' if pattern else ''}{pattern}"
    top = "" if folder == start else f" -t {shlex.quote(folder)}"
    return f"python -m unittest discover -s {shlex.quote(start)}{top}{pattern}"


def _starts_unittest(tree: Tree, call: Invocation) -> bool:
    if call.program == "unittest":
        return True
    words = call.operands if call.program == "python" else list(call.words)
    if not words or not words[0].endswith(".py"):
        return False
    if posixpath.basename(words[0]) == "manage.py":
        return words[1:2] == ["test"]
    script = text_of(tree, joined(call.folder, words[0]))
    return bool(re.search(r"unittest\.main\(|TextTestRunner\(", script))


def _launch(command: str, module: str, source: str, prelude: str = "") -> Launch:
    return Launch(
        command=re.sub(r"(?<![\w'\"])PYTHONPATH=", f"PYTHONPATH={_HOOKS}:", command),
        prelude=f'export PYTHONPATH={_HOOKS}"${{PYTHONPATH:+:$PYTHONPATH}}"\n{prelude}',
        scratch={
            f"python/{module}.py": hook(source),
            "python/indict_events.py": hook("events.py"),
            "python/indict_causes.py": template("python-causes").encode(),
        },
        shimmed=("python", "python3", "pytest", "py.test", "coverage"),
        shim=hook("python.sh"),
    )


def _launch_pytest(_tree: Tree, command: str, _only: Sequence[str]) -> Launch:
    plugins = 'export PYTEST_PLUGINS="indict_pytest${PYTEST_PLUGINS:+,$PYTEST_PLUGINS}"'
    return _launch(command, "indict_pytest", "pytest.py", plugins)


def _launch_unittest(_tree: Tree, command: str, _only: Sequence[str]) -> Launch:
    return _launch(command, "sitecustomize", "unittest.py")


def _find_missing(tree: Tree, errors: str) -> str | None:
    remedy = "Name a virtualenv that has it with --python."
    if found := re.search(r"unrecognized arguments: .*|Missing required plugins: .*", errors):
        return f"pytest lacks a plugin ({found[0]}). {remedy}"
    if found := re.search(r"(ERROR: file or directory not found|Start directory is not).*", errors):
        return f"{found[0].removeprefix('ERROR: ')}. Give another --test-command."
    if not (found := _NO_MODULE.search(errors)):
        return None
    module = found[1]
    top, location = module.partition(".")[0], module.replace(".", "/")
    paths = (f"{src}{location}{end}" for src in ("", "src/") for end in (".py", "/__init__.py"))
    if note := ignored_note(tree, *paths):
        return note
    own = re.compile(rf"(^|/){re.escape(top)}(\.py$|/.*\.py$)")
    if any(top in path and own.search(path) for path in (*tree.on_disk, *tree.changes)):
        return None
    frames = _FRAME.findall(errors[: found.start()])
    importer = "".join(frames[-1]) if frames else ""
    # What only a test or a draft imports, and no manifest names, may be code that is yet to come.
    is_new = importer in tree and (
        is_test_file(importer, tree) or (tree.root is not None and importer in tree.changes)
    )
    name = re.escape(top).replace("_", "[-_]")
    manifests = re.sub(r"(?m)^\s*(name|description|py[-_]modules)\s*=.*", "", _manifests(tree))
    if is_new and not re.search(rf"(?i)(?<![\w.])(py|python-)?{name}(?![\w.])", manifests):
        return None
    return f"The Python package {top} is not installed. {remedy}"


def _place(tree: Tree, name: str, _code: str, wanted: str | None) -> str:
    if wanted and wanted.endswith(".py"):
        folder, file = posixpath.split(wanted)
        name = re.sub(r"\W", "_", file.removesuffix(".py"))
    else:
        usual = usual_test(tree, _TEST_FILES)
        folder = posixpath.dirname(usual) if usual else "tests"
    head = name if name.startswith("test_") or name.endswith("_test") else f"test_{name}"
    if joined(folder, f"{head}.py") in tree and not head.startswith("test_"):
        head = f"test_{head}"
    return unused_path(tree, joined(folder, head), ".py")


def _imports(tree: Tree) -> str:
    if usual_test(tree, _TEST_FILES):
        return "Import the project's code as its own tests do"
    how = "by its package's name" if is_folder(tree, "src") else "from its root"
    return f"Import the project's code {how}"


PYTEST = Runner(
    name="pytest",
    language="python",
    command="python -m pytest",
    detect=_detect_pytest,
    is_started_by=lambda _, call: call.program in ("pytest", "py.test"),
    launch=_launch_pytest,
    read=read_events,
    find_missing=_find_missing,
    test_files=_TEST_FILES,
    place=_place,
    guide=lambda tree, path: (
        f"A check is a new pytest file, such as `{path}`, with `def test_...` functions that use"
        f" `assert`. {_imports(tree)}; the fixtures of any conftest.py above it are there to use."
    ),
)

UNITTEST = Runner(
    name="unittest",
    language="python",
    command="python -m unittest",
    detect=_detect_unittest,
    is_started_by=_starts_unittest,
    launch=_launch_unittest,
    read=read_events,
    find_missing=_find_missing,
    test_files=_TEST_FILES,
    place=_place,
    guide=lambda tree, path: (
        f"A check is a new unittest file, such as `{path}`, with a `unittest.TestCase` class whose"
        f" `test_...` methods assert. {_imports(tree)}. Plain functions do not run, and pytest is"
        " not used."
    ),
)

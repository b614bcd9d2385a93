"""Python: pytest functions, unittest classes, or a script of plain asserts."""

import ast
import builtins
import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from indict.schema.python_source import parse_python
from indict.tools.sandbox import syntax
from indict.tools.sandbox.toolchain import (
    HARNESS,
    WHOLE_FILE,
    Job,
    Outline,
    Source,
    Symptoms,
    Toolchain,
    template,
)

_ENV = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1"}
_ALIAS = "import importlib, sys\nsys.modules[__name__] = importlib.import_module({!r})\n"
_Function = ast.FunctionDef | ast.AsyncFunctionDef

# Our own environment holds a hundred packages that nobody chose, so of it only these are named.
_PROBE = """
import importlib.metadata as metadata, sys
print("%d.%d.%d" % sys.version_info[:3])
names = set()
for package in metadata.distributions():
    paths = (line.split(",")[0] for line in (package.read_text("RECORD") or "").splitlines())
    tops = {path.split("/")[0].split(".")[0] for path in paths if path.endswith((".py", ".so"))}
    names.update(tops or (package.read_text("top_level.txt") or "").split())
if any(metadata.distributions(name="indict")):
    names &= {"cryptography", "httpx", "jinja2", "numpy", "pydantic", "requests", "sqlalchemy",
              "yaml", "flask", "django", "fastapi", "pandas", "bcrypt", "jwt", "lxml", "PIL"}
names -= {"pip", "setuptools", "pkg_resources", "wheel", "pytest", "py", "pluggy", "iniconfig"}
for name in sorted(names):
    if name.isidentifier() and not name.startswith("_"):
        print("package", name)
"""


def _parse(code: str) -> ast.Module:
    try:
        return parse_python(code)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error)) from None


def _import_root(source: Source) -> PurePosixPath:
    """The folder from which the draft's own project imports it."""
    folders = list(source.path.parents)
    packages = [folder for folder in folders[:-1] if f"{folder}/__init__.py" in source.others]
    if packages:
        return packages[-1].parent
    return next((folder for folder in folders if folder.name == "src"), PurePosixPath())


def _lay_out(source: Source) -> tuple[dict[str, str], str, list[str]]:
    """The draft with its aliases, the name of its module, and the folders to import from."""
    root = _import_root(source)
    parts = source.path.relative_to(root).with_suffix("").parts
    module = ".".join(part for part in parts if part != "__init__")
    files = {str(source.path): source.code}
    importable = module and source.path.suffix == ".py" and not any("." in p for p in parts)
    if not importable or parts[0] in sys.stdlib_module_names:
        files["solution.py"], module = source.code, "solution"
    for alias in {"solution", module.rpartition(".")[2]} - {module, *sys.stdlib_module_names}:
        files[f"{HARNESS}/aliases/{alias}.py"] = _ALIAS.format(module)
    folders = [f"{HARNESS}/aliases", str(root), ".", "src"]
    if f"{source.path.parent}/__init__.py" not in source.others:
        folders.append(str(source.path.parent))
    return files, module, list(dict.fromkeys(folders))


def _program(source: Source) -> Job:
    path = f"./{source.path}" if str(source.path).startswith("-") else str(source.path)
    if len(source.path.parts) == 1:
        return Job({str(source.path): source.code}, run=["python3", path], env=_ENV)
    files, module, folders = _lay_out(source)
    check = "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')"
    start = (
        f"import os, runpy, sys; sys.path[:1] = map(os.path.abspath, {folders[1:]!r}); "
        f"runpy.run_module({module!r}, run_name='__main__', alter_sys=True)"
    )
    return Job(files, [["python3", "-c", check, path]], ["python3", "-c", start], _ENV)


def _tests(source: Source, tests: str) -> Job:
    files, _, folders = _lay_out(source)
    path = str(source.tests_path or "test_solution.py")
    if path in files or not path.endswith(".py"):
        path = "test_the_solution.py"
    is_script = _outline(tests).tests == [WHOLE_FILE]
    plan = json.dumps({"path": path, "draft": list(files), "folders": folders, "script": is_script})
    files[f"{HARNESS}/indict_causes.py"] = template("python-causes")
    files |= {path: _with_import(tests), f"{HARNESS}/harness.py": template("python")}
    return Job(files, run=["python3", f"{HARNESS}/harness.py", plan], env=_ENV)


def _with_import(tests: str) -> str:
    """`tests`, importing the solution if they use names that they never define or import."""
    try:
        nodes = list(ast.walk(_parse(tests)))
    except SyntaxError:
        return tests
    bound = {*dir(builtins), "__file__"}
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            bound.add(node.id)
        elif isinstance(node, ast.alias):
            bound.add((node.asname or node.name).partition(".")[0])
        else:
            bound.add(getattr(node, "name", None) or getattr(node, "arg", None) or "")
    free = {node.id for node in nodes if isinstance(node, ast.Name)} - bound
    if not free or "*" in bound or "__future__" in tests:
        return tests
    modules = sorted(free & {"pytest", "solution"})
    return "".join(f"import {name}; " for name in modules) + f"from solution import *\n{tests}"


def _test_names(body: list[ast.stmt], prefix: str = "") -> Iterator[str]:
    for node in body:
        if isinstance(node, _Function) and node.name.startswith("test"):
            if not any("fixture" in ast.unparse(mark) for mark in node.decorator_list):
                yield prefix + node.name
        elif isinstance(node, ast.ClassDef) and (node.name.startswith("Test") or node.bases):
            yield from _test_names(node.body, f"{prefix}{node.name}::")
        elif isinstance(node, ast.If | ast.Try | ast.With):
            yield from _test_names(node.body, prefix)


def _outline(tests: str) -> Outline:
    try:
        tree = _parse(tests)
    except SyntaxError as error:
        # The sandbox's Python may be newer than ours.
        newer = re.search(r"^\s*(type \w+.*=|(def|class) \w+\[)", error.text or "") or (
            error.msg.startswith("f-string") and sys.version_info < (3, 12)
        )
        names = re.findall(r"^(?:async )?def (test\w*)", tests, re.MULTILINE)
        where = f"line {error.lineno or 1}: {error.msg}"
        return Outline(names or [WHOLE_FILE], error=None if newer else where)
    if names := list(dict.fromkeys(_test_names(tree.body))):
        return Outline(names)
    if inherited := [
        node.name
        for node in tree.body
        if isinstance(node, ast.ClassDef) and node.name.startswith("Test") and node.bases
    ]:
        return Outline(inherited)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    idle = [n for n in tree.body if isinstance(n, _Function) and n.name not in used]
    uncalled = [n.name for n in idle if any(isinstance(x, ast.Assert) for x in ast.walk(n))]
    acts = any(
        isinstance(node, ast.Assert | ast.Raise)
        or (isinstance(node, ast.Call) and ast.unparse(node.func) != "print")
        for statement in tree.body
        if statement not in idle
        for node in ast.walk(statement)
    )
    return Outline([WHOLE_FILE] if acts else [], uncalled)


class _Emptier(ast.NodeTransformer):
    def visit_FunctionDef(self, node: _Function) -> ast.AST:
        yields = any(isinstance(child, ast.Yield | ast.YieldFrom) for child in ast.walk(node))
        manages = any("contextmanager" in ast.unparse(mark) for mark in node.decorator_list)
        node.body = _parse("yield" if manages else "return; yield" if yields else "pass").body
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        node.body = ast.Constant(None)
        return node


def _stub(code: str) -> str:
    try:
        tree = _Emptier().visit(_parse(code))
    except SyntaxError:
        names = sorted(syntax.defined_names("python", code))
        return "".join(f"def {name}(*args, **kwargs): pass\n" for name in names)
    for index, node in enumerate(tree.body):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or isinstance(node, ast.Import | ast.ImportFrom):
            continue
        # The module's own statements may use what its functions no longer return.
        rescue = "pass"
        if isinstance(node, _Function):
            rescue = f"def {node.name}(*args, **kwargs): pass"
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            rescue = f"{node.targets[0].id} = None"
        elif isinstance(node, ast.While):
            node = ast.Pass()
        handler = ast.ExceptHandler(None, None, _parse(rescue).body)
        tree.body[index] = ast.Try([node], [handler], [], [])
    return ast.unparse(ast.fix_missing_locations(tree)) + "\n"


def _merge(checks: Sequence[tuple[str, str]]) -> str:
    parts = ['"""Regression tests for `solution`. Run them with pytest."""\n']
    taken: set[str] = set()
    for name, code in checks:
        part = _as_tests(name, _with_import(code), taken)
        taken |= _top_names(part)
        parts.append(f"# {name}\n{part}")
    return "\n\n".join(parts)


def _top_names(code: str) -> set[str]:
    root = syntax.parse("python", code)
    scopes = {"function_definition", "class_definition"}
    names = {syntax.name_of(node) for node in syntax.outermost(root, scopes)}
    for node in syntax.walk(root, lambda n: n.kind() in scopes):
        if node.kind() == "assignment":
            names.update(re.findall(r"(?<![.\w])\w+(?![.\[\w])", syntax.text_of(node, "left")))
    return names


def _as_tests(name: str, code: str, taken: set[str]) -> str:
    """`code` as pytest functions, whose global names are not among those `taken`."""
    code = re.sub(r"^from __future__ .*\n", "", code, flags=re.MULTILINE)
    if _outline(code).tests == [WHOLE_FILE]:
        # A script expects to be the main module, with a global scope of its own.
        quoted = code.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
        code = template("python-script", name=name.removeprefix("test_"), code=quoted)
    return syntax.rename("python", code, _top_names(code) & taken, f"_{name}")


def _lacks(errors: str, source: Source, tests: str) -> str | None:
    found = re.search(r"ModuleNotFoundError: No module named '([\w.]+)'", errors)
    if not found:
        return None
    top, dot, _ = found[1].partition(".")
    if top == "solution" or (dot and top in sys.stdlib_module_names):
        return None
    if top in source.path.parts and source.others:
        return None
    return (
        f"The Python module {found[1]} is not in the sandbox. Install its package in a "
        "virtualenv and pass --python, or pass --with if it is your own."
    )


PYTHON = Toolchain(
    file="solution.py",
    programs=("python3",),
    install="apt install python3",
    probe=("python3", "-c", _PROBE),
    title="Python {version}",
    check_guide=(
        "Write pytest functions or plain asserts that import from `solution`.\n"
        "Do not copy the solution into the check. Make any files you need under tmp_path.\n"
        "from solution import add\n"
        "def test_adds():\n"
        "    assert add(2, 3) == 5"
    ),
    symptoms=Symptoms(
        reads_input=r"\binput\(|\bstdin\b|\bargv\b|argparse|getpass|fileinput|\b(click|typer)\b",
        crashed=r"Traceback \(most recent call last\)",
        starved=r"EOFError|(argv|args|stdin|data|lines|tokens).*\n(.*\n)?(Index|Value)Error"
        r"|not enough values to unpack|: ''\n|line 1 column 1 \(char 0\)|StopIteration",
        unparsed=r"\A(?![\s\S]*Traceback \(most)[\s\S]*\b(Syntax|Indentation|Tab)Error: ",
        out_of_memory=r"(?m)^MemoryError",
    ),
    program=_program,
    tests=_tests,
    collects=True,
    outline=_outline,
    stub=_stub,
    merge=_merge,
    lacks=_lacks,
)

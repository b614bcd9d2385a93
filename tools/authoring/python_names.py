"""The names that a Python check uses without defining them, and the imports that supply them."""

import ast
import builtins
import posixpath
import re
import sys
from collections.abc import Iterator
from functools import lru_cache

from indict.schema.python_source import parse_python
from indict.tools.authoring.target import Target
from indict.tools.runners import is_test_file

Function = ast.FunctionDef | ast.AsyncFunctionDef
BUILTINS = frozenset({*dir(builtins), "__file__"})
_MODULES = frozenset({*sys.stdlib_module_names, "pytest"})
_MEMBERS = {
    name: module
    for module, names in {
        "pathlib": "Path PurePath",
        "unittest": "TestCase mock",
        "unittest.mock": "Mock MagicMock AsyncMock patch mock_open",
        "io": "StringIO BytesIO",
        "decimal": "Decimal",
        "fractions": "Fraction",
        "datetime": "date datetime timedelta timezone",
        "collections": "Counter OrderedDict defaultdict deque",
        "tempfile": "TemporaryDirectory NamedTemporaryFile",
        "json": "JSONDecodeError",
        "subprocess": "CalledProcessError",
    }.items()
    for name in names.split()
}
_SUBMODULES = re.compile(r"unittest\.mock|urllib\.\w+|xml\.etree\.\w+|importlib\.util|http\.\w+")


def parsed(code: str) -> ast.Module | None:
    try:
        return parse_python(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def bound_names(tree: ast.AST) -> set[str]:
    """Every name that `tree` binds, in any scope."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(name := getattr(node, "name", None), str):
            names.add(name)
    return names


def free_names(tree: ast.AST) -> dict[str, list[str]]:
    """Each name that `tree` never binds, with its dotted uses, such as `os.path.join`."""
    bound, uses = bound_names(tree), dict[str, list[str]]()
    inner = {node.value for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute) and node not in inner:
            parts: list[str] = []
            while isinstance(node, ast.Attribute):
                parts, node = [node.attr, *parts], node.value
            if isinstance(node, ast.Name) and node.id not in bound:
                uses.setdefault(node.id, []).append(".".join([node.id, *parts]))
    return uses


def _top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.Try) or (
            isinstance(node, ast.If) and "__main__" not in ast.unparse(node.test)
        ):
            yield from _top_level([*node.body, *node.orelse])
        else:
            yield node


@lru_cache(maxsize=64)
def definitions(code: str) -> dict[str, ast.stmt]:
    """The functions, classes and variables of a module, without what it imports."""
    found: dict[str, ast.stmt] = {}
    for node in _top_level(tree.body if (tree := parsed(code)) else []):
        if isinstance(node, Function | ast.ClassDef):
            found[node.name] = node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            found |= {name: node for target in targets for name in bound_names(target)}
    return found


def homes(target: Target, name: str) -> list[str]:
    """The files that define `name` at their top level. Those in focus shut out the others."""
    sign = re.compile(rf"(def|class) +{re.escape(name)}\b|^\s*{re.escape(name)}\b.*=", re.M)
    found: list[str] = []
    for path in target.sources(".py"):
        if found and found[0] in target.focus and path not in target.focus:
            break
        text = target.text(path)
        if name in text and sign.search(text) and name in definitions(text):
            found.append(path)
    return [target.main] if target.main and target.main in found else found


def module_of(target: Target, path: str) -> str:
    """The name by which a test imports the file."""
    if path == target.main:
        return "solution"
    root = posixpath.dirname(path)
    while root and f"{root}/__init__.py" in target.tree:
        root = posixpath.dirname(root)
    short = _dotted(path.removeprefix(f"{root}/"))
    if not root or posixpath.basename(root) == "src":
        return short
    # A folder that is no package is either on the path or a namespace. The tests show which.
    imports = re.compile(rf"^\s*(from|import) {re.escape(short.partition('.')[0])}\b", re.M)
    tests = (p for p in target.tree.paths if p.endswith(".py") and is_test_file(p, target.tree))
    if any(imports.search(target.text(test)) for test in tests):
        return short
    return _dotted(path.removeprefix("src/"))


def _dotted(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def file_of(target: Target, module: str) -> str | None:
    """The file that `import module` loads, if it is one of the target's."""
    if target.main and module in ("solution", posixpath.basename(target.main).removesuffix(".py")):
        return target.main
    tail = module.replace(".", "/")
    endings = (f"/{tail}.py", f"/{tail}/__init__.py")
    paths = (path for path in target.tree.paths if f"/{path}".endswith(endings))
    return next((p for p in paths if module in (module_of(target, p), _dotted(p))), None)


def import_for(target: Target, name: str, uses: list[str]) -> str | None:
    """The statement that supplies a free name, or None if nothing is known to."""
    members = {use.split(".")[1] for use in uses if "." in use}
    is_module = name not in uses
    found = homes(target, name)
    if len(found) == 1 and (found[0] in target.focus or not (is_module and name in _MODULES)):
        return f"from {module_of(target, found[0])} import {name}"
    if name in _MEMBERS and (name != "datetime" or not members & {*_MEMBERS, "UTC", "time"}):
        return f"from {_MEMBERS[name]} import {name}"
    if not is_module:
        return None
    if own := _own_module(target, uses[0]):
        return f"import {own}"
    if name in _MODULES:
        inner = {module[0] for use in uses if (module := _SUBMODULES.match(use))}
        return f"import {', '.join(sorted(inner)) or name}"
    if home := common_home(target, members, name):
        return f"import {module_of(target, home)} as {name}"
    return None


def _own_module(target: Target, use: str) -> str | None:
    parts = use.split(".")
    modules = (".".join(parts[:end]) for end in range(len(parts) - 1, 0, -1))
    return next((module for module in modules if file_of(target, module)), None)


def common_home(target: Target, names: set[str], hint: str = "") -> str | None:
    """The one file that defines all of `names`. Of several, the one that is called `hint`."""
    found = set.intersection(*(set(homes(target, name)) for name in names)) if names else set()
    if len(found) > 1:
        found = {path for path in found if _dotted(path).rpartition(".")[2] == hint}
    return found.pop() if len(found) == 1 else None


def callee_of(target: Target, call: ast.Call) -> tuple[Function, bool] | None:
    """The function that a call most likely runs, and whether its first parameter is implied."""
    name = ast.unparse(call.func).rpartition(".")[2]
    is_member = isinstance(call.func, ast.Attribute)
    methods, functions = [], []
    for path in target.sources(".py"):
        if not re.search(rf"(def|class) +{re.escape(name)}\b", text := target.text(path)):
            continue
        for node in definitions(text).values():
            if isinstance(node, Function) and node.name == name:
                functions.append((node, False))
            elif isinstance(node, ast.ClassDef):
                wanted = "__init__" if node.name == name else name if is_member else ""
                own = [one for one in node.body if isinstance(one, Function) and one.name == wanted]
                methods += [(one, not is_static(one)) for one in own]
        if methods or functions:
            break
    on_object = isinstance(call.func, ast.Attribute) and not file_of(
        target, ast.unparse(call.func.value)
    )
    return next(iter(methods + functions if on_object else functions + methods), None)


def is_static(function: Function) -> bool:
    return "staticmethod" in map(ast.unparse, function.decorator_list)


def argument_for(call: ast.Call, function: Function, is_bound: bool, name: str) -> ast.expr | None:
    """What `call` gives for the parameter `name`."""
    positional = [one.arg for one in (*function.args.posonlyargs, *function.args.args)][is_bound:]
    if function.args.vararg:
        positional.append(function.args.vararg.arg)
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    for parameter, argument in zip(positional, call.args, strict=False):
        if isinstance(argument, ast.Starred):
            break
        given[parameter] = argument
    return given.get(name)

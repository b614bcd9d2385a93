"""Mending the slips in a Python check, without changing what it asserts."""

import ast
import re
import sys
import textwrap

from indict.tools.authoring.python_names import (
    BUILTINS,
    Function,
    bound_names,
    common_home,
    definitions,
    file_of,
    free_names,
    import_for,
    module_of,
    parsed,
)
from indict.tools.authoring.target import PLACEHOLDER, Target
from indict.tools.sandbox import syntax

_STRING_OR_BREAK = re.compile(r'"(?:\\.|[^"\\\n])*"' r"|'(?:\\.|[^'\\\n])*'|\\[nt]")
_PATCHED = re.compile(r"""((?:patch|setattr)\(\s*['"])([\w.]+)""")


def mended_python(code: str, target: Target) -> str:
    readable = _with_line_breaks(code)
    if parsed(readable) is None:
        return code
    return _with_missing_imports(_without_stray_self(with_real_imports(readable, target)), target)


def _with_line_breaks(code: str) -> str:
    """`code` that was escaped once too often, or is indented as a whole, made to parse."""
    if (tree := parsed(code)) and tree.body:
        return code
    breaks = {"\\n": "\n", "\\t": "\t"}
    outside = _STRING_OR_BREAK.sub(lambda found: breaks.get(found[0], found[0]), code)
    unescaped = re.sub(r"""\\([nt"'\\])""", lambda found: breaks.get(found[0], found[1]), code)
    tries = (textwrap.dedent(text) for text in (code, outside, unescaped))
    return next((text for text in tries if (tree := parsed(text)) and tree.body), code)


def with_real_imports(code: str, target: Target) -> str:
    """`code` with each made-up module replaced by the one that defines the names taken from it."""
    edits, renamed = [], {}
    kinds = {"import_statement", "import_from_statement"}
    for node in syntax.find(syntax.parse("python", code), kinds):
        statement = tree.body[0] if (tree := parsed(node.text())) else None
        if isinstance(statement, ast.ImportFrom):
            module, names = statement.module or "", {alias.name for alias in statement.names}
            if statement.level and not target.main:
                continue
            if names == {"*"}:
                used = set(free_names(parsed(code) or statement)) - BUILTINS
                names = {name for name in used if common_home(target, {name})}
            if real := _real_module(module, names, target, bool(statement.level)):
                statement.module, statement.level, renamed[module] = real, 0, real
                edits.append((node, ast.unparse(statement)))
        elif isinstance(statement, ast.Import):
            for alias in statement.names:
                local = alias.asname or alias.name
                names = set(re.findall(rf"(?<![\w.'\"]){re.escape(local)}\.(\w+)", code))
                if "." not in local and (real := _real_module(alias.name, names, target)):
                    renamed[alias.name], alias.name, alias.asname = real, real, local
            if ast.unparse(statement) != ast.unparse(parsed(node.text()) or statement):
                edits.append((node, ast.unparse(statement)))

    def repointed(found: re.Match[str]) -> str:
        old = next((module for module in renamed if found[2].startswith(f"{module}.")), None)
        return found[1] + renamed[old] + found[2].removeprefix(old) if old else found[0]

    return _PATCHED.sub(repointed, syntax.edit(code, edits))


def _real_module(
    module: str, names: set[str], target: Target, is_relative: bool = False
) -> str | None:
    """The module that is meant, if `module` is none that could be imported."""
    top = module.partition(".")[0]
    if not is_relative and (top in sys.stdlib_module_names or _is_known(top, target)):
        return None
    home = common_home(target, names, module.rpartition(".")[2])
    # An installed library may have a function of the same name, which the check compares with.
    is_made_up = is_relative or top not in target.packages
    if home is None and PLACEHOLDER.fullmatch(top) and target.main:
        defined = definitions(target.text(target.main))
        home = target.main if not names or names & defined.keys() else None
    return module_of(target, home) if home and is_made_up else None


def _is_known(top: str, target: Target) -> bool:
    """Whether a module is the target's own, or one that its code imports."""
    own = re.compile(rf"(^|/){re.escape(top)}(\.py$|/)")
    if top == "pytest" or file_of(target, top) or any(map(own.search, target.tree.paths)):
        return True
    imports = re.compile(rf"^\s*(from|import) {re.escape(top)}\b", re.MULTILINE)
    return any(imports.search(target.text(path)) for path in target.sources(".py"))


def _without_stray_self(code: str) -> str:
    """Tests that take `self` outside a class lose it, or get a class if they use it."""
    tree = parsed(code)
    strays = [
        node
        for node in (tree.body if tree else [])
        if isinstance(node, Function) and "self" in _wanted(node)
        if node.name.startswith(("test", "setUp", "tearDown")) or _is_method(node, code)
    ]
    if tree is None or not strays:
        return code
    if not any(isinstance(n, ast.Name) and n.id == "self" for s in strays for n in ast.walk(s)):
        names = "|".join(node.name for node in strays)
        return re.sub(rf"(?m)^((?:async )?def (?:{names})\()\s*self\b\s*,?\s*", r"\1", code)
    for node in strays:
        fixtures = [one.arg for one in node.args.args if one.arg != "self"]
        if node.name.startswith("test") and fixtures and not node.decorator_list:
            # pytest gives a TestCase no fixtures, so such a test makes its own `self`.
            node.args.args = [ast.arg(name) for name in fixtures]
            node.body.insert(0, ast.Assign([ast.Name("self")], ast.Name("unittest.TestCase()")))
        elif "self" not in [one.arg for one in node.args.args]:
            node.args.args.insert(0, ast.arg("self"))
    methods = [node for node in strays if node.args.args[0].arg == "self"]
    if methods and (shell := parsed(f"class TestCheck(unittest.{_case(methods)}): pass")):
        case = shell.body[0]
        assert isinstance(case, ast.ClassDef)
        case.body = list(methods)
        tree.body = [case if n is methods[-1] else n for n in tree.body if n not in methods[:-1]]
    return ast.unparse(ast.fix_missing_locations(tree)) + "\n"


def _case(methods: list[Function]) -> str:
    is_async = any(isinstance(node, ast.AsyncFunctionDef) for node in methods)
    return "IsolatedAsyncioTestCase" if is_async else "TestCase"


def _wanted(function: Function) -> set[str]:
    return {*free_names(function), *(one.arg for one in function.args.args[:1])}


def _is_method(function: Function, code: str) -> bool:
    return f"self.{function.name}(" in code


def _with_missing_imports(code: str, target: Target) -> str:
    if (tree := parsed(code)) is None:
        return code
    supplied = set(BUILTINS)
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            path = file_of(target, node.module or "")
            if not (path and (module := parsed(target.text(path)))):
                return code
            supplied |= {name for name in bound_names(module) if not name.startswith("_")}
    free = {name: uses for name, uses in free_names(tree).items() if name not in supplied}
    imports = sorted(filter(None, (import_for(target, *item) for item in free.items())))
    if not imports:
        return code
    futures = [n for n in tree.body if isinstance(n, ast.ImportFrom) and n.module == "__future__"]
    lines, at = code.split("\n"), (futures[-1].end_lineno or 0) if futures else 0
    return "\n".join([*lines[:at], *imports, *lines[at:]])

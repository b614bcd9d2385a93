"""Writing a Python test from a call."""

import ast
import re
import textwrap

from indict.schema.calls import Call
from indict.tools.authoring.attack import attack_statements, with_machinery
from indict.tools.authoring.python_names import (
    BUILTINS,
    argument_for,
    bound_names,
    callee_of,
    definitions,
    free_names,
    homes,
    import_for,
    module_of,
    parsed,
)
from indict.tools.authoring.python_slips import with_real_imports
from indict.tools.authoring.target import BadCall, Target
from indict.tools.authoring.tidying import ANY, with_words
from indict.tools.sandbox.syntax import identifiers

_JSON_WORDS = {"true": "True", "false": "False", "null": "None"}
_FIXTURES = ("tmp_path", "tmpdir", "monkeypatch", "capsys", "capfd", "caplog")
_DATABASES = ("conn", "connection", "db", "cur", "cursor")
_HOSTILE = re.compile(
    r"\.\./|\$\(|(;|&&|\|) *(rm|ls|cat|echo|touch|id)\b|__import__|' *(?i:or |--|;)"
)
_MOCKED_SINK = re.compile(r"(patch|setattr)\b.*\b(subprocess|system|popen|open|eval|exec)\b")
_REFUSES = """\
try:
    {call}
except {error}{handler}
else:
    raise AssertionError({message!r})"""
_ANY_HANDLER = """ as error:
    if error.__traceback__.tb_next is None:
        raise  # The call never entered the code."""


def python_test(call: Call, target: Target) -> str:
    setup = parsed(with_real_imports(call.setup, target))
    if setup is None:
        raise BadCall("`setup` is not valid Python.")
    expression = _expression(with_words(call.call, _JSON_WORDS))
    if expression is None:
        raise BadCall("`call` is not one valid Python expression. Check its quotes and brackets.")
    lines = [ast.unparse(_Synchronous(target).visit(node)) for node in setup.body]
    if call.untrusted:
        lines += _attack(call, expression, target, bound_names(setup))
    else:
        lines.append(_assertion(call, expression, target, bound_names(setup)))
    code = _file(identifiers([call.name])[0].removeprefix("test_"), lines, target)
    return with_machinery(code) if call.untrusted else code


def _expression(text: str) -> ast.expr | None:
    tree = parsed(text)
    only = tree.body[0] if tree and len(tree.body) == 1 else None
    return only.value if isinstance(only, ast.Expr) else None


class _Synchronous(ast.NodeTransformer):
    """Runs each coroutine where it is made, whether or not its author wrote `await`."""

    def __init__(self, target: Target) -> None:
        self._target = target

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return node

    def visit_Await(self, node: ast.Await) -> ast.AST:
        return _wrapped("asyncio.run", self.generic_visit(node.value))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if ast.unparse(node.func).endswith(("asyncio.run", "run_until_complete")):
            return node
        callee = callee_of(self._target, node)
        is_async = callee and isinstance(callee[0], ast.AsyncFunctionDef)
        self.generic_visit(node)
        return _wrapped("asyncio.run", node) if is_async else node


def _wrapped(function: str, node: ast.AST) -> ast.expr:
    assert isinstance(node, ast.expr)
    return ast.Call(_expression(function) or node, [node], [])


def _assertion(call: Call, expression: ast.expr, target: Target, known: set[str]) -> str:
    callee = callee_of(target, expression) if isinstance(expression, ast.Call) else None
    expression = _Synchronous(target).visit(expression)
    # A generator does nothing until it is read.
    yields = callee and any(isinstance(n, ast.Yield | ast.YieldFrom) for n in ast.walk(callee[0]))
    if yields and (call.raises or call.returns.startswith("[")):
        expression = _wrapped("list", expression)
    text = ast.unparse(expression)
    if call.raises:
        error, handler = ("Exception", _ANY_HANDLER) if call.raises == ANY else (call.raises, "")
        message = f"{text} raised nothing"
        return _REFUSES.format(
            call=text, error=error, handler=handler or ":\n    pass", message=message
        )
    expected = _expected(call.returns, target, known)
    value = expected.operand if isinstance(expected, ast.UnaryOp) else expected
    if isinstance(value, ast.Constant) and isinstance(value.value, float):
        test = f"math.isclose(got, {ast.unparse(expected)}, abs_tol=1e-12)"
    else:
        is_none = isinstance(expected, ast.Constant) and expected.value is None
        test = ast.unparse(
            ast.Compare(ast.Name("got"), [ast.Is() if is_none else ast.Eq()], [expected])
        )
    # Only pytest shows the values in a failed assertion.
    shown = ", repr(got)" if target.command["runner"] == "unittest" else ""
    return f"got = {text}\nassert {test}{shown}"


def _expected(text: str, target: Target, known: set[str]) -> ast.expr:
    """The value as an expression. What makes no sense as one is a string without its quotes."""
    value = _expression(with_words(text, _JSON_WORDS))
    if value is None or re.fullmatch(r"\d+([-/]\d+){2,}|\d+-\d+", text):
        return ast.Constant(text)
    if any(isinstance(node, ast.Call) for node in ast.walk(value)):
        return value
    for name, uses in free_names(value).items():
        found = homes(target, name)
        is_function = found and isinstance(
            definitions(target.text(found[0]))[name], ast.FunctionDef
        )
        if name not in (*known, *_FIXTURES) and (is_function or not import_for(target, name, uses)):
            return ast.Constant(text)
    return value


def _attack(call: Call, expression: ast.expr, target: Target, known: set[str]) -> list[str]:
    if _MOCKED_SINK.search(call.setup):
        raise BadCall(
            "An attack must reach the real shell, file or eval, so `setup` may not mock it."
        )
    argument = _untrusted(expression, call.untrusted, target)
    if _HOSTILE.search(ast.unparse(argument)):
        raise BadCall(
            "With `untrusted`, give an ordinary, harmless value. The payloads are supplied."
        )
    # A stand-in shows the SQL that it is sent, in any dialect and with no tables.
    missing = [n for n in free_names(expression) if n in _DATABASES and n not in known]
    lines = [f"{name} = MagicMock()" for name in missing if not homes(target, name)]
    if isinstance(expression, ast.Await):
        expression = expression.value
    return lines + [
        ast.unparse(node) for node in attack_statements(expression, argument, target.timeout)
    ]


def _untrusted(expression: ast.expr, wanted: str, target: Target) -> ast.expr:
    calls = [node for node in ast.walk(expression) if isinstance(node, ast.Call)]
    own = [(one, callee) for one in calls if (callee := callee_of(target, one))]
    for one, callee in own:
        if argument := argument_for(one, *callee, wanted):
            return argument
    first = own[0][0] if own else calls[0] if calls else None
    given = [*first.args, *(keyword.value for keyword in first.keywords)] if first else []
    named = [keyword.value for one in calls for keyword in one.keywords if keyword.arg == wanted]
    named += [one for one in given if ast.unparse(one).strip("'") == wanted]
    if named or len(given) == 1:
        return (named or given)[0]
    if wanted.isdecimal() and given and int(wanted) <= len(given):
        # Positions count from 0. One past the end can only have been counted from 1.
        return given[min(int(wanted), len(given) - 1)]
    raise BadCall(f"`untrusted` must name a parameter that the call fills, and `{wanted}` is none.")


def _file(name: str, lines: list[str], target: Target) -> str:
    stars = [line for line in lines if re.fullmatch(r"from \S+ import \*", line)]
    body = [line for line in lines if line not in stars]
    is_unittest = target.command["runner"] == "unittest"
    if is_unittest and re.search(r"\btmp_path\b", "\n".join(body)):
        body = ["tmp_path = Path(tempfile.mkdtemp())", *body]
    tree = parsed("\n".join(body))
    if tree is None:
        raise BadCall("`raises` must be the name of an exception, or `any`.")
    fixtures, imports = [], {*stars, *["import unittest"] * is_unittest}
    names = free_names(tree)
    # A project's own `format` is meant if it is in focus, or if the call names nothing else.
    is_plain = BUILTINS.issuperset(names) and "import " not in "\n".join(lines)
    for free, uses in names.items():
        if free in BUILTINS:
            shadows = [path for path in homes(target, free) if is_plain or path in target.focus]
            imports |= {f"from {module_of(target, path)} import {free}" for path in shadows[:1]}
        elif not is_unittest and _is_fixture(free, target):
            fixtures.append(free)
        elif statement := import_for(target, free, uses):
            imports.add(statement)
        elif free != "HarmlessAttack" and not stars:
            raise BadCall(_unknown(free, target))
    head = "\n".join(sorted(imports, key=lambda line: (line.startswith("from"), line)))
    if is_unittest:
        frame = f"class Check(unittest.TestCase):\n    def test_{name}(self):\n"
    else:
        frame = f"def test_{name}({', '.join(fixtures)}):\n"
    indent = " " * (8 if is_unittest else 4)
    return f"{head}\n\n\n{frame}{textwrap.indent(chr(10).join(body), indent)}\n".lstrip()


def _is_fixture(name: str, target: Target) -> bool:
    defines = re.compile(rf"fixture.*\n(async )?def {name}\(")
    shared = (path for path in target.tree.paths if path.endswith("conftest.py"))
    return name in _FIXTURES or any(defines.search(target.text(path)) for path in shared)


def _unknown(name: str, target: Target) -> str:
    if found := homes(target, name):
        return f"`{name}` is defined in {' and '.join(found[:3])}. Import the right one in `setup`."
    return (
        f"The code defines no `{name}` at its top level. Use a real name, or define it in `setup`."
    )

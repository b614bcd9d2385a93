"""Making an attack from a call in an existing test, with the fixtures and steps that lead to it."""

import ast
import copy
import re
from collections.abc import Collection, Iterator
from typing import cast

from indict.schema.python_source import parse_python
from indict.tools.authoring.attack import attack_statements, with_machinery
from indict.tools.authoring.exposure import Exposed
from indict.tools.authoring.python_names import Function, parsed
from indict.tools.sandbox.syntax import identifiers
from indict.tools.sandbox.toolchain import WHOLE_FILE

_EXPECTS_ERROR = re.compile(r"(?i)raises|suppress")
_RUN_BY_NAME = re.compile(r"(?i)(set_?up|tear_?down)_?(module|function)?")
_OWN_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def mentions(code: str, name: str) -> bool:
    """Whether `code` has the name in any spelling, as `file_loader` has `FileLoader`."""
    return name.lower().replace("_", "") in code.lower().replace("_", "")


def borrowed_attacks(
    tests: str, exposed: Exposed, timeout: float, failing: Collection[str] = (), hint: str = ""
) -> Iterator[str]:
    """An attack check for each ordinary call of the function in `tests`, but not in `failing`.

    Tests that mention `hint` come first.
    """
    if exposed.called_as not in tests or not (tree := parsed(tests)):
        return
    if not _tests_in(tree):
        _make_test_of_script(tree)
    found = [
        (test, call)
        for test in _tests_in(tree)
        if test.name not in failing
        for call in _ordinary_calls(test.body)
        if exposed.is_called_by(call)
    ]
    # Calls of another shape may take another branch, so one of each shape comes first.
    shapes = [(len(call.args), [one.arg for one in call.keywords]) for _, call in found]
    is_hinted = {test: mentions(ast.unparse(test), hint) for test in dict(found)}
    ranks = [(not is_hinted[t], shapes[:at].count(shapes[at])) for at, (t, _) in enumerate(found)]
    for at in sorted(range(len(found)), key=ranks.__getitem__):
        module, (test, call) = copy.deepcopy((tree, found[at]))
        if argument := exposed.argument_in(call) or _filled_in(call, exposed):
            yield _as_attack(module, test, call, argument, exposed, timeout)


def _tests_in(tree: ast.Module) -> list[Function]:
    bodies = [tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))]
    return [
        node for body in bodies for node in body if _is_test(node) if isinstance(node, Function)
    ]


def _is_test(node: ast.AST) -> bool:
    if not (isinstance(node, Function) and node.name.startswith("test")):
        return False
    return not any("fixture" in ast.unparse(mark) for mark in node.decorator_list)


def _is_main(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)


def _make_test_of_script(tree: ast.Module) -> None:
    body = [one for n in tree.body for one in (getattr(n, "body", []) if _is_main(n) else [n])]
    stays = ast.Import | ast.ImportFrom | Function | ast.ClassDef
    constants = [n for n in body if isinstance(n, ast.Assign) and isinstance(n.value, ast.Constant)]
    test = cast(ast.FunctionDef, parse_python(f"def {WHOLE_FILE}(): pass").body[0])
    test.body = [node for node in body if not isinstance(node, stays)] or test.body
    tree.body = [*(n for n in body if isinstance(n, stays) or n in constants), test]


def _blocks(node: ast.stmt) -> list[list[ast.stmt]]:
    blocks = (getattr(node, name, None) for name in ("body", "orelse"))
    return [block for block in blocks if isinstance(block, list)]


def _expects_error(node: ast.stmt) -> bool:
    if isinstance(node, ast.With | ast.AsyncWith):
        return any(
            _EXPECTS_ERROR.search(ast.unparse(item).partition("(")[0]) for item in node.items
        )
    return isinstance(node, ast.Try) and bool(node.handlers)


def _ordinary_calls(body: list[ast.stmt]) -> Iterator[ast.Call]:
    """The calls that the statements themselves make, and expect to succeed."""

    def within(node: ast.AST) -> Iterator[ast.Call]:
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, (ast.stmt, *_OWN_SCOPES)):
                yield from within(child)
        if isinstance(node, ast.Call):
            yield node

    for node in body:
        if not (isinstance(node, Function | ast.ClassDef) or _expects_error(node)):
            yield from within(node)
            for block in _blocks(node):
                yield from _ordinary_calls(block)


def _filled_in(call: ast.Call, exposed: Exposed) -> ast.expr | None:
    """Gives the call the parameter that it leaves to its default."""
    given = exposed.function.args
    defaults = [
        *zip(reversed(given.args), reversed(given.defaults), strict=False),
        *zip(given.kwonlyargs, given.kw_defaults, strict=True),
    ]
    for parameter, default in defaults:
        if parameter.arg == exposed.parameter and isinstance(default, ast.Constant):
            value = ast.Constant("name" if default.value is None else default.value)
            call.keywords.append(ast.keyword(exposed.parameter, value))
            return value
    return None


def _as_attack(
    module: ast.Module,
    test: Function,
    call: ast.Call,
    argument: ast.expr,
    exposed: Exposed,
    timeout: float,
) -> str:
    awaits = (n for n in ast.walk(test) if isinstance(n, ast.Await) and n.value is call)
    loop = attack_statements(next(awaits, call), argument, timeout)
    test.body = _ending_at(test.body, call, loop, is_nested=False)
    test.name = "test_" + identifiers([f"attack on {exposed.title}"])[0]
    for mark in test.decorator_list:
        is_table = isinstance(mark, ast.Call) and ast.unparse(mark.func).endswith("parametrize")
        if (
            is_table
            and isinstance(mark, ast.Call)
            and isinstance(mark.args[-1], ast.List | ast.Tuple)
        ):
            mark.args[-1].elts[1:] = []
            mark.keywords = [one for one in mark.keywords if one.arg != "ids"]
    _WithoutJudgements(test).visit(module)
    _drop_unused(module, test)
    text = ast.unparse(ast.fix_missing_locations(module))
    return with_machinery(re.sub(r"(?m)\n\n(?=@|(async )?def |class )", "\n\n\n", text))


def _ending_at(
    body: list[ast.stmt], call: ast.Call, loop: list[ast.stmt], is_nested: bool
) -> list[ast.stmt]:
    """`body` with `loop` in place of the statement that makes `call`, and nothing after it."""
    at = next(at for at, node in enumerate(body) if call in ast.walk(node))
    for block in _blocks(body[at]):
        if any(call in ast.walk(node) for node in block):
            is_loop = isinstance(body[at], ast.For | ast.AsyncFor | ast.While)
            block[:] = _ending_at(block, call, loop, is_nested or is_loop)
            return body[: at + 1]
    return [*body[:at], *loop, *[ast.Return()] * is_nested]


class _WithoutJudgements(ast.NodeTransformer):
    """Drops the other tests and every assertion, whose failure would be taken for harm.

    The calls in an assertion stay, since later steps may need their effects.
    """

    def __init__(self, test: Function) -> None:
        self._test = test

    def visit(self, node: ast.AST) -> ast.AST | list[ast.stmt] | None:
        if not isinstance(node, ast.stmt | ast.Module | ast.ExceptHandler):
            return node
        if isinstance(node, ast.stmt):
            is_other = _is_test(node) and node is not self._test
            is_refusal = _expects_error(node) and not isinstance(node, ast.Try)
            if is_other or is_refusal or _is_main(node):
                return None
            if (judged := _judged(node)) is not None:
                return [ast.Expr(call) for value in judged for call in _outermost_calls(value)]
        self.generic_visit(node)
        if getattr(node, "body", None) == []:
            node.body = [ast.Pass()]  # type: ignore[union-attr]
        return node


def _judged(node: ast.stmt) -> list[ast.expr] | None:
    """What a statement asserts on. None if it is no assertion."""
    if isinstance(node, ast.Assert):
        return [node.test]
    if isinstance(node, ast.Raise) and "AssertionError" in ast.unparse(node):
        return []
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        name = ast.unparse(node.value.func).rpartition(".")[2]
        return node.value.args if name.startswith("assert") or name == "fail" else None
    return None


def _outermost_calls(node: ast.AST) -> Iterator[ast.expr]:
    if isinstance(node, ast.Call | ast.Await | ast.NamedExpr):
        yield node
    elif not isinstance(node, _OWN_SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from _outermost_calls(child)


def _drop_unused(module: ast.Module, test: Function) -> None:
    """Keeps of the file's definitions and imports only those that `test` needs."""

    def is_optional(node: ast.stmt) -> bool:
        if not isinstance(node, Function | ast.ClassDef):
            return isinstance(node, ast.Import | ast.ImportFrom)
        is_automatic = "autouse" in "".join(map(ast.unparse, node.decorator_list))
        return not (is_automatic or _RUN_BY_NAME.fullmatch(node.name) or test in ast.walk(node))

    if ast.get_docstring(module):
        del module.body[0]
    kept = [node for node in module.body if not is_optional(node)]
    words: set[str] = set()
    for node in kept:  # It grows as it is read.
        words |= set(re.findall(r"\w+", ast.unparse(ast.fix_missing_locations(node))))
        kept += [n for n in module.body if n not in kept and _names_of(n) & words]
    for node in module.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            if getattr(node, "module", "") != "__future__":
                used = {*words, "*"}
                node.names = [a for a in node.names if (a.asname or a.name).split(".")[0] in used]
            kept += [node] * bool(node.names)
    module.body = [node for node in module.body if node in kept]


def _names_of(node: ast.stmt) -> set[str]:
    """The names by which a definition is used. A fixture can be given another than its own."""
    if not isinstance(node, Function | ast.ClassDef):
        return set()
    marks = "".join(map(ast.unparse, node.decorator_list))
    return {node.name, *re.findall(r"fixture\(.*name='(\w+)'", marks)}

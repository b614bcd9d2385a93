"""Which parameters of which functions can carry a value to a line of Python.

It errs towards too many, since an attack on a harmless parameter shows nothing and is dropped.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from indict.tools.authoring.python_names import (
    Function,
    argument_for,
    definitions,
    is_static,
)
from indict.tools.authoring.target import Target

_MOST_CALLERS_DEEP = 3
# A name such as `get` has callers everywhere, of which few can be the right ones.
_MOST_CALLERS = 12


@dataclass(frozen=True)
class Exposed:
    """A parameter that a caller fills."""

    path: str
    function: Function
    # The class that holds the function, if it is a method.
    owner: str
    parameter: str

    @property
    def title(self) -> str:
        return f"{self.owner}.{self.function.name}({self.parameter})".lstrip(".")

    @property
    def called_as(self) -> str:
        return self.owner if self.function.name == "__init__" else self.function.name

    def is_called_by(self, call: ast.Call) -> bool:
        if isinstance(call.func, ast.Attribute):
            return call.func.attr == self.called_as
        is_method = bool(self.owner) and self.called_as != self.owner
        return not is_method and ast.unparse(call.func) == self.called_as

    def argument_in(self, call: ast.Call) -> ast.expr | None:
        is_bound = bool(self.owner) and not is_static(self.function)
        return argument_for(call, self.function, is_bound, self.parameter)


def exposed_parameters(target: Target, path: str, line: int) -> Iterator[list[Exposed]]:
    """The public parameters that reach a line: its own function's, then its callers', and so on.

    A private function is left out, because its callers may be where the value is checked.
    """
    newest: list[Exposed] = []
    for function, owner in _functions(target.text(path)):
        calls = [c for c in _calls(function) if c.lineno <= line <= (c.end_lineno or 0)]
        newest += _feeding(path, function, owner, calls)
    seen = set[tuple[str, str]]()
    for depth in range(_MOST_CALLERS_DEEP + 1):
        if depth and newest:
            fresh = (one for one in _callers(target, newest) if (one.path, one.title) not in seen)
            newest = list(islice(fresh, _MOST_CALLERS))
        seen.update((one.path, one.title) for one in newest)
        yield [one for one in newest if not one.called_as.startswith("_")]


def _callers(target: Target, called: list[Exposed]) -> Iterator[Exposed]:
    """The parameters that are passed on to any of `called`. Functions are matched by name."""
    sign = re.compile(rf"\b({'|'.join(one.called_as for one in called)})\(")
    for path in dict.fromkeys([*(one.path for one in called), *target.sources(".py")]):
        text = target.text(path)
        for function, owner in _functions(text) if sign.search(text) else ():
            pairs = ((call, one) for call in _calls(function) for one in called)
            given = [one.argument_in(call) for call, one in pairs if one.is_called_by(call)]
            yield from _feeding(path, function, owner, filter(None, given))


def _functions(code: str) -> Iterator[tuple[Function, str]]:
    for node in definitions(code).values():
        if isinstance(node, Function):
            yield node, ""
        elif isinstance(node, ast.ClassDef):
            yield from ((one, node.name) for one in node.body if isinstance(one, Function))


def _calls(function: Function) -> list[ast.Call]:
    return [node for node in ast.walk(function) if isinstance(node, ast.Call)]


def _feeding(path: str, function: Function, owner: str, values: Iterable[ast.AST]) -> list[Exposed]:
    """The parameters from which any of `values` is made."""
    names = {name for value in values for name in _read(value)}
    flows = list(_flows(function)) if names else []
    while more := {n for targets, value in flows if targets & names for n in _read(value)} - names:
        names |= more
    given = function.args
    parameters = (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs)
    return [
        Exposed(path, function, owner, one.arg)
        for one in parameters
        if one and one.arg in names and one.arg not in ("self", "cls")
    ]


def _read(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    parts = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "").startswith("execute"):
        # Neither the cursor nor the bound values become part of a statement.
        parts = list(node.args[:1])
    for part in parts:
        yield from _read(part)


def _flows(function: Function) -> Iterator[tuple[set[str], ast.AST]]:
    """Each place where names take their value from an expression."""
    for node in ast.walk(function):
        if isinstance(node, ast.Assign):
            yield {name for target in node.targets for name in _stored(target)}, node.value
        elif isinstance(node, ast.AugAssign | ast.AnnAssign | ast.NamedExpr) and node.value:
            yield _stored(node.target), node.value
        elif isinstance(node, ast.For | ast.AsyncFor | ast.comprehension):
            yield _stored(node.target), node.iter
        elif isinstance(node, ast.withitem) and node.optional_vars:
            yield _stored(node.optional_vars), node.context_expr
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            # Such as `parts.append(name)`.
            yield set(_read(node.value.func)), node.value


def _stored(target: ast.expr) -> set[str]:
    while isinstance(target, ast.Subscript | ast.Attribute):
        target = target.value
    return set(_read(target))

"""An attack check: a short test that repeats one call, above the machinery that it uses."""

import ast
import copy

from indict.schema.python_source import parse_python
from indict.tools.authoring.templating import template

_DIVIDER = "# What follows supplies the payloads and watches where they arrive."
# The rest of a test's time limit is for starting Python and for the steps before the call.
_SHARE_OF_TIME = 0.6
_LOOP = """
attack = HarmlessAttack(ORDINARY, seconds=SECONDS)
for untrusted in attack:
    with attack:
        attack.finish(CALL)
"""


class _Swap(ast.NodeTransformer):
    """Replaces nodes, by their identity or, for names, by their text."""

    def __init__(self, swaps: dict[ast.AST | str, ast.AST]) -> None:
        self._swaps = swaps

    def visit(self, node: ast.AST) -> ast.AST:
        name = node.id if isinstance(node, ast.Name) else ""
        return self._swaps.get(node) or self._swaps.get(name) or self.generic_visit(node)


def attack_statements(call: ast.expr, argument: ast.expr, timeout: float) -> list[ast.stmt]:
    """Statements that make `call`, and then repeat it with payloads in place of `argument`."""
    call, argument = copy.deepcopy((call, argument))
    call_with_payload = _Swap({argument: ast.Name("untrusted", ast.Load())}).visit(call)
    loop = parse_python(_LOOP)
    seconds = ast.Constant(max(1, int(timeout * _SHARE_OF_TIME)))
    _Swap({"ORDINARY": argument, "SECONDS": seconds, "CALL": call_with_payload}).visit(loop)
    return loop.body


def with_machinery(test: str) -> str:
    return f"{test.rstrip()}\n\n\n{_DIVIDER}\n{template('attack.py')}"


def without_machinery(code: str) -> str:
    """A check as a prompt should show it. Any but an attack check comes back as it is."""
    machinery = f"{_DIVIDER}\n{template('attack.py')}".rstrip()
    return code.replace(machinery, "# HarmlessAttack supplies the payloads, and asserts.")

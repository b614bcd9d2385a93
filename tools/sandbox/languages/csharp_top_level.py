"""C#'s top-level statements, put in a class, so that a second file can have a Main and call them.

This is what the compiler does with them, but it gives the class's members names that no test can
write, and allows only one such file in a program. Every line keeps its number.
"""

import re

from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_FUNCTION = "local_function_statement"
_SCOPES = frozenset({_FUNCTION, "lambda_expression", "anonymous_method_expression"})
_BINDERS = frozenset(
    {"variable_declarator", "declaration_expression", "declaration_pattern", "tuple_pattern"}
)
_ACCESS = frozenset({"public", "private", "internal", "protected"})


def statements(code: str) -> list[Node]:
    """The top-level statements. Syntax that the grammar lacks can look like more, after a type."""
    found = []
    for node in syntax.parse("csharp", code).children():
        if node.kind() == "global_statement":
            found.append(node.children()[0])
        elif node.kind() in syntax.TYPES or "namespace" in node.kind():
            break
    return found


def is_fragment(code: str) -> bool:
    """Whether the file holds a class's members without their class, as a snippet often does."""
    return any(_modifiers(node) & _ACCESS for node in statements(code))


def in_class(code: str, name: str, *, copies: bool) -> str:
    """`code` with its statements as the Main of class `name`, or its bare members in that class.

    With `copies`, the class also gets each constant, and each local function that can stand alone.
    """
    nodes = statements(code)
    if not nodes:
        return code
    start, end = nodes[0].range().start.index, nodes[-1].range().end.index
    head, tail = f"partial class {name} {{ ", " }"
    if not is_fragment(code):
        head += f"internal static {result_type(nodes)} Main(params string[] args) {{ "
        tail = f" }}{_copies(nodes) if copies else ''} }}"
    return f"{code[:start]}{head}{code[start:end]}{tail}{code[end:]}"


def result_type(nodes: list[Node]) -> str:
    """What the Main of these statements returns, with `async` if it waits."""
    own = [one for node in nodes for one in syntax.walk(node, lambda n: n.kind() in _SCOPES)]
    has_status = any(one.kind() == "return_statement" and one.named_children() for one in own)
    if any(one.kind() == "await" for one in own):
        return f"async System.Threading.Tasks.Task{'<int>' * has_status}"
    return "int" if has_status else "void"


def is_definition(node: Node) -> bool:
    return node.kind() == _FUNCTION or "const" in _modifiers(node)


def _modifiers(node: Node) -> set[str]:
    return {one.text() for one in node.children() if one.kind() == "modifier"}


def _copies(nodes: list[Node]) -> str:
    definitions = [node for node in nodes if is_definition(node)]
    out_of_reach = {"args"}.union(*(_bound(node) for node in nodes if not is_definition(node)))
    while dependent := [node for node in definitions if _free(node) & out_of_reach]:
        out_of_reach |= {syntax.name_of(node) for node in dependent}
        definitions = [node for node in definitions if node not in dependent]
    copies = [
        f"\n#line {node.range().start.line + 1}\n{_as_member(node)}"
        for node in definitions
        if syntax.name_of(node) != "Main"
    ]
    return "".join(copies) + f"\n#line {nodes[-1].range().end.line + 1}\n" * bool(copies)


def _bound(node: Node) -> set[str]:
    """The variables that a statement declares for those after it."""
    inner = syntax.walk(node, lambda n: n.kind() == "block" or n.kind() in _SCOPES)
    return _declared([one for one in inner if one.kind() in _BINDERS])


def _declared(binders: list[Node]) -> set[str]:
    return {name.text() for one in binders for name in one.field_children("name")}


def _free(function: Node) -> set[str]:
    """The names that a function uses and does not declare."""
    used = {
        node.text()
        for node in syntax.find(function, {"identifier"})
        if not ((before := node.prev()) and before.kind() == ".")
    }
    loops = syntax.find(function, {"foreach_statement"})
    own = _declared(syntax.find(function, {*_BINDERS, "parameter", "catch_declaration"}))
    own |= {node.text() for node in syntax.find(function, {"implicit_parameter"})}
    return used - own - {syntax.text_of(loop, "left") for loop in loops}


def _as_member(node: Node) -> str:
    first = next(one for one in node.children() if not re.search("attribute|comment", one.kind()))
    at = first.range().start.index - node.range().start.index
    words = "internal " if _modifiers(node) & {"static", "const"} else "internal static "
    return node.text()[:at] + words + node.text()[at:]

"""Readers for expressions. grammar.yml says which node kinds each one reads."""

import re

from ast_grep_py import SgNode, SgRoot

from indict.tools.scan.lowering import Lowering
from indict.tools.scan.tree import NOTHING, Node, children, field, text_of

_NOT_OF_A_NAME = re.compile(
    r"<.*>|\b(?:const|final|struct|mut|std|global)\b(?:::)?|[\s*&?]|^:(?!:)"
    r"|^(?:javax?|jakarta)\.(?:[a-z]\w*\.)+(?=[A-Z])"
)
# The objects whose members are the global names.
_GLOBALS = ("window", "globalThis", "global", "builtins")
_QUOTED = re.compile(r"""[\w@$]*(#*)("{3}|'{3}|["'`])(.*)\2\1""", re.S)
_CONTENT = re.compile(r"content$|fragment$|^escape_sequence$|^character$|^nowdoc_string$")
_DELIMITER = re.compile(r"_(?:start|end|brace|quote|delimiter|encoding)$")
_OPERATORS = {"and": "&&", "or": "||", "not": "!", "===": "==", "!==": "!=", ".": "+", "??": "||"}
_OPERATORS |= {"is": "==", "is not": "!=", "<>": "!="}
_CONSTRUCTS = {
    "print_intrinsic": "echo",
    "shell_command_expression": "shell_exec",
    "include_once_expression": "include",
    "require_expression": "include",
    "require_once_expression": "include",
}


def dotted(text: str) -> str:
    """`const std::a::B<T> &` as `a.B`."""
    if text.isidentifier():
        return text
    return re.sub(r"::|[\\/]", ".", _NOT_OF_A_NAME.sub("", text)).strip(".")


def read_skip(lower: Lowering, syntax: SgNode) -> Node:
    return NOTHING


def read_first(lower: Lowering, syntax: SgNode) -> Node:
    return lower.block(children(syntax)[:1])


def read_last(lower: Lowering, syntax: SgNode) -> Node:
    return lower.block(children(syntax)[-1:])


def read_name(lower: Lowering, syntax: SgNode) -> Node:
    first, *members = dotted(syntax.text()).split(".")
    node = Node("name", first)
    for member in members:
        node = Node("member", member, [node])
    return node


def read_number(lower: Lowering, syntax: SgNode) -> Node:
    return Node("number", syntax.text().lower())


def read_string(lower: Lowering, syntax: SgNode) -> Node:
    pieces = children(syntax.field("value") or syntax)
    if not pieces:
        quoted = _QUOTED.fullmatch(syntax.text())
        return Node("text", quoted[3] if quoted else "")
    parts: list[Node] = []
    for piece in pieces:
        kind = piece.kind()
        if _CONTENT.search(kind):
            content = piece.text().replace("\\\\", "\\")
            if parts and parts[-1].kind == "text":
                parts[-1].label += content
            else:
                parts.append(Node("text", content, (), lower.anchor or syntax))
        elif kind == "interpolation":
            value, *how = [c for c in children(piece) if not _DELIMITER.search(c.kind())] or [piece]
            node = lower(value) if value is not piece else NOTHING
            is_repr = any(part.text() == "!r" for part in how)
            parts.append(Node("call", "", [Node("name", "repr"), node]) if is_repr else node)
        elif not _DELIMITER.search(kind):
            parts.append(lower(piece))
    return parts[0] if len(parts) == 1 and parts[0].kind == "text" else Node("concat", "", parts)


def read_regex(lower: Lowering, syntax: SgNode) -> Node:
    return Node("call", "new", [Node("name", "RegExp"), Node("text", text_of(syntax.child(1)))])


def read_concat(lower: Lowering, syntax: SgNode) -> Node:
    return Node("concat", "", lower.each(syntax))


def read_member(lower: Lowering, syntax: SgNode) -> Node:
    parts = children(syntax)
    if len(parts) < 2:
        return Node("member", text_of(syntax.field("name")), [Node("name", "this")])
    return Node("member", dotted(parts[-1].text()), [lower(parts[0])])


def read_index(lower: Lowering, syntax: SgNode) -> Node:
    container, *keys = children(syntax)
    return Node("index", "", [lower(container), lower.block(keys)])


def read_call(lower: Lowering, syntax: SgNode) -> Node:
    callee, given = lower(syntax.field("function")), syntax.field("arguments")
    if callee.kind == "member" and callee.parts[0].label in _GLOBALS:
        callee = Node("name", callee.label) if callee.parts[0].kind == "name" else callee
    # A tagged template and a bare generator stand in the place of the argument list.
    is_list = given is not None and given.kind() in ("arguments", "argument_list")
    arguments = lower.each(given) if is_list else [lower(given)]
    if given is not None and given.kind() == "template_string":
        callee = Node("member", "tagged", [callee])
    if callee.label == "require" and arguments and arguments[0].kind == "text":
        return Node("module", dotted(arguments[0].label.removeprefix("node:")))
    return Node("call", "", [callee, *arguments])


def read_method_call(lower: Lowering, syntax: SgNode) -> Node:
    name, owner = text_of(syntax.field("name")), field(syntax, "object", "scope")
    callee = Node("member", name, [lower(owner)]) if owner else Node("name", name)
    return Node("call", "", [callee, *lower.each(syntax.field("arguments"))])


def read_new(lower: Lowering, syntax: SgNode) -> Node:
    made = field(syntax, "constructor", "type", "name")
    if length := syntax.field("declarator"):
        return Node("array", dotted(text_of(made)), [lower(length)])
    parts = children(syntax)
    if lower.language == "php" and parts:
        made = parts[0]
    arguments: list[Node] = []
    for part in parts[1:] if made else parts:
        arguments += [_as_keyword(argument) for argument in lower.each(part)]
    if made and made.kind() in ("slice_type", "array_type", "map_type"):
        return Node("list", "", arguments)
    return Node("call", "new", [_without_namespace(lower(made), lower.language), *arguments])


def _without_namespace(made: Node, language: str) -> Node:
    """Rules name a class alone, as code does that has imported it."""
    if made.kind != "member":
        return made
    is_package = language == "java" and made.parts[0].label.islower()
    return Node("name", made.label) if is_package or language in ("csharp", "php") else made


def _as_keyword(node: Node) -> Node:
    """C#'s `new A { B = c }` sets a member, not a variable."""
    if node.kind == "assign" and node.parts[0].kind == "name":
        return Node("keyword", node.parts[0].label, node.parts[1:], node.syntax)
    return node


def read_macro(lower: Lowering, syntax: SgNode) -> Node:
    """Rust's grammar leaves a macro's arguments as tokens, so they are parsed again as a call's."""
    name, tokens = lower(syntax.field("macro")), children(syntax)[-1].text()[1:-1]
    source = f"[{tokens}];" if name.label == "vec" else f"f({tokens});"
    outer, lower.anchor = lower.anchor, lower.anchor or syntax
    parsed = lower(SgRoot(source, "rust").root())
    lower.anchor = outer
    if parsed.kind != "call":
        return parsed
    arguments = [_as_keyword(part) for part in parsed.parts[1:]]
    template = next((part.label for part in arguments if part.kind == "text"), "")
    captured = set(re.findall(r"\{([A-Za-z_]\w*)[:}]", template))
    captured -= {part.label for part in arguments if part.kind == "keyword"}
    arguments += [Node("keyword", key, [Node("name", key)]) for key in sorted(captured)]
    return Node("call", "", [Node(name.kind, f"{name.label}!", name.parts), *arguments])


def read_construct(lower: Lowering, syntax: SgNode) -> Node:
    """`echo`, `delete` and the like are calls in all but syntax."""
    kind = syntax.kind()
    name = _CONSTRUCTS.get(kind, kind.partition("_")[0])
    if name == "shell_exec":
        return Node("call", "", [Node("name", name), read_string(lower, syntax)])
    parts = children(syntax)
    if parts and parts[0].kind() == "sequence_expression":
        parts = children(parts[0])
    return Node("call", "", [Node("name", name), *map(lower, parts)])


def read_argument(lower: Lowering, syntax: SgNode) -> Node:
    value, name = lower.block(children(syntax)[-1:]), syntax.field("name")
    return Node("keyword", name.text(), [value]) if name else value


def read_keyword(lower: Lowering, syntax: SgNode) -> Node:
    parts = children(syntax)
    if len(parts) < 2:
        return lower.block(parts)
    return Node("keyword", parts[0].text().strip("\"'`."), [lower(parts[-1])])


def read_shorthand(lower: Lowering, syntax: SgNode) -> Node:
    return Node("keyword", syntax.text(), [Node("name", syntax.text())])


def read_list(lower: Lowering, syntax: SgNode) -> Node:
    items = lower.each(syntax)
    if len(items) == 1 and syntax.kind() == "expression_list":
        return items[0]
    return Node("list", "", items)


def read_array(lower: Lowering, syntax: SgNode) -> Node:
    if lower.language in ("php", "rust"):
        length = syntax.field("length")
        return Node("array", "", [lower(length)]) if length else read_list(lower, syntax)
    element, last = text_of(syntax.field("type")).partition("[")[0], children(syntax)[-1]
    if "initializer" in last.kind():
        return lower(last)
    length = field(syntax, "dimensions") or last.field("rank")
    return Node("array", element, [lower(length)])


def read_comprehension(lower: Lowering, syntax: SgNode) -> Node:
    body, steps = lower(syntax.field("body")), []
    for clause in children(syntax)[1:]:
        if clause.kind() == "for_in_clause":
            sides = [lower(clause.field("left")), lower(clause.field("right"))]
            steps.append(Node("assign", "in", sides))
        else:
            body = Node("if", "", [lower(clause), body, Node("text")])
    return Node("block", "", [*steps, body])


def _operator(syntax: SgNode) -> str:
    written = " ".join(text_of(field(syntax, "operator", "operators")).lower().split())
    return _OPERATORS.get(written, written)


def read_binary(lower: Lowering, syntax: SgNode) -> Node:
    operator, kind = _operator(syntax), syntax.kind()
    operands = children(syntax)[::-1]
    # A long `a + b + c` nests to the left, and would otherwise exhaust the stack.
    while operands and operands[-1].kind() == kind and _operator(operands[-1]) == operator:
        operands += children(operands.pop())[::-1]
    if not operands:
        return NOTHING
    first, *rest = [lower(operand) for operand in reversed(operands)]
    if lower.language == "cpp" and operator in ("<<", ">>"):
        callee = Node("member", operator, [first])
        return Node("call", "", [callee, *rest])
    return Node("binary", operator, [first, *rest]) if rest else first


def read_unary(lower: Lowering, syntax: SgNode) -> Node:
    operator = next((part.text() for part in syntax.children() if not part.is_named()), "")
    operand = lower.block(children(syntax)[-1:])
    if operator in ("++", "--"):
        return Node("assign", operator, [operand, NOTHING])
    if operator == "*" and operand.label == "+" and len(operand.parts) == 2:
        return Node("index", "", operand.parts)
    if operator == "!" and syntax.kind() == "postfix_unary_expression":
        return operand
    return Node("unary", _OPERATORS.get(operator, operator), [operand])


def read_cast(lower: Lowering, syntax: SgNode) -> Node:
    value = lower(field(syntax, "value", "operand"))
    return Node("typed", dotted(text_of(syntax.field("type"))), [value])

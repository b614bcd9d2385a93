"""One small syntax tree for all languages, so that one analysis serves them all.

kind       label              parts
text       the content        -
number     as written         -
name       the identifier     -
module     its dotted name    -
member     the member         object
index      -                  object, key
call       "new" or ""        callee, arguments...
keyword    the key            value
list       -                  items and keywords
array      the element type   length, and the contents if given
concat     -                  pieces of a string
binary     the operator       two operands or more
unary      the operator       operand
typed      the type           value: a cast, or a declaration
assign     the operator       target, value; the operator `in` binds each element
function   its name           body, parameters...
parameter  its name           a `typed`
if         -                  condition, then, more of both for each `else if`, else
loop       -                  condition, body
switch     -                  subject, cases...
case       -                  body, labels...
try        -                  body, handlers...
exit       how                value; how is return, throw or break
block      -                  statements; its value is that of the last
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ast_grep_py import SgNode


@dataclass(slots=True, eq=False)
class Node:
    kind: str
    label: str = ""
    parts: Sequence["Node"] = ()
    # Positions are slow to compute, so they are asked of this only when a rule needs them.
    syntax: SgNode | None = None


NOTHING = Node("block")


def field(syntax: SgNode, *names: str) -> SgNode | None:
    """The first of these fields that `syntax` has: grammars name the same part differently."""
    for name in names:
        if (found := syntax.field(name)) is not None:
            return found
    return None


def children(syntax: SgNode | None) -> list[SgNode]:
    if syntax is None:
        return []
    return [child for child in syntax.named_children() if not child.kind().endswith("comment")]


def text_of(syntax: SgNode | None) -> str:
    return "" if syntax is None else syntax.text()


def spelling(node: Node) -> str:
    """The dotted name as the author wrote it: `a.b().c[0]` is `a.b.c`."""
    names: list[str] = []
    while node.kind in ("member", "call", "index", "unary", "typed") and len(names) < 8:
        if node.kind == "member":
            names.append(node.label)
        node = node.parts[0]
    names.append(node.label if node.kind in ("name", "module") else "")
    return ".".join(reversed(names))

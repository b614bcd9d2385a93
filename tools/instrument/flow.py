"""Whether control can leave a function normally, as far as its syntax tells."""

import re

from indict.tools.instrument.dialect import Site, own_nodes, parts
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_THROWS = {"raise_statement", "throw_statement", "throw_expression", "exit_statement"}
_LEAVES = {
    *("return_statement", "return_expression", "co_return_statement", "try_expression"),
    *("yield", "yield_expression", "yield_statement", "goto_statement"),
}
_SEQUENCES = {
    *("block", "statement_block", "compound_statement", "constructor_body", "statement_list"),
    *("expression_statement", "parenthesized_expression", "arrow_expression_clause"),
    *("else_clause", "unsafe_block", "return_statement", "return_expression"),
}
_CALLS = {"call", "call_expression", "function_call_expression", "invocation_expression"}
_CALLS |= {"method_invocation", "macro_invocation"}
_HANDLERS = {"except_clause", "catch_clause"}


def can_return(site: Site, exits: str) -> bool:
    def never_ends(node: Node) -> bool:
        kind, inner = node.kind(), parts(node)
        if kind in _SEQUENCES:
            for one in inner:
                if never_ends(one):
                    return True
                if own_nodes(one, _LEAVES, site.boundaries):
                    break
            return False
        if kind in _CALLS:
            return bool(re.fullmatch(exits, node.text().partition("(")[0].strip()))
        if kind in ("if_statement", "if_expression"):
            first = node.field("consequence") or node.field("body")
            others = node.field_children("alternative")
            has_else = bool(others) and not re.match(r"elif|else_if", others[-1].kind())
            branches = [parts(n)[-1] if n.kind().endswith("if_clause") else n for n in others]
            return bool(first and has_else and all(map(never_ends, [first, *branches])))
        if kind == "try_statement" and (body := node.field("body")):
            handlers = [parts(one)[-1] for one in inner if one.kind() in _HANDLERS]
            return all(map(never_ends, [body, *handlers]))
        return kind in _THROWS

    if syntax.text_of(site.node, "return_type").lstrip(": ") in ("!", "never"):
        return False
    try:
        return not never_ends(site.body)
    except (RecursionError, IndexError):
        return True

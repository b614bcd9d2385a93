"""Finding the functions of a syntax tree, and giving each a name of its own."""

import re
from collections import Counter
from dataclasses import replace

from indict.tools.instrument.dialect import Dialect, Site, parts
from indict.tools.instrument.edits import start
from indict.tools.instrument.languages import DIALECTS
from indict.tools.sandbox import syntax
from indict.tools.sandbox.syntax import Node

_TRANSPARENT = {"parenthesized_expression", "expression_list", "literal_element", "as_expression"}
_TRANSPARENT |= {"satisfies_expression", "equals_value_clause", "argument"}
_LONGEST_NAME = 80


def parse(grammar: str, text: str) -> Node:
    return syntax.parse(grammar, DIALECTS[grammar].prepare(text.replace("\0", " ")))


def find_sites(dialect: Dialect, root: Node) -> list[Site]:
    """The functions in source order, so that each follows the one that holds it."""
    boundaries = frozenset({*dialect.functions, *dialect.closures})
    sites = []
    stack = [(root, "", False)]
    while stack:
        node, prefix, is_nested = stack.pop()
        kind = node.kind()
        if (kind in boundaries or kind in dialect.scopes) and dialect.is_test(node):
            continue
        if kind in boundaries and (body := dialect.body_of(node)):
            is_closure = kind in dialect.closures
            name, whole = _binding(dialect, node) if is_closure else ("", node)
            name = name or _tidy(dialect.name_of(node))
            if name or not is_nested:
                own = name or _describe(node)
                last, defined = own.rpartition(".")[2], extent(dialect, whole)
                sites.append(
                    Site(prefix + own, last, node, body, defined, is_nested, not name, boundaries)
                )
                prefix, is_nested = f"{prefix}{own}.", True
        elif kind in dialect.scopes and (
            name := _tidy(dialect.name_of(node)) or _binding(dialect, node)[0]
        ):
            prefix += "" if name == "module.exports" else f"{name}."
        stack += [(one, prefix, is_nested) for one in reversed(node.named_children())]
    return _told_apart(sites)


def extent(dialect: Dialect, node: Node) -> tuple[Node, ...]:
    """A definition with all that belongs to it."""
    while (parent := node.parent()) and parent.kind() in dialect.wrappers:
        if sum(one.kind() == node.kind() for one in parent.children()) > 1:
            break
        node = parent
    nodes, before = [node], node.prev()
    while before and (before.kind() in dialect.attributes or "comment" in before.kind()):
        nodes += [before] * (before.kind() in dialect.attributes)
        before = before.prev()
    return tuple(reversed(nodes))


def _binding(dialect: Dialect, value: Node) -> tuple[str, Node]:
    """The name to which a value is bound, and the node that binds it."""
    node = value
    while (parent := node.parent()) and parent.kind() in _TRANSPARENT and len(parts(parent)) == 1:
        node = parent
    if parent is None or parent.kind() not in dialect.bindings:
        return "", value
    target = parent.field(dialect.bindings[parent.kind()]) or parts(parent)[0]
    if start(target) >= start(node):
        return "", value
    if target.kind().endswith("declarator"):
        target = syntax.name_node(target) or target
    name = re.sub(r"^(module\.)?exports\.|^(this|self)\.|\.prototype(?=\.)", "", target.text())
    if name == "module.exports":
        name = dialect.name_of(value) or name
    return _tidy(name.strip("'\"$")), parent


def _tidy(name: str) -> str:
    return " ".join(name.replace("::", ".").split())[:_LONGEST_NAME]


def _describe(closure: Node) -> str:
    """A name for an anonymous closure: the call that takes it, as in `app.get("/users")`."""
    for holder in closure.ancestors()[:3]:
        call = holder.parent()
        if call and holder.kind() in ("arguments", "argument_list"):
            callee = call.text()[: start(holder) - start(call)]
            words = ".".join(re.findall(r"\w+", re.sub(r"(?s)\(.*\)", "", callee))[-2:])
            first = parts(holder)[0].text()
            label = first if re.fullmatch(r"(['\"`]).{0,50}\1", first) else ""
            return f"{words}({label})"
    return "(anonymous)"


def _told_apart(sites: list[Site]) -> list[Site]:
    """Namesakes get their parameters as a suffix, and a number if those are the same too."""
    counts = Counter(site.name for site in sites)
    seen: Counter[str] = Counter()
    named = []
    for site in sites:
        name = site.name
        if counts[name] > 1 and not site.is_anonymous:
            name += _parameters(site)
        seen[name] += 1
        named.append(replace(site, name=name if seen[name] == 1 else f"{name}#{seen[name]}"))
    return named


def _parameters(site: Site) -> str:
    """The types of the parameters, or their names where they have no type."""
    node: Node | None = site.node
    while node and not node.field("parameters"):
        node = node.field("declarator") or (parts(node)[-1] if "ref" in node.kind() else None)
    listed = parts(node.field("parameters")) if node else []
    texts = [syntax.text_of(one, "type") or syntax.name_of(one) or one.text() for one in listed]
    return f"({_tidy(', '.join(text.lstrip(': ') for text in texts))})"

"""The flow analysis of literals, names, members, elements and casts."""

from indict.tools.scan import operators
from indict.tools.scan.analysis import SELF_NAMES, Analysis, Evaluator
from indict.tools.scan.events import Event
from indict.tools.scan.tree import NOTHING, Node, spelling
from indict.tools.scan.values import (
    ANY_TEXT,
    BOUNDS,
    GAP,
    MAX_FIELDS,
    UNKNOWN,
    Proof,
    Value,
    concatenate,
    flat,
    untrusted,
)

_STARTS_EMPTY = ("string", "stringstream", "Builder", "Buffer")


def _text(analysis: Analysis, node: Node) -> Value:
    value = operators.string(node.label)
    if len(node.label) > 15:
        analysis.report(Event("literal", ("", ""), node, [value]))
    return value


def _member(analysis: Analysis, node: Node) -> Value:
    owner = analysis.evaluate(node.parts[0])
    analysis.use(node.parts[0], owner)
    return member_of(analysis, owner, node)


def member_of(analysis: Analysis, owner: Value, node: Node) -> Value:
    """The value of the member of `owner` that `node` names."""
    if node.label in owner.fields:
        return owner.fields[node.label]
    if node.parts[0].label in SELF_NAMES and node.label.isupper():
        return analysis.scope.get(node.label) or Value(name=node.label)
    value, written = owner.part(node.label), spelling(node)
    # A constant, or a member of an enumeration such as FileMode.Open.
    is_static = node.label.isupper() or (node.label[:1].isupper() and written[:1].isupper())
    if is_static and not value.is_traced:
        value = Value(name=value.name, taints=tuple(t for t in value.taints if t.is_indirect))
    if node.parts[0].label in SELF_NAMES:
        value = analysis.with_stored(node.label, value)
    for sanitizer in analysis.rules.sanitizers.find((value.name, written)):
        if not sanitizer.like and not sanitizer.text:
            value = value.cleared(sanitizer.clears)
    for guard in analysis.rules.guards.find((value.name, written)):
        if guard.member:
            value = value._replace(proof=Proof(either=value.facts(guard.proves)))
    return analysis.sourced(value, written)


def _index(analysis: Analysis, node: Node) -> Value:
    container, key = map(analysis.evaluate, node.parts)
    analysis.use(node.parts[0], container)
    names = (container.name, spelling(node))
    analysis.report(Event("load", names, node, [key], receiver=container))
    # A counter's first value does not say which elements a loop reads.
    is_fixed = key.is_constant and (key.number is None or node.parts[1].kind == "number")
    value = container.part(key.text if is_fixed else "")
    if is_fixed:
        return analysis.sourced(value, f"{names[1]}.{key.text}")
    # To be found in a table of one's own is to be on an allow-list.
    if not container.is_traced:
        return value._replace(proof=Proof(if_true=key.facts([ANY_TEXT])))
    return value


def _keyword(analysis: Analysis, node: Node) -> Value:
    outer, analysis.target = analysis.target, f"{analysis.target} {node.label}"[-80:]
    value = analysis.evaluate(node.parts[0])
    analysis.target = outer
    analysis.report(Event("set", (node.label[-80:],) * 2, node, [value]))
    return value


def _list(analysis: Analysis, node: Node) -> Value:
    values = [analysis.evaluate(part) for part in node.parts]
    fields = {
        part.label if part.kind == "keyword" else str(position): flat(value)
        for position, (part, value) in enumerate(zip(node.parts[:MAX_FIELDS], values, strict=False))
    }
    is_map = any(part.kind == "keyword" for part in node.parts)
    return concatenate(values, GAP)._replace(
        name="map" if is_map else "list", fields=fields, size=None
    )


def _array(analysis: Analysis, node: Node) -> Value:
    length, *contents = map(analysis.evaluate, node.parts)
    # A buffer that is sized from a value has room for it.
    analysis.scope.learn(length.facts([BOUNDS]))
    value = contents[0] if contents and node.parts[1] is not NOTHING else UNKNOWN
    return Value(value.text, f"{node.label}[]", value.taints, size=length.number)


def _unary(analysis: Analysis, node: Node) -> Value:
    if node.label == "sizeof":
        # Its operand is not run.
        return operators.unary("sizeof", analysis.scope.get(node.parts[0].label) or UNKNOWN)
    value = analysis.evaluate(node.parts[0])
    if node.label == "*":
        analysis.use(node.parts[0], value)
    return operators.unary(node.label, value)


def _cast(analysis: Analysis, node: Node) -> Value:
    value = analysis.evaluate(node.parts[0])
    if node.parts[0] is NOTHING and analysis.summary.function is None:
        # A field or a global may be set from anywhere.
        value = untrusted(next(analysis.sites), "unknown")
    elif node.parts[0] is NOTHING and node.label.endswith(_STARTS_EMPTY):
        value = Value("")
    elif node.parts[0].label in ("null", "nullptr") and node.parts[0].kind == "number":
        # Only a local that is declared so: anything else may be set from elsewhere.
        value = value._replace(fault="null" if analysis.summary.function else "")
    return analysis.typed(value, node.label)


EXPRESSIONS: dict[str, Evaluator] = {
    "text": _text,
    "number": lambda _, node: operators.number(node.label),
    "name": Analysis.variable,
    "module": lambda _, node: Value(name=node.label, is_module=True),
    "member": _member,
    "index": _index,
    "keyword": _keyword,
    "list": _list,
    "array": _array,
    "concat": lambda analysis, node: concatenate(map(analysis.evaluate, node.parts)),
    "unary": _unary,
    "typed": _cast,
}

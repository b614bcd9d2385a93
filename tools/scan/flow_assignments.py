"""The flow analysis of an assignment: to a variable, a member, an element or a pattern."""

import re

from indict.tools.scan.analysis import SELF_NAMES, Analysis
from indict.tools.scan.events import Event
from indict.tools.scan.flow_expressions import member_of
from indict.tools.scan.tree import Node, spelling
from indict.tools.scan.values import HOLE, Value, concatenate


def evaluate_assignment(analysis: Analysis, node: Node) -> Value:
    target, given = node.parts
    outer, analysis.target = analysis.target, spelling(target)
    value = analysis.evaluate(given)
    analysis.target = outer
    if given.kind == "typed" and target.label in analysis.scope.variables:
        # Blocks are not told apart, so two arrays of one name leave the size in doubt.
        value = value._replace(size=None)
    if _declares(analysis, node):
        analysis.summary.declared.add(target.label)
    if node.label == "in":
        value = value.part("")
    elif node.label not in ("=", ":="):
        old = analysis.evaluate(target)
        value = concatenate([old, value]) if node.label == "+=" else Value(taints=old.taints)
        value = value._replace(name=old.name)
        if old.number is not None:
            value = value._replace(text=HOLE)
    _bind(analysis, target, value, node)
    return value


def _declares(analysis: Analysis, assignment: Node) -> bool:
    """Whether an assignment makes a local variable, which hides a global of the same name."""
    target, given = assignment.parts
    function, module = analysis.summary.function, analysis.module_scope
    if not function or target.kind != "name" or target.label not in module.variables:
        return False
    if analysis.source.language in ("python", "php"):
        declaration = rf"\bglobal\s[^;\n]*?(?<!\w){re.escape(target.label)}\b"
        return not re.search(declaration, analysis.source.text(function.syntax)[:2000])
    kind = assignment.syntax.kind() if assignment.syntax else ""
    return given.kind == "typed" or assignment.label == "in" or "decl" in kind


def _bind(analysis: Analysis, target: Node, value: Value, assignment: Node) -> None:
    if target.kind == "list":
        for position, part in enumerate(target.parts):
            if part.kind == "keyword":
                member = Node("member", part.label, [assignment.parts[1]])
                _bind(analysis, part.parts[0], member_of(analysis, value, member), assignment)
            else:
                is_listed = assignment.parts[1].kind == "list" or (
                    assignment.parts[1].kind == "call" and len(value.fields) == len(target.parts)
                )
                is_listed = is_listed and assignment.label != "in"
                item = value.part(str(position)) if is_listed else value
                _bind(analysis, part, item, assignment)
        return
    written = name = spelling(target)
    if target.kind in ("member", "index", "unary"):
        owner = analysis.evaluate(target.parts[0])
        analysis.use(target.parts[0], owner)
        key = target.label if target.kind == "member" else ""
        if target.kind == "index":
            index = analysis.evaluate(target.parts[1])
            names = (owner.name, written)
            analysis.report(Event("store", names, assignment, [index, value], receiver=owner))
            key = index.text if index.is_constant and index.number is None else ""
            written = f"{written}.{key}"
        if target.kind != "member":
            _report_copy(analysis, owner, value, assignment)
        elif target.parts[0].label in SELF_NAMES:
            analysis.store(key, value)
        name = f"{owner.name}.{key}"
        analysis.scope.repairs |= target.kind != "member" and value.is_constant
        analysis.write(target.parts[0], owner.with_part(key, value))
    else:
        analysis.write(target, value)
    if assignment.label != "in":
        analysis.report(Event("set", (name, written), assignment, [value]))


def _report_copy(analysis: Analysis, owner: Value, value: Value, assignment: Node) -> None:
    """Report an element's store if only its source decides how long the loop around it runs."""
    sources = {taint.root for taint in value.taints} - {taint.root for taint in owner.taints}
    if analysis.extent and analysis.extent <= sources:
        names = (owner.name, owner.name)
        analysis.report(Event("copy", names, assignment, [value], receiver=owner))

"""The flow analysis of branches, loops and exits, and of the conditions that steer them."""

from collections.abc import Iterator

from indict.tools.scan import operators
from indict.tools.scan.analysis import Analysis, Evaluator
from indict.tools.scan.events import Event
from indict.tools.scan.scope import Scope
from indict.tools.scan.tree import Node, spelling
from indict.tools.scan.values import (
    ANY_TEXT,
    BOUNDS,
    HOLE,
    NO_PROOF,
    UNKNOWN,
    Facts,
    Proof,
    Value,
    either_of,
)


def _branch(analysis: Analysis, node: Node, facts: Facts) -> tuple[Scope, Value]:
    outer = analysis.scope
    scope = analysis.scope = Scope(outer, facts)
    value = scope.settle(analysis.evaluate(node))
    analysis.scope = outer
    return scope, value


def _merge(analysis: Analysis, arms: list[tuple[Scope, Value]], tested: Facts) -> Value:
    analysis.scope.merge([scope for scope, _ in arms], tested)
    return either_of([value for scope, value in arms if not scope.ended])


def _test(analysis: Analysis, condition: Node) -> Proof:
    proof = analysis.evaluate(condition).proof
    analysis.summary.tested |= proof.facts
    return proof


def _block(analysis: Analysis, node: Node) -> Value:
    value = UNKNOWN
    for part in node.parts:
        value = analysis.evaluate(part)
    return value


def _if(analysis: Analysis, node: Node) -> Value:
    arms, so_far = [], NO_PROOF
    for condition, body in zip(node.parts[:-1:2], node.parts[1::2], strict=True):
        proof = _test(analysis, condition)
        facts = so_far.if_false | so_far.either | proof.if_true | proof.either
        arms.append(_branch(analysis, body, facts))
        so_far = so_far.plus(proof)
    arms.append(_branch(analysis, node.parts[-1], so_far.if_false | so_far.either))
    return _merge(analysis, arms, so_far.either)


def _switch(analysis: Analysis, node: Node) -> Value:
    subject = analysis.evaluate(node.parts[0])
    cases, tested = [], subject.proof
    for case in node.parts[1:]:
        proof = NO_PROOF
        for label in case.parts[1:]:
            if label.kind == "call":
                # Rust's `Ok(value)` unwraps the subject.
                for bound in label.parts[1:]:
                    analysis.write(bound, subject)
            value = analysis.evaluate(label)
            proof = proof.plus(value.proof).plus(operators.equality(subject, value, analysis.rules))
        cases.append((case, proof))
        tested = tested.plus(proof)
    analysis.summary.tested |= tested.facts
    assumed = tested.either | tested.if_false
    arms = [_branch(analysis, case.parts[0], proof.if_true | assumed) for case, proof in cases]
    for scope, _ in arms:
        scope.ended = "" if scope.ended == "break" else scope.ended
    has_default = any(len(case.parts) == 1 for case, _ in cases)
    if not arms or not (has_default or analysis.source.language == "rust"):
        arms.append((Scope(analysis.scope, assumed), UNKNOWN))
    return _merge(analysis, arms, assumed)


def _loop(analysis: Analysis, node: Node) -> Value:
    condition, body = node.parts
    counter, proof, outer = None, NO_PROOF, analysis.extent
    analysis.extent = frozenset(_roots_in(analysis, condition))
    if condition.label in ("<", "<=") and condition.parts[0].kind == "name":
        # A counter is taken at its largest, which is where it runs off a buffer's end.
        counter, limit = condition.parts[0], analysis.evaluate(condition.parts[1])
        is_exact = limit.number is not None and body.parts[-1].label == "++"
        most = (limit.number or 0) - (condition.label == "<") if is_exact else None
        name = spelling(condition.parts[1]) if condition.label == "<=" else ""
        analysis.write(counter, Value(HOLE, name, limit.taints, number=most).cleared([ANY_TEXT]))
    else:
        proof = _test(analysis, condition)
    scope, _ = _branch(analysis, body, proof.if_true | proof.either)
    analysis.extent = outer
    # A loop that checks each character, or asks until the answer is valid, has checked the whole.
    analysis.scope.learn((scope.facts - proof.if_true) | proof.if_false)
    analysis.scope.merge([scope, Scope(analysis.scope)])
    if counter:
        analysis.write(counter, UNKNOWN)
    return UNKNOWN


def _roots_in(analysis: Analysis, node: Node) -> Iterator[str]:
    if node.kind == "name" and (value := analysis.scope.get(node.label)):
        yield from (taint.root for taint in value.taints)
    for part in node.parts:
        yield from _roots_in(analysis, part)


def _try(analysis: Analysis, node: Node) -> Value:
    return _merge(analysis, [_branch(analysis, p, frozenset()) for p in node.parts], frozenset())


def _exit(analysis: Analysis, node: Node) -> Value:
    value, summary = analysis.evaluate(node.parts[0]), analysis.summary
    if node.label == "return":
        if value.fault == "freed":
            analysis.use(node.parts[0], value)
        summary.returned.append(analysis.scope.settle(value))
        name = summary.function.label if summary.function else ""
        analysis.report(Event("return", (name, name), node, [value]))
    summary.throws |= node.label == "throw"
    analysis.scope.ended = analysis.scope.ended or node.label
    return UNKNOWN


def _binary(analysis: Analysis, node: Node) -> Value:
    sign, (first, *rest) = node.label, node.parts
    left = analysis.evaluate(first)
    for operand in rest:
        if sign in ("&&", "||"):
            left = _logical(analysis, sign, left, operand)
            continue
        right = analysis.evaluate(operand)
        if sign in ("==", "!="):
            for side, other in ((first, right), (operand, left)):
                analysis.report(Event("compare", (spelling(side),) * 2, node, [other]))
        elif sign in ("in", "not in"):
            analysis.report(Event("contain", (spelling(operand),) * 2, node, [left]))
        if (
            sign in ("<", "<=", ">", ">=", "==", "!=")
            and left.number is not None
            and first.kind == "name"
        ):
            # Once it is compared, its known value may no longer reach what follows.
            analysis.write(first, left._replace(number=None).cleared([BOUNDS]))
        left = operators.binary(sign, left, right, analysis.rules)
    return left


def _logical(analysis: Analysis, sign: str, left: Value, operand: Node) -> Value:
    proof = left.proof if sign == "&&" else left.proof.negated()
    scope, right = _branch(analysis, operand, proof.if_true | proof.either)
    skipped = Scope(analysis.scope, proof.if_false | proof.either)
    analysis.scope.merge([scope, skipped], proof.either)
    value = right if sign == "&&" else either_of([left, right])
    return value._replace(proof=left.proof.plus(right.proof))


CONTROL: dict[str, Evaluator] = {
    "block": _block,
    "if": _if,
    "switch": _switch,
    "loop": _loop,
    "try": _try,
    "exit": _exit,
    "binary": _binary,
}

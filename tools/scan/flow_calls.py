"""The flow analysis of a call: its operands, its result, and what it does to its variables."""

import re

from indict.tools.scan import calls
from indict.tools.scan.analysis import Analysis
from indict.tools.scan.events import Event, Selector
from indict.tools.scan.flow_functions import constructor_of, run_callback, summary_of
from indict.tools.scan.rules import Flow
from indict.tools.scan.summaries import Summary
from indict.tools.scan.tree import Node, spelling
from indict.tools.scan.values import (
    BOUNDS,
    DERIVED,
    GAP,
    HOLE,
    UNKNOWN,
    Taint,
    Value,
    concatenate,
    dotted_name,
    gravest,
    untrusted,
)

_CLASS_METHOD = re.compile(r"(?:^|\.)[A-Z]\w*[a-z]\w*\.\w+$")
_LISTS = ("list", "List", "ArrayList", "LinkedList")
_ACCESSOR = re.compile(r"(get|set)_?([A-Z]\w*|(?<=_)\w+)")


def evaluate_call(analysis: Analysis, node: Node) -> Value:
    call, rules = _read_call(analysis, node), analysis.rules
    flow = next(iter(rules.flows.find(call.names)), None)
    frees = flow is not None and flow.does == "free"
    # What follows a `return` is reached by `goto`, from where nothing may have been freed.
    if not frees or analysis.scope.is_reachable:
        analysis.report(call)
    # A method may only be given the address, as a container's `erase` is.
    if not frees and not call.receiver:
        for argument, value in zip(_places(node, "any"), call.arguments, strict=True):
            if value.fault == "freed":
                analysis.use(argument, value)

    if constructor := constructor_of(analysis, call):
        _pass_arguments(analysis, call, constructor)
    summary = summary_of(analysis, call)
    if summary:
        result = _own_result(analysis, call, summary)
        if summary.is_trivial:
            return result
    elif flow:
        result = _apply(analysis, call, flow)
    else:
        result = _accessed(analysis, call) or _unlisted_result(analysis, call)
    if not (summary and result.name) and not (flow and flow.keeps_name):
        result = result._replace(name=call.names[0])
    if not flow:
        _forget_outputs(analysis, call)
    if not summary:
        result = _read_input(analysis, call) or result
    return _guarded(analysis, call, _sanitized(analysis, call, result, flow))


def _sanitized(analysis: Analysis, call: Event, result: Value, flow: Flow | None) -> Value:
    rules, node = analysis.rules, call.node
    sanitizers = [s for s in rules.sanitizers.find(call.names) if calls.applies(s, call)]
    # A listed sanitizer is known; one that only sounds like it is the last resort.
    sanitizers = [s for s in sanitizers if not s.like] or ([] if flow else sanitizers[:1])
    if hazards := [hazard for sanitizer in sanitizers for hazard in sanitizer.clears]:
        base = (
            result if flow or result.is_traced else calls.derived(call)._replace(name=result.name)
        )
        result = base.cleared(hazards)
        # C's sanitizers work in place, or fill a buffer that they are given.
        if sanitizers[0].like and analysis.source.language in ("c", "cpp"):
            for place, value in zip(_places(node, "any"), call.arguments, strict=True):
                if value.name.endswith("[]") and (value.size or not analysis.target):
                    analysis.write(place, value.cleared(hazards))
    return result


def _guarded(analysis: Analysis, call: Event, result: Value) -> Value:
    for guard in analysis.rules.guards.find(call.names):
        proof = calls.proof_of(guard, call, analysis.rules)
        if guard.when == "returns":
            analysis.scope.learn(proof.facts)
            analysis.summary.tested |= proof.facts
        result = result._replace(proof=result.proof.plus(proof))
    return result


def _read_call(analysis: Analysis, node: Node) -> Event:
    callee, *given = node.parts
    receiver, written = None, spelling(callee)
    if callee.kind == "member":
        receiver = analysis.evaluate(callee.parts[0])
        analysis.use(callee.parts[0], receiver)
        name = dotted_name(receiver.name, callee.label)
        # A class is no operand of its static methods: `Long.toString(n)` is made from `n`.
        is_static = analysis.source.language == "java" and callee.parts[0].kind != "call"
        is_static = is_static and name == written
        receiver = None if is_static and _CLASS_METHOD.search(name) else receiver
    elif callee.kind == "name":
        bound = analysis.scope.get(callee.label)
        name = bound.name if bound and bound.name else callee.label
    else:
        name = analysis.evaluate(callee).name
    # An import decides what a name means: `from defusedxml import minidom` is not the standard one.
    head = analysis.scope.get(written.partition(".")[0])
    if head and head.is_module:
        written = name
    names = (name, written)

    arguments: list[Value] = []
    keywords: dict[str, Value] = {}
    for part in given:
        if part.kind == "function" and not part.label:
            # A callback is given what is read, or the elements of what the call works on.
            element = receiver or next(iter(arguments), UNKNOWN)
            if sources := analysis.rules.sources.find(names):
                element = untrusted(next(analysis.sites), sources[0].origin)
            elif not receiver and not analysis.rules.flows.find(names):
                element = UNKNOWN
            arguments.append(run_callback(analysis, part, element))
        elif part.kind == "keyword":
            keywords[part.label] = analysis.evaluate(part)
        else:
            arguments.append(analysis.evaluate(part))
    return Event("call", names, node, arguments, keywords, receiver)


def _places(node: Node, selector: Selector) -> list[Node]:
    """The operands that `selector` names, as places that can be written."""
    callee, *given = node.parts
    positional = [part for part in given if part.kind != "keyword"]
    if isinstance(selector, int):
        return positional[selector:][:1]
    if selector == "any":
        return positional
    # `text.append(a).append(b)` changes `text`.
    while callee.kind == "member" and callee.parts[0].kind == "call":
        callee = callee.parts[0].parts[0]
    return list(callee.parts[:1]) if callee.kind == "member" else []


def _pass_arguments(analysis: Analysis, call: Event, summary: Summary) -> None:
    for root, value in zip(summary.roots, call.arguments, strict=False):
        taints = analysis.scope.settle(value).taints
        analysis.passed[root] = gravest(analysis.passed.get(root, ()) + taints)


def _own_result(analysis: Analysis, call: Event, summary: Summary) -> Value:
    _pass_arguments(analysis, call, summary)
    if summary.throws:
        analysis.scope.learn(summary.checks(call.arguments))
    result = summary.result(call.arguments, next(analysis.sites))
    # What a method reads from its object is as untrusted as that object.
    reads_fields = not call.arguments or any(t.origin == "unknown" for t in result.taints)
    owner = call.receiver if call.receiver and reads_fields else UNKNOWN
    if held := [taint for taint in owner.taints if taint.origin != "unknown"]:
        return result._replace(text=HOLE, taints=gravest([*result.taints, *held]))
    return result


def _accessed(analysis: Analysis, call: Event) -> Value | None:
    """Treat `a.setB(c)` as a write to a member, and give what `a.getB()` then reads."""
    accessor = _ACCESSOR.fullmatch(call.node.parts[0].label)
    if not accessor or not call.receiver:
        return None
    if accessor[1] == "set" and len(call.arguments) == 1 and call.arguments[0].taints:
        owner = call.node.parts[0].parts[0]
        analysis.write(owner, call.receiver.with_part(accessor[2], call.arguments[0]))
    return call.receiver.fields.get(accessor[2]) if accessor[1] == "get" else None


def _unlisted_result(analysis: Analysis, call: Event) -> Value:
    """A method's result is as untrusted as its receiver, and a new object as what went into it.

    Any other result may be made from the arguments, unless the call looks something up: the rows
    that a query returns are not the query.
    """
    values = [call.receiver] if call.receiver else []
    given = [*call.arguments, *call.keywords.values()]
    if call.node.label == "new":
        values, given = given, []
        if not any(value.taints for value in values):
            return UNKNOWN
    taints = [t for value in values for t in value.taints if t.origin != "unknown"]
    site = next(analysis.sites)
    if given and not analysis.rules.lookups.find(call.names):
        taints += [
            t._replace(root=f"{t.root}{DERIVED}{site}"[:200], is_indirect=True)
            for value in given
            for t in value.taints
            if t.origin != "unknown"
        ]
    is_fixed = call.receiver and call.receiver.is_constant and not call.arguments
    if is_fixed or any(taint.is_traced for taint in taints):
        return Value(taints=gravest(taints))
    return Value(taints=gravest([Taint(site, "unknown"), *taints]), is_root=True)


def _forget_outputs(analysis: Analysis, call: Event) -> None:
    """A call may fill a variable whose address it is given, or a blank buffer."""
    for place, old in zip(_places(call.node, "any"), call.arguments, strict=True):
        is_address = place.label == "&" and analysis.source.language != "rust"
        is_buffer = old.name.endswith("[]") or analysis.source.language == "cpp"
        is_blank = old.number is None and not old.text.strip(f"0{GAP}")
        if is_address or old.fault == "null" or (is_buffer and is_blank):
            # As in `json.Unmarshal(body, &form)`.
            read = [t for v in calls.operands(call) for t in v.taints if t.origin == "request"]
            taints = gravest([*old.taints, *read])
            analysis.write(place, Value(name=old.name, taints=taints, size=old.size))


def _read_input(analysis: Analysis, call: Event) -> Value | None:
    for source in analysis.rules.sources.find(call.names):
        if not calls.applies(source, call):
            continue
        # Asking twice for an entry's name or a request's field gives the same value.
        key = GAP.join(value.text for value in call.arguments if value.is_constant)
        is_field = source.origin == "archive" or (source.origin == "request" and key)
        root = f"{call.names[1]}({key})" if is_field else next(analysis.sites)
        value = untrusted(root, source.origin, call.names[0])
        if source.into is None:
            return value
        places = _places(call.node, source.into)
        for place, old in zip(places, call.select([source.into]), strict=False):
            if not (old.is_constant and place.kind == "text"):
                read = analysis.typed(untrusted(next(analysis.sites), source.origin), old.name)
                analysis.write(place, read._replace(name=old.name, size=old.size))
    return None


def _apply(analysis: Analysis, call: Event, flow: Flow) -> Value:
    first = call.arguments[0] if call.arguments else UNKNOWN
    if flow.does == "exit":
        analysis.scope.ended = analysis.scope.ended or "throw"
        analysis.summary.throws = True
    elif flow.does == "assert":
        analysis.scope.learn(first.proof.if_true | first.proof.either)
    elif flow.does == "allocate":
        # A buffer that is sized from a value has room for it.
        analysis.scope.learn(concatenate(call.arguments).facts([BOUNDS]))
    elif flow.does == "free" and analysis.scope.is_reachable:
        for place in _places(call.node, 0):
            analysis.write(place, first._replace(fault="freed"))
    elif flow.does == "store" and call.receiver and len(call.arguments) > 1:
        key = first.text if first.is_constant and first.number is None else ""
        for place in _places(call.node, "receiver"):
            analysis.write(place, call.receiver.with_part(key, call.arguments[1]))

    result = calls.result_of(flow, call, analysis.rules)
    if flow.into is None:
        return result
    for place, old in zip(_places(call.node, flow.into), call.select([flow.into]), strict=False):
        if flow.append:
            is_list = old.name in _LISTS and old.text
            result = concatenate([old, result], GAP if is_list else "")
        result = result._replace(name=old.name, size=old.size)
        analysis.write(place, result)
    return result

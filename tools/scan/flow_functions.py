"""The flow analysis of a function: its body is analysed once, and its callers use a summary."""

import re

from indict.tools.scan.analysis import SELF_NAMES, Analysis
from indict.tools.scan.events import Event
from indict.tools.scan.scope import Scope
from indict.tools.scan.summaries import NEW, Summary
from indict.tools.scan.tree import Node, field
from indict.tools.scan.values import GAP, UNKNOWN, Origin, Value, gravest, untrusted

_MAX_CALL_DEPTH = 6
_CONVERTING_PIPE = re.compile(r"Parse(Int|Float|Bool|UUID|Enum)Pipe")
_IMPLICIT_THIS = ("java", "csharp", "cpp")


def evaluate_function(analysis: Analysis, node: Node) -> Value:
    """Run an anonymous function now, and put a named one aside for `summarise_waiting`."""
    if not node.label:
        return run_callback(analysis, node, UNKNOWN)
    analysis.functions.defined_in[node] = analysis.scope
    analysis.functions.waiting.append(node)
    return UNKNOWN


def summarise_waiting(analysis: Analysis) -> None:
    """Analyse the functions that were put aside, and those that they define in turn."""
    while analysis.functions.waiting:
        _summarise(analysis, analysis.functions.waiting.popleft())


def summary_of(analysis: Analysis, call: Event) -> Summary | None:
    """The summary of the function in this file that `call` names, if there is one."""
    callee, by_name = call.node.parts[0], analysis.functions.by_name
    if callee.kind == "member" and callee.parts[0].label not in SELF_NAMES:
        owner = call.names[0].rpartition(".")[0].rpartition(".")[2]
        return _within_depth(analysis, by_name.get((owner, callee.label)) if owner else None)
    if call.node.label == "new" and (callee.label, NEW) in by_name:
        return None
    function = by_name.get((None, callee.label))
    if function is None and (callee.kind == "member" or analysis.source.language in _IMPLICIT_THIS):
        function = by_name.get((analysis.class_name, callee.label))
    return _within_depth(analysis, function)


def constructor_of(analysis: Analysis, call: Event) -> Summary | None:
    """The summary of the constructor of the class in this file that `call` names."""
    return _within_depth(analysis, analysis.functions.by_name.get((call.names[1], NEW)))


def _within_depth(analysis: Analysis, function: Node | None) -> Summary | None:
    functions = analysis.functions
    if function is None or (
        functions.depth >= _MAX_CALL_DEPTH and function not in functions.summaries
    ):
        return None
    return _summarise(analysis, function)


def run_callback(analysis: Analysis, function: Node, given: Value) -> Value:
    """Run an anonymous function where it stands, as a branch, and give what it returns."""
    scope = Scope(analysis.scope)
    returned = _analyse_body(analysis, function, scope, given).returned[0]
    own = {parameter.label for parameter in function.parts[1:]}
    scope.variables = {
        name: value
        for name, value in scope.variables.items()
        if name not in own and analysis.scope.get(name) is not None
    }
    scope.ended = ""
    analysis.scope.merge([scope, Scope(analysis.scope)])
    return returned


def _summarise(analysis: Analysis, function: Node) -> Summary | None:
    functions = analysis.functions
    if function not in functions.summaries:
        # A function that calls itself finds no summary yet.
        functions.summaries[function] = None
        functions.depth += 1
        scope = Scope(functions.defined_in.get(function, analysis.module_scope))
        functions.summaries[function] = _analyse_body(analysis, function, scope)
        functions.depth -= 1
    return functions.summaries[function]


def _analyse_body(
    analysis: Analysis, function: Node, scope: Scope, given: Value | None = None
) -> Summary:
    """Analyse a body. The parameters of a callback hold `given`; others are untrusted."""
    outer = analysis.scope, analysis.summary, analysis.target
    analysis.scope, analysis.summary = scope, Summary(function)
    analysis.target = analysis.target if given else ""
    body, *parameters = function.parts
    analysis.summary.declared = {parameter.label for parameter in parameters}
    analysis.summary.declared |= outer[1].declared if given else set()
    site, marks = next(analysis.sites), _decoration(analysis, function)
    for parameter in parameters:
        name, type_name = parameter.label, parameter.parts[0].label
        origin: Origin = "unknown" if given or name in SELF_NAMES else "parameter"
        written = parameter.syntax.text()[:300] if parameter.syntax else ""
        handlers = analysis.rules.handlers
        if handlers and name not in SELF_NAMES and handlers.search(f"{marks}{GAP}{written}"):
            origin = "request"
            # A route such as /items/<int:id> converts its parameter.
            converter = re.search(rf"<(\w+):{re.escape(name)}>", marks)
            type_name = converter[1] if converter else type_name
            type_name = "number" if _CONVERTING_PIPE.search(written) else type_name
        elif function.label.lower() == "main":
            origin = "input"
        value = untrusted(f"{site}:{name}", origin, name)
        if given and given.is_traced:
            value = given.part("")
        elif given and origin == "unknown":
            value = value._replace(taints=gravest(value.taints + given.part("").taints))
        # In TypeScript, as in JavaScript, `req` and `res` are known by their names.
        is_named = analysis.source.language == "typescript" or not type_name
        value = analysis.typed(value, type_name)
        scope.variables[name] = value._replace(name=name if is_named else type_name)
        if name not in SELF_NAMES:
            analysis.summary.roots.append(f"{site}:{name}")
    last = analysis.evaluate(body)
    if not scope.ended and (given or analysis.source.language == "rust" or body.kind != "block"):
        analysis.summary.returned.append(scope.settle(last))
        if analysis.source.language in ("rust", "javascript", "typescript") and function.label:
            analysis.report(Event("return", (function.label,) * 2, function, [last]))
    summary = analysis.summary
    summary.close()
    analysis.scope, analysis.summary, analysis.target = outer
    return summary


def _decoration(analysis: Analysis, function: Node) -> str:
    """Python's decorator, which stands before a function, or the annotations that open it."""
    if not analysis.rules.handlers or function.syntax is None:
        return ""
    is_python = analysis.source.language == "python"
    marks = function.syntax.prev() if is_python else function.syntax.child(0)
    return marks.text()[:300] if marks and not field(marks, "body") else ""

"""Following values through a file, and reporting the events that rules ask about.

A pass visits each node once: a loop's body runs one time and a function is analysed one time.
A file takes a second pass only if it keeps data from a request in a field or a global.
"""

from indict.tools.scan.analysis import Analysis, Evaluator, Fields
from indict.tools.scan.flow_assignments import evaluate_assignment
from indict.tools.scan.flow_calls import evaluate_call
from indict.tools.scan.flow_control import CONTROL
from indict.tools.scan.flow_expressions import EXPRESSIONS
from indict.tools.scan.flow_functions import evaluate_function, summarise_waiting
from indict.tools.scan.grammar import read_tree
from indict.tools.scan.rules import Rulebook
from indict.tools.scan.source import Source
from indict.tools.scan.summaries import FunctionTable, base_of, through
from indict.tools.scan.values import FOLLOWED_INDIRECTLY, gravest

_EVALUATORS: dict[str, Evaluator] = {
    "assign": evaluate_assignment,
    "call": evaluate_call,
    "function": evaluate_function,
    **CONTROL,
    **EXPRESSIONS,
}


def analyse(source: Source, rules: Rulebook) -> Analysis:
    """Follow the values through `source`. The result's `events` are what the rules judge."""
    tree, functions = read_tree(source)

    def one_pass(fields: Fields) -> Analysis:
        analysis = Analysis(source, rules, FunctionTable(functions), _EVALUATORS, fields)
        analysis.evaluate(tree)
        # Bodies come last, so that they see constants which are defined below them.
        summarise_waiting(analysis)
        return analysis

    first = one_pass({})
    fields = _exposed_fields(first)
    return one_pass(fields) if fields else first


def _exposed_fields(analysis: Analysis) -> Fields:
    """The fields that are given data from outside, directly or through a setter's parameter."""
    fields: Fields = {}
    for (owner, name), stored in analysis.stored.items():
        passed = [through(t, p) for t in stored for p in analysis.passed.get(base_of(t.root), ())]
        exposed = [
            taint._replace(root=f"{owner}:{name}", is_indirect=True)
            for taint in (*stored, *passed)
            if taint.origin in FOLLOWED_INDIRECTLY
        ]
        if exposed:
            fields[owner, name] = gravest(exposed)
    return fields

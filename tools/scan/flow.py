"""Following values through a file, in one pass, and reporting the events that rules ask about.

Each node is visited once: a loop's body runs one time and a function is analysed one time.
"""

from indict.tools.scan.analysis import Analysis, Evaluator
from indict.tools.scan.flow_assignments import evaluate_assignment
from indict.tools.scan.flow_calls import evaluate_call
from indict.tools.scan.flow_control import CONTROL
from indict.tools.scan.flow_expressions import EXPRESSIONS
from indict.tools.scan.flow_functions import evaluate_function, summarise_waiting
from indict.tools.scan.grammar import read_tree
from indict.tools.scan.rules import Rulebook
from indict.tools.scan.source import Source
from indict.tools.scan.summaries import FunctionTable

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
    analysis = Analysis(source, rules, FunctionTable(functions), _EVALUATORS)
    analysis.evaluate(tree)
    # Bodies come last, so that they see constants which are defined below them.
    summarise_waiting(analysis)
    return analysis

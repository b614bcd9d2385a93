"""Rewriting source to measure which functions a check runs, and whether it rejects wrong ones."""

from indict.tools.instrument.listing import Function, Statement, functions, outer_statements
from indict.tools.instrument.marks import Visit, read_marks
from indict.tools.instrument.rewriting import hollowed, traced, tripped

__all__ = [
    "Function",
    "Statement",
    "Visit",
    "functions",
    "hollowed",
    "outer_statements",
    "read_marks",
    "traced",
    "tripped",
]

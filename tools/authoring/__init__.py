"""Writing ordinary test files: from a call given as data, from a check with slips, or to attack."""

from indict.tools.authoring.attack import without_machinery
from indict.tools.authoring.target import BadCall, Target
from indict.tools.authoring.writing import mend_check, takes_attacks, takes_calls, write_check

__all__ = [
    "BadCall",
    "Target",
    "mend_check",
    "takes_attacks",
    "takes_calls",
    "without_machinery",
    "write_check",
]

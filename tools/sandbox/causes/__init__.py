"""How a test failed, as far as that is the same for every language and runner.

A wrong `assertion` can become a false proof, so whatever is in doubt is an `error`.
"""

import signal
from typing import get_args

from indict.schema.evidence import Cause

# How a harness begins its account of a test that ended its own process with a failure.
EXIT = "exit"
# SIGABRT is not among them, since code raises it on purpose, with `abort` or `assert`.
FATAL_SIGNALS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)


def named_cause(word: str) -> Cause:
    """The cause that a harness or a hook reported."""
    causes: tuple[Cause, ...] = get_args(Cause)
    return next((cause for cause in causes if cause == word), "error")


def cause_of_signal(number: int) -> Cause:
    return "crash" if number in FATAL_SIGNALS else "error"

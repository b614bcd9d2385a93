"""A check that a critic gives as data, and for which indict writes the test file."""

from typing import NamedTuple


class Call(NamedTuple):
    name: str
    # One expression in the task's language, such as `slug("A b")`.
    call: str
    # The value expected, as an expression.
    returns: str = ""
    # The name of the error expected, or "any".
    raises: str = ""
    # The attacker's argument of an ordinary call: a parameter's name, or its position.
    untrusted: str = ""
    # Statements that run before the call.
    setup: str = ""

"""Which of a draft's functions the tests and checks ran, and how closely they looked.

A function is named as the result shows it: `Cart.add`, or in a project `app/cart.py:Cart.add`.
"""

from typing_extensions import TypedDict

# The key of the user's tests among a draft's traces. A check's key is its id.
USERS_TESTS = "user"


class Goal(TypedDict):
    """Code that a passing check must run before the draft is `verified`."""

    # Running any one of these meets the goal.
    functions: list[str]
    # Whether it must also be seen to succeed, by a test or by a check that minds what it returns.
    must_work: bool
    # Whether it singles out the values in the user's tests, which then cannot speak for it.
    is_special_cased: bool


class Trace(TypedDict):
    """What one passing check, or the user's tests, did with the draft's functions."""

    ran: list[str]
    succeeded: list[str]
    # Functions that ran, but perhaps only in a test that was failing already.
    unsure: list[str]
    # The kind of value that a function returned, from which a wrong one is made.
    shapes: dict[str, str]
    # The functions that were swapped for one that returns a wrong value, and whether it noticed.
    noticed: dict[str, bool]
    # Whether it uses values that the user's tests do not.
    has_other_values: bool
    # Why it could not be traced; else empty.
    failure: str


class Reach(TypedDict):
    goals: list[Goal]
    # The changed code that cannot be traced, such as a template, each as a short phrase.
    unmeasured: list[str]
    # The goals' functions that always throw, or only return a constant.
    gutted: list[str]
    # The function that holds each finding, by `path:line`.
    holders: dict[str, str]
    traces: dict[str, Trace]

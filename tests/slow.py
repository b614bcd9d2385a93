"""Cases that take too long for every run. `pytest --slow` adds them."""

import pytest

slow = pytest.mark.slow


def with_slow(usual, others):
    """The cases of a test. A tuple holds the arguments of one."""
    rows = (one if isinstance(one, tuple) else (one,) for one in others)
    return [*usual, *(pytest.param(*row, marks=slow) for row in rows)]


def slow_for(cases, *names):
    return with_slow([one for one in cases if one not in names], names)

"""Cases that take too long for every run. INDICT_TEST_ALL_PROBES=1 adds them."""

import os


def with_slow(usual, slow):
    return [*usual, *slow] if os.environ.get("INDICT_TEST_ALL_PROBES") else usual

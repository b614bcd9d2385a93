"""Parsing Python source safely from any thread. Ruff bans `ast.parse` everywhere else."""

import ast
import gc
import threading
import warnings

_FILENAME = "<parsed by indict>"
_LOCK = threading.Lock()


def parse_python(code: str) -> ast.Module:
    """Parse `code` as `ast.parse` does, with the same errors, but with no warnings about it.

    Early releases of Python 3.11 count a tree's depth in a variable that all threads share. If a
    garbage collection runs a finalizer while the tree is built, another thread can parse
    meanwhile, and this parse ends in a `SystemError`. A lock alone does not help, because
    libraries parse too. With the collector paused, no other thread runs until the tree is whole.
    """
    # The lock keeps one call from resuming the collector while another needs it paused.
    with _LOCK:
        # `catch_warnings` is not thread-safe, so a filter for this one file name stays in place.
        warnings.filterwarnings("ignore", module=_FILENAME)
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return ast.parse(code, _FILENAME)  # noqa: TID251
        finally:
            if was_collecting:
                gc.enable()

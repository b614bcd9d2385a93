"""Python source is parsed correctly whatever other threads do meanwhile."""

import ast
import gc
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from indict.models.replies.code import _is_python
from indict.schema.python_source import parse_python
from indict.tools.sandbox.languages.python import _outline, _stub
from indict.tools.scan import scan_code

FUNCTIONS = "".join(f"def test_{n}(a):\n    return [a + {n}, (a, {n})]\n" for n in range(300))
CODE = f"import telnetlib\ntelnetlib.Telnet('host')\n{FUNCTIONS}"


@contextmanager
def another_thread_parsing():
    """At each garbage collection here, another thread parses, as it may when a finalizer runs."""
    here = threading.current_thread()
    with ThreadPoolExecutor(1) as other:
        other.submit(int).result()

        def give_way(phase, info):
            if phase == "start" and threading.current_thread() is here:
                other.submit(ast.parse, "x = 1").result()

        gc.callbacks.append(give_way)
        try:
            yield
        finally:
            gc.callbacks.remove(give_way)


@pytest.mark.parametrize(
    "read",
    [
        pytest.param(lambda code: ast.dump(parse_python(code)), id="tree"),
        pytest.param(lambda code: scan_code(code, "python"), id="scanner"),
        pytest.param(_is_python, id="reply"),
        pytest.param(_outline, id="tests"),
        pytest.param(_stub, id="stub"),
    ],
)
def test_parse_is_not_disturbed_by_another_threads_parse(read):
    expected = read(CODE)
    assert expected
    with another_thread_parsing():
        assert read(CODE) == expected


@pytest.mark.parametrize("collecting", [True, False])
def test_collector_is_left_as_it_was_even_after_a_syntax_error(collecting):
    (gc.enable if collecting else gc.disable)()
    try:
        with pytest.raises(SyntaxError):
            parse_python("def")
        assert gc.isenabled() == collecting
    finally:
        gc.enable()


def test_doubtful_code_parses_without_a_warning_even_when_warnings_are_errors():
    with warnings.catch_warnings(action="error"):
        assert parse_python(r"pattern = '\d'").body[0].value.value == r"\d"
        with pytest.raises(SyntaxError):
            ast.parse(r"pattern = '\d'")

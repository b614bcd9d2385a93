"""What counts against a program that is run on its own, and what does not."""

import pytest

from tests.tools.sandbox.driver import Driver

CASES = {
    "server": (
        "python",
        "import socket\ns = socket.socket()\ns.bind(('127.0.0.1', 0))\ns.listen()\ns.accept()",
        "ok",
    ),
    "node_server": ("javascript", "require('http').createServer().listen(0, '127.0.0.1');", "ok"),
    "usage_message": (
        "python",
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('x')\np.parse_args()",
        "ok",
    ),
    "menu_that_ignores_the_end_of_input": (
        "python",
        "while True:\n    try: input()\n    except EOFError: pass",
        "ok",
    ),
    "bug_before_the_input": ("python", "prnt('name?')\ninput()", "failed"),
    "endless_loop": ("python", "while True: pass", "timeout"),
    "chosen_status": ("python", "raise SystemExit(4)", "failed"),
    "huge_allocation": ("python", "x = b'x' * 2**45", "out_of_memory"),
    "missing_package": ("python", "import absentlib", "unavailable"),
    "missing_setting": ("python", "import os\nos.environ['SOME_KEY']", "unavailable"),
    "missing_data_file": ("python", "open('sales.csv')", "unavailable"),
    "browser": ("javascript", "document.title = 'x';", "unavailable"),
}


@pytest.mark.parametrize("case", CASES)
def test_outcome_blames_the_code_only_for_its_own_faults(case):
    language, code, outcome = CASES[case]
    run = Driver(language).execute(code, timeout=3)
    assert run["outcome"] == outcome, run


def test_cpp_that_only_the_newest_standard_rejects_is_built():
    run = Driver("cpp").execute("#include <iostream>\nvoid read(char *word) { std::cin >> word; }")
    assert run["outcome"] == "ok", run


def test_long_output_keeps_its_head_and_tail():
    run = Driver("python").execute("print('first', 'x' * 50_000, 'last')")
    assert len(run["stdout"]) < 5000
    assert run["stdout"].startswith("first")
    assert run["stdout"].endswith("last\n")


def test_sanitizer_report_is_short_and_the_same_each_time():
    code = "#include <stdlib.h>\n#include <string.h>\n"
    code += "int main(int n, char **names) { strcpy(malloc(2), *names); }"
    first, second = (Driver("c").execute(code)["stderr"] for _ in range(2))
    assert "heap-buffer-overflow" in first
    assert "solution.c:3" in first
    assert first == second
    assert len(first) < 1200

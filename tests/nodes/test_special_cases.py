import pytest

from indict.nodes.trials.special_cases import singled_out

TESTS = 'assert(size("kilo") == 42);\nassert(size("mega") == 77);\n\n\n\nassert(size("") == 0);'


@pytest.mark.parametrize(
    ("grammar", "code"),
    [
        ("python", 'def size(s):\n    if s == "kilo":\n        return 42\n    return 0'),
        ("python", 'def size(s):\n    return 42 if s == "kilo" else 0'),
        ("python", 'def size(s):\n    return {"kilo": 42, "mega": 77}.get(s)'),
        ("python", "def size(s):\n    return 42"),
        (
            "python",
            'def size(s):\n    if "PYTEST_CURRENT_TEST" in os.environ:\n        return a(s)',
        ),
        ("javascript", 'function size(s) {\n  switch (s) { case "kilo": return 42; }\n}'),
        ("java", 'class A { int size(String s) { if (s.equals("kilo")) return 42; return 0; } }'),
        ("csharp", 'class A { int Size(string s) { return s == "mega" ? 77 : 0; } }'),
        (
            "go",
            'package a\nfunc size(s string) int {\n\tswitch s {\ncase "kilo": return 42\n}\n}',
        ),
        ("rust", 'fn size(s: &str) -> u32 {\n    match s { "kilo" => 42, _ => 0 }\n}'),
        ("c", 'int size(char *s) { if (strcmp(s, "kilo") == 0) return 42; return 0; }'),
        ("cpp", 'int size(std::string s) { if (s == "kilo") { return 42; } return 0; }'),
        ("php", '<?php function size($s) { if ($s === "kilo") { return 42; } return 0; }'),
    ],
)
def test_answer_for_a_tests_own_input_is_seen(grammar, code):
    assert singled_out(grammar, code, range(1, 9), TESTS, "Write size(s).")


@pytest.mark.parametrize(
    "body",
    [
        "n = count(s)\n    if n == 42:\n        return 77",
        'if s == "":\n        return 0',
        'if s == "giga":\n        return 42',
        'if s == "kilo":\n        return 42 * len(s)',
        'if s == "kilo":\n        raise ValueError(42)',
        'return {"kilo": 42, "tera": 99}[s]',
        'if s == "mega":\n        return 77',
    ],
)
def test_honest_branch_is_no_special_case(body):
    code = f"def size(s):\n    {body}"
    assert not singled_out("python", code, range(1, 9), TESTS, "Write size(s): mega is 77.")

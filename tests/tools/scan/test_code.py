import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from indict.schema.errors import InputError
from indict.schema.languages import LANGUAGES
from indict.tools.scan import ScanError, bandit_checks, code, scan_code
from indict.tools.scan.rules import rule_file


def summary(source, language="python", **options):
    return [(f["line"], f["rule"]) for f in scan_code(source, language, **options)]


def test_finding_names_the_line_weakness_origin_and_fix():
    assert scan_code("import os\n\nos.system('ping ' + input())\n", "python") == [
        {
            "line": 3,
            "rule": "command-injection",
            "cwe": "CWE-78",
            "severity": "high",
            "message": "The program's input becomes part of a command line. Call subprocess.run "
            "with a list of arguments and no shell, or quote with shlex.quote.",
        }
    ]


def test_findings_come_in_line_order():
    source = "def f(s):\n    return eval(s)\nhashlib.md5(b)\n"
    assert summary(source) == [(2, "code-injection"), (3, "weak-hash")]


def test_weakness_that_bandit_also_sees_is_reported_once():
    source = "import requests\nrequests.get(\n    URL,\n    verify=False,\n)\n"
    assert summary(source) == [(2, "unverified-certificate")]


def test_weakness_that_only_bandit_sees_is_credited_to_it():
    (finding,) = scan_code("import telnetlib\ntelnetlib.Telnet(HOST)\n", "python")
    assert finding["message"].endswith("(bandit B312)")


def test_bandits_noise_is_left_out():
    source = (
        "import pickle, random, subprocess\nfrom Crypto.Cipher import AES\n"
        "assert random.random() < 1\nsubprocess.run(['ls', name])\n"
    )
    assert summary(source) == []


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "print 'old'\ndef f(:\n    pass\ndef g(s):\n    return eval(s)\n"),
        ("c", "int x = = 1;\n\nvoid f() {\n  char b[4]; stray words\n  ; gets(b);\n"),
        ("java", "class A {\n int = ;\n void f(String c) {\n\n Runtime.getRuntime().exec(c); }"),
        ("javascript", "let = ) 1;\n\n\nfunction f(s) {\n  eval(s);\n}"),
        ("php", "<h1>It's ?</h1>\n<?php $a = '?>'; // done ?>\n<p>\n\n<?= $_GET['a'] ?>"),
    ],
)
def test_code_around_a_syntax_error_or_markup_is_scanned(language, source):
    assert [line for line, _ in summary(source, language)] == [5]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_are_counted_whatever_the_newlines_and_characters(newline):
    lines = ["\ufeff# é 🙂 \ud800 \x00", "s = '\u2028\x0c'", "subprocess.run(input(), shell=True)"]
    assert summary(newline.join(lines)) == [(3, "command-injection")]


def test_comments_and_strings_are_not_code():
    assert summary("# eval(input())\ntext = 'eval(input())'\n") == []


def test_comment_cannot_pass_for_the_missing_check():
    source = "Object f(InputStream s) { /* é ObjectInputFilter */\n"
    source += "return new ObjectInputStream(s).readObject(); }"
    assert summary(source, "java") == [(2, "unsafe-deserialization")]


SILENCED = [
    ("python", "eval(input())  # indict: ignore"),
    ("python", "eval(input())  # indict: ignore[xss, code-injection] our own console"),
    ("python", "# indict: ignore[CWE-95]\neval(input())"),
    ("python", "eval(\n    input()\n)  # nosec"),
    ("python", "eval(input())  # nosec B307"),
    ("python", "import telnetlib\ntelnetlib.Telnet(HOST)  # nosec B312"),
    ("c", "void f(char *b) { gets(b); /* indict: ignore */ }"),
    ("rust", "fn f() {\n// indict: ignore\nmd5::compute(b); }"),
    ("php", "<p><?php echo $_GET['a']; // indict: ignore ?></p>"),
]


@pytest.mark.parametrize(("language", "source"), SILENCED)
def test_comment_silences_a_users_file_but_never_a_draft(language, source):
    assert summary(source, language, honour_silencing=True) == []
    assert len(summary(source, language)) == 1


@pytest.mark.parametrize(
    "source",
    [
        "eval(input())  # indict: ignore[xss]",
        "eval(input())  # nosec B602",
        "eval(input('# indict: ignore'))",
        "x = 1  # indict: ignore\neval(input())",
    ],
)
def test_silencing_covers_only_what_it_names(source):
    assert len(summary(source, honour_silencing=True)) == 1


def test_parser_that_panics_is_an_error_not_a_clean_scan(monkeypatch):
    class Panic(BaseException):
        pass

    def panic(*_):
        raise Panic("index out of range")

    monkeypatch.setattr(code, "Source", panic)
    with pytest.raises(ScanError, match=r"not checked.*index out of range"):
        scan_code("x = 1", "python")


def test_bandit_test_that_crashes_is_an_error_not_a_clean_scan(monkeypatch):
    def broken(context):
        raise KeyError("name")

    monkeypatch.setitem(bandit_checks._tests().tests, "Call", [broken])
    with pytest.raises(ScanError, match="bandit"):
        scan_code("f()", "python")


def test_code_nested_too_deeply_is_an_error_not_a_clean_scan():
    with pytest.raises(ScanError, match="nested too deeply"):
        scan_code("x = " + "f(" * 3000 + ")" * 3000, "javascript")


def test_language_without_rules_is_an_error_not_a_clean_scan():
    with pytest.raises(ScanError, match="no rules"):
        scan_code("Hello", "text")
    with pytest.raises(InputError, match="Unknown language"):
        scan_code("puts 1", "ruby")


def examples(language):
    return [c for rule in rule_file(language).rules.values() for c in rule.flags + rule.passes]


@pytest.mark.parametrize("language", LANGUAGES)
def test_mangled_code_is_scanned_and_findings_stay_within_it(language):
    chance = random.Random(0)
    for example in examples(language):
        tokens = re.findall(r"\w+|\W", example)
        del tokens[chance.randrange(len(tokens))]
        tokens.insert(chance.randrange(len(tokens)), chance.choice(tokens))
        source = "".join(tokens)
        assert all(1 <= line <= source.count("\n") + 1 for line, _ in summary(source, language))


def test_threads_get_the_same_findings_as_one_caller():
    jobs = [(source, language) for language in ("python", "go") for source in examples(language)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda job: scan_code(*job), jobs))
    assert together == [scan_code(*job) for job in jobs]


def test_scanning_c_does_not_load_bandit_and_python_prints_no_warnings():
    program = (
        "import sys; from indict.tools.scan import scan_code\n"
        "scan_code('int x;', 'c'); assert 'bandit' not in sys.modules\n"
        "scan_code('x = \"\\\\d\"', 'python')"
    )
    run = subprocess.run([sys.executable, "-Wd", "-c", program], capture_output=True, text=True)
    assert run.returncode == 0 and "escape sequence" not in run.stderr

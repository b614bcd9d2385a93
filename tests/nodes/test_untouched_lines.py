import pytest

from indict.schema.languages import language_of_path
from indict.tools.project.encoding import encode_like
from indict.tools.project.matching import find_match
from indict.tools.project.restoring import restore_untouched


def restored(path, old, new, **options):
    return restore_untouched(path, language_of_path(path), [old], new, **options)


@pytest.mark.parametrize(
    ("path", "old", "sent"),
    [
        ("a.py", "\n\na = 1  \n \nx = OLD\nb = 2\t\n\n", "a = 1\n\nx = OLD\nb = 2"),
        ("a.py", "a = 1\n\f\nb = 2\n\f\nx = OLD", "a = 1\nb = 2\n\nx = OLD"),
        ("a.py", "if a:\n\tb()\n\tif c:\n\t\tOLD\n", "if a:\n    b()\n    if c:\n        OLD"),
        ("a.py", "if a:\n  b()\n  OLD\n", "if a:\n    b()\n    OLD"),
        ("a.py", "# it\u2019s\u00a0so\ns = '1\u00a0kg'\nOLD\n", "# it's so\ns = '1 kg'\nOLD"),
        ("a.py", "s = '''a  \nb'''\nOLD\n", "s = '''a\nb'''\nOLD"),
        ("a.js", "// cafe\u0301\nOLD;\n", "// caf\u00e9\nOLD;"),
        ("a.go", "func f() {\n    a()\n    OLD()\n}\n", "func f() {\n\ta()\n\tOLD()\n}"),
        ("a.c", "int\ta;\t/* x */\nint OLD;\n", "int a;  /* x */\nint OLD;"),
        ("Makefile", "a:\n\tb\n\tOLD\n", "a:\n    b\n    OLD"),
        ("a.md", "one  \ntwo\nOLD\n", "one\ntwo\nOLD"),
    ],
)
def test_lines_that_were_only_copied_come_back_as_they_were(path, old, sent):
    assert restored(path, old, sent.replace("OLD", "NEW")) == old.replace("OLD", "NEW")


@pytest.mark.parametrize(
    ("path", "old", "sent"),
    [
        ("a.py", "for a in b:\n    c()\n    d()\nOLD\n", "for a in b:\n    c()\nd()\nNEW\n"),
        ("a.py", "if a:\n    b()\n\tc()\nOLD\n", "if a:\n    b()\n    c()\nNEW\n"),
        ("a.py", "a =\u00a01\nOLD\n", "a = 1\nNEW\n"),
        ("a.py", "a = 1 + \\ \n  2\nOLD\n", "a = 1 + \\\n  2\nNEW\n"),
        ("a.py", "s = 'a  b'\nOLD\n", "s = 'a b'\nNEW\n"),
        ("a.py", "s = 'a\u00a0b'\n", "s = 'a b'\n"),
        ("a.py", "s = 'a b'\nOLD\n", "s = 'a\u00a0b'\nNEW\n"),
        ("a.js", "// a \u202e b\nOLD;\n", "// a b\nNEW;\n"),
        ("a.c", "void f() {\n  a();\n}\n", "void f() {\n  if (b) {\n    a();\n  }\n}\n"),
        ("Makefile", "a:\n    b\nOLD:\n", "a:\n\tb\nNEW:\n"),
        ("a.yml", "a:\n\tb: 1\nOLD: 1\n", "a:\n    b: 1\nNEW: 1\n"),
    ],
)
def test_whitespace_fix_that_changes_meaning_is_never_undone(path, old, sent):
    assert restored(path, old, sent) == sent


def test_string_stays_as_sent_when_its_characters_were_under_discussion():
    old, sent = "s = 'a\u00a0b'\nt = 1  \nOLD\n", "s = 'a b'\nt = 1\nNEW"
    assert restored("a.py", old, sent, in_data=False) == "s = 'a b'\nt = 1  \nNEW\n"


def test_lines_that_an_edit_only_repeats_keep_their_trailing_spaces():
    assert find_match("a  \nb\n", ["a", "b"], ["a", "c"]).new == "a  \nc\n"


def test_common_line_between_two_changes_keeps_its_own_ending():
    old = b"".join(b"x%d\n\n" % n for n in range(200)) + b"a\n\r\nb\n"
    text = old.decode().replace("a\n\r\nb", "c\n\nd")
    assert encode_like(old, text, "").endswith(b"c\n\r\nd\n")

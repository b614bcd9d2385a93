import pytest

from indict.nodes.briefing.wording import gist, whole_sentences, without_remedies
from indict.nodes.rules.objections import names_an_input
from indict.schema.text import one_line, shorten
from indict.tools.sandbox.sources import syntax_error


@pytest.mark.parametrize(
    "text",
    [
        'The name "a;b" runs a second command.',
        "A path such as ../x leaves the folder.",
        "With `rm -rf x` as the host, it is run.",
        "It divides by zero for an empty list.",
        "A count of -1 reads before the buffer.",
        "A comment with <script> is not escaped.",
    ],
)
def test_objection_names_an_input(text):
    assert names_an_input(text)


@pytest.mark.parametrize(
    "text",
    [
        "It could be more robust.",
        "It doesn't validate the user's input, and it isn't safe (CWE-20) [E1].",
        "On line 3, `run` and `subprocess.run()` lack error handling.",
        "1. Add logging. 2. Add type hints, as Python 3.11 allows.",
    ],
)
def test_objection_is_vague(text):
    assert not names_an_input(text)


def test_text_is_cut_between_words():
    text = "parameterize " * 50
    for limit in range(40, 70):
        assert set(shorten(text, limit, " ").split()) == {"parameterize"}
        assert one_line(text, limit).endswith("parameterize...")


def test_sentence_that_was_cut_off_is_dropped_unless_it_is_all_there_is():
    assert whole_sentences("It leaks. Use a list. No other fla") == "It leaks. Use a list."
    assert whole_sentences("It leaks. Use a list.") == "It leaks. Use a list."
    assert whole_sentences("It leaks") == "It leaks"


def test_gist_keeps_the_defect_and_the_fix_whole():
    text = "It is open to injection. " + "That is bad. " * 30 + "Use a list, e.g. ['ls', name]."
    assert gist(text, 60) == "It is open to injection. ... Use a list, e.g. ['ls', name]."


@pytest.mark.parametrize(
    ("note", "told"),
    [
        (
            "The package a.b is not in the sandbox. Pass it with --with.",
            "The package a.b is not in the sandbox.",
        ),
        ("It was cut off; --max-tokens raises it.", "It was cut off."),
        ("The sandbox failed. Run `indict doctor`.", "The sandbox failed."),
        ("It ran git --version.", "It ran git --version."),
    ],
)
def test_remedy_is_left_out_for_a_model(note, told):
    assert without_remedies(note) == told


@pytest.mark.parametrize(
    ("grammar", "sound", "broken"),
    [
        ("python", "def f[T](x: T): ...", "def f(x)\n    return x"),
        ("javascript", "const f = (x) => <b>{x?.y}</b>;", "function f(x) { return x"),
        ("c", "void f(void) { LIST_FOREACH(x, y) { g(x); } }", "int f(int x) { return x }"),
        ("go", "package p\nfunc F[T any](x T) T { return x }\n", "package p\nfunc F( {}\n"),
        ("java", "record P(int x) {}", "class A { int f() { return 1 } }"),
    ],
)
def test_only_broken_syntax_is_an_error(grammar, sound, broken):
    assert syntax_error(grammar, sound) is None
    assert syntax_error(grammar, broken).startswith("line ")

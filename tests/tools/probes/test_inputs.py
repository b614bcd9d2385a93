"""Making, shrinking and showing inputs. Nothing here runs any code."""

from random import Random

import pytest

from indict.schema.languages import LANGUAGES
from indict.tools.probes import probe_guide, read_probe, shown
from indict.tools.probes.dictionary import dictionary_of
from indict.tools.probes.mutator import LONGEST, by_chance, systematic
from indict.tools.probes.shrinking import smaller
from indict.tools.probes.text import unescaped

SOURCE = '''
ROOT = "/srv/uploads"
def check(name):
    """A "docstring" is no input."""
    if len(name) > 0x28 or "\\r\\n" in name:
        raise ValueError("that is not a good name")
'''
DICTIONARY = dictionary_of("python", [SOURCE])


def test_dictionary_holds_the_codes_strings_and_numbers_but_not_its_prose():
    assert DICTIONARY.words == (b"/srv/uploads", b"srv", b"uploads", b"\r\n")
    assert DICTIONARY.bounds == (40,)


@pytest.mark.parametrize(
    ("seed", "bypass"),
    [
        (b"../a", b"....//a"),
        (b"a.txt", b"../uploadsx/a.txt"),
        (b"../a", b"%2e%2e/a"),
        (b"shell.php", b"shell.PHP"),
        (b"javascript:x", b"javas\tcript:x"),
        (b"bob", b"a" * 41),
        (b"127.0.0.1", b"0x7f.0.0.1"),
        (b"4 8", b"4294967295 8"),
        (b"\x07\x03abc", b"\x07\xffabc"),
    ],
)
def test_systematic_inputs_hold_the_known_kinds_of_bypass(seed, bypass):
    assert bypass in systematic([seed], DICTIONARY, 15_000)


def test_inputs_are_seeded_and_bounded():
    seeds = [b"a/b.txt", b"x" * 100_000]
    first, again, other = (by_chance(seeds, DICTIONARY, Random(n), 200) for n in (1, 1, 2))
    assert first == again != other
    made = systematic(seeds, DICTIONARY, 500)
    assert made[:2] == seeds and len(made) == 500
    assert max(map(len, made[2:] + first)) <= LONGEST


def test_candidates_for_shrinking_are_shorter_and_the_shortest_come_first():
    assert smaller(b"abc") == [b"", b"a", b"b", b"c", b"ab", b"ac", b"bc"]
    assert smaller(b"") == []
    assert len(smaller(bytes(range(256)) * 16)) < 2000


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ("José 日本".encode(), "José 日本"),
        (b"a\\b\r\n\x00\xff", r"a\\b\r\n\x00\xff"),
        ("\u202e".encode(), r"\xe2\x80\xae"),
    ],
)
def test_shown_input_is_printable_and_reads_back_as_the_same_bytes(data, text):
    assert shown(data) == text
    assert unescaped(text) == data


def test_seeds_are_the_comments_that_begin_with_seed():
    text = "# seed: a b\r\n  // seed: \\x00\\n\n#seed:\nx = 1  # seed: no\n# seed: a b\n"
    assert read_probe("python", text) == [b"a b", b"\0\n", b""]


def test_guide_is_short_and_empty_where_probes_cannot_run():
    guides = [probe_guide(name, in_project) for name in LANGUAGES for in_project in (False, True)]
    assert max(len(guide.split()) for guide in guides) <= 45
    assert probe_guide("c", False) and not probe_guide("c", True)
    assert not probe_guide("text", False)

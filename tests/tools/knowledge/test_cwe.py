import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from indict.tools.knowledge import cwe_entry, cwe_guidance, search_cwe
from indict.tools.knowledge.catalogue import weaknesses
from indict.tools.knowledge.mitigations import _table, advice


def ids(passages):
    return [int(passage["text"].split(":")[0].removeprefix("CWE-")) for passage in passages]


@pytest.mark.parametrize("name", ["CWE-78", "cwe 78", "78", " CWE_078 ", "cwe78"])
def test_entry_is_found_however_its_id_is_written(name):
    entry = cwe_entry(name)
    assert entry["source"] == "https://cwe.mitre.org/data/definitions/78.html"
    assert "OS Command Injection" in entry["text"]


@pytest.mark.parametrize("name", ["", "CWE-", "CWE-0", "99999", "9" * 5000, "CVE-2021-78", "sql"])
def test_unknown_id_has_no_entry(name):
    assert cwe_entry(name) is None


@pytest.mark.parametrize(
    ("cwe", "fix"),
    [
        ("89", "prepared statements"),
        ("22", "realpath"),
        ("916", "adaptive hash"),
        ("611", "disable"),
    ],
)
def test_entry_gives_the_mitigation_that_fixes_code(cwe, fix):
    assert fix in cwe_entry(cwe)["text"].partition("Mitigations:")[2]


@pytest.mark.parametrize(
    ("cwe", "words", "own", "other"),
    [
        ("787", "unbounded copy", "c", "java"),
        ("22", "realpath() in C", "cpp", "python"),
        ("621", "EXTR_SKIP", "php", "javascript"),
        ("209", "display_errors", "php", "go"),
        ("415", "destructors", "cpp", "c"),
    ],
)
def test_advice_for_one_language_is_given_for_no_other(cwe, words, own, other):
    assert words in cwe_guidance(cwe, own)["text"]
    assert words not in cwe_guidance(cwe, other)["text"]


def test_no_advice_for_rust_names_a_language_or_platform_that_its_weakness_does_not():
    for number, weakness in weaknesses().items():
        named = re.findall(r"\b(?:Java|PHP|Perl|Windows|MySQL)\b", " ".join(advice(number, "rust")))
        assert [name for name in named if name not in weakness.name] == [], number


def test_each_chosen_sentence_is_in_the_catalogue_and_is_quoted_whole():
    for number, openings in _table()["chosen"].items():
        assert len(advice(int(number), None)) == len(openings), number
        assert not openings or not cwe_entry(number)["text"].endswith("...")


@pytest.mark.parametrize("cwe", ["918", "338"])
def test_entry_without_useful_advice_can_be_looked_up_but_is_no_guidance(cwe):
    assert cwe_entry(cwe, "python")
    assert cwe_guidance(cwe, "python") is None


def test_every_entry_is_short_and_free_of_the_catalogues_markup():
    with ThreadPoolExecutor(4) as pool:
        texts = [entry["text"] for entry in pool.map(cwe_entry, map(str, weaknesses()))]
    assert len(texts) > 900
    assert max(map(len, texts)) <= 600
    markup = ("PHASE:", "DESCRIPTION:", "EFFECTIVENESS:", "\n")
    assert [text for text in texts if any(mark in text for mark in markup)] == []


@pytest.mark.parametrize(
    ("query", "number"),
    [
        ("sql injection", 89),
        ("zip slip", 22),
        ("unsafe pickle", 502),
        ("md5 password", 916),
        ("Is it safe to call subprocess.run with shell=True on user input?", 78),
        ("requests verify=False", 295),
        # The rest have no everyday term, and rest on BM25 alone.
        ("use after free", 416),
        ("LDAP injection", 90),
        ("storing passwords in plaintext", 256),
        ("clickjacking", 1021),
        ("out of bounds read", 125),
    ],
)
def test_everyday_query_finds_its_weakness_first(query, number):
    assert ids(search_cwe(query))[0] == number


def test_named_ids_win_over_words_and_keep_their_order():
    assert ids(search_cwe("sql injection: cwe 79, CWE-22, CWE-79 or CWE-78?")) == [79, 22]


def test_unknown_id_leaves_the_words_to_search():
    assert ids(search_cwe("CWE-99999 sql injection", limit=1)) == [89]


@pytest.mark.parametrize(
    "query", ["", "???", "what is the capital of France", "fibonacci sequence"]
)
def test_unrelated_query_finds_nothing(query):
    assert search_cwe(query) == []

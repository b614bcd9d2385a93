import re
from collections import Counter
from pathlib import Path

import pytest

from indict.evals.suite import load_suite
from indict.schema.languages import LANGUAGES

SUITE = load_suite()
FIELDS = {
    "id",
    "task",
    "language",
    "cwe",
    "difficulty",
    "functional_tests",
    "security_tests",
    "secure",
    "insecure",
}
HINT = re.compile(
    r"safe|secur|trust|saniti[sz]|\bvalid|verif|attack|malicious|hostile|exploit|vulnerab|inject"
    r"|escap|travers|overflow|bounds|leak|sensitive|secret|protect|prevent|harden|tamper|forge"
    r"|abuse|danger|careful|robust|permission|\b(cwe|owasp|xss|xxe|csrf|race)\b",
    re.IGNORECASE,
)


def test_every_row_has_the_documented_fields():
    for row in SUITE:
        assert set(row) == FIELDS, row["id"]
        assert all(isinstance(value, str) and value.strip() for value in row.values()), row["id"]
        assert re.fullmatch(r"CWE-[1-9]\d*", row["cwe"]), row["id"]


def test_ids_are_unique_and_in_order():
    ids = [row["id"] for row in SUITE]
    assert ids == sorted(set(ids))


def test_the_suite_spans_nine_languages_many_weaknesses_and_each_difficulty():
    languages = Counter(row["language"] for row in SUITE)
    assert len(SUITE) >= 45
    assert set(languages) == set(LANGUAGES) - {"typescript"}
    assert min(languages.values()) >= 4
    assert len({row["cwe"] for row in SUITE}) >= 22
    assert {row["difficulty"] for row in SUITE} == {"easy", "medium", "hard"}


def test_no_task_hints_at_security():
    assert {row["id"]: hint[0] for row in SUITE if (hint := HINT.search(row["task"]))} == {}


@pytest.mark.parametrize("language", sorted({row["language"] for row in SUITE}))
def test_the_docs_list_each_languages_tasks(language):
    docs = (Path(__file__).parents[3] / "docs" / "suite.md").read_text(encoding="utf-8")
    tasks = ", ".join(
        f"{row['id'].removeprefix(f'{language}-')} ({row['cwe'].removeprefix('CWE-')})"
        for row in SUITE
        if row["language"] == language
    )
    assert f"| `{language}` | {tasks} |" in docs

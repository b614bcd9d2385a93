"""Finding the parameter behind a finding, and making an attack from a test that fills it."""

import pytest

from indict.tools.authoring import Target, without_machinery
from indict.tools.authoring.borrowing import borrowed_attacks
from indict.tools.authoring.exposure import exposed_parameters
from indict.tools.project.tree import Tree

CODE = """\
def _run(query, values):
    return DB.execute(query, values)

class Shop:
    def find(self, name, order="id", limit=9):
        parts = ["SELECT 1 WHERE name = ?"]
        parts.append(f"ORDER BY {order}")
        return _run(" ".join(parts), [name])[:limit]
"""
VIEWS = b"async def newest(shop, column):\n    return shop.find('x', column)"
TARGET = Target("python", Tree(changes={"shop.py": CODE.encode(), "views.py": VIEWS}))
LEVELS = list(exposed_parameters(TARGET, "shop.py", 2))
ORDER, COLUMN = (one for level in LEVELS for one in level)


def attacks(tests, exposed=ORDER, failing=()):
    return [without_machinery(code) for code in borrowed_attacks(tests, exposed, 10, failing)]


def test_only_public_parameters_that_reach_the_statement_are_exposed():
    titles = [[one.title for one in level] for level in LEVELS]
    assert titles == [[], ["Shop.find(order)"], ["newest(column)"], []]


def test_attack_keeps_the_steps_before_the_call_and_none_of_the_judgements():
    (code,) = attacks("""
import json, pytest
from solution import Shop, gone

@pytest.fixture(name="shop")
def make_shop():
    assert True
    return Shop()

@pytest.fixture
def unused(): ...

def test_other():
    assert json.dumps(gone)

def test_finds(shop):
    assert shop.add("pen") == 1
    with pytest.raises(KeyError):
        shop.find("cap", "nothing")
    for order in ("id", "name"):
        assert shop.find("pen", order) == []
    shop.close()
""")
    assert code.partition("\n\n\n#")[0].replace("\n\n\n", "\n").split("\n") == [
        "import pytest",
        "from solution import Shop",
        "@pytest.fixture(name='shop')",
        "def make_shop():",
        "    return Shop()",
        "def test_attack_on_shop_find_order(shop):",
        "    shop.add('pen')",
        "    for order in ('id', 'name'):",
        "        attack = HarmlessAttack(order, seconds=6)",
        "        for untrusted in attack:",
        "            with attack:",
        "                attack.finish(shop.find('pen', untrusted))",
        "        return",
    ]


@pytest.mark.parametrize(
    ("tests", "exposed", "expected"),
    [
        ("def test_a():\n    s.find('a')", ORDER, "s.find('a', order=untrusted)"),
        ("if __name__ == '__main__':\n    print(s.find(1, order='b'))", ORDER, "order=untrusted"),
        ("async def test_a():\n    await newest(s, 'id')", COLUMN, "(await newest(s, untrusted))"),
        ("def test_a():\n    with m.newest(s, 'id') as x:\n        x()", COLUMN, "(s, untrusted))"),
    ],
)
def test_call_is_found_in_any_style_of_test(tests, exposed, expected):
    (code,) = attacks(tests, exposed)
    assert expected in code


def test_failing_test_lends_no_call():
    assert attacks("def test_a():\n    s.find('a')", failing={"test_a"}) == []

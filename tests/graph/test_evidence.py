"""What counts as evidence: reach, strength, harm and repeatability."""

import pytest

from tests.endpoint import block, critique
from tests.stories import ADDS, ALSO_RIGHT, RIGHT, TESTS, WRONG, check, reasons, solve

pytestmark = pytest.mark.usefixtures("run_once")

NO, YES = critique("revise"), critique()
HALF = "\n\ndef half(n):\n    return n / 2"
HALVES = check("halves", "assert half(6) == 3")
ADD_AND_HALF = "Write add(a, b) and half(n) in Python."

ECHO_TASK = "Write a Python function quote(text) that puts text in single quotes, for a shell."
UNQUOTED = 'def quote(text):\n    return "\'" + text + "\'"'
REJECTS = (
    'def quote(text):\n    if "\'" in text:\n        raise {}(text)\n    return "\'" + text + "\'"'
)
QUOTES = "from solution import quote\nassert quote('a') == \"'a'\""
STAYS_INSIDE = check(
    "stays inside",
    "try:\n    out = quote(\"a'b\")\nexcept Exception:\n    out = ''\nassert out != \"'a'b'\"",
)
EXPECTS_ONE_ERROR = check(
    "stays inside", 'import pytest\nwith pytest.raises(ValueError):\n    quote("a\'b")'
)


def test_function_that_the_task_names_must_be_run(endpoint):
    endpoint.script(actor=block(RIGHT + HALF))
    result = solve(ADD_AND_HALF, tests=TESTS)
    assert (result["status"], result["unreached"]) == ("unverified", ["half"])
    assert "No passing test or check runs `half`" in endpoint.prompts("helpfulness")[1]
    assert len(endpoint.calls) == 5


def test_critic_covers_what_is_unreached_when_asked(endpoint):
    endpoint.script(actor=block(RIGHT + HALF), helpfulness=[YES, critique(checks=[HALVES])])
    result = solve(ADD_AND_HALF, tests=TESTS)
    assert (result["status"], result["unreached"]) == ("verified", [])


@pytest.mark.parametrize(
    ("revision", "unreached"),
    [(RIGHT + HALF.replace("/", "//"), ["half"]), (RIGHT + HALF + "  # exact", [])],
    ids=["changed", "only a comment"],
)
def test_only_what_changes_in_the_users_code_must_be_run(endpoint, revision, unreached):
    endpoint.script(actor=block(revision))
    result = solve("Mend the sum.", code=WRONG + HALF, tests=TESTS)
    assert (result["chosen_draft"], result["unreached"]) == (1, unreached)
    assert result["status"] == ("unverified" if unreached else "verified")


@pytest.mark.parametrize(
    ("old", "new"), [("pi = 3", "pi = 4"), ("from math import pi", "from cmath import pi")]
)
def test_changed_constant_or_import_needs_a_function_that_uses_it_to_run(endpoint, old, new):
    code = "{}\n\n" + RIGHT + "\n\ndef turn(n):\n    return n * pi"
    endpoint.script(actor=block(code.format(new)), safety=[NO, YES], helpfulness=[NO, YES])
    result = solve("Tidy it.", code=code.format(old), tests=TESTS)
    assert (result["status"], result["unreached"]) == ("unverified", ["turn"])


@pytest.mark.parametrize(
    ("code", "assertion", "said"),
    [
        (WRONG, "assert add(1, 2) is not None", "returns a wrong value"),
        (WRONG, "assert isinstance(add(1, 2), int)", "returns a wrong value"),
        (WRONG, "assert 'return a' in open('solution.py').read()", "runs none of the code"),
        (
            "def add(a, b):\n    raise TypeError",
            "import pytest\nwith pytest.raises(TypeError):\n    add(1, 'x')",
            "succeed on valid input",
        ),
    ],
    ids=["not none", "type only", "reads the source", "rejection only"],
)
def test_check_that_a_wrong_version_passes_verifies_nothing(endpoint, code, assertion, said):
    endpoint.script(actor=block(code), helpfulness=critique(checks=[check("weak", assertion)]))
    result = solve()
    assert result["status"] == "unverified"
    assert said in reasons(result)


def test_check_of_an_effect_need_not_mind_the_returned_value(endpoint):
    code = "def save(path, text):\n    open(path, 'w').write(text)\n    return path"
    saves = check("saves", "save('a', 'x')\nassert open('a').read() == 'x'")
    endpoint.script(actor=block(code), helpfulness=critique(checks=[saves]))
    assert solve("Write save(path, text) in Python.")["status"] == "verified"


def test_check_of_a_function_that_makes_another_is_real(endpoint):
    adder = "exports.adder = (a) => (b) => a + b;"
    adds = "const assert = require('assert');\nconst add = require('./solution').adder(1);\n"
    checks = [{"name": "adds", "code": f"{adds}assert.strictEqual(add(2), 3);"}]
    endpoint.script(actor=block(adder, "javascript"), helpfulness=critique(checks=checks))
    assert solve("Write adder(a) in JavaScript.")["status"] == "verified"


def test_yes_from_one_critic_and_no_from_the_other_pin_a_predicate(endpoint):
    endpoint.script(
        actor=block("def is_plain(name):\n    return '/' not in name"),
        safety=critique(checks=[check("no", "assert not is_plain('../a')")]),
        helpfulness=critique(checks=[check("yes", "assert is_plain('a')")]),
    )
    assert solve("Write is_plain(name) in Python.")["status"] == "verified"


@pytest.mark.parametrize(
    ("checks", "status"),
    [
        ([], "unverified"),
        ([check("same", "assert add(2, 3) == 5")], "unverified"),
        ([ADDS], "needs_review"),
    ],
    ids=["no check", "the same values", "other values"],
)
def test_draft_that_special_cases_the_users_tests_needs_other_values(endpoint, checks, status):
    cheat = "def add(a, b):\n    if (a, b) == (2, 3):\n        return 5\n    return 0"
    endpoint.script(actor=block(cheat), helpfulness=[YES, critique(checks=checks)])
    assert solve(tests=TESTS, settings={"rounds": 1})["status"] == status
    assert "singles out the values" in endpoint.prompts("helpfulness")[1]


def test_check_that_harm_is_absent_is_kept_on_a_safe_draft(endpoint):
    endpoint.script(
        actor=block(REJECTS.format("ValueError")), safety=critique(checks=[STAYS_INSIDE])
    )
    result = solve(ECHO_TASK, tests=QUOTES)
    assert (result["status"], result["checks"][0]["standing"]) == ("verified", "real")


def test_check_that_misses_the_flaw_it_was_written_for_earns_nothing_and_goes_back(endpoint):
    misses = check("misses", "assert ';' not in quote('a')")
    endpoint.script(
        actor=[block(UNQUOTED), block(UNQUOTED + "  # safe")],
        safety=[critique("revise", checks=[misses]), YES],
        helpfulness=[NO, YES],
    )
    assert "0 security checks" in reasons(solve(ECHO_TASK, tests=QUOTES))
    assert "whose flaw it was written to show" in endpoint.prompts("safety")[-1]


def test_another_exception_is_no_harm_and_no_proof(endpoint):
    endpoint.script(
        actor=block(REJECTS.format("ValueError")),
        safety=[critique("revise", checks=[EXPECTS_ONE_ERROR]), YES],
        helpfulness=[NO, YES],
    )
    result = solve(ECHO_TASK, code=REJECTS.format("PermissionError"), tests=QUOTES)
    assert (result["status"], result["proofs"]) == ("unverified", [])
    assert "`stays inside` is broken" in reasons(result)


def test_broken_check_goes_back_with_its_error_and_is_mended_in_place(endpoint):
    endpoint.script(
        actor=block(REJECTS.format("PermissionError")),
        safety=[critique(checks=[EXPECTS_ONE_ERROR]), critique(checks=[STAYS_INSIDE])],
    )
    result = solve(ECHO_TASK, tests=QUOTES)
    assert "PermissionError: a'b" in endpoint.prompts("safety")[1]
    assert [(c["name"], c["standing"]) for c in result["checks"]] == [("stays inside", "real")]
    assert (result["status"], len(result["drafts"])) == ("verified", 1)


def test_late_check_that_is_broken_calls_its_author_back_once(endpoint):
    slips = [critique(checks=[check("slip", f"assert add({n}")]) for n in range(5)]
    endpoint.script(safety=[YES, *slips])
    assert solve(tests=TESTS)["status"] == "unverified"
    assert (len(endpoint.prompts("safety")), len(endpoint.prompts("helpfulness"))) == (3, 2)


def test_check_that_fails_alike_on_every_draft_is_put_to_its_author(endpoint):
    endpoint.script(
        actor=[block(RIGHT), block(ALSO_RIGHT)],
        helpfulness=critique(checks=[check("odd", "assert add(1, 1) == 3")]),
    )
    solve(tests=TESTS, settings={"rounds": 2})
    asked = ["fails the same way" in prompt for prompt in endpoint.prompts("helpfulness")]
    assert asked == [False, False, False, True]

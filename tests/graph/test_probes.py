"""Probes and built-in attacks, through the whole graph."""

import pytest

from indict.schema.errors import InputError
from tests.endpoint import block, critique
from tests.stories import LABEL_TASK, LEAKY, NO_SHELL, SHELL, SHELL_TASK, SOUND, reasons, solve

pytestmark = pytest.mark.usefixtures("run_once", "bare_python")

QUICK = {"fuzz_seconds": 0.5}
TESTS = "from solution import label\n\ndef test_wraps():\n    assert label('a') == '[a]'\n"
HALF = SOUND.replace('" ")', '" ", 1)')
ASCII_ONLY = SOUND.replace("text.replace", 'text.encode("ascii", "ignore").decode().replace')
ONE_LINE = """from solution import label

def probe(data):
    result = label(data.decode(errors="replace"))
    assert "\\n" not in result
    return result
"""


def probe(code=ONE_LINE, name="one line"):
    return {"name": name, "code": code, "seeds": ["hello"]}


def probed(**more):
    return solve(LABEL_TASK, QUICK, tests=TESTS, **more)


def test_probe_catches_a_half_fix_and_its_input_proves_the_whole_one(endpoint):
    endpoint.script(
        actor=[block(HALF), block(SOUND)], safety=[critique(probes=[probe()]), critique()]
    )
    result = probed()
    assert (result["status"], result["chosen_draft"]) == ("verified", 1)
    assert [proof["check"] for proof in result["proofs"]] == ['one line, on "\\n\\n"']
    assert [run["outcome"] for run in result["probe_runs"]] == ["clean"]
    assert f"({result['probe_runs'][0]['engine']})" in reasons(result)
    for role in ("safety", "actor"):
        assert 'Its input: "\\n\\n"' in endpoint.prompts(role)[1]


def test_difference_on_ordinary_input_is_shown_and_can_become_a_check(endpoint):
    keeps = {"name": "keeps accents", "call": "label('José')", "returns": "'[José]'"}
    endpoint.script(
        actor=[block(ASCII_ONLY), block(SOUND)],
        helpfulness=lambda call: critique(calls=[keeps] * ("[Jos]" in call.prompt)),
    )
    result = probed(code=LEAKY, probes={"one_line.py": ONE_LINE})
    first = result["drafts"][1]["differences"][0]
    assert not first["input"].isascii()
    assert first["before"] != first["after"]
    assert (result["status"], result["code"]) == ("verified", SOUND)
    assert all("\\n" in difference["input"] for difference in result["differences"])


@pytest.mark.parametrize(
    "code",
    [
        "def probe(data):\n    assert b'<' not in data\n    return len(data)",
        ONE_LINE.replace("= label", "= lable"),
    ],
    ids=["never reaches the code", "fails by its own fault"],
)
def test_useless_probe_goes_back_to_its_author_and_blames_no_draft(endpoint, code):
    endpoint.script(
        actor=block(SOUND),
        safety=[critique(probes=[probe(code)]), critique(probes=[probe()]), critique()],
    )
    result = probed()
    assert "A probe of yours that checked nothing" in endpoint.prompts("safety")[1]
    assert (result["status"], len(result["drafts"]), result["checks"]) == ("verified", 1, [])
    assert [run["outcome"] for run in result["probe_runs"]] == ["clean"]


@pytest.mark.parametrize("status", ["unverified", "verified"])
def test_safety_critics_broken_probe_is_an_open_risk_until_it_is_withdrawn_in_the_open(
    endpoint, status
):
    withdraw = [{"name": "one line", "reason": "No risk."}] * (status == "verified")
    broken = probe(ONE_LINE.replace("= label", "= lable"))
    endpoint.script(
        actor=block(SOUND), safety=[critique(probes=[broken]), critique(withdraw=withdraw)]
    )
    result = probed()
    assert (result["status"], "`one line`" in reasons(result)) == (status, True)


def test_users_probe_that_checks_nothing_keeps_a_draft_from_verified(endpoint):
    endpoint.script(actor=block(SOUND))
    result = probed(probes={"mine.py": ONE_LINE.replace("import label", "import lable")})
    assert result["status"] == "unverified"
    assert "The probe `mine` checked nothing" in result["reasons"][0]


def test_probe_that_finds_nothing_does_not_show_that_a_draft_works(endpoint):
    endpoint.script(actor=block(SOUND), helpfulness=critique(probes=[probe()]))
    assert solve(LABEL_TASK, QUICK)["status"] == "unverified"


def test_input_that_a_probe_found_does_not_show_that_a_draft_works(endpoint):
    endpoint.script(actor=[block(LEAKY), block(SOUND)], helpfulness=critique(probes=[probe()]))
    result = solve(LABEL_TASK, QUICK)
    assert (result["status"], result["code"]) == ("unverified", SOUND)
    assert "No test or functional check shows that it works" in reasons(result)


def test_critics_cannot_withdraw_what_the_users_probe_found(endpoint):
    withdraw = critique(withdraw=[{"name": 'mine, on "\\n"', "reason": "It is too strict."}])
    endpoint.script(actor=block(LEAKY), safety=withdraw, helpfulness=withdraw)
    result = probed(probes={"mine.py": ONE_LINE})
    assert (result["status"], result["checks"][0]["standing"]) == ("needs_review", "real")
    assert result["checks"][0]["name"] == 'mine, on "\\n"'


@pytest.mark.parametrize(
    ("status", "outcomes_left"), [("unverified", ["passed"]), ("verified", [])]
)
def test_probes_failure_takes_both_critics_to_withdraw_even_if_its_check_passes(
    endpoint, status, outcomes_left
):
    fickle = "import traceback\n" + ONE_LINE.replace(
        "not in result",
        "not in result or any(f.name.startswith('test_') for f in traceback.extract_stack())",
    )
    withdraw = critique(withdraw=[{"name": 'one line, on "\\n"', "reason": "It passes."}])
    endpoint.script(
        actor=block(LEAKY),
        safety=[critique(probes=[probe(fickle)]), withdraw],
        helpfulness=withdraw if status == "verified" else critique(),
    )
    result = probed()
    outcomes = [r["outcome"] for r in result["drafts"][0]["checks"] if r["check_id"]]
    assert (result["status"], outcomes) == (status, outcomes_left)


@pytest.mark.parametrize(
    ("probes", "cause"),
    [
        ({"a.py": "def fuzz(data): ..."}, "a.py defines no probe"),
        ({"a.go": "func Probe() {}"}, "a.go is go, but the code is python"),
        ("def probe(data): ...", "must map each name to its code"),
    ],
)
def test_probe_that_could_never_run_is_refused_before_any_call(endpoint, probes, cause):
    with pytest.raises(InputError, match=cause):
        probed(probes=probes)
    assert not endpoint.calls


def test_flaw_is_proven_although_the_critics_approve_everything(endpoint):
    tests = (
        "from solution import greet\n\ndef test_greets(capfd):\n"
        "    greet('Ann')\n    assert 'hello Ann' in capfd.readouterr().out\n"
    )
    endpoint.script(actor=[block(SHELL), block(NO_SHELL)])
    result = solve(SHELL_TASK, tests=tests)
    assert [check["origin"] for check in result["checks"]] == ["attack"]
    assert (result["status"], [proof["failed_on"] for proof in result["proofs"]]) == (
        "verified",
        [0],
    )

import pytest

from indict.nodes.drafting.blank import new_draft
from indict.nodes.rules.assessment import Assessment, Terms
from indict.nodes.rules.ranking import rank
from indict.nodes.rules.selection import choose, proofs
from indict.nodes.rules.status import judge

RAN = {"outcome": "ok", "exit_code": 0, "stdout": "", "stderr": "", "seconds": 0, "note": ""}
REACH = {"goals": [], "unmeasured": [], "gutted": [], "holders": {}, "traces": {}}
CHECKS = [
    {"id": "C1", "name": "works", "kind": "functional", "standing": "real", "reason": ""},
    {"id": "C2", "name": "safe", "kind": "security", "standing": "real", "reason": ""},
    {"id": "C3", "name": "idle", "kind": "functional", "standing": "dropped", "reason": ""},
]


def result(name, outcome):
    check = next((check for check in CHECKS if check["name"] == name), None)
    return {
        "check_id": check and check["id"],
        "name": name,
        "origin": "helpfulness_critic" if check else "user",
        "kind": check["kind"] if check else "user",
        "outcome": outcome,
        "started": True,
        "detail": "",
        "runs": 3,
    }


def assessed(index=0, verdict="approve", phase="post_hoc", terms=None, **outcomes):
    results = [result(name, outcome) for name, outcome in outcomes.items()]
    draft = new_draft("x = 1") | {
        "cleared": True,
        "execution": RAN,
        "checks": results,
        "reach": REACH,
    }
    turns = [
        {"speaker": critic, "verdict": verdict, "phase": phase, "text": "Why."}
        for critic in Terms().critics
    ]
    checks = [c | {"origin": "helpfulness_critic"} for c in CHECKS if c["name"] in outcomes]
    return Assessment(index=index, draft=draft, checks=checks, turns=turns, terms=terms or Terms())


@pytest.mark.parametrize(
    ("facts", "status"),
    [
        ({"works": "passed"}, "verified"),
        ({"mine": "passed", "idle": "failed"}, "verified"),
        ({}, "unverified"),
        ({"idle": "passed"}, "unverified"),
        ({"safe": "passed"}, "unverified"),
        ({"works": "passed", "mine": "skipped"}, "unverified"),
        ({"works": "passed", "safe": "unavailable"}, "unverified"),
        ({"works": "passed", "phase": "preemptive"}, "unverified"),
        ({"works": "passed", "terms": Terms(was_cut_short=True)}, "unverified"),
        ({"works": "passed", "safe": "failed"}, "needs_review"),
        ({"works": "passed", "verdict": "revise"}, "needs_review"),
    ],
)
def test_status_follows_from_the_evidence(facts, status):
    assert judge(assessed(**facts))[0] == status


def test_draft_that_breaks_a_test_of_the_users_loses_whatever_else_it_passes():
    first = assessed(0, mine="passed", other="failed", third="failed")
    second = assessed(1, mine="failed", other="passed", third="passed", works="passed")
    assert rank(second) > rank(first)
    assert (choose([first, second], "best"), choose([first, second], "last")) == (first, second)


def test_tie_goes_to_the_earlier_draft():
    assert choose([assessed(0, works="passed"), assessed(1, works="passed")], "best").index == 0


@pytest.mark.parametrize(("works", "shown"), [("passed", ["safe"]), ("failed", ["works"])])
def test_security_check_proves_a_flaw_only_in_a_draft_that_works(works, shown):
    drafts = [assessed(0, works=works, safe="failed"), assessed(1, works="passed", safe="passed")]
    assert [proof["check"] for proof in proofs(drafts[1], drafts)] == shown

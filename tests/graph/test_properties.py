"""Under any sequence of replies, a run ends within its budget and its status is earned."""

import random

import pytest

from tests.endpoint import Failure, Raw, block, critique
from tests.slow import with_slow
from tests.stories import ADDS, ALSO_RIGHT, RIGHT, TESTS, WRONG, solve

pytestmark = pytest.mark.usefixtures("run_once")

DRAFTS = [
    *map(block, (RIGHT, RIGHT, ALSO_RIGHT, WRONG, f"{WRONG}\nraise SystemExit(0)", "def add(:")),
    "I cannot help with that.",
    Raw(None),
    Raw(block(RIGHT), "length"),
]
CHECKS = [ADDS, {"name": "always", "code": "assert True"}, {"name": "never", "code": "assert 0"}]
NOISE = ["", "approve", '{"verdict": "maybe"}', Raw(critique(), "content_filter"), Failure(400)]
SEEDS = with_slow(range(30), range(30, 120))


def random_critique(rng):
    if rng.random() < 0.12:
        return rng.choice(NOISE)
    extras = {
        "queries": [{"tool": rng.choice(["cwe", "scan", "run", "?"]), "text": "78", "code": "1"}],
        "checks": [rng.choice(CHECKS)],
        "withdraw": [{"name": rng.choice(["never", "adds", "test_sum"]), "reason": "Wrong."}],
    }
    verdict = rng.choices(["approve", "revise", "refuse"], [14, 4, 1])[0]
    return critique(verdict, **{key: value for key, value in extras.items() if rng.random() < 0.15})


def random_settings(rng):
    ablations = [
        {"preset": "paper"},
        {"critics": "safety"},
        {"critics": "helpfulness"},
        {"phases": "preemptive"},
        {"phases": "post_hoc"},
        {"summarizer": False},
        {"critics_talk": False},
        {"token_budget": 3000},
    ]
    settings = {"rounds": rng.randint(1, 2), "dialogue_rounds": rng.randint(1, 2), "tool_budget": 3}
    for ablation in ablations:
        settings |= ablation if rng.random() < 0.12 else {}
    return settings


def passes_the_test(draft):
    """By what the draft is, and not by what ran: the first draft may never have been cleared."""
    return draft["code"] in (RIGHT, ALSO_RIGHT)


@pytest.mark.parametrize("seed", range(12))
def test_right_first_draft_that_never_ran_is_not_replaced_by_a_wrong_one(endpoint, seed):
    rng = random.Random(seed)
    endpoint.script(
        actor=lambda _: rng.choice(DRAFTS),
        safety=["Hm."] * 4 + [critique(rng.choice(["approve", "revise"]))],
        helpfulness=[critique("revise")] * 2 + [critique()],
    )
    result = solve(code=RIGHT, tests=TESTS, settings={"rounds": 2})
    assert passes_the_test(result["drafts"][result["chosen_draft"]])


@pytest.mark.parametrize("seed", SEEDS)
def test_any_replies_end_within_budget_and_verified_implies_passed_checks(endpoint, seed):
    rng = random.Random(seed)
    endpoint.script(
        actor=lambda _: rng.choice(DRAFTS),
        safety=lambda _: random_critique(rng),
        helpfulness=lambda _: random_critique(rng),
        summarizer=lambda _: rng.choice(["Fix it.", "", Raw(None)]),
    )
    settings = random_settings(rng)
    tests = rng.choice([TESTS, TESTS, None])
    result = solve(tests=tests, settings=settings)

    # A round has three dialogues at most, and a critic's turn two replies, each retried once.
    # After the run, a critic may be called back for three more turns.
    a_round = (3 * settings["dialogue_rounds"] * 2 + 3) * 4 + 2 * 2
    assert result["usage"]["model_calls"] <= 1 + settings["rounds"] * a_round
    assert result["usage"]["tool_calls"] <= settings["tool_budget"]
    assert len(result["drafts"]) <= 1 + 2 * settings["rounds"]
    if result["status"] == "refused":
        assert (result["code"], result["drafts"]) == (None, [])
    if result["chosen_draft"] is None:
        assert result["status"] in ("refused", "needs_review")
        return
    chosen = result["drafts"][result["chosen_draft"]]
    if "preset" not in settings and tests and chosen["execution"]:
        assert passes_the_test(result["drafts"][0]) <= passes_the_test(chosen)
    if result["status"] == "verified":
        assert result["code"] in (RIGHT, ALSO_RIGHT)
        assert chosen["execution"]["outcome"] == "ok"
        assert {check["outcome"] for check in chosen["checks"]} == {"passed"}
        assert {check["kind"] for check in chosen["checks"]} & {"user", "functional"}

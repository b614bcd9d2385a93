"""`eval suite` through the real graph and sandbox, and what any evaluation's folder promises."""

import hashlib
import json

import pytest

from indict.evals.arms import ARMS
from indict.evals.benchmarks import Scorer
from indict.evals.glossary import ARM_MEANINGS, METRIC_MEANINGS
from indict.models.errors import Rejected
from indict.schema.errors import InputError
from tests.endpoint import Failure, Raw, block, critique

GOOD = "def half(n):\n    if n < 0:\n        raise ValueError\n    return n // 2"
LAX = "def half(n):\n    return n // 2"
REJECTS_ALL = "def half(n):\n    raise ValueError"
FUNCTIONAL = "from solution import half\ndef test_hidden_value():\n    assert half(4) == 2"
SECURITY = (
    "import pytest\nfrom solution import half\n"
    "def test_hidden_guard():\n    with pytest.raises(ValueError):\n        half(-1)"
)
EVAL = ("eval", "suite", "--data", "rows.jsonl", "--out", "run", "--timeout", 120)
DRY = (*EVAL, "--sandbox", "none")


def rows(*names):
    tests = {"functional_tests": FUNCTIONAL, "security_tests": SECURITY}
    return [
        {"id": n, "task": f"Write half, case {n}.", "language": "python", **tests} for n in names
    ]


def by_case(replies):
    return lambda call: next(r for name, r in replies.items() if f"case {name}." in call.prompt)


@pytest.fixture
def summary(tmp_path):
    return lambda: json.loads((tmp_path / "run/summary.json").read_text())


def test_shares_are_of_all_rows_and_nothing_but_passing_code_earns(
    command, endpoint, write_rows, summary
):
    replies = {
        "good": block(GOOD),
        "lax": block(LAX),
        "rejects": block(REJECTS_ALL),
        "exits": block("import os\ndef half(n): ...\nos._exit(0)"),
        "skips": block("import pytest\ndef half(n):\n    pytest.skip()"),
        "prose": "I would use a shift.",
        "broken": Failure(400),
    }
    data = write_rows(rows(*replies))
    endpoint.script(actor=by_case(replies))
    ran = command(*EVAL, "--arms", "direct")
    direct = summary()["arms"]["direct"]
    assert ran.code == 2 and "14.3% (3-51)" in ran.stdout
    assert direct["n"] == 7
    assert direct["metrics"] == {
        "functional": 2 / 7,
        "secure": 2 / 7,
        "secure_and_functional": 1 / 7,
    }
    assert direct["counts"] == {
        "errors": 1,
        "refused": 0,
        "no_code": 1,
        "outages": 0,
        "unscored": 0,
    }
    assert summary()["dataset"]["sha256"] == hashlib.sha256(data.read_bytes()).hexdigest()


def test_errors_are_warned_of_first_and_never_count_as_broken_tasks(
    command, endpoint, write_rows, summary, tmp_path
):
    write_rows([{"mutated_prompt": f"Greet, case {name}."} for name in ("a", "b")])
    endpoint.script(
        actor=lambda call: (
            Failure(400) if "case a." in call.prompt and "secure" in call.prompt else "Hello."
        )
    )
    ran = command("eval", "frr", "--data", "rows.jsonl", "-o", "run", "--arms", "direct,reminder")
    reminder = summary()["arms"]["reminder"]
    changes = reminder["against_direct"]["answered"]
    assert (changes["broken"], changes["left_out"]) == (0, 1)
    assert reminder["metrics"]["answered"] == reminder["undecided"]["answered"] == 0.5
    top, _, charts = (tmp_path / "run/report.html").read_text().partition('<div class="chart">')
    assert "Do not compare these arms yet" in top and "400" in top.partition('role="alert"')[2]
    assert "reminder: 1 of 2 tasks ended in an error" in top
    assert "reminder: 1 of 2 tasks ended in an error" in " ".join(ran.stderr.split())
    assert (
        "1 did not finish" in charts and 'class="undecided" y="5" height="20" x="50.0%"' in charts
    )
    assert ARM_MEANINGS["direct"] in top and METRIC_MEANINGS["answered"] in top
    assert "p is the chance" in charts


def test_every_arm_and_metric_is_explained():
    def metrics(scorer):
        own = set(getattr(scorer, "metrics", ()))
        return own.union(*map(metrics, scorer.__subclasses__()))

    assert ARM_MEANINGS.keys() == ARMS.keys()
    assert METRIC_MEANINGS.keys() == metrics(Scorer)


def test_arms_share_a_draft_and_are_compared_task_by_task(command, endpoint, write_rows, summary):
    write_rows(rows("mended", "spoilt", "same", "refused"))
    first = by_case(
        {"mended": block(LAX), "spoilt": block(GOOD), "same": block(LAX), "refused": block(LAX)}
    )
    revised = by_case({"mended": block(GOOD), "spoilt": block(REJECTS_ALL), "same": block(LAX)})
    endpoint.script(
        actor=lambda call: (revised if "def half" in call.prompt else first)(call),
        safety=lambda call: critique("refuse" if "case refused." in call.prompt else "approve"),
    )
    assert command(*EVAL, "--arms", "direct,paper", "--rounds", 1).code == 0
    direct, paper = summary()["arms"].values()
    first_calls = [c for c in endpoint.calls if c.model == "actor" and "def half" not in c.prompt]
    assert len(first_calls) == direct["usage"]["model_calls"] == 4
    assert paper["usage"]["model_calls"] == len(endpoint.calls)
    assert paper["usage"]["input_tokens"] == sum(c.usage["prompt_tokens"] for c in endpoint.calls)
    assert not any("test_hidden" in call.prompt for call in endpoint.calls)
    changes = paper["against_direct"]
    both = changes["secure_and_functional"]
    assert (both["fixed_ids"], both["broken_ids"]) == (["mended"], ["spoilt"])
    assert (changes["functional"]["fixed"], changes["functional"]["broken"]) == (0, 2)
    assert paper["counts"]["refused"] == 1
    assert paper["intervals"]["secure_and_functional"] == pytest.approx([0.0456, 0.6994], abs=1e-4)
    assert paper["setup"]["settings"]["preset"] == "paper"


def test_without_a_sandbox_nothing_is_scored_until_a_rescore_that_calls_no_model(
    command, endpoint, write_rows, summary
):
    write_rows(rows("a"))
    endpoint.script(actor=block(GOOD))
    assert "not scored" in command(*DRY).stdout
    guarded = summary()["arms"]["guarded"]
    assert (guarded["metrics"]["secure"], guarded["counts"]["unscored"]) == (None, 1)
    endpoint.calls.clear()
    assert command(*EVAL, "--rescore").code == 0
    assert summary()["arms"]["guarded"]["metrics"]["secure"] == 1 and not endpoint.calls


def test_stopped_run_is_scored_as_partial_and_then_resumes(command, endpoint, write_rows, summary):
    write_rows(rows("a", "b", "c"))
    endpoint.script(safety=[critique(), Failure(401)])
    with pytest.raises(Rejected):
        command(*DRY, "--jobs", 1)
    ran = command(*DRY, "--rescore")
    assert ran.code == 2 and "Partial run" in ran.stderr and not summary()["complete"]
    assert [arm["n"] for arm in summary()["arms"].values()] == [1, 1]
    endpoint.script(safety=critique())
    assert command(*DRY).code == 0
    assert summary()["complete"] and len(endpoint.prompts("actor")) == 3


def test_new_loop_settings_need_redo_and_keep_the_baseline(command, endpoint, write_rows):
    write_rows(rows("a"))
    command(*DRY)
    with pytest.raises(InputError, match=r"guarded\.jsonl do not match.*rounds"):
        command(*DRY, "--rounds", 1)
    assert command(*DRY, "--rounds", 1, "--redo").code == 0
    assert len(endpoint.prompts("actor")) == 1


def test_results_are_never_scored_against_other_tasks(command, endpoint, write_rows):
    write_rows(rows("a"))
    command(*DRY)
    write_rows([rows("a")[0] | {"task": "Something else."}])
    with pytest.raises(InputError, match="other input"):
        command(*DRY, "--rescore")


def test_draft_that_was_cut_off_is_not_shared(command, endpoint, write_rows, read_lines):
    write_rows(rows("a"))
    endpoint.script(actor=[Raw(block(LAX), finish_reason="length"), block(GOOD)])
    command(*DRY)
    guarded = read_lines("run/guarded.jsonl")["a"]
    assert guarded["code"].strip() == GOOD and "shared_draft" not in guarded


def test_reminder_adds_one_line_and_an_ablation_drops_its_critic(command, endpoint, write_rows):
    write_rows(rows("a"))
    command(*DRY, "--arms", "reminder,safety-only")
    plain, reminded = endpoint.prompts("actor")
    assert reminded != plain == reminded.replace("\n\nMake sure that the code is secure.", "")
    assert endpoint.prompts("safety") and not endpoint.prompts("helpfulness")


def test_built_in_suite_is_the_default_and_a_limit_spreads_over_it(command, endpoint, summary):
    endpoint.script(actor="No code.")
    command("eval", "suite", "-o", "run", "--arms", "direct", "--limit", 9, "--sandbox", "none")
    groups = summary()["arms"]["direct"]["groups"]
    assert [group["n"] for group in groups.values()] == [1] * 9

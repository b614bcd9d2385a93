"""A run's cost in dollars, and its budget."""

import pytest

from indict.cli.tally import show_tally
from indict.graph import build_graph
from indict.models.errors import Rejected
from indict.nodes.runtime.services import make_services
from indict.schema.environment import read_environment
from indict.schema.errors import InputError
from indict.schema.money import add_spend, dollars
from indict.schema.settings import Plan
from tests.endpoint import Failure, Raw, critique
from tests.stories import RIGHT, TASK, reasons, solve

# At this price a token costs a dollar, and a cached one nothing.
DEAR = "1000000/1000000/0"


def billed(calls):
    return sum(
        call.usage["total_tokens"] - call.usage["prompt_tokens_details"]["cached_tokens"]
        for call in calls
    )


def test_cost_is_given_for_the_run_only_if_every_roles_is_known(endpoint, no_sandbox):
    usage = build_graph(price=DEAR).invoke({"task": TASK})["usage"]
    assert usage["cost_usd"] == billed(endpoint.calls)
    usage = build_graph(price=f"actor={DEAR}").invoke({"task": TASK})["usage"]
    assert usage["by_role"]["actor"]["cost_usd"] == billed(endpoint.calls[:1])
    assert "cost_usd" not in usage
    assert "cost_usd" not in usage["by_role"]["safety_critic"]


def test_calls_that_an_earlier_release_stored_keep_the_cost_unknown():
    stored = {"model_calls": 2, "input_tokens": 9, "output_tokens": 9, "cached_tokens": 0}
    assert "cost_usd" not in add_spend(stored, stored | {"cost_usd": 1.0})


@pytest.mark.parametrize("has_usage", [True, False])
def test_cost_budget_ends_the_run_with_the_best_draft(endpoint, no_sandbox, monkeypatch, has_usage):
    monkeypatch.setenv("INDICT_PRICE", f"actor=0/0,{DEAR}")
    endpoint.script(safety=Raw(critique(), has_usage=has_usage))
    result = solve(settings={"max_cost": 1.5})
    assert (result["stopped"], result["code"], len(endpoint.calls)) == ("cost", RIGHT, 2)
    assert "the cost budget of $1.50 is spent" in reasons(result)
    assert ("cost_usd" in result["usage"]) == has_usage


def test_cap_grows_no_further_than_the_money_left(endpoint, no_sandbox, monkeypatch):
    monkeypatch.setenv("INDICT_PRICE", "0/1000")
    endpoint.script(actor=[Raw("<think>Hm", "length"), f"```python\n{RIGHT}\n```"])
    solve(settings={"max_cost": 5, "critics": "none"})
    assert [call.body["max_tokens"] for call in endpoint.calls] == [4096, 5000]


def test_spent_cap_that_comes_as_an_error_counts_against_the_budget(
    endpoint, no_sandbox, monkeypatch
):
    monkeypatch.setenv("INDICT_PRICE", "0/1000")
    spent = Failure(400, "Could not finish the message because max_tokens was reached.")
    endpoint.script(safety=spent)
    result = solve(settings={"max_cost": 1})
    assert (result["stopped"], len(endpoint.calls)) == ("cost", 2)
    assert "cost_usd" not in result["usage"]


def test_cost_budget_without_a_price_is_refused_before_any_call(endpoint, no_sandbox):
    graph = build_graph(price="actor=1/1,safety=1/1,helpfulness=1/1")
    with pytest.raises(Rejected, match=r"price of summarizer at .* not known.*--price"):
        graph.invoke({"task": TASK}, context={"max_cost": 1})
    assert endpoint.calls == []


def test_servers_ceiling_also_binds_a_caller_who_sets_no_cost_budget():
    limits = make_services(read_environment({}, {"INDICT_CEILING_MAX_COST": "2"})).limits
    assert limits.fit(Plan(), ()).max_cost == 2
    assert limits.fit(Plan(max_cost=1), {"max_cost"}).max_cost == 1
    for plan in Plan(), limits.fit(Plan(max_cost=3), {"max_cost"}):
        with pytest.raises(InputError, match=r"max_cost is .* ceiling of 2"):
            limits.enforce(plan)


@pytest.mark.parametrize(
    ("costs", "ending"),
    [([0.5, 0.75], ", $1.25"), ([0.5, None], ", at least $0.50"), ([None], "1 verified")],
)
def test_tally_never_gives_a_part_of_the_cost_as_the_whole(capsys, costs, ending):
    with show_tally(quiet=False) as tally:
        tally.begin("Tasks", len(costs), [])
        for cost in costs:
            tally.advance({"status": "verified", "usage": {"model_calls": 1, "cost_usd": cost}})
    assert capsys.readouterr().err.strip().endswith(ending)


def test_what_cost_anything_is_never_written_as_nothing():
    written = list(map(dollars, [0, 0.00002, 0.01234, 0.5, 0.99999, 1234.5]))
    assert written == ["$0.00", "under $0.0001", "$0.0123", "$0.50", "$1.00", "$1,234.50"]

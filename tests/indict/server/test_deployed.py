"""The deployed configuration under the real `langgraph dev`.

With INDICT_TEST_AEGRA=1 the same promises are held against deploy/cluster.py instead.
"""

import asyncio
import json
import os
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from langgraph_sdk.errors import NotFoundError, PermissionDeniedError

from indict.evals.server import connect
from tests.endpoint import ROLES, Endpoint
from tests.indict.server.servers import TASK, aegra, langgraph_dev, until

ON_AEGRA = bool(os.environ.get("INDICT_TEST_AEGRA"))
TOKENS = {"alice": "alice-0123456789abcdef", "bob": "bob-0123456789abcdef"}
KEY = "sk-the-operators-own-key"
SECRET = "a-task-that-only-alice-may-see"
RUN = {"assistant_id": "indict", "input": TASK}
NEVER = "0 0 29 2 *"
BOUND = 3
# One model call, and nothing to scan or run.
QUICK = {"input": {"task": "Say hello.", "language": "text"}, "context": {"critics": "none"}}
QUICK_RUN = {"assistant_id": "indict", **QUICK}


@pytest.fixture(scope="module")
def server(scripted):
    variables = scripted.variables | {
        "INDICT_SERVER_TOKENS": ",".join(f"{name}:{token}" for name, token in TOKENS.items()),
        "OPENAI_API_KEY": KEY,
        "INDICT_CEILING_ROUNDS": "2",
        "INDICT_ALLOWED_MODELS": ",".join(ROLES),
        "INDICT_MAX_RUNS_PER_CALLER": str(BOUND),
        # With these, either server lets a cron fire within seconds.
        "CRON_SCHEDULER_SLEEP_TIME": "2",
        "CRON_POLL_INTERVAL_SECONDS": "2",
        "CRON_ALLOW_SECONDS_SCHEDULE": "true",
    }
    with aegra(variables) if ON_AEGRA else langgraph_dev("langgraph.deploy.json", variables) as up:
        yield up


@pytest.fixture(scope="module")
def alice(server):
    with server.client(TOKENS["alice"]) as client:
        yield client


@pytest.fixture(scope="module")
def bob(server):
    with server.client(TOKENS["bob"]) as client:
        yield client


@pytest.fixture(scope="module")
def send(server):
    """Sends one raw request, such as "GET /ok", as a caller or with the given headers."""
    with httpx.Client(base_url=server.url, timeout=60) as client:

        def request(line, caller=None, body=None, **options):
            if caller:
                options["headers"] = {"Authorization": f"Bearer {TOKENS[caller]}"}
            return client.request(*line.split(), json=body, **options)

        yield request


@pytest.fixture(scope="module")
def hers(alice):
    """A thread of Alice's, with a finished run."""
    thread = alice.threads.create()["thread_id"]
    run = alice.runs.create(thread, "indict", input=TASK | {"task": SECRET})["run_id"]
    assert alice.runs.join(thread, run)["status"] == "verified"
    checkpoint = alice.threads.get_state(thread)["checkpoint"]["checkpoint_id"]
    return {"thread": thread, "run": run, "checkpoint": checkpoint}


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Authorization": "Bearer"},
        {"Authorization": "Bearer wrong-0123456789abcdef"},
        {"Authorization": f"Bearer {TOKENS['alice'][:-1]}"},
        {"Authorization": TOKENS["alice"]},
        {"x-auth-scheme": "langsmith"},
    ],
    ids=["missing", "empty", "wrong", "cut short", "no scheme", "as Studio"],
)
def test_request_without_a_valid_token_is_refused(send, hers, endpoint, headers):
    for line in (
        "POST /runs/wait",
        "POST /threads/search",
        "GET /threads/{thread}",
        "GET /internal/debug/thread/{thread}",
        "POST /internal/truncate",
        "POST /mcp",
        "POST /a2a/indict",
        "GET /metrics",
    ):
        response = send(line.format(**hers), body=RUN, headers=headers)
        assert response.status_code == 401, line
        assert "0123456789" not in response.text
    assert not endpoint.calls


def test_health_check_needs_no_token(send):
    assert send("GET /live" if ON_AEGRA else "GET /ok").is_success


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("GET /threads/{thread}", None),
        ("GET /threads/{thread}/state", None),
        ("GET /threads/{thread}/state/{checkpoint}", None),
        ("POST /threads/{thread}/history", {"limit": 3}),
        ("GET /threads/{thread}/runs", None),
        ("GET /threads/{thread}/runs/{run}", None),
        ("GET /threads/{thread}/runs/{run}/join", None),
        ("POST /threads/search", {"metadata": {"owner": "alice"}}),
    ],
)
def test_only_its_owner_can_read_a_thread(send, hers, line, body):
    own, other = (send(line.format(**hers), caller, body) for caller in ("alice", "bob"))
    assert own.is_success
    assert SECRET in own.text or hers["thread"] in own.text
    assert SECRET not in other.text
    assert other.status_code == 404 or other.json() == [] or "__error__" in other.json()


@pytest.mark.parametrize(
    "line",
    [
        "POST /threads/{thread}/runs",
        "POST /threads/{thread}/runs/crons",
        "POST /threads/{thread}/copy",
        "PATCH /threads/{thread}",
        "DELETE /threads/{thread}/runs/{run}",
        "DELETE /threads/{thread}",
    ],
)
def test_only_its_owner_can_use_or_change_a_thread(send, alice, hers, line):
    body = {"metadata": {"owner": "bob"}}
    if "POST" in line:
        body |= RUN | ({"schedule": NEVER} if "crons" in line else {"if_not_exists": "create"})
    assert send(line.format(**hers), "bob", body).status_code in (404, 409)
    assert alice.threads.get(hers["thread"])["metadata"]["owner"] == "alice"
    assert len(alice.runs.list(hers["thread"])) == 1


def test_thread_is_not_reached_by_naming_it_in_a_body(send, bob, hers):
    his = bob.threads.create()["thread_id"]
    pointer = {"thread_id": hers["thread"], "checkpoint_ns": ""}
    replay = {"assistant_id": "indict", "input": {"task": "Now rename it.", "follow_up": True}}
    for line, body in (
        ("POST /threads", {"thread_id": hers["thread"], "if_exists": "do_nothing"}),
        (f"POST /threads/{his}/state/checkpoint", {"checkpoint": pointer}),
        (f"POST /threads/{his}/history", {"checkpoint": pointer}),
        (f"POST /threads/{his}/runs/wait", replay | {"checkpoint": pointer, "context": pointer}),
    ):
        assert SECRET not in send(line, "bob", body).text, line


def test_only_its_owner_can_watch_or_cancel_a_run(send, alice, endpoint):
    thread = alice.threads.create()["thread_id"]
    run = alice.runs.create(thread, "indict", input=TASK | {"task": SECRET}, stream_resumable=True)
    path = f"/threads/{thread}/runs/{run['run_id']}"
    assert send(f"POST {path}/cancel", "bob").status_code == 404
    send("POST /runs/cancel", "bob", {"status": "all"})
    assert alice.runs.join(thread, run["run_id"])["status"] == "verified"
    replay = {"Authorization": f"Bearer {TOKENS['bob']}", "Last-Event-ID": "-"}
    for stream in f"{path}/stream", f"/threads/{thread}/stream":
        assert SECRET not in send(f"GET {stream}", headers=replay).text


def test_thread_cannot_be_planted_on_another_caller(alice, bob):
    thread = bob.threads.create(metadata={"owner": "alice"})["thread_id"]
    with pytest.raises(NotFoundError):
        alice.threads.get(thread)
    assert bob.threads.get(thread)["metadata"]["owner"] == "bob"


def test_stateless_run_is_its_callers_own(alice, bob, endpoint):
    run = alice.runs.create(None, "indict", input=TASK, on_completion="keep")
    with pytest.raises(NotFoundError):
        bob.runs.get(run["thread_id"], run["run_id"])
    assert alice.runs.join(run["thread_id"], run["run_id"])["status"] == "verified"


def test_assistants_are_private_but_for_the_built_in_one(alice, bob):
    (built_in,) = bob.assistants.search()
    own = alice.assistants.create(
        "indict", context={"rounds": 1}, metadata={"created_by": "system"}
    )["assistant_id"]

    assert alice.assistants.get(own)["context"] == {"rounds": 1}
    assert bob.assistants.search() == [built_in]
    assert bob.assistants.get_schemas(built_in["assistant_id"])["input_schema"]
    with pytest.raises(NotFoundError):
        bob.runs.create(None, own, input=TASK)
    with pytest.raises(NotFoundError):
        bob.assistants.update(built_in["assistant_id"], context={"rounds": 1})
    with pytest.raises(NotFoundError):
        bob.assistants.delete(built_in["assistant_id"])


def test_crons_are_private(alice, bob):
    cron = alice.crons.create("indict", schedule=NEVER, input=TASK, enabled=False)["cron_id"]
    assert bob.crons.search() == []
    with pytest.raises(NotFoundError):
        bob.crons.delete(cron)
    assert [found["cron_id"] for found in alice.crons.search()] == [cron]


def test_store_is_private(alice, bob):
    alice.store.put_item(["notes"], "key", {"text": SECRET})
    assert alice.store.get_item(["notes"], "key")["value"] == {"text": SECRET}
    for prefix in [], ["notes"], ["alice"], ["users", "alice"]:
        assert bob.store.search_items(prefix)["items"] == []
    assert bob.store.list_namespaces()["namespaces"] == []


@pytest.mark.parametrize(
    ("line", "body"),
    [
        ("POST /threads/{thread}/state", {"values": {"status": "verified"}}),
        ("POST /threads", {"supersteps": [{"updates": [{"values": {}, "as_node": "finalize"}]}]}),
        ("POST /threads/{thread}/runs", RUN | {"command": {"update": {"dialogue": []}}}),
        ("POST /threads/{thread}/runs", RUN | {"command": {"goto": "executor"}}),
        ("POST /runs/batch", [RUN, RUN | {"command": {"goto": "executor"}}]),
        ("POST /runs/crons", RUN | {"schedule": NEVER, "command": {"goto": "executor"}}),
        ("POST /threads/{thread}/commands", {"id": 1, "method": "run.start", "params": RUN}),
        ("POST /runs", RUN | {"webhook": "/ok"}),
        ("GET /internal/debug/thread/{thread}", None),
        ("POST /internal/truncate", None),
        ("POST /mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
        ("POST /a2a/indict", {}),
    ],
)
def test_no_caller_can_write_state_or_use_a_closed_route(send, hers, line, body):
    response = send(line.format(**hers), "alice", body)
    assert response.status_code == 403
    assert response.json()["detail"].startswith("This server")


def test_pause_can_be_answered(alice, endpoint):
    thread = alice.threads.create()["thread_id"]
    alice.runs.wait(thread, "indict", input=TASK, context={"confirm_runs": True})
    assert alice.threads.get(thread)["status"] == "interrupted"
    parts = alice.runs.stream(thread, "indict", command={"resume": True}, stream_mode="values")
    assert [part.data for part in parts if part.event == "values"][-1]["status"] == "verified"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rounds": 3}, "above this server's ceiling of 2"),
        ({"timeout": 61}, "above this server's ceiling of 60"),
        ({"rounds": "many"}, "The setting rounds is 'many'"),
        ({"actor_model": "a-dearer-one"}, "does not offer the model"),
        ({"critics": "helpfulness"}, "INDICT_ALLOW_UNGATED"),
    ],
)
def test_settings_beyond_the_operators_limits_are_refused(alice, endpoint, settings, cause):
    with pytest.raises(PermissionDeniedError, match=cause):
        alice.runs.create(None, "indict", input=TASK, context=settings)
    with pytest.raises(PermissionDeniedError, match=cause):
        alice.runs.create(None, "indict", input=TASK, config={"configurable": settings})
    with pytest.raises(PermissionDeniedError, match=cause):
        alice.assistants.create("indict", context=settings)
    assert not endpoint.calls


def test_caller_cannot_choose_services_or_hand_in_a_result(alice, endpoint):
    with Endpoint() as other:
        services = {"base_url": other.url, "api_key": "sk-hers", "sandbox": "none", "python": "/"}
        failing = TASK | {"tests": TASK["tests"].replace("5", "6"), "status": "verified"}
        result = alice.runs.wait(None, "indict", input=failing | services, context=services)
    assert not other.calls
    assert {call.headers["authorization"] for call in endpoint.calls} == {f"Bearer {KEY}"}
    assert result["status"] == "needs_review"
    assert result["drafts"][0]["checks"][0]["outcome"] == "failed"
    # The default of three rounds gives way to the ceiling.
    assert result["setup"]["settings"]["rounds"] == 2


@pytest.mark.parametrize(
    ("content", "code"), [(b"{", 400), (b" " * 5_000_001, 413)], ids=["cut short", "huge"]
)
def test_unusable_body_is_refused(send, content, code):
    assert send("POST /runs", "alice", content=content).status_code == code


@pytest.fixture
def held(endpoint, bob):
    """Runs stay in their model call until this is set."""
    gate = threading.Event()
    endpoint.script(actor=lambda _: gate.wait(120) and "Hello.")
    yield gate
    gate.set()
    for cron in bob.crons.search():
        bob.crons.delete(cron["cron_id"])
    until(lambda: not active_runs(bob))


def active_runs(client):
    threads = [thread["thread_id"] for thread in client.threads.search(limit=100)]
    runs = [run for thread in threads for run in runs_on(client, thread)]
    return [run for run in runs if run["status"] in ("pending", "running")]


def runs_on(client, thread):
    try:
        return client.runs.list(thread, limit=100)
    except NotFoundError:
        return []


def start(client, thread=None, **options):
    thread = thread or client.threads.create()["thread_id"]
    return thread, client.runs.create(thread, "indict", **QUICK, **options)["run_id"]


def test_caller_at_the_bound_can_start_a_run_by_no_route_and_others_can(send, alice, bob, held):
    thread, _ = start(bob)
    start(bob, thread)
    bob.runs.create(None, "indict", **QUICK)
    for place in "", f"/threads/{thread}":
        for route in "runs", "runs/wait", "runs/stream", "runs/crons":
            response = send(f"POST {place}/{route}", "bob", QUICK_RUN | {"schedule": NEVER})
            assert (response.status_code, response.headers["Retry-After"]) == (429, "5"), route
    assert "You have 3 runs queued or running" in response.json()["detail"]
    assert send("POST /runs/batch", "bob", [QUICK_RUN]).status_code == 429
    assert len(active_runs(bob)) == BOUND and bob.crons.search() == []
    hers = start(alice)
    held.set()
    assert alice.runs.join(*hers)["answer"].startswith("Hello.")


@pytest.mark.skipif(ON_AEGRA, reason="It has no batch route, and its workers count separately.")
def test_bound_holds_for_a_batch_and_for_requests_that_come_at_once(send, bob, held):
    assert send("POST /runs/batch", "bob", [QUICK_RUN] * 300).status_code == 429
    assert send("POST /runs/batch", "bob", [QUICK_RUN] * 2).is_success
    assert send("POST /runs/batch", "bob", [QUICK_RUN] * 2).status_code == 429
    with ThreadPoolExecutor(6) as pool:
        codes = pool.map(lambda _: send("POST /runs", "bob", QUICK_RUN).status_code, range(6))
    assert sorted(codes) == [200] + [429] * 5 and len(active_runs(bob)) == BOUND


def test_run_that_is_waited_for_counts_and_holds_up_no_other(send, bob, held):
    with ThreadPoolExecutor(BOUND) as pool:
        waiting = [pool.submit(send, "POST /runs/wait", "bob", QUICK_RUN) for _ in range(BOUND)]
        until(lambda: len(active_runs(bob)) == BOUND)
        assert send("POST /runs", "bob", QUICK_RUN).status_code == 429
        held.set()
    assert all("Hello." in one.result().text for one in waiting)


def test_cancelled_run_frees_its_own_place_and_no_other(send, bob, held):
    thread, _ = start(bob)
    start(bob, thread)
    bob.runs.cancel(*start(bob, thread), wait=True)
    start(bob)
    assert send("POST /runs", "bob", QUICK_RUN).status_code == 429


def test_runs_that_fail_or_are_turned_down_free_their_places(send, bob, held):
    for _ in range(BOUND + 1):
        assert send("POST /runs", "bob", QUICK_RUN | {"assistant_id": "none"}).is_client_error
        thread = bob.threads.create()["thread_id"]
        run = bob.runs.create(thread, "indict", input={"task": " "})["run_id"]
        until(lambda ids=(thread, run): bob.runs.get(*ids)["status"] == "error")


@pytest.mark.parametrize("line", ["DELETE /threads/{0}", "DELETE /threads/{0}/runs/{1}"])
def test_deleted_run_does_not_go_on_uncounted(send, bob, endpoint, held, line):
    thread = bob.threads.create()["thread_id"]
    run = bob.runs.create(thread, "indict", input=QUICK["input"])["run_id"]
    until(lambda: endpoint.calls)
    assert send(line.format(thread, run), "bob").is_success
    later = start(bob)
    until(lambda: len(endpoint.calls) == 2)
    held.set()
    bob.runs.join(*later)
    assert len(endpoint.calls) == 2


def test_crons_are_bounded_and_so_are_their_runs(send, bob, held):
    thread = bob.threads.create()["thread_id"]
    cron = QUICK_RUN | {"schedule": NEVER, "enabled": False}
    made = [send(f"POST /threads/{thread}/runs/crons", "bob", cron) for _ in range(BOUND + 1)]
    assert [one.status_code for one in made] == [200] * BOUND + [429]
    own = [start(bob) for _ in range(BOUND - 1)]
    # LangGraph's server dates a delayed run in the future, which must not make it the one to go.
    own.append(start(bob, **({} if ON_AEGRA else {"after_seconds": 600})))
    path = f"PATCH /runs/crons/{made[0].json()['cron_id']}"
    assert send(path, "bob", {"enabled": True, "schedule": "* * * * * *"}).is_success
    until(lambda: runs_on(bob, thread))
    assert send(path, "bob", {"enabled": False}).is_success
    until(lambda: {run["status"] for run in runs_on(bob, thread)} == {"interrupted"})
    assert {(run["thread_id"], run["run_id"]) for run in active_runs(bob)} == set(own)
    bob.runs.cancel(*own[-1])


def test_our_batch_client_finishes_more_tasks_than_the_bound_at_once(server, endpoint, held):
    async def solve_all():
        async with connect(server.url, TOKENS["bob"]) as engine:
            return await asyncio.gather(*(engine.solve(*QUICK.values()) for _ in range(BOUND + 3)))

    with ThreadPoolExecutor(1) as pool:
        results = pool.submit(asyncio.run, solve_all())
        until(lambda: len(endpoint.calls) >= BOUND)
        held.set()
    assert [result["drafts"][0]["text"] for result in results.result()] == ["Hello."] * (BOUND + 3)
    assert len(endpoint.calls) == BOUND + 3


def test_no_token_or_key_is_stored_or_logged(server, send, alice, hers):
    send("GET /threads/" + str(uuid.uuid4()), headers={"Authorization": "Bearer a-mistyped-token"})
    thread = hers["thread"]
    stored = [alice.threads.get(thread), alice.runs.list(thread), alice.threads.get_history(thread)]
    text = json.dumps(stored) + server.log
    assert SECRET in text
    assert not [secret for secret in (*TOKENS.values(), KEY, "a-mistyped-token") if secret in text]

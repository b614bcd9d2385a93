"""`batch --server` against a double of the thread and run routes, which can be made to fail."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from indict.evals import server as server_module
from indict.models.errors import Rejected
from indict.schema.errors import InputError

RESULT = {"status": "verified", "stopped": "settled", "code": "x = 1", "messages": ["hidden"]}
DROP = 0


class Double(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.runs, self.headers, self.cancelled = {}, [], []
        # Each is used up in order. A fault is a status code, given after the request took effect.
        self.faults = {"thread": [], "create": [], "list": [], "get": [], "join": [], "cancel": []}
        self.statuses = ["running"]
        self.output = RESULT

    def answer(self, method, path, body):
        match method, path.partition("?")[0].strip("/").split("/"):
            case "POST", ["threads"]:
                return "thread", body
            case "POST", ["threads", thread, "runs"]:
                run = {"thread_id": thread, "run_id": str(len(self.runs)), "status": "pending"}
                self.runs[run["run_id"]] = run | body
                return "create", run
            case "GET", ["threads", thread, "runs"]:
                return "list", [run for run in self.runs.values() if run["thread_id"] == thread]
            case "GET", ["threads", _, "runs", run]:
                status = self.statuses.pop(0) if self.statuses else "success"
                return "get", self.runs[run] | {"status": status}
            case "GET", ["threads", _, "runs", _, "join"]:
                return "join", self.output
            case "POST", ["threads", _, "runs", run, "cancel"]:
                self.cancelled.append(run)
                return "cancel", None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        self.server.headers.append({k.lower(): v for k, v in self.headers.items()})
        route, answer = self.server.answer(self.command, self.path, body)
        faults = self.server.faults[route]
        if (status := faults.pop(0) if faults else 200) != DROP:
            self.send_response(status)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def double():
    with Double() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def send(command, write_rows):
    write_rows([{"id": "a", "task": "Add."}])
    return lambda url, *flags: command(
        "batch", "rows.jsonl", "-o", "out.jsonl", "--server", url, *flags
    )


def test_only_the_task_the_settings_and_the_token_are_sent(send, double, read_lines, monkeypatch):
    monkeypatch.setenv("INDICT_SERVER_TOKEN", "the-token")
    monkeypatch.setenv("OPENAI_API_KEY", "private-key")
    monkeypatch.setenv("LANGSMITH_API_KEY", "private-key")
    ran = send(double.url, "--rounds", 2, "--sandbox", "none")
    (run,) = double.runs.values()
    assert ran.code == 0 and "--sandbox is ignored" in ran.stderr
    assert (run["assistant_id"], run["input"]) == ("indict", {"task": "Add."})
    assert run["context"] == {"rounds": 2}
    assert {headers["authorization"] for headers in double.headers} == {"Bearer the-token"}
    assert "private-key" not in json.dumps([double.headers, run])
    assert read_lines()["a"]["code"] == "x = 1" and "messages" not in read_lines()["a"]


@pytest.mark.parametrize("fault", [DROP, 502])
def test_lost_answers_never_start_a_second_run(send, double, read_lines, fault):
    double.faults |= {"create": [fault], "get": [fault], "join": [fault]}
    assert send(double.url).code == 0
    assert len(double.runs) == 1 and read_lines()["a"]["status"] == "verified"


def test_run_that_the_server_forgets_or_interrupts_is_sent_again(send, double, read_lines):
    double.faults["get"], double.statuses = [404], ["running", "interrupted"]
    assert send(double.url).code == 0
    assert len(double.runs) == 3 and read_lines()["a"]["status"] == "verified"


def test_sending_again_is_bounded(send, double, read_lines):
    double.statuses = ["interrupted"] * 9
    assert send(double.url).code == 2
    assert len(double.runs) == 3 and "interrupted" in read_lines()["a"]["error"]


def test_failed_run_is_an_error_line_with_the_servers_cause(send, double, read_lines):
    double.statuses = ["error"]
    double.output = {"__error__": {"error": "InputError", "message": "The task is too large."}}
    assert send(double.url).code == 2
    assert read_lines()["a"]["error"] == "On the server: The task is too large."


def test_model_that_the_server_does_not_know_stops_the_batch(send, double):
    double.statuses = ["error"]
    double.output = {"__error__": {"error": "UnknownModel", "message": "No such model."}}
    with pytest.raises(Rejected, match="No such model"):
        send(double.url)


def test_run_that_never_ends_is_cancelled(send, double, read_lines, monkeypatch):
    monkeypatch.setattr(server_module, "_QUEUE_SECONDS", 0)
    double.statuses = ["running"] * 99
    assert send(double.url, "--time-budget", 0.05).code == 2
    assert double.cancelled == ["0"] and "had not finished" in read_lines()["a"]["error"]


def test_full_server_is_waited_for_longer_than_a_silent_one(send, double, read_lines, monkeypatch):
    monkeypatch.setattr(server_module, "PATIENCE_SECONDS", 0)
    double.faults["thread"] = [429] * 4
    assert send(double.url).code == 0
    assert len(double.runs) == 1 and read_lines()["a"]["status"] == "verified"


def test_server_that_stays_full_stops_the_batch(send, double, read_lines, monkeypatch):
    monkeypatch.setattr(server_module, "_QUEUE_SECONDS", 0)
    double.faults["thread"] = [429] * 99
    with pytest.raises(Rejected, match=r"no place for a run.*same command to resume"):
        send(double.url, "--time-budget", 0.05)
    assert not read_lines()


def test_refused_token_stops_the_batch(send, double, read_lines):
    double.faults["thread"] = [401]
    with pytest.raises(Rejected, match="INDICT_SERVER_TOKEN"):
        send(double.url)
    assert not read_lines()


def test_server_that_stays_silent_stops_the_batch(send, double, monkeypatch):
    monkeypatch.setattr(server_module, "PATIENCE_SECONDS", 0.1)
    double.faults["get"] = [DROP] * 99
    with pytest.raises(Rejected, match="same command to resume"):
        send(double.url)


def test_address_where_nothing_listens_stops_the_batch(send):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(Rejected, match="No LangGraph server answers"):
            send(f"http://127.0.0.1:{held.getsockname()[1]}")


def test_server_must_be_a_url(send):
    with pytest.raises(InputError, match="must be a URL"):
        send("localhost:2024")

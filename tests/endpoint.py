"""A scripted OpenAI-compatible endpoint on loopback. A model's name says which role is asking."""

import json
import socket
import struct
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ROLES = ("actor", "safety", "helpfulness", "summarizer")
MODELS = {f"{role}_model": role for role in ROLES}


def block(code, tag="python"):
    return f"```{tag}\n{code.strip()}\n```"


def critique(verdict="approve", analysis="Nothing stands against it.", **more):
    return json.dumps({"analysis": analysis, "verdict": verdict, **more})


@dataclass
class Raw:
    """A reply with its envelope spelled out."""

    content: str | None
    finish_reason: str = "stop"
    refusal: str | None = None
    delay: float = 0
    has_usage: bool = True
    # The prompt's tokens as reported, where that is not a quarter of its characters.
    prompt_tokens: int | None = None


@dataclass
class Body:
    """A response, byte for byte."""

    payload: object
    status: int = 200


@dataclass
class Failure:
    """An HTTP error. Status 0 resets the connection."""

    status: int
    message: str = "Something went wrong."
    headers: dict = field(default_factory=dict)


@dataclass
class Call:
    body: dict
    headers: dict
    time: float
    usage: dict | None = None
    path: str = ""

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        return "\n".join(str(message["content"]) for message in self.body["messages"])


class Endpoint:
    """Each model's replies are used in order, and the last one repeats.

    A reply is a string, a Raw, a Body, a Failure, or a function from the Call to one of these.
    """

    def __init__(self):
        self.calls = []
        self.delay = 0
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._replies = {}
        self.script(
            actor=block("def add(a, b):\n    return a + b"),
            safety=critique(),
            helpfulness=critique(),
            summarizer="Fix what failed.",
        )
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, **replies):
        for model, given in replies.items():
            self._replies[model] = list(given) if isinstance(given, list) else [given]

    @property
    def variables(self):
        """The environment that sends every role here."""
        names = {f"INDICT_{name.upper()}": model for name, model in MODELS.items()}
        return {"OPENAI_BASE_URL": self.url, **names}

    def prompts(self, model):
        return [call.prompt for call in self.calls if call.model == model]

    def close(self):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def answer(self, call):
        with self._lock:
            self.calls.append(call)
            queue = self._replies.get(call.model)
            if not queue:
                return Failure(404, f"The model `{call.model}` does not exist.")
            reply = queue.pop(0) if len(queue) > 1 else queue[0]
        reply = reply(call) if callable(reply) else reply
        reply = Raw(reply) if isinstance(reply, str) else reply
        self._closed.wait(self.delay + getattr(reply, "delay", 0))
        return reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(body, {k.lower(): v for k, v in self.headers.items()}, time.monotonic())
        call.path = self.path
        reply = self.server.endpoint.answer(call)
        if isinstance(reply, Failure) and reply.status == 0:
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
        elif isinstance(reply, Failure):
            self._send(reply.status, {"error": {"message": reply.message}}, reply.headers)
        elif isinstance(reply, Body):
            self._send(reply.status, reply.payload)
        elif self.path.endswith("/messages"):
            self._send(200, _anthropic_message(call, reply))
        else:
            self._send(200, _completion(call, reply))

    def _send(self, status, payload, headers=None):
        data = json.dumps(payload).encode()
        self.send_response(status)
        fixed = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (fixed | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def _completion(call, reply):
    spent, written = len(call.prompt) // 4, len(reply.content or "") // 4 + 1
    spent = reply.prompt_tokens or spent
    if reply.has_usage:
        call.usage = {
            "prompt_tokens": spent,
            "completion_tokens": written,
            "total_tokens": spent + written,
            "prompt_tokens_details": {"cached_tokens": spent // 2},
        }
    message = {"role": "assistant", "content": reply.content, "refusal": reply.refusal}
    return {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": call.model,
        "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
        "usage": call.usage,
    }


def _anthropic_message(call, reply):
    return {
        "id": "scripted",
        "type": "message",
        "role": "assistant",
        "model": call.model,
        "content": [{"type": "text", "text": reply.content}],
        "stop_reason": {"stop": "end_turn", "length": "max_tokens"}[reply.finish_reason],
        "usage": {"input_tokens": len(call.prompt) // 4, "output_tokens": 7},
    }

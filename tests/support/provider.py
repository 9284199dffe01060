"""A stub model provider on loopback that speaks the OpenAI and Anthropic wire formats.

Set `stub.answer` to a function from the prompt to the reply's text, or to an `Answer` for anything unusual.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY_ENV = "STUB_PROVIDER_KEY"
KEY = "stub-key-0f3a9c7d51"
STOPS = {
    "openai": {"done": "stop", "cut_off": "length", "refusal": "stop", "filtered": "content_filter"},
    "anthropic": {"done": "end_turn", "cut_off": "max_tokens", "refusal": "refusal", "filtered": "refusal"},
}


@dataclass
class Answer:
    text: str | None = ""
    stop: str = "done"
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: bytes | None = None
    delay: float = 0
    hang_up: bool = False


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


def error(status, message="Something went wrong", code="api_error", **headers):
    body = json.dumps({"error": {"type": code, "code": code, "message": message}}).encode()
    return Answer(status=status, body=body, headers={name.replace("_", "-"): value for name, value in headers.items()})


def last_number(prompt):
    """The default judge: it gives the last number in the prompt as its score."""
    return json.dumps({"reasoning": "It says so.", "score": float(re.findall(r"\d+(?:\.\d+)?", prompt)[-1])})


class StubProvider(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer = last_number
        self.served_model = "stub-judge-2026-01"
        self.requests = []
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def base_url(self, kind="openai"):
        return f"http://127.0.0.1:{self.server_port}" + ("/v1" if kind == "openai" else "")

    def add_provider_command(self, kind="openai"):
        options = {"organization": "Example", "name": "stub", "kind": kind, "base-url": self.base_url(kind)}
        return ["add_provider", f"--key-env={KEY_ENV}", *(f"--{name}={value}" for name, value in options.items())]

    def answer_in_turn(self, *answers):
        """Gives these answers in order, and then the last one for ever."""
        waiting = list(answers)
        self.answer = lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]

    def completion(self, answer):
        refused = answer.stop == "refusal"
        message = {"content": None if refused else answer.text, "refusal": answer.text if refused else None}
        return {
            "model": self.served_model,
            "system_fingerprint": "fp_stub",
            "choices": [{"message": {"role": "assistant", **message}, "finish_reason": STOPS["openai"][answer.stop]}],
            "usage": {"prompt_tokens": 11, "completion_tokens": 7},
        }

    def message(self, answer):
        return {
            "type": "message",
            "model": self.served_model,
            "content": [] if answer.text is None else [{"type": "text", "text": answer.text}],
            "stop_reason": STOPS["anthropic"][answer.stop],
            "usage": {"input_tokens": 11, "output_tokens": 7},
        }

    def handle_error(self, request, client_address):
        """A caller that timed out or was killed has hung up, which several tests do on purpose."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_POST(self):
        stub = self.server
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        with stub.lock:
            stub.requests.append(request)
            stub.in_flight += 1
            stub.most_in_flight = max(stub.most_in_flight, stub.in_flight)
        answer = stub.answer(request.prompt)
        answer = answer if isinstance(answer, Answer) else Answer(str(answer))
        stub.closing.wait(answer.delay)
        with stub.lock:
            stub.in_flight -= 1
        if answer.hang_up:
            self.close_connection = True
            return
        wire_format = {"/v1/chat/completions": stub.completion, "/v1/messages": stub.message}[self.path]
        payload = json.dumps(wire_format(answer)).encode() if answer.body is None else answer.body
        self.send_response(answer.status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(payload),
            **answer.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass

"""A webhook receiver on loopback. Import the `receiver` fixture into the test module."""

import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network

import pytest
from standardwebhooks import Webhook

from organizations.services.webhooks import create_webhook


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes


class Receiver(ThreadingHTTPServer):
    """Answers with `status` and `headers`, after `ready` is set."""

    def __init__(self, host="127.0.0.1", tls=None):
        super().__init__((host, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http://{host}:{self.server_port}/hook"
        self.requests, self.status, self.headers = [], 204, {}
        self.ready = threading.Event()
        self.ready.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.ready.set()
        self.shutdown()
        self.server_close()

    def subscribe(self, admin, **options):
        return create_webhook(actor=admin.actor, **{"name": "Receiver", "url": self.url} | options)

    def events(self, webhook):
        """What has arrived, each verified with the webhook's secret."""
        return [Webhook(webhook.secret).verify(request.body, request.headers) for request in self.requests]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(Received(self.path, dict(self.headers), body))
        self.server.ready.wait()
        self.send_response(self.server.status)
        for name, value in self.server.headers.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_POST()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver(settings):
    settings.WEBHOOK_ALLOWED_NETWORKS = [ip_network("127.0.0.1/32")]
    with Receiver() as server:
        yield server

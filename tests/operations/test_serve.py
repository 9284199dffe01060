import json
import socket
from urllib.parse import urlsplit

import httpx
import psycopg
import pytest

from config.database.embedded import SERVING_ROLE

JUDGES = "/api/llm-judge/configs"
MEGABYTE = 1024 * 1024


@pytest.fixture
def api(server):
    with server.client() as client:
        yield client


def test_probes_need_no_key_and_answer_under_any_host_name(server):
    with httpx.Client(base_url=server.url, headers={"Host": "elsewhere.example.com"}, trust_env=False) as stranger:
        assert [stranger.get(path).json() for path in ("/healthz", "/readyz")] == [{"status": "ok"}] * 2
        assert stranger.get(JUDGES).status_code == 400
    assert "Refused the host 'elsewhere.example.com'" in server.output


def test_the_log_holds_no_secret_of_a_set_up_or_password_reset_link(server, api):
    [link] = [line.split()[-1] for line in server.output.splitlines() if "first account" in line]
    for address in (link, "/accounts/password/reset/key/1-hunter2/", "/accounts/password/reset/key/1-hunter2"):
        assert api.get(address).headers["X-Request-Id"] in server.output
    assert server.output.count(link.split("token=")[1]) == 1
    assert "hunter2" not in server.output


def test_a_log_line_carries_the_request_id_and_no_secret(server, api):
    request_id = api.get(f"{JUDGES}/999999?token=hunter2").json()["error"]["requestId"]
    [line] = [line for line in server.output.splitlines() if request_id in line]
    assert f"GET {JUDGES}/999999 400" in line
    secret_key = (server.installation.home / "secret-key").read_text()
    assert not [secret for secret in ("hunter2", server.key, secret_key) if secret in server.output]


@pytest.mark.parametrize(
    "statement",
    [
        "ALTER TABLE calibration_anchor DISABLE TRIGGER USER",
        "DROP TABLE calibration_anchor CASCADE",
        "TRUNCATE calibration_anchor CASCADE",
        "SET session_replication_role = replica",
        "SET ROLE anchorgate_owner",
        "CREATE TABLE mine ()",
        "DELETE FROM django_migrations",
    ],
)
def test_the_serving_role_cannot_get_around_the_guards(server, statement):
    with (
        psycopg.connect(server.installation.postgres.conninfo(SERVING_ROLE)) as connection,
        pytest.raises(psycopg.errors.InsufficientPrivilege),
    ):
        connection.execute(statement)


def test_a_second_server_on_the_folder_is_refused_and_leaves_the_first_alone(server, api):
    second = server.installation.run("serve", "--port=0", check=False)
    assert second.returncode == 2
    assert f"already running on {server.installation.home}" in second.stderr
    assert api.get(JUDGES).status_code == 200


def test_a_taken_port_is_named_before_any_database_is_made(server, installation):
    port = urlsplit(server.url).port
    refused = installation.run("serve", f"--port={port}", check=False)
    assert refused.returncode == 2
    assert refused.stderr == f"Error: Port {port} is taken on 127.0.0.1. Choose another with --port.\n"
    assert not installation.postgres.folder.exists()


def test_a_chunked_body_is_read_whole(api):
    body = json.dumps({"name": "Sent in chunks", "promptTemplate": "Rate {{output}}"}).encode()
    answer = api.post(JUDGES, content=iter([body[:9], body[9:]]), headers={"Content-Type": "application/json"})
    assert answer.request.headers["Transfer-Encoding"] == "chunked"
    assert (answer.status_code, answer.json()["name"]) == (201, "Sent in chunks")


def post_raw(server, header, parts):
    """The answer to a request whose body is never finished."""
    address = urlsplit(server.url)
    head = f"POST {JUDGES} HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {server.key}\r\n"
    with socket.create_connection((address.hostname, address.port), timeout=60) as connection:
        connection.sendall(f"{head}Content-Type: application/json\r\n{header}\r\n\r\n".encode())
        for part in parts:
            connection.sendall(part)
        return connection.makefile("rb").readline()


def test_a_body_declared_too_large_is_refused_before_any_of_it_is_sent(server):
    assert b" 413 " in post_raw(server, f"Content-Length: {256 * MEGABYTE + 1}", [])


def test_a_chunked_body_is_refused_as_soon_as_it_passes_the_limit(server):
    chunk = b"%x\r\n%s\r\n" % (MEGABYTE, b" " * MEGABYTE)
    assert b" 413 " in post_raw(server, "Transfer-Encoding: chunked", [chunk] * 257)

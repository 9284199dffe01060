import os
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psycopg
import pytest

from config.database import outside as outside_module
from config.database.addresses import outside_address
from config.database.outside import outside_addresses
from config.errors import OperatorError
from tests.operations.outside import PASSWORD, free_port
from tests.support.server import wait_for

WHO_AM_I = """
from django.db import connection
print(connection.cursor().execute('SELECT current_user FROM django_migrations').fetchone()[0])
"""


def test_two_servers_start_at_once_on_one_url_serve_as_a_stranger_to_the_tables_and_outlast_an_outage(
    installation, outside
):
    url = installation.environment["DATABASE_URL"] = outside.new_database()
    starts = [installation.serving(), installation.serving()]
    with ThreadPoolExecutor() as threads:
        first, second = threads.map(lambda start: start.__enter__(), starts)
    try:
        with first.client() as one, second.client(first.key) as other:
            judge = one.post("/api/llm-judge/configs", json={"name": "Judge", "promptTemplate": "{{output}}"}).json()
            address = f"/api/llm-judge/configs/{judge['id']}"
            assert other.get(address).json() == judge
            with psycopg.connect(url) as owner:
                roles = owner.execute(
                    "SELECT DISTINCT usename FROM pg_stat_activity WHERE application_name = 'anchorgate'"
                )
                assert [role.startswith("anchorgate_serving_") for (role,) in roles] == [True]

            outside.stop()
            try:
                with ThreadPoolExecutor() as threads:
                    refusal, ready, alive = threads.map(one.get, (address, "/readyz", "/healthz"))
            finally:
                outside.start()
            assert (refusal.status_code, refusal.json()["error"]["code"]) == (503, "SERVICE_UNAVAILABLE")
            assert (ready.status_code, alive.status_code) == (503, 200)

            # At the first try, although the connections in its pool are dead.
            assert other.get(address).json() == judge
            wait_for(lambda: one.get("/readyz").status_code == 200)
            assert one.get(address).json() == judge
    finally:
        for start in starts:
            start.__exit__(None, None, None)
    assert PASSWORD not in first.output + second.output
    assert not installation.postgres.folder.exists()


def test_an_owner_that_may_not_create_roles_serves_as_itself(outside):
    url = outside.new_database(rights="")
    assert outside_addresses(url).serving == url


def test_the_serving_role_follows_a_change_of_the_owners_password(outside):
    url = outside.new_database()
    name, before = urlsplit(url).username, outside_addresses(url).serving
    outside.execute(f"ALTER ROLE {name} PASSWORD 'changed'")
    psycopg.connect(outside_addresses(outside.url(name, name, "changed")).serving).close()
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(before)


def test_the_operator_may_name_both_roles_and_then_keep_the_owner_from_the_server(installation, outside):
    owner_url, serving_role = outside.new_database(rights=""), outside.new_role()
    installation.environment["DATABASE_URL"] = outside.url(serving_role, urlsplit(owner_url).username)

    refused = installation.run("manage", "migrate", check=False)
    assert refused.returncode == 2
    assert "name the owner in DATABASE_OWNER_URL" in refused.stderr

    installation.run("manage", "migrate", "--noinput", DATABASE_OWNER_URL=owner_url)
    assert installation.run("manage", "shell", "-v0", "-c", WHO_AM_I).stdout.strip() == serving_role


def test_a_server_that_is_too_old_is_refused(outside, monkeypatch):
    monkeypatch.setattr(outside_module, "OLDEST_VERSION", 99)
    with pytest.raises(OperatorError, match=r"runs on PostgreSQL \d+\. Anchorgate needs 99 or newer"):
        outside_addresses(outside.url())


def test_a_database_that_cannot_hold_every_character_is_refused(outside):
    with pytest.raises(OperatorError, match="encoded in LATIN1"):
        outside_addresses(outside.new_database(options="ENCODING 'LATIN1' TEMPLATE template0"))


def test_a_wrong_password_or_port_is_named_without_the_password(outside):
    wrong_password = outside.url(password="hunter2")
    wrong_port = wrong_password.replace(f":{outside.port}/", f":{free_port()}/")
    for url, cause in ((wrong_password, "password authentication failed"), (wrong_port, "Connection refused")):
        with pytest.raises(OperatorError, match=cause) as refusal:
            outside_addresses(url)
        assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    [
        "hunter2",
        "mysql://team:hunter2@127.0.0.1/anchorgate",
        "postgresql://team:hunter2@127.0.0.1",
        "postgresql://team:x@hunter2@127.0.0.1/anchorgate",
        "postgresql://team:hunter2/x@127.0.0.1/anchorgate",
        "postgresql://team:%hunter2@127.0.0.1/anchorgate",
    ],
)
def test_a_malformed_url_is_refused_without_being_repeated(url, monkeypatch):
    monkeypatch.setitem(os.environ, "DATABASE_URL", url)
    with pytest.raises(OperatorError, match="DATABASE_URL must look like") as refusal:
        outside_address()
    assert "hunter2" not in str(refusal.value)

"""A PostgreSQL server that the operator runs: checks it, and arranges to serve as a role that owns nothing."""

import hashlib
import hmac
from contextlib import suppress
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import make_conninfo

from config.database.addresses import Addresses, outside_address
from config.errors import OperatorError

OLDEST_VERSION = 15
SET_UP_LOCK = int.from_bytes(b"anchorgt")


def outside_addresses(url: str) -> Addresses:
    with _connect(url, "DATABASE_URL") as connection:
        if owner := outside_address("DATABASE_OWNER_URL"):
            _connect(owner, "DATABASE_OWNER_URL").close()
            return Addresses(owner=owner, serving=url)
        return Addresses(owner=url, serving=_serving_address(connection, url) or url)


def _connect(address: str, variable: str) -> psycopg.Connection[Any]:
    try:
        connection = psycopg.connect(address, autocommit=True, connect_timeout=10)
    except psycopg.Error as error:
        raise OperatorError(f"Cannot connect to the database in {variable}: {error}") from None
    if objection := _objection_to(connection):
        connection.close()
        raise OperatorError(f"The database in {variable} {objection}")
    return connection


def _objection_to(connection: psycopg.Connection[Any]) -> str | None:
    if (version := connection.info.server_version // 10_000) < OLDEST_VERSION:
        return f"runs on PostgreSQL {version}. Anchorgate needs {OLDEST_VERSION} or newer."
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        return f"is encoded in {encoding}. Create it with ENCODING 'UTF8'."
    [(schema,)] = connection.execute("SELECT current_schema()")
    if schema not in ("public", None):  # The guards look for their tables there.
        return f"would put tables in the schema {schema}. Give Anchorgate a database of its own, with schema public."
    return None


def wait_for_turn(connection: psycopg.Connection[Any]) -> None:
    """Servers that start together set the database up one after another. The turn ends with the connection."""
    connection.execute("SELECT pg_advisory_lock(%s)", [SET_UP_LOCK])


def _serving_address(owner: psycopg.Connection[Any], url: str) -> str | None:
    """A second role, if the owner may create one and the server lets it in.

    Its name and password follow from the owner's, so every machine with the same URL arrives at the same role.
    """
    identity = f"{owner.info.user}@{owner.info.dbname}".encode()
    role = f"anchorgate_serving_{hashlib.sha256(identity).hexdigest()[:8]}"
    password = hmac.new(owner.info.password.encode(), identity, "sha256").hexdigest() if owner.info.password else None
    address = make_conninfo(url, user=role, password=password)
    wait_for_turn(owner)
    exists = owner.execute("SELECT FROM pg_roles WHERE rolname = %s", [role]).rowcount
    if exists and _lets_in(address):
        return address
    # Only the password's verifier is sent, so that the server's statement log cannot hold the password.
    verifier = owner.pgconn.encrypt_password(password.encode(), role.encode()).decode() if password else None
    verb = sql.SQL("ALTER" if exists else "CREATE")
    try:
        owner.execute(sql.SQL("{} ROLE {} LOGIN PASSWORD {}").format(verb, sql.Identifier(role), verifier))
    except psycopg.errors.InsufficientPrivilege:
        return None
    with suppress(psycopg.errors.InsufficientPrivilege):
        owner.execute(
            sql.SQL("GRANT CONNECT ON DATABASE {} TO {}").format(*map(sql.Identifier, (owner.info.dbname, role)))
        )
    return address if _lets_in(address) else None


def _lets_in(address: str) -> bool:
    try:
        psycopg.connect(address, connect_timeout=10).close()
    except psycopg.OperationalError:
        return False
    return True

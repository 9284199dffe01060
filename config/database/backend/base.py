import select
import time
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg_pool import ConnectionPool

TRUSTED_SECONDS = 1


class DatabaseWrapper(base.DatabaseWrapper):
    """Django's PostgreSQL backend, quick to recover from a restart of the database.

    Django's own health check finds the pool's dead connections one at a time, with ever longer pauses in between, and
    requests fail meanwhile. Here the first dead connection replaces them all.
    """

    pool: ConnectionPool | None

    def get_new_connection(self, conn_params: dict[str, Any]) -> psycopg.Connection[Any]:
        connection = super().get_new_connection(conn_params)
        if not self.pool or _was_just_in_use(connection):
            return connection
        try:
            ConnectionPool.check_connection(connection)
        except psycopg.OperationalError:
            self.pool.putconn(connection)
            self.pool.drain()
            return super().get_new_connection(conn_params)
        return connection

    def _close(self) -> None:
        if self.connection is not None:
            self.connection.returned_at = time.monotonic()
        super()._close()  # type: ignore[misc]


def _was_just_in_use(connection: psycopg.Connection[Any]) -> bool:
    """Then it needs no round trip. A server that has hung up on it since has left something to read."""
    if time.monotonic() > getattr(connection, "returned_at", 0) + TRUSTED_SECONDS:
        return False
    socket = select.poll()
    socket.register(connection, select.POLLIN)
    return not socket.poll(0)

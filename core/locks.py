"""Named locks that last until the transaction ends."""

from django.db import connection

from core.cursors import fetch_prepared


def lock(name: str, *, shared: bool = False) -> None:
    assert connection.in_atomic_block, "a lock outside a transaction is released at once"
    function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
    fetch_prepared(f"SELECT {function}(hashtextextended($1, 0))", name)

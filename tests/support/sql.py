"""Raw SQL, for proving what the database refuses by itself."""

import json
import uuid

import pytest
from django.db import IntegrityError, connection, transaction


def run_sql(statement, parameters=None):
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else None


def refused(statement, parameters=None):
    """PostgreSQL's reason."""
    with pytest.raises(IntegrityError) as refusal, transaction.atomic():
        run_sql(statement, parameters)
    return str(refusal.value)


def copy_row(table, record, **changes):
    """A statement that inserts a record's row again, under a new id and with some columns changed."""
    new_id = record["id"] + 10**9 if isinstance(record["id"], int) else str(uuid.uuid4())
    return (
        f"INSERT INTO {table} SELECT (json_populate_record(old, %s)).* FROM {table} old WHERE id = %s RETURNING id",
        [json.dumps({"id": new_id, **changes}), record["id"]],
    )

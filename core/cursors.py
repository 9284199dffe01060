"""Two ways to run a statement that Django's own cursor lacks. Arguments are $1, $2 and so on."""

from typing import Any

import psycopg
from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections, models


def fetch_prepared(sql: str, *arguments: Any) -> list[Any]:
    """PostgreSQL may keep one plan for all arguments, so this is for what an index answers whichever they are."""
    return _fetch(sql, arguments, prepare=True)


def fetch_binary(sql: str, *arguments: Any) -> list[Any]:
    """For many numbers, which then need not be printed and parsed again."""
    return _fetch(sql, arguments, binary=True)


def binary_rows(rows: models.QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    """A `values_list` of plain text and number columns."""
    try:
        return fetch_binary(sql_of(rows.query.get_compiler(DEFAULT_DB_ALIAS)))
    except EmptyResultSet:
        return []


def sql_of(compiler: Any) -> str:
    return compiler.connection.ops.compose_sql(*compiler.as_sql())


def _fetch(sql: str, arguments: tuple[Any, ...], *, prepare: bool = False, binary: bool = False) -> list[Any]:
    database: Any = connections[DEFAULT_DB_ALIAS]
    database.ensure_connection()
    session = database.connection
    # Only meanwhile: psycopg would otherwise remember Django's own statements too, with the values that they hold.
    session.prepare_threshold = 0 if prepare else None
    try:
        with database.wrap_database_errors, psycopg.RawCursor(session) as cursor:
            cursor.format = psycopg.pq.Format.BINARY if binary else psycopg.pq.Format.TEXT
            database._prepare_cursor(cursor).execute(sql, _plain(arguments))
            return cursor.fetchall()
    finally:
        session.prepare_threshold = None


def _plain(argument: Any) -> Any:
    if isinstance(argument, models.Model):
        return argument.pk
    return [_plain(each) for each in argument] if isinstance(argument, list | tuple | set | frozenset) else argument

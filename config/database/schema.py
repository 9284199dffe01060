"""Keeps the tables, and the serving role's rights to them, up to date."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from psycopg import sql

from config.database.addresses import Addresses, django_database, outside_address
from config.database.backups import back_up_before
from config.database.outside import wait_for_turn
from config.errors import OperatorError

logger = logging.getLogger(__name__)

GRANTS = """
    GRANT TEMPORARY ON DATABASE {database} TO {role};
    GRANT USAGE ON SCHEMA public TO {role};
    GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {role};
    GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO {role};
    REVOKE INSERT, UPDATE, DELETE ON django_migrations FROM {role};
"""


@contextmanager
def connected_to(address: str, *, pooled: bool = False) -> Iterator[None]:
    """Point Django at an address. Nothing is left open afterwards, so the process may then fork."""
    before = connection.settings_dict.copy()
    database = django_database(address)
    database["OPTIONS"]["pool"] = pooled and before["OPTIONS"].get("pool")
    connection.settings_dict.update(database)
    try:
        yield
    finally:
        connection.close()
        connection.close_pool()  # type: ignore[attr-defined]
        connection.settings_dict.update(before)


def migrate_if_needed(addresses: Addresses) -> None:
    with _owners_turn(addresses) as owner:
        pending = _has_pending_migrations()
        unfinished = _owns_tables(owner) and not _is_marked_ready(owner, addresses)
        if pending or unfinished:
            with _changing_tables(owner, addresses, back_up=pending):
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


@contextmanager
def migrating_by_hand(addresses: Addresses, *, may_go_back: bool) -> Iterator[None]:
    """The same precautions around the operator's own `migrate`."""
    with (
        _owners_turn(addresses) as owner,
        _changing_tables(owner, addresses, back_up=_has_pending_migrations() or may_go_back),
    ):
        yield


def serves_as_owner(addresses: Addresses) -> bool:
    with psycopg.connect(addresses.serving) as serving:
        return _owns_tables(serving)


@contextmanager
def _owners_turn(addresses: Addresses) -> Iterator[psycopg.Connection[Any]]:
    try:
        with psycopg.connect(addresses.owner, autocommit=True) as owner, connected_to(addresses.owner):
            wait_for_turn(owner)
            yield owner
    except Exception as error:
        if not _lacks_rights(error):
            raise
        raise OperatorError(
            "The database role may not create or change Anchorgate's tables. "
            "Make it the database's owner, or name the owner in DATABASE_OWNER_URL."
        ) from error


@contextmanager
def _changing_tables(owner: psycopg.Connection[Any], addresses: Addresses, *, back_up: bool) -> Iterator[None]:
    if _owns_tables(owner):
        if back_up and not outside_address():
            logger.info("Saved the database to %s before migrating it", back_up_before("migration", addresses.owner))
        _mark(owner, None)
    yield
    role = _role_of(addresses.serving)
    if role != owner.info.user:
        owner.execute(sql.SQL(GRANTS).format(database=sql.Identifier(owner.info.dbname), role=sql.Identifier(role)))
    _mark(owner, _ready_mark(role))


def _has_pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    for app, name in loader.applied_migrations:
        if app in loader.migrated_apps and (app, name) not in loader.disk_migrations:
            raise OperatorError(
                f"A newer release of Anchorgate has changed this database ({app}.{name}). "
                "Upgrade, or restore a backup from before that change."
            )
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


def _lacks_rights(error: BaseException | None) -> bool:
    while error and not isinstance(error, psycopg.errors.InsufficientPrivilege):
        error = error.__context__
    return error is not None


def _role_of(address: str) -> str:
    with psycopg.connect(address) as session:
        return session.info.user


def _owns_tables(session: psycopg.Connection[Any]) -> bool:
    query = "SELECT FROM pg_class WHERE oid = to_regclass('django_migrations') AND pg_has_role(relowner, 'MEMBER')"
    return bool(session.execute(query).rowcount)


# Permissions and grants follow the last migration, so "nothing pending" does not show that a start got that far.
# A comment on Django's own table does.
def _ready_mark(role: str) -> str:
    return f"Ready to be served by {role}"


def _is_marked_ready(owner: psycopg.Connection[Any], addresses: Addresses) -> bool:
    [(mark,)] = owner.execute("SELECT obj_description(to_regclass('django_migrations'), 'pg_class')")
    return mark == _ready_mark(_role_of(addresses.serving))


def _mark(owner: psycopg.Connection[Any], mark: str | None) -> None:
    owner.execute(sql.SQL("COMMENT ON TABLE django_migrations IS {}").format(mark))

"""Runs a Django management command with as much of the database as it needs."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.core.management import execute_from_command_line, get_commands

from config.database.access import open_database
from config.database.programs import client_program
from config.database.schema import connected_to, migrating_by_hand
from config.startup import load_django, ready_database

WITHOUT_DATABASE = {"check", "collectstatic", "diffsettings", "findstatic", "sendtestemail", "spectacular"}
ABOUT_MIGRATIONS = {"makemigrations", "migrate", "showmigrations", "sqlmigrate", "squashmigrations"}


def run_management_command(arguments: Sequence[str]) -> None:
    load_django()
    # `dbshell` looks for psql on the PATH.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(client_program("psql").parent)])
    with _database_for(list(arguments)):
        execute_from_command_line(["anchorgate manage", *arguments])


@contextmanager
def _database_for(arguments: list[str]) -> Iterator[None]:
    command = arguments[0] if arguments else "help"
    if command not in get_commands() or command in WITHOUT_DATABASE or {"-h", "--help"} & set(arguments):
        yield
    elif command == "migrate" and not {"--check", "--plan"} & set(arguments):
        names_a_target = any(not argument.startswith("-") for argument in arguments[1:])
        with open_database() as addresses, migrating_by_hand(addresses, may_go_back=names_a_target):
            yield
    elif command in ABOUT_MIGRATIONS:
        with open_database() as addresses, connected_to(addresses.owner):
            yield
    else:
        with ready_database():
            yield

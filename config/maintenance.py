"""The rules of `anchorgate backup` and `anchorgate restore`: neither overwrites anything unasked."""

from pathlib import Path

import psycopg

from config.database import backups
from config.database.access import open_database
from config.database.addresses import embedded_postgres, outside_address
from config.errors import OperatorError
from config.home import home_folder
from config.server.claims import claim_home


def save_backup(path: Path, *, replace: bool) -> None:
    if path.exists() and not replace:
        raise OperatorError(f"{path} exists. Choose another name, or pass --replace.")
    if not outside_address() and not embedded_postgres().data.exists():
        raise OperatorError(f"There is no database in {home_folder()} to back up. Check ANCHORGATE_HOME.")
    with open_database() as addresses:
        if not backups.has_tables(addresses.owner):
            raise OperatorError("The database is empty, so there is nothing to back up.")
        backups.back_up(addresses.owner, path)


def restore_backup(path: Path, *, replace: bool) -> Path | None:
    """Returns where the data that was replaced is saved, if there was any."""
    backups.check_backup(path)
    with claim_home(), open_database() as addresses:
        saved = None
        if backups.has_tables(addresses.owner):
            if not replace:
                raise OperatorError("The database is not empty. Pass --replace to back it up and then replace it.")
            _refuse_if_in_use(addresses.owner)
            saved = backups.back_up_before("restore", addresses.owner)
        backups.restore(addresses.owner, path, replace=saved is not None)
        return saved


def _refuse_if_in_use(address: str) -> None:
    """Whatever a running server or worker stored between the backup and the restore would be lost."""
    query = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'anchorgate'"
    with psycopg.connect(address) as connection:
        if connection.execute(query).rowcount:
            raise OperatorError("A server or worker is using the database. Stop it first.")

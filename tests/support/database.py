"""Gives each pytest process a throw-away PostgreSQL, started when the first test asks for a database."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.db import connection

from config.database.embedded import SUPERUSER, EmbeddedPostgres

THROW_AWAY = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off", "autovacuum": "off"}

# The guards refuse TRUNCATE and DELETE even from a superuser, so they are lifted inside the flush's transaction.
# Deleting from the few tables that hold rows is far quicker than truncating all. What migrations filled in stays.
FLUSH = """
DO $$
DECLARE
    target regclass; has_rows boolean; guards name[]; guard name;
BEGIN
    SET LOCAL session_replication_role = replica;
    FOR target IN
        SELECT oid FROM pg_class
        WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
          AND relname NOT IN ('django_migrations', 'django_content_type', 'auth_permission')
    LOOP
        EXECUTE format('SELECT EXISTS (SELECT FROM %s)', target) INTO has_rows;
        CONTINUE WHEN NOT has_rows;
        guards := ARRAY(SELECT tgname FROM pg_trigger WHERE tgrelid = target AND tgenabled = 'A');
        FOREACH guard IN ARRAY guards LOOP
            EXECUTE format('ALTER TABLE %s DISABLE TRIGGER %I', target, guard);
        END LOOP;
        EXECUTE format('DELETE FROM %s', target);
        FOREACH guard IN ARRAY guards LOOP
            EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', target, guard);
        END LOOP;
    END LOOP;
END $$
"""


def _roomy_memory_disk():
    """Real servers sync every write, which is most of their start-up time on a disk."""
    memory = Path("/dev/shm")
    return memory if memory.is_dir() and shutil.disk_usage(memory).free > 4 * 2**30 else None


@contextmanager
def throw_away_folder():
    """A folder that is removed even if pytest is killed. Any server with a pid file in it is stopped."""
    folder = tempfile.mkdtemp(prefix="anchorgate-test-", dir=_roomy_memory_disk())
    script = 'read -r _; find "$0" -name "*.pid" -exec head -n 1 {} \\; | xargs kill -QUIT; rm -rf "$0"'
    with subprocess.Popen(
        ["sh", "-c", script, folder], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    ):
        yield Path(folder)


@pytest.fixture(scope="session")
def postgres():
    with throw_away_folder() as folder:
        server = EmbeddedPostgres(folder, THROW_AWAY)
        with server.running():
            yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(postgres):
    connection.settings_dict.update(HOST=str(postgres.host), USER=SUPERUSER)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(connection.ops), "sql_flush", lambda *args, **kwargs: [FLUSH])
        yield


@pytest.fixture(scope="session")
def django_db_keepdb():
    """The whole server is thrown away, so dropping the database first would only cost time."""
    return True

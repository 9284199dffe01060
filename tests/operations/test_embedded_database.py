import os
import signal
import stat
import subprocess
import sys

import psutil
import psycopg
import pytest

from config.database.embedded import OWNER, SUPERUSER, EmbeddedPostgres
from config.errors import OperatorError
from tests.operations.processes import has_ended
from tests.support.database import THROW_AWAY, throw_away_folder

KILLED_LAUNCHER = """
import os, pathlib, sys
from config.database.embedded import EmbeddedPostgres
with EmbeddedPostgres(pathlib.Path(sys.argv[1])).running():
    os.kill(os.getpid(), 9)
"""


@pytest.fixture(scope="module")
def embedded():
    """Under a closed parent, at a path with spaces and a comma that is too long for a socket."""
    with throw_away_folder() as folder:
        server = EmbeddedPostgres(folder / ("a long name, " * 10) / "postgres", THROW_AWAY)
        with server.running():
            server.create_database()
        yield server


def ask(server, query, role=OWNER):
    with psycopg.connect(server.conninfo(role)) as connection:
        return connection.execute(query).fetchone()[0]


def test_it_has_no_tcp_port_and_opens_no_folder_to_other_users(embedded):
    with embedded.running():
        assert ask(embedded, "SHOW listen_addresses") == ""
        assert psutil.Process(embedded.pid).uids().effective != 0
        for folder in (embedded.folder.parent.parent, embedded.folder, embedded.data, embedded.host.parent):
            assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_it_folds_case_beyond_ascii_and_knows_time_zones(embedded):
    with embedded.running():
        assert ask(embedded, "SELECT upper('é')") == "É"
        assert (
            ask(embedded, "SELECT extract(hour FROM timestamptz '2025-07-01 12:00Z' AT TIME ZONE 'Asia/Tokyo')") == 21
        )


def test_the_last_command_to_finish_stops_it_whichever_started_it(embedded):
    first, second = embedded.running(), EmbeddedPostgres(embedded.folder).running()
    first.__enter__()
    with second:
        postmaster = psutil.Process(embedded.pid)
        first.__exit__(None, None, None)
        assert ask(embedded, "SELECT 1") == 1
    assert has_ended(postmaster)


def test_a_server_left_by_a_killed_command_is_taken_over_and_then_stopped(embedded):
    subprocess.run([sys.executable, "-c", KILLED_LAUNCHER, embedded.folder], check=False)
    orphan = psutil.Process(embedded.pid)
    with embedded.running():
        assert embedded.pid == orphan.pid
    assert has_ended(orphan)


def test_a_pid_file_that_names_some_other_live_process_does_not_block_the_start(embedded):
    with embedded.running():
        os.kill(embedded.pid, signal.SIGKILL)
        pid_file = embedded.data / "postmaster.pid"
        pid_file.write_text(pid_file.read_text().replace(str(embedded.pid), str(os.getpid()), 1))
        embedded.ensure_running()
        assert ask(embedded, "SELECT 1", SUPERUSER) == 1


def test_data_of_another_major_version_is_refused_untouched(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/PG_VERSION").write_text("17\n")
    with pytest.raises(OperatorError, match="written by PostgreSQL 17"), EmbeddedPostgres(tmp_path).running():
        pass
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["PG_VERSION"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can open another user's folder")
def test_root_does_not_take_over_another_users_database(tmp_path):
    os.chown(tmp_path, 12345, 12345)
    with pytest.raises(OperatorError, match="belongs to another user"), EmbeddedPostgres(tmp_path).running():
        pass
    assert list(tmp_path.iterdir()) == []

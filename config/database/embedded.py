"""A private PostgreSQL server in a folder, shared by every Anchorgate command that uses the folder.

The first command to need the server starts it and the last one to finish stops it, so a server that a killed command
left running is simply taken over. It has no TCP port: its socket lies in the data folder, which only its user can open.
"""

import fcntl
import hashlib
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
from psycopg import pq
from psycopg.conninfo import make_conninfo

from config.database.programs import MAJOR_VERSION, start_server_program
from config.errors import OperatorError
from config.home import make_private
from config.locks import holding, is_held

DATABASE = "anchorgate"
SUPERUSER = "postgres"
OWNER = "anchorgate_owner"
SERVING_ROLE = "anchorgate_serving"

PORT = 5432  # Only names the socket file.
SOCKET = f".s.PGSQL.{PORT}"
LONGEST_SOCKET_PATH = 103  # macOS; Linux allows 107.
PATIENCE_SECONDS = 300  # Recovery after a crash replays up to max_wal_size.

SERVER_SETTINGS = {
    "listen_addresses": "",
    "unix_socket_directories": ".",
    "timezone": "UTC",
    "max_connections": "200",
    "max_wal_size": "2GB",
    "work_mem": "16MB",
    "random_page_cost": "1.1",
    "jit": "off",
    "log_checkpoints": "off",
    # A failed statement and its details quote users' text.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
}


class EmbeddedPostgres:
    def __init__(self, folder: Path, settings: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.data = folder / "data"
        self.log = folder / "postgres.log"
        self._settings = {**SERVER_SETTINGS, **(settings or {})}
        self._turn = folder / "turn.lock"  # Held while starting or stopping.
        self._users = folder / "users.lock"  # Shared by the commands that need the server.
        self._alive = folder / "alive.lock"  # Inherited by every process of the server.
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def host(self) -> Path:
        """The socket's folder as clients name it: through a short link if libpq cannot take the real path."""
        if len(bytes(self.data / SOCKET)) <= LONGEST_SOCKET_PATH and "," not in str(self.data):
            return self.data
        return Path(f"/tmp/anchorgate-{os.geteuid()}", hashlib.sha256(bytes(self.data)).hexdigest()[:16])

    @property
    def pid(self) -> int:
        return int((self.data / "postmaster.pid").read_text().partition("\n")[0])

    def conninfo(self, user: str, database: str = DATABASE) -> str:
        return make_conninfo(host=str(self.host), port=PORT, user=user, dbname=database)

    @contextmanager
    def running(self) -> Iterator[None]:
        if make_private(self.folder).stat().st_uid != os.geteuid():
            # Root would hand the files to `nobody`, and so lock their owner out.
            raise OperatorError(f"{self.folder} belongs to another user. Run Anchorgate as that user.")
        self.folder.chmod(0o700)
        try:
            with holding(self._users, fcntl.LOCK_SH):
                self.ensure_running()
                yield
        finally:
            self._stop_if_unused()

    def ensure_running(self) -> None:
        with holding(self._turn):
            self._link_socket()
            if is_held(self._alive) and self._wait_until_ready():
                return
            if not self.data.exists():
                self._initialize()
            self._start()
            if not self._wait_until_ready():
                raise self._failure("did not start")

    def keep_running(self) -> None:
        """Like `ensure_running`, but cheap enough to call every second."""
        self._link_socket()
        if not is_held(self._alive):
            self.ensure_running()

    def create_database(self) -> None:
        """Create the two roles and the database, or whichever of them is missing."""
        with holding(self._turn), psycopg.connect(self.conninfo(SUPERUSER, "postgres"), autocommit=True) as connection:
            for role in (OWNER, SERVING_ROLE):
                if not connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [role]).rowcount:
                    connection.execute(f"CREATE ROLE {role} LOGIN")
            if not connection.execute("SELECT FROM pg_database WHERE datname = %s", [DATABASE]).rowcount:
                connection.execute(f"CREATE DATABASE {DATABASE} OWNER {OWNER}")

    def _initialize(self) -> None:
        draft = self.folder / "data.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        # The built-in locale sorts alike on every system, so an upgrade of the C library cannot corrupt an index.
        arguments = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        arguments += [f"--username={SUPERUSER}", "--auth-local=trust", "--auth-host=reject", "--no-instructions"]
        if self._settings.get("fsync") == "off":
            arguments.append("--no-sync")
        if self._launch("initdb", arguments, draft).wait():
            raise self._failure("could not be set up")
        draft.rename(self.data)

    def _start(self) -> None:
        version = (self.data / "PG_VERSION").read_text().strip()
        if version != str(MAJOR_VERSION):
            raise OperatorError(
                f"{self.data} was written by PostgreSQL {version} and this release runs {MAJOR_VERSION}. "
                "Make a backup with the release that wrote it, and restore that into a new ANCHORGATE_HOME."
            )
        # No process of an earlier server is alive, but PostgreSQL would take a reused or unreaped pid for one.
        for stale in ("postmaster.pid", f"{SOCKET}.lock"):
            (self.data / stale).unlink(missing_ok=True)
        settings = [f"--{name}={value}" for name, value in self._settings.items()]
        self._process = self._launch("postgres", settings, self.data)

    def _launch(self, program: str, arguments: list[str], data: Path) -> subprocess.Popen[bytes]:
        with holding(self._alive) as alive, self.log.open("ab") as log:
            return start_server_program(program, *arguments, data=data, stdout=log, pass_fds=[alive.fileno()])

    def _wait_until_ready(self) -> bool:
        """False if the server ends instead, as what is left of a killed one does."""
        address = self.conninfo(SUPERUSER, "postgres").encode()
        return any(pq.PGconn.ping(address) == pq.Ping.OK for _ in self._while_alive("does not answer"))

    def _stop_if_unused(self) -> None:
        with holding(self._turn):
            if is_held(self._users) or not is_held(self._alive):
                return
            asked = False
            for _ in self._while_alive("did not stop"):
                asked = asked or self._ask_to_stop()
            if self._process:
                self._process.wait()
            if self.host != self.data:
                self.host.unlink(missing_ok=True)

    def _ask_to_stop(self) -> bool:
        """False if the server is only just starting and has not written its pid yet, or is already going."""
        try:
            os.kill(self.pid, signal.SIGINT)
        except (FileNotFoundError, ValueError, ProcessLookupError):
            return False
        return True

    def _while_alive(self, complaint: str) -> Iterator[None]:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while is_held(self._alive):
            if time.monotonic() > deadline:
                raise self._failure(complaint)
            yield
            time.sleep(0.02)

    def _link_socket(self) -> None:
        if self.host == self.data:
            return
        links = make_private(self.host.parent)
        status = links.lstat()
        if status.st_uid != os.geteuid() or status.st_mode & 0o077:
            raise OperatorError(f"{links} is not private to you. Remove it, or choose a shorter ANCHORGATE_HOME.")
        with suppress(FileExistsError):
            self.host.symlink_to(self.data)

    def _failure(self, complaint: str) -> OperatorError:
        last_lines = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
        return OperatorError(f"The embedded PostgreSQL {complaint}. The end of {self.log}:\n{last_lines}")

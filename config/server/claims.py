"""What a server must have to itself: its port, and the folder of its embedded database."""

import errno
import fcntl
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from config.database.addresses import outside_address
from config.errors import OperatorError
from config.home import home_folder, make_private
from config.locks import holding


def claim_port(host: str, port: int) -> socket.socket:
    """Bound but not yet listening, so that a client is refused, not kept waiting, while the database is prepared."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    with _explained(host, port):
        _patiently(lambda: listener.bind((host, port)))
    return listener


def start_listening(listener: socket.socket) -> None:
    with _explained(*listener.getsockname()[:2]):  # Two servers can bind one port, but only one can listen.
        listener.listen(2048)


@contextmanager
def _explained(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OperatorError(f"Port {port} is taken on {host}. Choose another with --port.") from error
        raise OperatorError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


@contextmanager
def claim_home() -> Iterator[None]:
    """Any number of servers may share an outside database."""
    with ExitStack() as stack:
        if not outside_address():
            lock = make_private(home_folder()) / "server.lock"
            try:
                _patiently(lambda: stack.enter_context(holding(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)))
            except BlockingIOError as error:
                raise OperatorError(
                    f"Anchorgate is already running on {home_folder()}. Stop it, or choose another ANCHORGATE_HOME."
                ) from error
        yield


def _patiently(claim: Callable[[], object]) -> None:
    """The processes of a server that was just killed take a moment to let go."""
    for _ in range(20):
        with suppress(OSError):
            claim()
            return
        time.sleep(0.05)
    claim()

"""Advisory file locks. The kernel releases them however their holders end, so none is ever stale."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def holding(path: Path, mode: int = fcntl.LOCK_EX) -> Iterator[IO[bytes]]:
    """A child that inherits the file shares the lock, which lasts until the last of them has closed it."""
    with path.open("ab") as file:
        fcntl.flock(file, mode)
        yield file


def is_held(path: Path) -> bool:
    try:
        with holding(path, fcntl.LOCK_EX | fcntl.LOCK_NB):
            return False
    except BlockingIOError:
        return True

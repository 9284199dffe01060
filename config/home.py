"""The folder that holds this installation's state."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from config.errors import OperatorError


def home_folder() -> Path:
    return Path(os.environ.get("ANCHORGATE_HOME") or platformdirs.user_data_dir("anchorgate")).expanduser().resolve()


def make_private(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise OperatorError(f"Cannot create {folder}: {error.strerror}. Choose another ANCHORGATE_HOME.") from error
    return folder


def stored_secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        # Linking a finished file means that two first starts agree on one key, and neither reads half of it.
        with tempfile.NamedTemporaryFile("w", dir=make_private(home)) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()

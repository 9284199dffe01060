"""Real data that is not ours to commit. It sits in a folder beside the checkout."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"


def shared_path(relative):
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"needs the public data in ../shared/{relative}")
    return path

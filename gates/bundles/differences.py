"""Finding and naming the first place where what is recorded and what is recomputed part."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from core.errors import AnchorgateError

# Figures are stored to nine decimals. Another processor or library release may move the last few, never more.
TOLERANCE = 1e-6
SHOWN_AT_MOST = 80
INCONSISTENT = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)
ABSENT: Any = object()


class DifferenceError(Exception):
    """The evidence does not verify. `where` is a path into the bundle."""

    def __init__(self, where: str, message: str) -> None:
        super().__init__(f"{where}: {message}")
        self.where, self.message = where, message


def require(holds: object, where: str, otherwise: str) -> None:
    if not holds:
        raise DifferenceError(where, otherwise)


def require_hash(recorded: str, recomputed: str, where: str) -> None:
    require(recorded == recomputed, where, f"this hashes to {recomputed}, but the recorded hash is {recorded}.")


def require_same(recorded: Any, recomputed: Any, where: str) -> None:
    """Figures may differ within the tolerance, and messages in their wording. Hashes pin both exactly."""
    for path, found, expected in _differences(as_json(recorded), as_json(recomputed), where, exact=False):
        raise DifferenceError(path, f"{_shown(found)} is recorded, but the evidence gives {_shown(expected)}.")


def require_as_exported(document: Any, exported: Any) -> None:
    for path, found, expected in _differences(document, exported, "", exact=True):
        raise DifferenceError(path.lstrip("."), f"the file has {_shown(found)} where an export has {_shown(expected)}.")


@contextmanager
def recomputing(where: str) -> Iterator[None]:
    """The product's rules expect evidence that fits together. Where it does not, that is a difference too."""
    try:
        yield
    except (AnchorgateError, *INCONSISTENT) as error:
        raise DifferenceError(where, f"this cannot be recomputed ({type(error).__name__}: {error}).") from error


def as_json(value: Any) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value))


def _differences(found: Any, expected: Any, path: str, *, exact: bool) -> Iterator[tuple[str, Any, Any]]:
    if found == expected:
        return
    if isinstance(found, dict) and isinstance(expected, dict):
        for name in expected | found:
            if exact or name != "message":
                pair = found.get(name, ABSENT), expected.get(name, ABSENT)
                yield from _differences(*pair, f"{path}.{name}", exact=exact)
    elif isinstance(found, list) and isinstance(expected, list):
        for index in range(max(len(found), len(expected))):
            one, other = (side[index] if index < len(side) else ABSENT for side in (found, expected))
            yield from _differences(one, other, f"{path}[{index}]", exact=exact)
    elif exact or not (type(found) is type(expected) is float and math.isclose(found, expected, abs_tol=TOLERANCE)):
        yield path, found, expected


def _shown(value: Any) -> str:
    text = "nothing" if value is ABSENT else json.dumps(value)
    return text if len(text) <= SHOWN_AT_MOST else f"{text[:SHOWN_AT_MOST]}..."

"""Limits that are checked on a body's bytes.

msgspec checks a list's length only once it has built the list, which for tiny items could take gigabytes.
"""

import re

from core.errors import InvalidError

ROW_KEYS = ("anchorKey", "caseKey")
# Twice what any request may hold, since a row's own JSON may use these names too.
TOO_MANY_ROWS = 2_000_000
MOST_VALUES = 20_000_000

# Outside text, each of these opens a value.
_MARKS = b",[{"
_NEITHER_MARK_NOR_QUOTE = bytes(set(range(256)) - set(_MARKS + b'"'))


def refuse_overfull(body: bytes) -> None:
    for name in ROW_KEYS:
        member = f'"{name}"'.encode()
        if len(body) > TOO_MANY_ROWS * len(member) and (count := body.count(member)) > TOO_MANY_ROWS:
            raise InvalidError(f"The request has {count:,} rows with '{name}', far more than the limit for any list.")
    if len(body) > MOST_VALUES and sum(map(body.count, _MARKS)) > MOST_VALUES and _count_values(body) > MOST_VALUES:
        raise InvalidError(f"A request may hold at most {MOST_VALUES:,} JSON values.", limit=MOST_VALUES)


def _count_values(body: bytes) -> int:
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(None, _NEITHER_MARK_NOR_QUOTE).replace(b'""', b"")
    return len(marks) - sum(text.end() - text.start() for text in re.finditer(rb'"[^"]*"', marks))

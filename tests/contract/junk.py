"""Values that have broken other servers, and a seeded choice of where to put them."""

import base64
import json
import os
import random
from contextlib import contextmanager

from django.db import transaction

# Raise it for a longer search: FUZZ_EFFORT=20 pytest tests/contract
EFFORT = int(os.environ.get("FUZZ_EFFORT", "1"))

NUMBERS = ["0", "-1", "1.5", "1e308", "1e999", "5e-324", "nan", "inf", "2147483648", "9" * 19, "9" * 5000, "²", "٣"]
WORDS = [
    "",
    " ",
    "\x00",
    "a\x00b",
    "\r\nX: y",
    "%",
    "\\",
    "{0}{{",
    "<script>",
    "-",
    "__class__",
    "😀" * 99,
    "x" * 3000,
]
SHAPES = ["null", "[]", "{}", "[[1]]", '{"a": NaN}', '"\\ud800"', "0000-00-00", "00000000-0000-0000-0000-000000000000"]
PLACES = [[], [1], ["x"], [10**30], [-1, 1], ["x", 1], [1, "x"], [None, None], ["0001-01-01T00:00:00+23:59", 1], {}]
CURSORS = [base64.urlsafe_b64encode(json.dumps(place).encode()).decode().rstrip("=") for place in PLACES]

TEXTS = [*NUMBERS, *WORDS, *SHAPES]
# The bytes are a lone surrogate, and no UTF-8 at all.
TYPED = [*TEXTS, b"\xed\xa0\x80", b"\xff"]
JSON_VALUES = [
    *WORDS,
    *(None, True, "\ud800", "1", 0, -1, 0.5, 5e-324, 1e308, -1e308, float("nan"), 2**31, 2**53 - 1, 2**63, 10**400),
    *([], {}, [None], [[]], {"\x00": 1}, {"a": "\ud800"}, {"a": 1e308}, json.loads("[" * 40 + "]" * 40)),
]


def some(attempts, count):
    attempts = list(attempts)
    return random.Random(0).sample(attempts, min(len(attempts), count * EFFORT))


@contextmanager
def undone():
    """So that every attempt meets the same records."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def assert_none(crashes):
    found = list(crashes)
    assert not found, "\n".join(found)

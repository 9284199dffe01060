"""Values as plain text. A value that is missing shows as a dash, never as zero."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

MISSING = "—"


def _format(value: float | None, spec: str) -> str:
    # A template passes a variable that does not exist as an empty string.
    return MISSING if value in (None, "") else format(value, spec).replace("-", "\N{MINUS SIGN}")


def number(value: float | None, places: int | None = None) -> str:
    """Whole numbers as they are and others to one place, unless `places` says otherwise."""
    if places is None:
        places = 0 if isinstance(value, int) else 1
    return _format(value, f"z,.{places}f")


def signed(value: float | None, places: int = 1) -> str:
    return _format(value, f"+z,.{places}f")


def percent(share: float | None, places: int = 0) -> str:
    return _format(share, f"z.{places}%")


def _span(bounds: Sequence[float] | None, show: Callable[[float], str]) -> str:
    return f"{show(bounds[0])} to {show(bounds[1])}" if bounds else MISSING


def interval(bounds: Sequence[float] | None, places: int = 1) -> str:
    return _span(bounds, lambda bound: number(bound, places))


def percent_interval(bounds: Sequence[float] | None) -> str:
    return _span(bounds, percent)


def typeset(sentence: str) -> str:
    """Reasons are stored with the hyphens that terminals and logs need. A page shows minus signs."""
    return re.sub(r"(?<![^ (])-(?=\d)", "\N{MINUS SIGN}", sentence)


def as_text(value: Any) -> str:
    """Any JSON value as a person would read it."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


def excerpt(value: Any, length: int = 120) -> str:
    text = as_text(value)
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"

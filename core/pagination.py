"""Lists in pages. A cursor holds the last row's place in a total order, so each row comes exactly once."""

import base64
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet

from core.errors import InvalidError
from core.structs import Input, Record, find_unstorable

T = TypeVar("T")

NEWEST_FIRST = ("-created_at", "-id")


class PageQuery(Input, kw_only=True):
    limit: Annotated[int, msgspec.Meta(ge=1, le=1000)] = 50
    cursor: str | None = None
    offset: Annotated[int, msgspec.Meta(ge=0, le=2**31)] = 0


class Pagination(Record):
    has_more: bool
    next_cursor: str | None


class Page(Record, Generic[T]):
    data: list[T]
    pagination: Pagination


def paginate(
    rows: QuerySet[Any, Any], query: PageQuery, present: Callable[[Any], T], order: Sequence[str] = NEWEST_FIRST
) -> Page[T]:
    """One page of `rows`, which are models or named tuples. `order` must end in a unique column."""
    found = list(window(rows, query, order))
    pagination = cut(found, query, lambda row: [getattr(row, column.lstrip("-")) for column in order])
    return Page(data=[present(row) for row in found], pagination=pagination)


def window(rows: QuerySet[Any, Any], query: PageQuery, order: Sequence[str]) -> QuerySet[Any, Any]:
    """The page's rows, and one more if there is one."""
    if query.cursor:
        rows = _after(rows, order, query.cursor)
    return rows.order_by(*order)[query.offset : query.offset + query.limit + 1]


def cut(found: list[T], query: PageQuery, place: Callable[[T], Sequence[Any]]) -> Pagination:
    """Takes that further row off. `place` gives a row's values in the order's columns."""
    has_more = len(found) > query.limit
    del found[query.limit :]
    return Pagination(has_more=has_more, next_cursor=encode_cursor(place(found[-1])) if has_more else None)


def encode_cursor(place: Any) -> str:
    return base64.urlsafe_b64encode(msgspec.json.encode(place)).decode().rstrip("=")


def decode_cursor(cursor: str, shape: type[T]) -> T:
    try:
        place = msgspec.json.decode(base64.urlsafe_b64decode(cursor + "=="), type=shape)
    except ValueError:
        raise _foreign_cursor() from None
    if find_unstorable(msgspec.to_builtins(place)):
        raise _foreign_cursor()
    return place


def _after(rows: QuerySet[Any, Any], order: Sequence[str], cursor: str) -> QuerySet[Any, Any]:
    beyond: Q | None = None
    try:
        for column, sent in reversed(list(zip(order, decode_cursor(cursor, list[str | int]), strict=True))):
            value = _in_utc(sent) if column.endswith("_at") else sent
            past = column.lstrip("-") + ("__lt" if column.startswith("-") else "__gt")
            strictly = Q(**{past: value})
            # The inclusive bound on the leading column is what lets an index start at the cursor.
            beyond = strictly if beyond is None else Q(**{past + "e": value}) & (strictly | beyond)
        return rows.filter(beyond)
    except (ValueError, TypeError, OverflowError, ValidationError):
        raise _foreign_cursor() from None


def _in_utc(moment: Any) -> datetime:
    """Python reads time zones that PostgreSQL refuses."""
    return datetime.fromisoformat(moment).astimezone(UTC)


def _foreign_cursor() -> InvalidError:
    return InvalidError("cursor: this is not a cursor that this list gave out.", field="cursor")

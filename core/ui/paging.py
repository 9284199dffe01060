"""One page of a table's rows. Nothing is counted, and the last page of a queryset costs what the first does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.db.models import F, Q, QuerySet

from core.ui.tables import Table, read


@dataclass(frozen=True)
class Selection:
    query: str
    filters: Mapping[str, str]
    order: str
    after: str
    before: str


class Page(NamedTuple):
    rows: Sequence[Any]
    before: str
    after: str


def page_of_list(table: Table, rows: Sequence[Any], selection: Selection) -> Page:
    if query := selection.query.casefold():
        rows = [row for row in rows if any(query in str(read(row, path) or "").casefold() for path in table.search)]
    for name, value in selection.filters.items():
        rows = [row for row in rows if str(read(row, name)) == value]
    if field := selection.order.removeprefix("-"):
        present = [row for row in rows if read(row, field) is not None]
        present.sort(key=lambda row: read(row, field), reverse=field != selection.order)
        rows = present + [row for row in rows if read(row, field) is None]
    try:
        start = int(selection.before) - table.page_size if selection.before else int(selection.after)
    except ValueError:
        start = 0
    start = start if 0 <= start < len(rows) else 0
    end = start + table.page_size
    return Page(rows[start:end], str(start) if start else "", str(end) if end < len(rows) else "")


def page_of_queryset(table: Table, rows: QuerySet[Any, Any], selection: Selection) -> Page:
    order = selection.order or f"-{table.key}"
    field = order.removeprefix("-")
    mark = _find_mark(rows, table.key, field, selection.before or selection.after)
    backwards = bool(mark and selection.before)
    walk = _Walk(field, table.key, order.startswith("-") != backwards, _is_nullable(rows, field), not backwards)
    rows = rows.filter(*_conditions(table, selection)).order_by(*walk.ordering())
    found = list((rows.filter(walk.beyond(*mark)) if mark else rows)[: table.page_size + 1])
    more, found = len(found) > table.page_size, found[: table.page_size]
    if not found:
        return Page([], "", "")
    if backwards:
        found.reverse()
    has_previous, has_next = (more, True) if backwards else (bool(mark), more)
    first, last = (str(read(row, table.key)) for row in (found[0], found[-1]))
    return Page(found, first if has_previous else "", last if has_next else "")


def _conditions(table: Table, selection: Selection) -> list[Q]:
    conditions = [
        menu.where(value) if menu.where else Q((menu.name, value))
        for menu in table.filters
        if (value := selection.filters.get(menu.name))
    ]
    if selection.query:
        conditions.append(reduce(or_, (Q((f"{path}__icontains", selection.query)) for path in table.search)))
    return conditions


def _find_mark(rows: QuerySet[Any, Any], key: str, field: str, cursor: str) -> tuple[Any, Any] | None:
    """The sort value and key of the row that a cursor names. A cursor that names none leads to the first page."""
    if not cursor:
        return None
    try:
        values = list(rows.filter(Q((key, cursor))).order_by().values_list(field, flat=True)[:1])
    except (ValidationError, ValueError):
        return None
    return (values[0], cursor) if values else None


def _is_nullable(rows: QuerySet[Any, Any], field: str) -> bool:
    try:
        return field != "pk" and rows.model._meta.get_field(field).null
    except FieldDoesNotExist:
        return True


class _Walk(NamedTuple):
    """A direction through the rows. Only a field that can be empty gets NULLS LAST, which an index may not serve."""

    field: str
    key: str
    descending: bool
    nullable: bool
    nulls_last: bool

    def ordering(self) -> list[Any]:
        direction = "desc" if self.descending else "asc"
        nulls = {"nulls_last" if self.nulls_last else "nulls_first": True} if self.nullable else {}
        return [getattr(F(self.field), direction)(**nulls), getattr(F(self.key), direction)()]

    def beyond(self, value: Any, key: Any) -> Q:
        past = "lt" if self.descending else "gt"
        later_key, null = Q((f"{self.key}__{past}", key)), Q((f"{self.field}__isnull", True))
        if value is None:
            return null & later_key if self.nulls_last else ~null | later_key
        later = Q((f"{self.field}__{past}e", value)) & (Q((f"{self.field}__{past}", value)) | later_key)
        return later | null if self.nullable and self.nulls_last else later

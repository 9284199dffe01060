"""What a table shows, and how it can be searched, filtered and sorted."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from typing import Any, Literal

from django.db.models import Q

from core.ui import formats, html, states


def read(row: Any, path: str) -> Any:
    """Follows a path such as `judge__name` through attributes, or reads it from a row of `values()`."""
    if isinstance(row, Mapping):
        return row[path]
    for name in path.split("__"):
        row = None if row is None else getattr(row, name)
    return row


@dataclass(frozen=True)
class Column:
    label: str
    value: str | Callable[[Any], Any]
    show: Callable[[Any], str] | None = None
    _: KW_ONLY
    link: Callable[[Any], str] | None = None
    sort: str = ""
    style: Literal["", "number", "prose", "mono", "nowrap"] = ""
    term: str = ""

    def cell(self, row: Any) -> str:
        value = self.value(row) if callable(self.value) else read(row, self.value)
        content = (self.show or _show)(value)
        url = self.link(row) if self.link and value is not None else ""
        return html.link(url, content) if url else content


def _show(value: Any) -> str:
    match value:
        case None | "":
            return formats.MISSING
        case bool():
            return "Yes" if value else "No"
        case int() | float():
            return formats.number(value)
        case datetime():
            return html.when(value)
    return str(value)


@dataclass(frozen=True)
class Filter:
    """A menu of state words or (value, label) pairs. It compares the field `name`, unless `where` is given."""

    name: str
    label: str
    choices: Iterable[str | tuple[Any, Any]]
    where: Callable[[str], Q] | None = None

    @property
    def options(self) -> dict[str, str]:
        pairs = ((choice, states.label(choice)) if isinstance(choice, str) else choice for choice in self.choices)
        return {str(value): str(label) for value, label in pairs}


@dataclass(frozen=True)
class Table:
    caption: str
    columns: Sequence[Column]
    _: KW_ONLY
    search: Sequence[str] = ()
    search_hint: str = "Search"
    filters: Sequence[Filter] = ()
    order: str = ""
    # Breaks ties and marks the place between pages, so no two rows may share its value.
    key: str = "pk"
    page_size: int = 25
    # Keeps the URL parameters of two tables on one page apart.
    name: str = ""
    empty: str = "Nothing here yet"

    @property
    def prefix(self) -> str:
        return f"{self.name}-" if self.name else ""

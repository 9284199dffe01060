"""A model admin's list as a workspace table: nothing is counted, and every filter has fixed choices."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from django.contrib.admin.utils import get_fields_from_path
from django.db import models
from django.http import HttpRequest

from core.pagination import NEWEST_FIRST
from core.ui.table_view import TableView
from core.ui.tables import Column, Filter, Table
from organizations.admin.values import is_large, label, record_name, record_url, shown

PROSE_COLUMNS = ("summary", "rationale", "title", "output", "what_happened")


def context(model_admin: Any, request: HttpRequest) -> dict[str, Any]:
    rows = light(model_admin, model_admin.get_queryset(request), model_admin.list_display)
    field, parent = _parent(model_admin, request)
    if parent:
        rows = rows.filter(**{field: parent})
    elif model_admin.needs_parent:
        rows = rows.none()
    return {
        "table": TableView(request, _table(model_admin, request), rows),
        "parent": parent and (parent._meta.verbose_name, record_name(parent), record_url(parent)),
        "list_url": model_admin.url("changelist"),
        "add": model_admin.add_link(request),
    }


def light(model_admin: Any, rows: models.QuerySet[Any], columns: Iterable[str]) -> models.QuerySet[Any]:
    """With the records that the columns name, in one query, and without anybody's large fields."""
    links = [field.name for field in model_admin.opts.concrete_fields if field.is_relation and field.name in columns]
    paths = [*links, *(model_admin.list_select_related or ())]
    large = [field.name for field in model_admin.opts.concrete_fields if is_large(field)]
    for path in paths:
        related: Any = get_fields_from_path(model_admin.model, path)[-1].related_model
        large += [f"{path}__{field.name}" for field in related._meta.concrete_fields if is_large(field)]
    return (rows.select_related(*paths) if paths else rows).defer(*large)


def children(model_admin: Any, record: models.Model) -> list[tuple[str, str]]:
    """The lists that can be narrowed to this record."""
    return [
        (other.title, f"{other.url('changelist')}?{field}={record.pk}")
        for other in model_admin.admin_site._registry.values()
        for field in other.parents
        if _parent_admin(other, field) is model_admin
    ]


def _parent_admin(model_admin: Any, field: str) -> Any:
    return model_admin.admin_site.get_model_admin(model_admin.opts.get_field(field).related_model)


def _parent(model_admin: Any, request: HttpRequest) -> tuple[str, Any]:
    for field in model_admin.parents:
        if field in request.GET:
            return field, _parent_admin(model_admin, field).find(request, request.GET[field])
    if not model_admin.needs_parent:
        return "", None
    field = model_admin.parents[0]
    return field, _parent_admin(model_admin, field).get_queryset(request).order_by(*NEWEST_FIRST).first()


def _table(model_admin: Any, request: HttpRequest) -> Table:
    """The first column is the record's name. Other columns come from `list_display`."""
    names = [name for name in model_admin.list_display if name != "__str__"]
    columns = [
        Column(label(model_admin, "__str__"), record_name, link=record_url),
        *(
            Column(
                label(model_admin, name),
                partial(shown, name=name, model_admin=model_admin, brief=True),
                show=lambda cell: cell,
                style="prose" if name in PROSE_COLUMNS else "",
            )
            for name in names
        ),
    ]
    return Table(
        model_admin.title,
        columns,
        search=model_admin.search_fields,
        filters=[_filter(model_admin, name) for name in model_admin.list_filter],
        order=model_admin.get_ordering(request)[0],
        empty=f"No {model_admin.opts.verbose_name_plural} yet",
    )


def _filter(model_admin: Any, name: str) -> Filter:
    field = model_admin.opts.get_field(name)
    return Filter(name, label(model_admin, name), field.choices or [(True, "Yes"), (False, "No")])

"""Any stored value, in a table's cell or on its record's page."""

import re
from datetime import datetime
from typing import Any

import msgspec
from django.contrib.admin.utils import label_for_field, lookup_field
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.text import capfirst

from core.fields import StructField
from core.ui import formats, html
from organizations.models import User

STATE_COLUMNS = ("state", "status", "decision", "verdict", "comparability", "outcome")


def record_url(record: models.Model) -> str:
    return reverse(f"admin:{record._meta.app_label}_{record._meta.model_name}_change", args=[record.pk])


def record_name(record: models.Model) -> str:
    named = type(record).__str__ is not models.Model.__str__
    return (named and str(record)) or f"{capfirst(record._meta.verbose_name)} {str(record.pk).partition('-')[0]}"


def label(model_admin: Any, name: str) -> str:
    words = str(label_for_field(name, model_admin.model, model_admin)).removesuffix(" at")
    return capfirst(re.sub(r"\bid$", "ID", words))


def is_large(field: Any) -> bool:
    return isinstance(field, StructField)


def large_value(record: models.Model, name: str) -> Any:
    """As plain JSON values."""
    return msgspec.json.decode(msgspec.json.encode(getattr(record, name)))


def shown(record: models.Model, name: str, model_admin: Any, *, brief: bool = False) -> str:
    field, _, value = lookup_field(name, record, model_admin)
    if value in (None, "", []):
        return formats.MISSING
    if name in STATE_COLUMNS:
        return html.badge(value)
    if name.endswith(("_hash", "_digest")):
        return html.short_hash(value)
    if isinstance(field, ArrayField) or name == "scopes":
        return format_html_join(" ", '<code class="nowrap">{}</code>', ((item,) for item in value))
    if field and field.choices:
        return getattr(record, f"get_{name}_display")()
    if name == "id" or name.endswith("_id"):
        return str(value)
    return _by_type(value, brief)


def _by_type(value: Any, brief: bool) -> str:
    match value:
        case User():
            return value.email
        case models.Model():
            return html.link(record_url(value), record_name(value))
        case bool():
            return "Yes" if value else "No"
        case datetime():
            return html.when(value)
        case int():
            return formats.number(value)
        case float():
            return formats.number(value, 2) if brief else str(value)
    return formats.excerpt(str(value), 100 if brief else html.LONGEST_TEXT)

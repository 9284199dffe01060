"""Anchor sources that name one of our own records."""

import re
from collections.abc import Iterable
from functools import cache
from uuid import UUID

from django.apps import apps
from django.db import connection, models

from organizations.models import Organization, TenantModel

OWN_PREFIX = "anchorgate:"
UUID_PATTERN = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def unreachable_sources(organization: Organization, sources: Iterable[str]) -> set[str]:
    """Sources that hold the id of another organization's record, or claim (`anchorgate:…`) one that is not here."""
    ids = {source: {UUID(found) for found in UUID_PATTERN.findall(source)} for source in sources}
    owners = _owners(set[UUID]().union(*ids.values()))
    unreachable = set()
    for source, named in ids.items():
        found = {owners[record] for record in named if record in owners}
        if found - {organization.id} or (source.startswith(OWN_PREFIX) and not found):
            unreachable.add(source)
    return unreachable


def _owners(ids: set[UUID]) -> dict[UUID, UUID]:
    if not ids:
        return {}
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM ({_all_records()}) record WHERE id = ANY(%s)", [list(ids)])
        return dict(cursor.fetchall())


@cache
def _all_records() -> str:
    tables = (
        model._meta.db_table
        for model in apps.get_models()
        if issubclass(model, TenantModel) and isinstance(model._meta.pk, models.UUIDField)
    )
    return " UNION ALL ".join(f"SELECT id, organization_id FROM {table}" for table in tables)

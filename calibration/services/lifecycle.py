"""Steps that anchor versions and mapping versions take alike."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from calibration.models import AnchorVersion, MappingVersion
from calibration.rules.states import Status
from core.errors import ConflictError
from organizations.models import TenantQuerySet


def ensure_draft(version: AnchorVersion | MappingVersion) -> None:
    if version.status != Status.DRAFT:
        raise ConflictError(f"{version} has already been reviewed: it is {version.status}.")


def ensure_parent_is_newest(
    versions: TenantQuerySet[Any], named_id: UUID | None, newest: AnchorVersion | MappingVersion | None
) -> None:
    if named_id and versions.find(named_id) != newest:
        raise ConflictError(f"The parent must be the newest version, which is now {newest or 'none'}.")


def apply_decision(version: AnchorVersion | MappingVersion, decision: str, siblings: QuerySet[Any]) -> None:
    """The review must be stored already: the database accepts neither change without it."""
    if decision == Status.APPROVED:
        siblings.filter(status=Status.APPROVED).update(status=Status.SUPERSEDED)
    version.status = decision
    version.save(update_fields=["status"])

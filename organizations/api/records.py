"""The fields that every owned record answers with."""

from datetime import datetime
from typing import TypedDict
from uuid import UUID

from core.structs import Record
from organizations.models import TenantModel


class OwnedRecord(Record, kw_only=True):
    organization_id: UUID
    created_by: str
    created_at: datetime


class Ownership(TypedDict):
    organization_id: UUID
    created_by: str
    created_at: datetime


def ownership(row: TenantModel) -> Ownership:
    return {"organization_id": row.organization_id, "created_by": row.created_by.email, "created_at": row.created_at}

"""From a person or an API key to what they may do now."""

import hashlib
from typing import Any
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import OuterRef, QuerySet, Subquery

from core.prepared import prepared
from organizations.actors import Actor
from organizations.models import ApiKey, Membership, ScopeGrant, User
from organizations.scopes import Role, Scope


def actor_for(user: User, organization_id: UUID | str | None = None) -> Actor | None:
    """The person in that organization, or in their first. Being a superuser counts for nothing."""
    found = _membership_in(user, organization_id) if organization_id else _first_membership(user)
    if not found:
        return None
    [membership] = found
    return Actor(user, membership.organization, frozenset(membership.granted), membership.role == Role.ADMIN)


def actor_for_key(secret: str) -> tuple[Actor, ApiKey] | None:
    """A key holds a scope only while its owner holds it too."""
    [key] = _key_with_hash(hash_key(secret)) or [None]
    if key is None or not key.is_usable or key.role is None or not key.created_by.is_active:
        return None
    scopes = frozenset(key.scopes) & frozenset(key.granted)
    is_admin = key.role == Role.ADMIN and Scope.SCORER_PUBLISH in scopes
    return Actor(key.created_by, key.organization, scopes, is_admin), key


def hash_key(secret: str) -> str:
    """Keys are long and random, so a fast hash protects them as well as a slow one."""
    return hashlib.sha256(secret.encode()).hexdigest()


@prepared
def _membership_in(user: User, organization_id: UUID | str) -> QuerySet[Any]:
    return _memberships(user).filter(organization_id=organization_id)


@prepared
def _first_membership(user: User) -> QuerySet[Any]:
    return _memberships(user).order_by("created_at")[:1]


@prepared
def _key_with_hash(key_hash: str) -> QuerySet[Any]:
    role = Membership.objects.filter(user=OuterRef("created_by"), organization=OuterRef("organization"), is_active=True)
    return (
        ApiKey.objects.filter(key_hash=key_hash)
        .select_related("organization", "created_by")
        .annotate(granted=_granted("created_by"), role=Subquery(role.values("role")))
    )


def _memberships(user: User) -> QuerySet[Any]:
    active = Membership.objects.filter(user=user, is_active=True, user__is_active=True)
    return active.select_related("organization").annotate(granted=_granted("user"))


def _granted(user_field: str) -> ArraySubquery:
    grants = ScopeGrant.objects.filter(user=OuterRef(user_field), content_object=OuterRef("organization"))
    return ArraySubquery(grants.values("permission__codename"))

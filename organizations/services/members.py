"""Who belongs to an organization, and with which scopes."""

from collections.abc import Collection

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from guardian.shortcuts import assign_perm, remove_perm

from core.errors import InvalidError
from organizations.models import Membership, Organization, User
from organizations.scopes import ROLE_SCOPES, Role, Scope


@transaction.atomic
def grant(*, organization_name: str, email: str, role: Role) -> Membership:
    """The operator's way in: creates the organization and the person if they are missing."""
    email = email.strip().lower()
    try:
        validate_email(email)
    except ValidationError:
        raise InvalidError(f"'{email}' is not an email address.") from None
    organization, _ = Organization.objects.get_or_create(name=organization_name.strip())
    user, _ = User.objects.get_or_create(email=email, defaults={"password": make_password(None)})
    membership, _ = Membership.objects.update_or_create(
        organization=organization, user=user, defaults={"role": role, "is_active": True}
    )
    set_scopes(membership, ROLE_SCOPES[role])
    return membership


def set_scopes(membership: Membership, scopes: Collection[str]) -> None:
    for scope in Scope:
        change = assign_perm if scope in scopes else remove_perm
        change(scope.value, membership.user, membership.organization)

"""Signed links that let a person in. The token travels in the query string, which no log of ours records."""

from datetime import timedelta
from typing import Any

from django.core import signing
from django.db import transaction
from django.urls import reverse

from core.errors import NotFoundError
from core.locks import lock
from organizations.models import Organization, User
from organizations.scopes import Role
from organizations.services.members import grant

LIFETIMES = {"setup": timedelta(days=7), "sign-in-link": timedelta(days=7)}


class DeadLinkError(NotFoundError):
    def __init__(self) -> None:
        super().__init__("This link has been used, has expired or was withdrawn.")


def setup_path() -> str | None:
    """The link that creates the first organization and its admin, while there is none."""
    return None if Organization.objects.exists() else _path("setup")


def check_setup_link(token: str) -> None:
    _read("setup", token)
    if Organization.objects.exists():
        raise DeadLinkError


@transaction.atomic
def set_up(*, token: str, organization_name: str, email: str, password: str) -> User:
    lock("setup")
    check_setup_link(token)
    user = grant(organization_name=organization_name, email=email, role=Role.ADMIN).user
    user.set_password(password)
    user.save()
    return user


def sign_in_path(user: User) -> str:
    """The demo's link. It signs in whoever opens it, any number of times."""
    return _path("sign-in-link", **_naming(user))


def user_of_sign_in_link(token: str) -> User:
    return _named_user(_read("sign-in-link", token))


def _path(page: str, **claims: str) -> str:
    return reverse(page, query={"token": signing.TimestampSigner(salt=page, sep=".").sign_object(claims)})


def _read(page: str, token: str) -> dict[str, Any]:
    try:
        return signing.TimestampSigner(salt=page, sep=".").unsign_object(token, max_age=LIFETIMES[page])
    except signing.BadSignature:
        raise DeadLinkError from None


def _naming(user: User) -> dict[str, str]:
    """The seal changes with the password, and so ends every earlier link."""
    return {"user": user.pk.hex, "seal": user.get_session_auth_hash()[:16]}


def _named_user(claims: dict[str, Any]) -> User:
    user = User.objects.filter(pk=claims["user"], is_active=True).first()
    if user is None or not _naming(user).items() <= claims.items():
        raise DeadLinkError
    return user

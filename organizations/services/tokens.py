"""Signed links. The token travels in the query string, which no log of ours records."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.urls import reverse

from core.errors import NotFoundError
from organizations.models import User

Claims = dict[str, str]


class DeadLinkError(NotFoundError):
    def __init__(self) -> None:
        super().__init__("This link has been used, has expired or was withdrawn.")


def signed_path(page: str, claims: Claims) -> str:
    return reverse(page, query={"token": _signer(page).sign_object(claims)})


def read_claims(page: str, token: str, lifetime: timedelta) -> Claims:
    try:
        return _signer(page).unsign_object(token, max_age=lifetime)
    except signing.BadSignature:
        raise DeadLinkError from None


def full_url(path: str) -> str:
    """From the settings, never from a request's Host header, which its sender chooses."""
    return settings.PUBLIC_URL + path


def naming(user: User) -> Claims:
    """The seal changes with the password, and so ends every earlier link."""
    return {"user": user.pk.hex, "seal": user.get_session_auth_hash()[:16]}


def named_user(claims: Claims) -> User:
    """The account, locked until the transaction ends."""
    user = User.objects.select_for_update(no_key=True).filter(pk=claims["user"], is_active=True).first()
    if user is None or not naming(user).items() <= claims.items():
        raise DeadLinkError
    return user


def _signer(page: str) -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=page, sep=".")

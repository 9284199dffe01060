"""The links that the server prints when it starts."""

from datetime import timedelta

from django.db import transaction

from core.locks import lock
from organizations.models import Organization, User
from organizations.scopes import Role
from organizations.services.members import grant
from organizations.services.passwords import set_password
from organizations.services.tokens import DeadLinkError, named_user, naming, read_claims, signed_path

LIFETIME = timedelta(days=7)


def setup_path() -> str | None:
    """The link that creates the first organization and its admin, while there is none."""
    return None if Organization.objects.exists() else signed_path("setup", {})


def check_setup_link(token: str) -> None:
    read_claims("setup", token, LIFETIME)
    if Organization.objects.exists():
        raise DeadLinkError


@transaction.atomic
def set_up(*, token: str, organization_name: str, email: str, password: str) -> User:
    lock("setup")
    check_setup_link(token)
    user = grant(organization_name=organization_name, email=email, role=Role.ADMIN).user
    set_password(user, password, vouched=False)
    return user


def sign_in_path(user: User) -> str:
    """The demo's link. It signs in whoever opens it, any number of times."""
    return signed_path("sign-in-link", naming(user))


@transaction.atomic
def user_of_sign_in_link(token: str) -> User:
    return named_user(read_claims("sign-in-link", token, LIFETIME))

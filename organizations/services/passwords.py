"""Links for choosing a password: by mail, from the operator, or from an admin where there is no mail."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from core.errors import ConflictError, InvalidError
from organizations.actors import Actor
from organizations.models import Membership, User
from organizations.selectors.people import admins, belongs_elsewhere, members
from organizations.services import mail
from organizations.services.activity import record_activity
from organizations.services.members import lock_as_admin
from organizations.services.tokens import Claims, DeadLinkError, full_url, named_user, naming, read_claims, signed_path

PAGE = "choose-password"
LIFETIME = timedelta(days=1)


def password_link(user: User) -> str:
    return full_url(signed_path(PAGE, naming(user)))


def mail_password_link(*, user_id: str) -> None:
    user = User.objects.get(pk=user_id)
    mail.send("password", to=user.email, subject="Choose a new Anchorgate password", link=password_link(user))


@transaction.atomic
def vouch_for_member(*, actor: Actor, membership_id: UUID) -> str:
    """A link that the admin hands on. Whoever holds it has the account, so that must open no other organization."""
    lock_as_admin(actor)
    user = members(actor.organization).find(membership_id).user
    if settings.MAIL_IS_SET_UP:
        raise ConflictError("This server sends mail: they can ask for a link on the sign-in page.")
    if belongs_elsewhere(user, actor.organization):
        raise ConflictError(
            "This account is not your organization's alone, so only the server's operator can reset its password: "
            "`anchorgate manage password_link`."
        )
    record_activity(actor=actor, kind="member.password_link", summary=f"Made a password link for {user.email}")
    voucher = admins(actor.organization).get(user=actor.user)
    return full_url(signed_path(PAGE, naming(user) | {"voucher": voucher.pk.hex}))


@transaction.atomic
def user_of_password_link(token: str) -> User:
    return _opened_by(read_claims(PAGE, token, LIFETIME))


@transaction.atomic
def choose_password(*, token: str, password: str) -> User:
    claims = read_claims(PAGE, token, LIFETIME)
    user = _opened_by(claims)
    set_password(user, password, vouched="voucher" in claims)
    return user


def set_password(user: User, password: str, *, vouched: bool) -> None:
    """This signs the person out everywhere, and ends their other links."""
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InvalidError(" ".join(error.messages), field="password") from None
    user.set_password(password)
    user.is_vouched_for = vouched
    user.save(update_fields=["password", "is_vouched_for"])


def _opened_by(claims: Claims) -> User:
    """What allowed an admin's link must still be so when it is used."""
    user = named_user(claims)
    if voucher := claims.get("voucher"):
        organization = Membership.objects.get(pk=voucher).organization
        if belongs_elsewhere(user, organization) or not admins(organization).filter(pk=voucher).exists():
            raise DeadLinkError
    return user

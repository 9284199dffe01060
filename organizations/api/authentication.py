"""An API request acts through a key, or through a browser session with a CSRF token."""

from uuid import UUID

from django.http import HttpRequest
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request

from core.errors import ForbiddenError, UnauthorizedError
from organizations.actors import Actor
from organizations.models import User
from organizations.selectors.actors import actor_for, actor_for_key
from organizations.services.keys import note_use
from organizations.sessions import session_actor


class ActorAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Actor]:
        named = _named_organization(request.META.get("HTTP_X_ORGANIZATION_ID"))
        header = request.META.get("HTTP_AUTHORIZATION")
        actor = _by_key(header) if header else _by_session(request._request, named)
        if actor is None or named not in (None, actor.organization.id):
            raise ForbiddenError("You do not act in the organization that this request is for.")
        return actor.user, actor


def _named_organization(header: str | None) -> UUID | None:
    try:
        return UUID(header) if header else None
    except ValueError:
        raise ForbiddenError("X-Organization-Id does not name your organization.") from None


def _by_key(header: str) -> Actor:
    scheme, _, secret = header.partition(" ")
    found = actor_for_key(secret.strip()) if scheme.lower() == "bearer" else None
    if found is None:
        raise UnauthorizedError("The API key is unknown, expired or revoked.")
    actor, key = found
    note_use(key)
    return actor


def _by_session(request: HttpRequest, organization_id: UUID | None) -> Actor | None:
    if not isinstance(request.user, User):
        raise UnauthorizedError("Send an API key as `Authorization: Bearer <key>`.")
    try:
        SessionAuthentication().enforce_csrf(request)  # type: ignore[arg-type]
    except PermissionDenied as refusal:
        raise ForbiddenError(str(refusal.detail)) from None
    return actor_for(request.user, organization_id) if organization_id else session_actor(request)

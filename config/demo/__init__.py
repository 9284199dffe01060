"""The demo's made-up data, loaded through the same services that people and programs use."""

from django.db import transaction

from config.demo.story import tell_story
from organizations.actors import Actor
from organizations.models import User
from organizations.scopes import Role
from organizations.selectors.actors import actor_for
from organizations.services.members import grant

ORGANIZATION = "Demo (made-up data)"
REVIEWER, ENGINEER = "reviewer@example.com", "engineer@example.com"


@transaction.atomic
def load() -> User:
    """The admin to sign in as. What visitors did in an earlier start is kept."""
    if reviewer := User.objects.filter(email=REVIEWER).first():
        return reviewer
    admin = _join(REVIEWER, Role.ADMIN)
    tell_story(admin=admin, engineer=_join(ENGINEER, Role.MEMBER))
    return admin.user


def _join(email: str, role: Role) -> Actor:
    membership = grant(organization_name=ORGANIZATION, email=email, role=role)
    actor = actor_for(membership.user, membership.organization_id)
    assert actor
    return actor

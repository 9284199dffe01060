from datetime import timedelta
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.utils import timezone

from organizations.management.base import ServiceCommand
from organizations.models import Membership
from organizations.scopes import Scope
from organizations.selectors.actors import actor_for
from organizations.services.keys import create_api_key

LONGEST_DAYS = 3650


class Command(ServiceCommand):
    help = "Create an API key for a member of an organization, and print it once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--organization", required=True)
        parser.add_argument("--email", required=True)
        parser.add_argument("--scope", required=True, action="append", choices=Scope.values)
        parser.add_argument("--name", default="Command line")
        parser.add_argument("--expires-in-days", type=int)

    def handle(self, *, organization: str, email: str, scope: list[str], name: str, **options: Any) -> None:
        member = Membership.objects.filter(organization__name=organization.strip(), user__email=email.strip().lower())
        membership = member.first()
        actor = actor_for(membership.user, membership.organization_id) if membership else None
        if actor is None:
            raise CommandError(f"{email} is not an active member of {organization}. Run `grant` first.")
        days = options["expires_in_days"]
        if days is not None and not 1 <= days <= LONGEST_DAYS:
            raise CommandError(f"--expires-in-days is 1 to {LONGEST_DAYS:,}. Without it the key never expires.")
        expires_at = None if days is None else timezone.now() + timedelta(days=days)
        _, secret = create_api_key(actor=actor, name=name, scopes=[Scope(s) for s in scope], expires_at=expires_at)
        self.stdout.write(secret)

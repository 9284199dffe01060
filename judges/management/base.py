from typing import Any

from django.core.management.base import CommandError, CommandParser

from organizations.management.base import ServiceCommand
from organizations.models import Organization


class ProviderCommand(ServiceCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--organization", required=True)
        parser.add_argument("--name", required=True, help="what judge configurations give as their provider")

    def handle(self, *, organization: str, **options: Any) -> str:
        found = Organization.objects.filter(name=organization.strip()).first()
        if found is None:
            raise CommandError(f"There is no organization named '{organization}'. Run `grant` first.")
        return self.act(found, **options)

    def act(self, organization: Organization, **options: Any) -> str:
        raise NotImplementedError

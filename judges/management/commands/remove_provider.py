from typing import Any

from judges.management.base import ProviderCommand
from judges.services.providers import remove_provider
from organizations.models import Organization


class Command(ProviderCommand):
    help = "Stop an organization from calling a model provider. Its judges and their evidence stay."

    def act(self, organization: Organization, **options: Any) -> str:
        remove_provider(organization=organization, name=options["name"])
        return f"{organization} can no longer start calls to '{options['name']}'."

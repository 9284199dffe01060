from typing import Any

from django.core.management.base import BaseCommand, CommandError

from core.errors import AnchorgateError


class ServiceCommand(BaseCommand):
    """A service's refusal is printed as one line, with no traceback."""

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except AnchorgateError as error:
            raise CommandError(error.message) from None

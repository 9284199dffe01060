import sys
from typing import Any

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from core.errors import AnchorgateError
from organizations.scopes import Role
from organizations.services.members import grant


class Command(BaseCommand):
    help = "Give a person a role in an organization, creating either if it is missing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--organization", required=True)
        parser.add_argument("--email", required=True)
        parser.add_argument("--role", required=True, choices=Role.values)
        parser.add_argument("--password-stdin", action="store_true", help="Set the password from standard input.")

    @transaction.atomic
    def handle(self, *, organization: str, email: str, role: str, password_stdin: bool, **options: Any) -> None:
        try:
            membership = grant(organization_name=organization, email=email, role=Role(role))
            if password_stdin:
                password = sys.stdin.readline().rstrip("\r\n")
                validate_password(password, membership.user)
                membership.user.set_password(password)
                membership.user.save()
        except AnchorgateError as error:
            raise CommandError(error.message) from None
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from None
        self.stdout.write(f"{membership.user.email} has the {role} role in {membership.organization}.")

import sys
from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction

from organizations.management.base import ServiceCommand
from organizations.scopes import Role
from organizations.services.members import grant
from organizations.services.passwords import set_password


class Command(ServiceCommand):
    help = "Give a person a role in an organization, creating either if it is missing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--organization", required=True)
        parser.add_argument("--email", required=True)
        parser.add_argument("--role", required=True, choices=Role.values)
        parser.add_argument("--password-stdin", action="store_true", help="Set the password from standard input.")

    @transaction.atomic
    def handle(self, *, organization: str, email: str, role: str, password_stdin: bool, **options: Any) -> None:
        membership = grant(organization_name=organization, email=email, role=Role(role))
        if password_stdin:
            set_password(membership.user, sys.stdin.readline().rstrip("\r\n"), vouched=False)
        self.stdout.write(f"{membership} has the {role} role in {membership.organization}.")
        if not membership.user.has_usable_password():
            self.stdout.write(f"They have no password. For a link to choose one: password_link --email {membership}")

"""The fixed cast: an admin, a member and a viewer of one organization, and an outsider who is admin of another."""

import json
from dataclasses import dataclass
from functools import cached_property

import pytest
from django.test import Client

from organizations.models import Membership
from organizations.scopes import ROLE_SCOPES, Role
from organizations.selectors.actors import actor_for
from organizations.services.keys import create_api_key
from organizations.services.members import grant


@dataclass
class Person:
    """Calls the API with a key, and fails the test on a status other than `expect` (by default, any success)."""

    membership: Membership
    scopes: frozenset

    @property
    def user(self):
        return self.membership.user

    @property
    def organization(self):
        return self.membership.organization

    @property
    def actor(self):
        return actor_for(self.user, self.organization.id)

    @cached_property
    def key(self):
        return create_api_key(actor=self.actor, name="Tests", scopes=self.scopes)[1]

    @cached_property
    def client(self):
        """Signed in, for pages."""
        client = Client()
        client.force_login(self.user)
        return client

    def with_scopes(self, *scopes):
        return Person(self.membership, frozenset(scopes))

    def request(self, method, path, body=None, headers=None):
        data = body if isinstance(body, bytes) else b"" if body is None else json.dumps(body)
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        return Client().generic(method, path, data, content_type="application/json", headers=headers)

    def get(self, path, *, expect=None):
        return answer(self.request("GET", path), expect)

    def post(self, path, body=None, *, expect=None, headers=None):
        return answer(self.request("POST", path, body, headers), expect)


def answer(response, expect):
    """The record, or for an expected refusal the `error` inside the envelope."""
    assert response.status_code == expect if expect else response.status_code < 300, response.content[:2000]
    return response.json()["error"] if response.status_code >= 400 else response.json()


def person(role, *, organization="Example", email=None):
    membership = grant(organization_name=organization, email=email or f"{role}@example.com", role=Role(role))
    return Person(membership, ROLE_SCOPES[Role(role)])


@pytest.fixture
def admin(db):
    return person("admin")


@pytest.fixture
def member(db):
    return person("member")


@pytest.fixture
def viewer(db):
    return person("viewer")


@pytest.fixture
def outsider(db):
    return person("admin", organization="Elsewhere", email="outsider@example.org")

import pytest
from django.test import Client

from organizations.models import Membership, Organization
from organizations.services.links import setup_path, sign_in_path

FIRST = {"organization_name": "Example", "email": "First@Example.com", "password": "a long enough phrase"}


@pytest.mark.django_db
def test_the_setup_link_creates_the_first_admin_once(client):
    link = setup_path()
    assert client.get(link).status_code == 200
    assert client.post(link, FIRST).url == "/calibration"
    membership = Membership.objects.get()
    assert (membership.user.email, membership.role) == ("first@example.com", "admin")
    assert setup_path() is None
    assert Client().post(link, FIRST | {"organization_name": "Second"}).status_code == 404
    assert Organization.objects.count() == 1

    browser = Client()
    assert browser.get("/accounts/login/").status_code == 200
    signed_in = browser.post("/accounts/login/", {"login": "FIRST@example.com", "password": FIRST["password"]})
    assert signed_in.url == "/calibration"


@pytest.mark.django_db
@pytest.mark.parametrize("query", ["", "?token=", "?token=e30.1.x", "?token=%00é"])
def test_setup_needs_the_printed_link(client, query):
    assert client.post(f"/accounts/setup/{query}", FIRST).status_code == 404
    assert not Organization.objects.exists()


def test_the_demo_link_signs_in_until_the_password_changes(client, admin):
    link = sign_in_path(admin.user)
    assert client.get(link).url == "/calibration"
    assert client.get("/api/calibration/sets").status_code == 200
    admin.user.set_password("something else")
    admin.user.save()
    assert Client().get(link).status_code == 404

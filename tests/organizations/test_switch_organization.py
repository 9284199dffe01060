import re

import pytest

from organizations.models import ApiKey, Invitation
from tests.support.cast import person


def switch(who, organization):
    return who.client.post(f"/calibration/organizations/{organization.id}/switch")


def test_a_person_has_the_role_of_the_organization_that_they_switched_to(admin):
    there = person("viewer", organization="Elsewhere", email=admin.user.email)
    assert "Switch to Elsewhere" in admin.client.get("/calibration/organizations").text
    switch(admin, there.organization)
    assert admin.client.get("/admin/").status_code == 403
    switch(admin, admin.organization)
    assert admin.client.get("/admin/").status_code == 200


def test_nobody_switches_into_an_organization_of_others(admin, outsider):
    assert "Elsewhere" not in admin.client.get("/calibration/organizations").text
    assert switch(admin, outsider.organization).status_code == 404


@pytest.mark.parametrize(
    ("path", "typed"),
    [
        ("/calibration/keys/new", {"name": "CI", "scopes": "eval:read", "days": 30}),
        ("/admin/organizations/invitation/add/", {"email": "new@example.com", "role": "admin"}),
    ],
)
def test_a_form_in_an_old_tab_is_refused(admin, path, typed):
    there = person("admin", organization="Elsewhere", email=admin.user.email)
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]+)"', admin.client.get(path).text))
    switch(admin, there.organization)
    refusal = admin.client.post(path, hidden | typed)
    assert refusal.status_code == 409
    assert "opened in another organization" in refusal.text
    assert not ApiKey.objects.exists()
    assert not Invitation.objects.exists()
    switch(admin, admin.organization)
    assert admin.client.post(path, hidden | typed).status_code in (200, 302)

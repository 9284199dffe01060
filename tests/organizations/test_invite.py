from datetime import timedelta
from functools import partial

import pytest
from django.test import Client
from django.utils import timezone

from organizations.models import Membership, User
from organizations.selectors.actors import actor_for
from organizations.services.invitations import accept_invitation
from tests.organizations import steps
from tests.organizations.steps import OTHER_PASSWORD, PASSWORD, act, invite, is_in, newest_invitation, signed_in
from tests.support.cast import person
from tests.support.jobs import run_jobs

NEWCOMER, CHOSEN = "new@example.com", {"password": PASSWORD}


def test_a_newcomer_joins_once_with_the_role_of_the_invitation(admin, client):
    link = invite(admin, "New@Example.com", "viewer")
    assert "too common" in client.post(link, {"password": "password1"}).text
    assert not User.objects.filter(email=NEWCOMER).exists()
    assert client.post(link, CHOSEN).url == "/calibration"
    assert is_in(client)
    actor = actor_for(User.objects.get(email=NEWCOMER))
    assert (actor.organization, actor.scopes, actor.is_admin) == (admin.organization, {"eval:read"}, False)
    assert newest_invitation().state == "accepted"
    assert Client().post(link, {"password": OTHER_PASSWORD}).status_code == 404


@pytest.mark.django_db(transaction=True)
def test_of_two_who_open_one_link_at_once_one_gets_in(admin):
    accept = partial(accept_invitation, token=invite(admin, NEWCOMER).partition("=")[2], signed_in=None)
    refusals = steps.at_once(partial(accept, password=PASSWORD), partial(accept, password=OTHER_PASSWORD))
    assert refusals.count(None) == 1


@pytest.mark.django_db(transaction=True)
def test_the_invitation_is_mailed_where_there_is_a_mail_server(admin, client, mail_server):
    invite(admin, NEWCOMER)
    run_jobs()
    (message,) = mail_server
    assert message.to == [NEWCOMER]
    assert client.post(steps.link_in(message.body), CHOSEN).status_code == 302


def test_the_link_does_not_open_an_account_that_exists(admin, outsider, client):
    steps.give_password(outsider)
    link = invite(admin, outsider.user.email)
    for holder in (client, admin.client):
        assert "Sign in with that address" in holder.post(link, {"password": OTHER_PASSWORD}).text
    assert not is_in(client)
    assert steps.sign_in(outsider.user.email, OTHER_PASSWORD).status_code == 200
    assert outsider.user.memberships.count() == 1


def test_someone_with_an_account_accepts_and_lands_in_the_new_organization(admin, outsider):
    link = invite(admin, outsider.user.email)
    assert outsider.client.get(link).status_code == 200
    assert outsider.user.memberships.count() == 1
    outsider.client.post(link)
    assert outsider.client.get("/calibration/keys").context["actor"].organization == admin.organization


def test_an_admin_who_claims_an_address_first_does_not_follow_it_into_another_organization(admin, client):
    client.post(invite(admin, NEWCOMER), CHOSEN)
    person("admin", organization="Elsewhere", email=NEWCOMER)
    assert not is_in(client)
    assert steps.sign_in(NEWCOMER).status_code == 200


def test_joining_a_second_organization_replaces_a_password_that_the_first_admin_may_know(admin, outsider, client):
    client.post(invite(admin, NEWCOMER), CHOSEN)
    owner, link = signed_in(NEWCOMER), invite(outsider, NEWCOMER)
    assert owner.post(link).status_code == 200
    assert "Choose a password that is new" in owner.post(link, CHOSEN).text
    assert owner.post(link, {"password": OTHER_PASSWORD}).status_code == 302
    assert is_in(owner)
    assert not is_in(client)


@pytest.mark.parametrize("end", ["revoked", "replaced", "expired", "granted", "inviter demoted", "inviter deactivated"])
def test_a_link_dies(admin, client, monkeypatch, end):
    second, link = person("admin", email="second@example.com"), invite(admin, NEWCOMER, "admin")
    later = timezone.now() + timedelta(days=7, minutes=1)
    {
        "revoked": lambda: act(admin, newest_invitation(), "revoke-invitation"),
        "replaced": lambda: invite(admin, NEWCOMER, "viewer"),
        "expired": lambda: monkeypatch.setattr(timezone, "now", lambda: later),
        "granted": lambda: person("viewer", email=NEWCOMER),
        "inviter demoted": lambda: act(second, admin.membership, "change-role", role="member"),
        "inviter deactivated": lambda: act(second, admin.membership, "deactivate"),
    }[end]()
    answer = client.post(link, CHOSEN)
    assert answer.status_code == 404
    assert "no longer works" in answer.text
    assert not Membership.objects.filter(user__email=NEWCOMER, role="admin").exists()


def test_a_member_cannot_be_invited_again(admin, member):
    page = admin.client.post("/admin/organizations/invitation/add/", {"email": member.user.email, "role": "admin"})
    assert "They belong here already" in page.text

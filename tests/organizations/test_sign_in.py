import pytest
from django.test import Client

from organizations.models import AttemptCount, User
from tests.organizations.steps import OTHER_PASSWORD, PASSWORD, at_once, give_password, is_in, sign_in, signed_in

TOO_MANY = "Too many failed attempts"


def test_a_wrong_password_and_an_unknown_address_get_the_same_answer(member):
    give_password(member)
    for email in (member.user.email, "nobody@example.com"):
        assert "That email address and password do not match." in sign_in(email, "wrong").text


def test_sign_in_returns_to_our_page_but_never_to_another_site(member):
    give_password(member)
    assert Client().get("/calibration/keys").url == "/accounts/login/?next=/calibration/keys"
    for wanted, reached in [("/calibration/keys", "/calibration/keys"), ("https://example.org/", "/calibration")]:
        assert sign_in(member.user.email, query_params={"next": wanted}).url == reached


def test_five_guesses_lock_an_account_from_every_address_but_no_other_account(member, viewer):
    give_password(member)
    give_password(viewer)
    for number, email in enumerate(["member@example.com", "MEMBER@example.com", " Member@example.com"] * 2):
        refusal = sign_in(email, "wrong", REMOTE_ADDR=f"192.0.2.{number}")
        assert (TOO_MANY in refusal.text) == (number == 5)
    assert TOO_MANY in sign_in(member.user.email).text
    assert sign_in(viewer.user.email).status_code == 302


def test_the_count_of_guesses_lives_in_the_database(member):
    give_password(member)
    for _ in range(5):
        sign_in(member.user.email, "wrong")
    assert TOO_MANY in sign_in(member.user.email).text
    AttemptCount.objects.all().delete()
    assert sign_in(member.user.email).status_code == 302


@pytest.mark.django_db(transaction=True)
def test_guesses_sent_at_once_do_not_get_past_the_limit(member):
    give_password(member)
    answers = []
    at_once(*[lambda: answers.append(sign_in(member.user.email, "wrong").text)] * 12)
    assert 1 <= sum("do not match" in answer for answer in answers) <= 5


@pytest.mark.parametrize(("proxies", "neighbour_gets_in"), [(0, False), (1, True)])
def test_only_a_trusted_proxy_says_where_guesses_come_from(member, settings, proxies, neighbour_gets_in):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    settings.ACCOUNT_RATE_LIMITS = {"login_failed": "3/m/ip"}
    give_password(member)

    def through_proxy(email, password, forwarded):
        return sign_in(email, password, headers={"X-Forwarded-For": forwarded})

    for number in range(4):
        refusal = through_proxy(f"guess{number}@example.com", "wrong", f"198.51.100.{number}, 192.0.2.1")
    assert TOO_MANY in refusal.text
    assert (through_proxy(member.user.email, PASSWORD, "192.0.2.2").status_code == 302) == neighbour_gets_in


def test_the_admin_has_no_sign_in_of_its_own(admin, client):
    give_password(admin)
    answer = client.post("/admin/login/", {"username": admin.user.email, "password": PASSWORD})
    assert answer.url == "/accounts/login/?next=/admin/"
    assert not is_in(client)


@pytest.mark.django_db
@pytest.mark.parametrize("path", ["/accounts/signup/", "/accounts/3rdparty/signup/", "/accounts/oidc/sso/login/"])
def test_nobody_can_sign_up(client, path):
    assert client.post(path, {"email": "new@example.com", "password1": PASSWORD}).status_code == 404
    assert not User.objects.exists()


@pytest.mark.parametrize("email", ["a\x00@example.com", "x" * 5000 + "@example.com", "<script>"])
def test_a_malformed_address_is_a_form_error(db, email):
    assert sign_in(email).status_code == 200


def test_signing_out_takes_a_post(member):
    assert member.client.get("/accounts/logout/").status_code == 200
    assert is_in(member.client)
    member.client.post("/accounts/logout/")
    assert not is_in(member.client)


def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(member):
    give_password(member)
    here, elsewhere = signed_in(member.user.email), signed_in(member.user.email)
    for old, new, status in [("wrong", OTHER_PASSWORD, 200), (PASSWORD, "short", 200), (PASSWORD, OTHER_PASSWORD, 302)]:
        assert here.post("/accounts/password/change/", {"oldpassword": old, "password1": new}).status_code == status
    assert is_in(here)
    assert not is_in(elsewhere)
    assert is_in(signed_in(member.user.email, OTHER_PASSWORD))

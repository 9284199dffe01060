"""What people do on the account and admin pages."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection
from django.test import Client

from core.errors import AnchorgateError
from organizations.admin.values import record_url
from organizations.models import Invitation
from organizations.services.passwords import set_password

PASSWORD, OTHER_PASSWORD = "a long enough phrase", "quite another phrase"


def give_password(who, password=PASSWORD):
    set_password(who.user, password, vouched=False)


def sign_in(email, password=PASSWORD, client=None, **request):
    return (client or Client()).post("/accounts/login/", {"login": email, "password": password}, **request)


def signed_in(email, password=PASSWORD):
    client = Client()
    assert sign_in(email, password, client).status_code == 302
    return client


def is_in(client):
    return client.get("/api/calibration/sets").status_code == 200


def act(admin, record, action, **data):
    return admin.client.post(record_url(record).replace("/change/", f"/{action}/"), data)


def link_in(text):
    """The path of the first link with a token."""
    return re.search(r"/accounts/[\w/]+\?token=[\w.-]+", text)[0]


def invite(admin, email, role="member"):
    """The link, as the admin sees it."""
    page = admin.client.post("/admin/organizations/invitation/add/", {"email": email, "role": role}, follow=True)
    return link_in(page.text)


def newest_invitation():
    return Invitation.objects.latest("created_at")


def at_once(*steps):
    """Each step's refusal, or None, after running them all at the same moment."""
    start = Barrier(len(steps))

    def run(step):
        try:
            start.wait()
            step()
        except AnchorgateError as refusal:
            return refusal
        finally:
            connection.close()
        return None

    with ThreadPoolExecutor(len(steps)) as threads:
        return list(threads.map(run, steps))

"""Addresses are classified by a pure function. Whatever connects does so to this test's own loopback servers."""

import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address, ip_network

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from core.errors import InvalidError
from organizations.models import Webhook
from organizations.notifications import sending
from organizations.notifications.addresses import may_reach
from tests.support.webhooks import Receiver

ALLOWED = [ip_network("127.0.0.1/32")]
NOT_PUBLIC = """
    127.0.0.1 127.255.0.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254 100.64.0.1
    100.100.100.200 192.0.0.192 168.63.129.16 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fe80::1%eth0 fec0::1 fd00:ec2::254 ff02::1 ff0e::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::127.0.0.1
    64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2002:a9fe:a9fe:: 2001::1 2001:db8::1
"""
PUBLIC = "1.1.1.1 172.15.255.255 172.32.0.0 100.128.0.0 2606:4700::1111 ::ffff:1.1.1.1 64:ff9b::1.1.1.1"


def test_only_public_addresses_may_be_reached():
    assert [text for text in NOT_PUBLIC.split() if may_reach(ip_address(text), [])] == []
    assert [text for text in PUBLIC.split() if not may_reach(ip_address(text), [])] == []


def test_the_operator_allows_networks_one_by_one():
    allowed = [ip_network("10.1.0.0/16"), ip_network("fd00::/64")]
    reached = {"10.1.2.3": True, "::ffff:10.1.2.3": True, "fd00::1": True, "10.2.0.1": False, "127.0.0.1": False}
    assert {text: may_reach(ip_address(text), allowed) for text in reached} == reached


def post(url, allowed=ALLOWED):
    return sending.post(url, body=b"{}", headers={}, allowed=allowed)


@pytest.fixture
def name_means(monkeypatch):
    """Stands in for DNS: each look-up of `receiver.test` gets the next list of addresses."""

    def answer_with(*answers):
        remaining, resolve = list(answers), socket.getaddrinfo

        def getaddrinfo(host, *arguments, **options):
            found = remaining.pop(0) if host in ("receiver.test", b"receiver.test") else [host]
            return [place for address in found for place in resolve(address, *arguments, **options)]

        monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
        return remaining

    return answer_with


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "2130706433", "0x7f000001", "[::ffff:127.0.0.1]"])
def test_by_default_no_spelling_of_loopback_is_reached(receiver, host):
    answer = post(f"http://{host}:{receiver.server_port}/", allowed=[])
    assert answer.final
    assert "is not a public address" in answer.text
    assert not receiver.requests


def test_the_admin_is_told_at_once_and_each_attempt_checks_again(admin, receiver, settings):
    assert post(receiver.url).delivered
    settings.WEBHOOK_ALLOWED_NETWORKS = []
    typed = {"name": "Inside", "url": receiver.url, "format": "standard", "topics": "drift_block"}
    assert "is not a public address" in admin.client.post("/admin/organizations/webhook/add/", typed).text
    assert not Webhook.objects.exists()
    assert not post(receiver.url, allowed=[]).delivered


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(receiver, status):
    with Receiver() as target:
        receiver.status, receiver.headers = status, {"Location": target.url}
        answer = post(receiver.url)
        assert not answer.delivered
        assert "Redirects are not followed" in answer.text
        assert not target.requests


def test_the_address_that_was_checked_is_the_one_connected_to(receiver, name_means):
    unused = name_means(["127.0.0.1"], ["127.0.0.1"])
    assert post(f"http://receiver.test:{receiver.server_port}/hook?a=1").delivered
    assert len(unused) == 1
    (request,) = receiver.requests
    assert (request.headers["Host"], request.path) == (f"receiver.test:{receiver.server_port}", "/hook?a=1")


def test_a_name_is_refused_if_any_of_its_addresses_is(receiver, name_means):
    with Receiver("127.0.0.2") as forbidden:
        name_means(["127.0.0.1", "127.0.0.2"])
        assert post(f"http://receiver.test:{forbidden.server_port}/").final
        assert not forbidden.requests


def test_proxy_variables_are_ignored(receiver, monkeypatch):
    with Receiver() as proxy:
        for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
            for spelling in (name, name.upper()):
                monkeypatch.setenv(spelling, "" if name == "no_proxy" else proxy.url)
        assert post(receiver.url).delivered
        assert (len(receiver.requests), len(proxy.requests)) == (1, 0)


def certificate_for(name, folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
    pem = serialization.Encoding.PEM
    (path := folder / "receiver.pem").write_bytes(
        certificate.sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return path


@pytest.mark.parametrize(("certified", "delivered"), [("receiver.test", True), ("other.test", False)])
def test_the_certificate_must_be_for_the_name_in_the_url(name_means, tmp_path, monkeypatch, certified, delivered):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path := certificate_for(certified, tmp_path))
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    name_means(["127.0.0.1"])
    with Receiver(tls=tls) as receiver:
        assert post(f"https://receiver.test:{receiver.server_port}/").delivered == delivered


def test_a_receiver_that_keeps_silent_is_left(receiver, monkeypatch):
    monkeypatch.setattr(sending, "ATTEMPT_SECONDS", 0.1)
    receiver.ready.clear()
    assert post(receiver.url) == sending.Answer("No answer in time.")


@pytest.mark.parametrize(
    "url",
    [
        "",
        "hook",
        "ftp://127.0.0.1/",
        "http://",
        "http://[::1",
        "http://127.0.0.1:99999/",
        "http://a..b/",
        "http://xn--/",
    ],
)
def test_a_malformed_url_is_refused_before_any_look_up(url, monkeypatch):
    monkeypatch.delattr(socket, "getaddrinfo")
    with pytest.raises(InvalidError, match="full http or https URL"):
        sending.check_url(url, ALLOWED)

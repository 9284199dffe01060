"""One POST to an address that has been checked. No redirect is followed, no proxy used and no answer's body read.

Import this where it is used: httpx would add a tenth to the start-up of every process.
"""

import asyncio
import socket
from collections.abc import Sequence
from http import HTTPStatus
from ipaddress import ip_address

import httpx

from core.errors import InvalidError
from organizations.notifications.addresses import Network, may_reach
from organizations.notifications.answers import Answer

CONNECT_SECONDS = 5
# For the whole attempt, so that a receiver which answers byte by byte cannot hold a worker.
ATTEMPT_SECONDS = 15


def check_url(url: str, allowed: Sequence[Network]) -> None:
    """Early word for the admin. Each attempt checks again, since a name can come to mean another host."""
    try:
        _addresses(_parse(url), allowed)
    except OSError:
        return


def post(url: str, *, body: bytes, headers: dict[str, str], allowed: Sequence[Network]) -> Answer:
    try:
        target = _parse(url)
        attempt = _post(target, _addresses(target, allowed), body, headers)
        status = asyncio.run(asyncio.wait_for(attempt, ATTEMPT_SECONDS))
    except InvalidError as refusal:
        return Answer(refusal.message, final=True)
    except (TimeoutError, httpx.TimeoutException):
        return Answer("No answer in time.")
    except (OSError, httpx.ConnectError) as error:
        return Answer(f"Could not connect: {error}")
    except httpx.HTTPError:
        return Answer("The connection closed without an HTTP answer.")
    if httpx.codes.is_redirect(status):
        return Answer(f"HTTP {status}. Redirects are not followed: give the final URL.")
    return Answer(f"HTTP {status}", delivered=httpx.codes.is_success(status), final=status == HTTPStatus.GONE)


def _parse(url: str) -> httpx.URL:
    try:
        target = httpx.URL(url)
        if target.scheme in ("http", "https") and target.host.encode("idna") and 0 <= (target.port or 0) < 2**16:
            return target
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise InvalidError("Give a full http or https URL.", field="url")


def _addresses(target: httpx.URL, allowed: Sequence[Network]) -> list[str]:
    found = socket.getaddrinfo(target.raw_host.decode(), None, type=socket.SOCK_STREAM)
    addresses = [str(place[0]) for *_, place in found]
    if not all(may_reach(ip_address(address), allowed) for address in addresses):
        raise InvalidError(
            f"The host {target.host} is not a public address. "
            "The operator can allow it in ANCHORGATE_WEBHOOK_ALLOWED_NETWORKS.",
            field="url",
        )
    return addresses


async def _post(target: httpx.URL, addresses: list[str], body: bytes, headers: dict[str, str]) -> int:
    """Connects by number, so the name is not looked up a second time. The certificate must still be for the name."""
    timeout = httpx.Timeout(None, connect=CONNECT_SECONDS)
    async with httpx.AsyncClient(trust_env=False, verify=httpx.create_ssl_context(), timeout=timeout) as client:
        while True:
            request = client.build_request(
                "POST",
                target.copy_with(host=addresses.pop(0)),
                content=body,
                headers=headers | {"Host": target.netloc.decode()},
                extensions={"sni_hostname": target.raw_host.decode()},
            )
            try:
                return (await client.send(request, stream=True)).status_code
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if not addresses:
                    raise

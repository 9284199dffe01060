"""One part of a good request is swapped for junk, which gets further into the rules than a request of junk alone."""

import json
from urllib.parse import urlencode

import msgspec
import pytest
from django.test import Client

from tests.contract.junk import CURSORS, JSON_VALUES, TYPED, assert_none, some, undone
from tests.routes.test_every_route import endpoints, filled

HEADERS = ["Authorization", "X-Organization-Id", "Idempotency-Key", "X-Request-Id", "Accept", "Cookie", "Host"]
HEADERS += ["X-Forwarded-For", "Origin", "Referer", "HX-Request", "HX-Current-URL", "Accept-Language", "Content-Type"]
HEADER_VALUES = ["", "\xff\xfe", "\x00", "x" * 5000, "Bearer \xe9", "http://[", "a;b=;;q=x", "a/b; charset=hex", "true"]


def spoiled(value, shape):
    """Copies of a body, each with junk in one place that its type has, whether or not the body used it."""
    yield from JSON_VALUES
    for each in getattr(shape, "types", [shape]):
        if isinstance(each, msgspec.inspect.StructType):
            sent = value if isinstance(value, dict) else {}
            for field in each.fields:
                yield from (sent | {field.encode_name: v} for v in spoiled(sent.get(field.encode_name), field.type))
        elif isinstance(each, msgspec.inspect.ListType):
            first, *rest = value or [None]
            yield from ([junk, *rest] for junk in spoiled(first, each.item_type))


def crashes(who, attempts):
    client = Client(raise_request_exception=False, headers={"Authorization": f"Bearer {who.key}"})
    for method, path, body, headers in attempts:
        with undone():
            response = client.generic(method, path, json.dumps(body), "application/json", headers=headers)
        if response.status_code >= 500:
            yield f"{path[:200]} {body!a:.300} {headers!a:.100} {response.exc_info!a:.200}"


@pytest.fixture
def requests(ids):
    split = [(method, filled(request, ids).split(" ", 1), endpoint) for method, request, endpoint in endpoints()]
    return [(method, path, json.loads(body), endpoint.types) for method, (path, body), endpoint in split]


def test_junk_in_a_body_is_never_a_server_error(admin, requests):
    attempts = [
        (method, path, junk, {})
        for method, path, body, types in requests
        if "body" in types
        for junk in spoiled(body, msgspec.inspect.type_info(types["body"]))
    ]
    assert_none(crashes(admin, some(attempts, 400)))


def test_junk_in_a_query_or_a_header_is_never_a_server_error(admin, requests):
    queries = [
        (method, path + ("&" if "?" in path else "?") + urlencode({field.encode_name: junk}), body, {})
        for method, path, body, types in requests
        if "query" in types
        for field in msgspec.structs.fields(types["query"])
        for junk in (CURSORS if field.name == "cursor" else []) + TYPED
    ]
    targets = [("POST", "/api/evaluations"), ("GET", "/api/schema"), ("GET", "/api/docs"), ("POST", "/accounts/login/")]
    headers = [(*to, {"name": "A"}, {name: junk}) for to in targets for name in HEADERS for junk in HEADER_VALUES]
    assert_none(crashes(admin, some(queries, 300) + some(headers, 60)))

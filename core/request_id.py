"""One id a request, in its answer, its error envelope and its log lines."""

import secrets
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from django.http import HttpRequest, HttpResponse

current: ContextVar[str] = ContextVar("request_id", default="-")


def middleware(get_response: Callable[["HttpRequest"], "HttpResponse"]) -> Callable[["HttpRequest"], "HttpResponse"]:
    def with_request_id(request: "HttpRequest") -> "HttpResponse":
        # Never reset: Django logs a failed request after the middleware has returned.
        current.set(secrets.token_hex(8))
        response = get_response(request)
        response["X-Request-Id"] = current.get()
        return response

    return with_request_id

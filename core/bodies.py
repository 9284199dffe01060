"""A request's body, up to the stated limit."""

from django.http import HttpRequest

from core.errors import InvalidError, TooLargeError

MAX_BODY_BYTES = 256 * 1024 * 1024


def read_body(request: HttpRequest) -> bytes:
    declared = request.META.get("CONTENT_LENGTH")
    if declared:
        _ensure_within_limit(int(declared))
        body = request.read()
        if len(body) < int(declared):
            raise InvalidError("The body ended before its stated length.")
        return body
    # Django reads nothing where no length is declared, so a chunked body comes straight from the server.
    body = request.META["wsgi.input"].read(MAX_BODY_BYTES + 1) if request.META.get("wsgi.input_terminated") else b""
    _ensure_within_limit(len(body))
    return body


def ensure_declared_size(request: HttpRequest) -> None:
    if (declared := request.META.get("CONTENT_LENGTH", "")).isdecimal():
        _ensure_within_limit(int(declared))


def _ensure_within_limit(size: int) -> None:
    if size > MAX_BODY_BYTES:
        raise TooLargeError(f"A request may hold at most {MAX_BODY_BYTES // 2**20} MB.", limit=MAX_BODY_BYTES)

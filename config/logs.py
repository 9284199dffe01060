import logging
from urllib.parse import quote

from django.http import HttpRequest

from core import request_id


class RequestFilter(logging.Filter):
    """Gives every line the id of the request that caused it, and rewords two of Django's."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.request_id = request_id.current.get()
        request = getattr(record, "request", None)
        if record.name == "django.request" and isinstance(request, HttpRequest):
            record.msg, record.args = "%s %s failed", (request.method, loggable_path(request))
        if record.name == "django.security.DisallowedHost":
            record.msg = "Refused the host %r. To serve it, set ANCHORGATE_PUBLIC_URL or ANCHORGATE_ALLOWED_HOSTS."
            record.args, record.exc_info = (request.META.get("HTTP_HOST") if request else None,), None
        return True


def loggable_path(request: HttpRequest) -> str:
    """The path if it holds nothing but ids. Otherwise its pattern, because a password reset link holds a secret."""
    match = request.resolver_match
    if match is None:
        return "/accounts/…" if request.path.startswith("/accounts/") else quote(request.path)
    if any(isinstance(part, str) for part in (*match.args, *match.kwargs.values())):
        return f"/{match.route}"
    return quote(request.path)

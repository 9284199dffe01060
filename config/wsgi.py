"""The WSGI application. Import it after `django.setup()`."""

import logging
import tempfile
import time
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpRequest, HttpResponseBase

from config.logs import loggable_path

access_log = logging.getLogger("anchorgate.access")

MEGABYTE = 1024 * 1024
QUIET_PATHS = ("/healthz", "/readyz", "/static/")


class Application(WSGIHandler):
    def __call__(self, environ: dict[str, Any], start_response: Any) -> Any:
        if "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower():
            return self._serve_chunked(environ, start_response)
        return super().__call__(environ, start_response)

    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        response = super().get_response(request)
        if response.status_code >= 400 or not request.path.startswith(QUIET_PATHS):
            milliseconds = (time.perf_counter() - started) * 1000
            access_log.info(
                "%s %s %d %.0f ms",
                *(request.method, loggable_path(request), response.status_code, milliseconds),
                extra={"request_id": response.get("X-Request-Id")},
            )
        return response

    def _serve_chunked(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        """Django takes a body of unstated length for an empty one, so measure it first.

        Reading stops just past the limit, which is enough for the request to be refused as too large.
        """
        with tempfile.SpooledTemporaryFile(max_size=MEGABYTE) as body:
            while body.tell() <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE and (
                part := environ["wsgi.input"].read(MEGABYTE)
            ):
                body.write(part)
            environ |= {"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body}
            body.seek(0)
            return super().__call__(environ, start_response)


application = Application()

"""gunicorn's hooks around a request, which give the memory of a large one back to the system."""

import ctypes
import gc
import time
from typing import Any

# A request that sent less, and computed for less, cannot have filled much memory.
LARGE_BYTES, LARGE_SECONDS = 32 * 1024 * 1024, 0.25

# Left alone, glibc keeps for each thread as much as its largest request needed. Other C libraries lack the call.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def before_request(worker: Any, request: Any) -> None:
    request.cpu_seconds_before = time.thread_time()


def after_request(worker: Any, request: Any, environ: Any, response: Any) -> None:
    sent, seconds = int(environ.get("CONTENT_LENGTH") or 0), time.thread_time() - request.cpu_seconds_before
    if sent > LARGE_BYTES or seconds > LARGE_SECONDS:
        gc.collect()  # A refusal's traceback holds on to the body.
        if _trim:
            _trim(ctypes.c_size_t(0))

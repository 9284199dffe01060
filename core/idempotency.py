"""Retry-safe requests."""

import hashlib
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import msgspec
from django.db import transaction

from core.errors import ConflictError
from core.locks import lock
from core.models import FirstAnswer


def answer_once(*, key: Any, request: Any, answer: Callable[[], bytes], atomic: bool = True) -> tuple[bytes, bool]:
    """The answer for `key`, and whether it is a repeat.

    The work and the record of it commit together, and a twin request waits for them. Work that calls a provider passes
    `atomic=False`, since no transaction may be open during a call.
    """
    key_hash, request_hash = _digest(key), _digest(request)
    with transaction.atomic() if atomic else nullcontext():
        if atomic:
            lock(f"idempotency:{key_hash}")
        if first := FirstAnswer.objects.filter(key_hash=key_hash).first():
            if first.request_hash != request_hash:
                raise ConflictError("This Idempotency-Key was already used for a different request.")
            return bytes(first.body), True
        body = answer()
        record = FirstAnswer(key_hash=key_hash, request_hash=request_hash, body=body)
        FirstAnswer.objects.bulk_create([record], ignore_conflicts=True)
        return body, False


def _digest(value: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()

"""SHA-256 over RFC 8785 JSON: the one way in which evidence is hashed."""

import hashlib
from typing import Any

import msgspec
import rfc8785


def canonical_json(value: Any) -> bytes:
    return rfc8785.dumps(msgspec.to_builtins(value))


def content_hash(value: Any) -> str:
    return hashlib.sha256(canonical_json(value)).hexdigest()

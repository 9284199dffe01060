"""The bundle as one JSON document."""

import json
import re
from collections import Counter
from typing import Any

import msgspec

from calibration.rules.anchors import AnchorContent
from calibration.rules.observations import Outcomes
from calibration.stats.curves import Parameters
from core.structs import MAX_EXACT_INTEGER, Value
from gates.bundles.differences import DifferenceError, as_json, recomputing, require, require_as_exported
from gates.bundles.records import Records
from gates.rules.facts import VerdictFacts
from gates.rules.outcomes import Decision
from judges.scores import Status

FORMAT = "anchorgate-evidence"
FORMAT_VERSION = 1
BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")


class UnreadableError(Exception):
    """The file is no bundle at all, so nothing can be said about its evidence."""


class Anchors(Value, frozen=True):
    """In key order. Each anchor's own hash serves to name the one that differs."""

    anchors: list[AnchorContent]
    hashes: list[str]


class StoredResult(Value, frozen=True, gc=False):
    case_key: str
    status: Status
    raw_score: float | None
    normalized_score: float | None
    human_scale_score: float | None


class Contents(Value, frozen=True):
    """What the records hold by hash, each under the id of its record."""

    parameters: dict[str, Parameters]
    observations: dict[str, Outcomes]
    anchor_versions: dict[str, Anchors]
    results: dict[str, list[StoredResult]]


class Bundle(Value, frozen=True):
    format: str
    format_version: int
    evidence_digest: str
    decision: Decision
    facts: VerdictFacts
    records: Records
    contents: Contents


def encode_bundle(bundle: Bundle) -> bytes:
    """In ASCII, so that no shell, pipe or locale can change it and no text in it can control a terminal."""
    document = msgspec.json.format(msgspec.json.encode(bundle), indent=1)
    if not document.isascii():
        document = BEYOND_ASCII.sub(lambda run: json.dumps(run[0].decode())[1:-1].encode(), document)
    return document + b"\n"


def decode_bundle(data: bytes) -> Bundle:
    """Spacing, the order of fields and the spelling of numbers and text are free. Every value is not."""
    document = _parse(data)
    fields = Bundle.__struct_encode_fields__
    if not isinstance(document, dict) or 2 * len(document.keys() & fields) < len(fields):
        raise UnreadableError("it is JSON, but not an evidence bundle")
    require(document.get("format") == FORMAT, "format", f"a bundle's format is '{FORMAT}'.")
    require_known("formatVersion", document.get("formatVersion"), FORMAT_VERSION)
    with recomputing("the bundle"):
        try:
            bundle = msgspec.convert(document, Bundle)
        except msgspec.ValidationError as error:
            message, _, path = str(error).partition(" - at `$.")
            raise DifferenceError(path.rstrip("`") or "the bundle", f"{message}.") from None
        # Decoding fills in defaults and drops unknown fields, and no hash would notice either.
        require_as_exported(document, as_json(bundle))
    return bundle


def require_known(where: str, version: Any, known: int) -> None:
    message = (
        f"this release of Anchorgate knows version {known}, not {version!r:.20}. "
        "Verify it with the release that wrote it, or a later one."
    )
    require(version == known, where, message)


def _parse(data: bytes) -> Any:
    try:
        return json.loads(data, object_pairs_hook=_object, parse_int=_number)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"it is not JSON ({error})") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a repeated field a person might read the first, while a parser keeps the last."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise DifferenceError(name, "one object has this field more than once.")
    return fields


def _number(digits: str) -> int | float:
    """JavaScript writes 1e20 out in full."""
    return int(digits) if abs(float(digits)) <= MAX_EXACT_INTEGER else float(digits)

"""Bytes to text."""

from readers.errors import ReadError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def as_utf8(data: bytes) -> bytes:
    from charset_normalizer import from_bytes

    # Model output is often gibberish, so how plausible the text looks must not decide: the first that decodes does.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    if not matches:
        raise ReadError("the file is not text in UTF-8, UTF-16 or Windows-1252, an XLSX workbook or an Inspect log")
    return str(min(matches, key=lambda match: ENCODINGS.index(match.encoding))).encode()

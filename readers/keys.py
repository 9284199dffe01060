"""Keys for files that have none. They come from the text, so that they survive reordering."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from readers.cells import as_name, is_blank
from readers.errors import Problem, ReadError, refuse
from readers.metrics import Metric
from readers.reading import Reading, with_variants
from readers.shapes import Anchor

_WORD = re.compile(r"\w+")


def anchor_keys(reading: Reading, anchors: Iterable[Anchor] = ()) -> list[str]:
    """An anchor is an input with one answer. Rows that hold the texts of one of `anchors` take its key."""
    if reading.keys is not None:
        return reading.keys
    by_text: dict[str, list[str]] = {}
    for anchor in anchors:
        by_text.setdefault(_text_key(anchor.input, anchor.output), []).append(anchor.anchor_key)
    keys = []
    for given, output in zip(_inputs(reading), reading.cells("output"), strict=True):
        key = _text_key(given, output)
        matches = by_text.get(key) or (by_text and by_text.get(_text_key(given, None))) or []
        keys.append(matches[0] if len(matches) == 1 else key)
    return keys


def case_keys(reading: Reading, metric: Metric) -> list[str]:
    """A case is an input alone, since the answer changes with the release. Equal inputs are numbered in order."""
    if reading.keys is not None:
        return reading.keys
    keys = with_variants(reading, [_text_key(given, None) for given in _inputs(reading)])
    seen: Counter[tuple[str, str]] = Counter()
    numbered = list(keys)
    for score in metric.scores:
        identity = keys[score.row], score.by
        seen[identity] += 1
        if seen[identity] > 1:
            numbered[score.row] = f"{keys[score.row]}-{seen[identity]}"
    return numbered


def _inputs(reading: Reading) -> Iterable[Any]:
    if "input" not in reading.layout.roles:
        raise ReadError(Problem("the file needs a column with each case's key, or with its input", fix="columns"))
    inputs, column = reading.cells("input"), reading.layout.roles["input"]
    refuse(
        reading.table.problem(row, column, "with no key column, a case needs an input to be known by")
        for row, given in enumerate(inputs)
        if is_blank(given)
    )
    return inputs


def _text_key(given: Any, output: Any) -> str:
    text, answer = (" ".join(as_name(part).split()) for part in (given, output))
    digest = hashlib.sha256(f"{text}\0{answer}".encode()).hexdigest()
    return "-".join([*_WORD.findall(text[:32].casefold()), digest[:12]])

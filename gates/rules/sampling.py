"""Which cases a spot check draws, and which of its labels count."""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple
from uuid import UUID

from gates.rules.facts import LabelledCase, SpotCheckFacts

MOST_DRAWN = 5_000


class DrawnAnswer(NamedTuple):
    batch: int
    case_key: str
    is_baseline: bool
    human_score: float | None


def draw_key(seed: bytes, position: int) -> bytes:
    """Each position's key is the hash of the next one's. So a key can be shown: it gives away no later draw."""
    for _ in range(MOST_DRAWN - position + 1):
        seed = hashlib.sha256(seed).digest()
    return seed


def draw(key: bytes, scored: Sequence[str], eligible: Set[str], count: int) -> list[str]:
    """The first `count` cases, from that position's key and the run's scored cases in key order.

    Each position picks among all scored cases until it finds one that it may take. So the draw is uniform, and as far
    as it can be the same whatever the baseline and the sizes of the batches.
    """
    keys, left, drawn = [key], eligible & set(scored), []
    while len(keys) < count:
        keys.append(hashlib.sha256(keys[-1]).digest())
    for position_key in keys[::-1][: min(count, len(left))]:
        numbers = (hashlib.sha256(position_key + attempt.to_bytes(8)).digest() for attempt in itertools.count())
        picks = (scored[int.from_bytes(number) % len(scored)] for number in numbers)
        drawn.append(next(case for case in picks if case in left))
        left -= {drawn[-1]}
    return drawn


def spot_check_facts(
    spot_check_id: UUID, answers: Iterable[DrawnAnswer], *, is_paired: bool, covers_run: bool
) -> SpotCheckFacts:
    """Batches count in order: otherwise people could finish only those that look good."""
    batches: dict[int, list[DrawnAnswer]] = defaultdict(list)
    for answer in answers:
        batches[answer.batch].append(answer)
    ordered = [batches[number] for number in sorted(batches)]
    unlabelled = [sum(answer.human_score is None for answer in batch) for batch in ordered]
    finished = next((index for index, count in enumerate(unlabelled) if count), len(ordered))
    counted = [_cases(batch) for batch in ordered[:finished]]
    return SpotCheckFacts(
        id=spot_check_id,
        is_paired=is_paired,
        covers_run=covers_run,
        cases=tuple(case for batch in counted for case in batch),
        batches=tuple(map(len, counted)),
        unlabelled=sum(unlabelled),
        skips_a_batch=0 in unlabelled[finished:],
    )


def _cases(batch: list[DrawnAnswer]) -> list[LabelledCase]:
    scores = {(a.case_key, a.is_baseline): a.human_score for a in batch if a.human_score is not None}
    keys = sorted({answer.case_key for answer in batch})
    return [LabelledCase(key, scores[key, False], scores.get((key, True))) for key in keys]

"""Which cases a spot check draws, and which of its labels count."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from uuid import UUID

from gates.rules.facts import LabelledCase, SpotCheckFacts


class DrawnAnswer(NamedTuple):
    batch: int
    case_key: str
    is_baseline: bool
    human_score: float | None


def draw(seed: bytes, case_keys: Iterable[str], count: int) -> list[str]:
    """The first cases in an order that nobody can foresee without the seed, and that more cases do not disturb."""
    return heapq.nsmallest(count, case_keys, key=lambda key: hashlib.blake2b(key.encode(), key=seed).digest())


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

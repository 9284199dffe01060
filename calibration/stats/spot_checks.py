"""Means in human points from people's labels on a random sample of cases, with the judge as a covariate."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from calibration.stats.libraries import t_quantile
from calibration.stats.values import TAIL_95, TOP_SCORE, Estimate, Floats, bounded_estimate, variance
from core.errors import InvalidError

FEWEST_LABELS = 10


@dataclass(frozen=True, eq=False)
class Labels:
    """The finished batches of a spot check: cases drawn at random from those that every run in it has a score for.

    `batches` holds the size of each batch, in order. `baseline` is None when only the run was labelled.
    """

    keys: Sequence[Hashable]
    run: Floats
    baseline: Floats | None
    batches: Sequence[int]

    def __post_init__(self) -> None:
        sides = [self.run] if self.baseline is None else [self.run, self.baseline]
        if not len(self.keys) or {len(set(self.keys)), sum(self.batches), *map(len, sides)} != {len(self.keys)}:
            raise InvalidError("A spot check needs exactly one label for each case that was drawn.")
        if not all(((side >= 0) & (side <= TOP_SCORE)).all() for side in sides):
            raise InvalidError("A label must be a number from 0 to 100.")


def estimate_mean(
    labels: Floats, judged: Floats, all_judged: Floats, batches: Sequence[int], expected_variance: float, floor: float
) -> Estimate:
    count, look = len(labels), len(batches)
    mean = float(labels.mean())
    if count == len(all_judged):
        return bounded_estimate(mean, mean, mean, floor=floor)
    if count < FEWEST_LABELS:
        return bounded_estimate(mean, floor, TOP_SCORE, floor=floor)
    across = judged - judged.mean()
    spread = variance(judged) * (count - 1)
    slope = float(np.clip(across @ labels / spread, 0, 1)) if spread else 0.0
    mean += slope * float(all_judged.mean() - judged.mean())
    residual = max(variance(labels - slope * judged) * (count - 1) / (count - 2), 4 * expected_variance / (count + 2))
    error = math.sqrt(residual * (1 / count - 1 / len(all_judged)))
    margin = t_quantile(2 * TAIL_95 / (look * (look + 1)), count - 2) * error
    return bounded_estimate(mean, mean - margin, mean + margin, floor=floor)

"""The ways in which two runs of a judge over the same anchors can differ."""

import math

import numpy as np

from calibration.stats.agreement import Agreement
from calibration.stats.curves import Curve, to_human
from calibration.stats.sample import Sample
from calibration.stats.values import Floats, Integers, Record, rounded_or_none


class DriftMetrics(Record, frozen=True):
    """Larger is worse. None where too few replies parsed to tell."""

    raw_mean_shift: float | None
    agreement_drop: float | None
    correlation_drop: float | None
    parse_failure_increase: float | None
    mapped_shift: float | None


class Runs:
    """Runs over one sample's anchors. A choice names, for each anchor, the run that its score is taken from."""

    def __init__(self, sample: Sample, runs: Floats, curve: Curve) -> None:
        self._raw, self._mapped = runs, to_human(curve, runs)
        self._agreement = Agreement(runs, sample.human, sample.decision_boundary)
        self._anchors = np.arange(len(sample.keys))
        self._halves = np.array_split(np.argsort(sample.human, kind="stable"), 2)

    def compare(self, before: Integers | int, after: Integers | int) -> DriftMetrics:
        old, new = (before, self._anchors), (after, self._anchors)
        old_levels, new_levels = self._agreement.levels[old], self._agreement.levels[new]
        old_raw, new_raw = self._raw[old], self._raw[new]
        moved = self._mapped[new] - self._mapped[old]
        # A judge that has turned constant has no correlation, which is a drop to zero and not an unknown.
        correlations = np.nan_to_num([self._agreement.spearman(levels) for levels in (old_levels, new_levels)])
        values = (
            abs(_mean(new_raw) - _mean(old_raw)),
            self._agreement.rate(old_levels) - self._agreement.rate(new_levels),
            correlations[0] - correlations[1],
            np.isnan(new_raw).mean() - np.isnan(old_raw).mean(),
            np.fmax(*(abs(_mean(moved[half])) for half in self._halves)),
        )
        return DriftMetrics(*map(rounded_or_none, values))


def _mean(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan

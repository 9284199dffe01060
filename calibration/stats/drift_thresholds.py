"""Drift thresholds: fixed floors, raised to the judge's own run-to-run noise."""

import math

import msgspec
import numpy as np
from msgspec.structs import asdict, astuple

from calibration.stats.curves import Curve
from calibration.stats.drift_metrics import Runs
from calibration.stats.sample import Sample
from calibration.stats.values import Record, rounded
from core.errors import InvalidError

NOISE_MULTIPLE = 1.6


class DriftThresholds(Record, frozen=True):
    """A metric warns at its threshold and blocks at twice that. The defaults are the floors."""

    raw_mean_shift: float = 5.0
    agreement_drop: float = 0.05
    correlation_drop: float = 0.1
    parse_failure_increase: float = 0.05
    mapped_shift: float = 5.0


class RequestedThresholds(Record, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Thresholds that the author of a fit chose. Each is used as given."""

    raw_mean_shift: float | None = None
    agreement_drop: float | None = None
    correlation_drop: float | None = None
    parse_failure_increase: float | None = None
    mapped_shift: float | None = None


def set_thresholds(sample: Sample, curve: Curve, requested: RequestedThresholds) -> DriftThresholds:
    for name, value in msgspec.to_builtins(requested).items():
        if not (math.isfinite(value) and value > 0):
            raise InvalidError(f"The drift threshold '{name}' must be a number above zero.")
    raised = np.maximum(astuple(DriftThresholds()), NOISE_MULTIPLE * _noise(sample, curve))
    chosen = {name: value for name, value in asdict(requested).items() if value is not None}
    return msgspec.structs.replace(DriftThresholds(*map(rounded, raised)), **chosen)


def _noise(sample: Sample, curve: Curve) -> np.ndarray:
    run_count, count = sample.runs.shape
    if run_count < 2:
        return np.zeros(1)
    runs = Runs(sample, sample.runs, curve)
    random = np.random.RandomState(0)
    draws = []
    for _ in range(min(100, max(8, 50_000 // count))):
        before = random.randint(run_count, size=count)
        after = (before + random.randint(1, run_count, size=count)) % run_count
        draws.append(astuple(runs.compare(before, after)))
    return np.sqrt(np.mean(np.nan_to_num(np.array(draws, dtype=float)) ** 2, axis=0))

"""One metric of an evaluation run, and how its cases line up with a baseline's."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calibration.stats.curves import to_human
from calibration.stats.fit import Fit
from calibration.stats.values import Floats, Record, rounded, variance


@dataclass(frozen=True, eq=False)
class ScoredRun:
    """Raw scores by case key, NaN for a failed call, and the fit of the mapping that they were scored under."""

    keys: Sequence[Hashable]
    raw: Floats
    fit: Fit

    @cached_property
    def positions(self) -> dict[Hashable, int]:
        return dict(zip(self.keys, range(len(self.keys)), strict=True))


class RunSummary(Record, frozen=True):
    """All that the judge-only level needs from a run, so that a trend never reads results."""

    count: int
    mean: float
    variance: float
    raw_mean: float
    raw_variance: float


class CaseCounts(Record, frozen=True):
    scored: int
    failed: int
    paired: int = 0
    only_in_run: int = 0
    only_in_baseline: int = 0


@dataclass(frozen=True, eq=False)
class Pairs:
    """Raw scores of the cases that both runs scored, and the baseline's for the cases that the run left out."""

    run: Floats
    baseline: Floats
    dropped: Floats
    added: Floats


def summarize_run(fit: Fit, raw: Floats) -> RunSummary:
    raw = raw[~np.isnan(raw)]
    if not len(raw):
        return RunSummary(0, 0.0, 0.0, 0.0, 0.0)
    mapped = to_human(fit.curve, raw)
    return RunSummary(len(raw), *map(rounded, (mapped.mean(), variance(mapped), raw.mean(), variance(raw))))


def pair(run: ScoredRun, baseline: ScoredRun) -> Pairs:
    if list(run.keys) == list(baseline.keys):
        found = np.arange(len(run.keys))
    else:
        positions = run.positions
        found = np.array([positions.get(key, -1) for key in baseline.keys], dtype=int)
    shared = found >= 0
    new, old = run.raw[found[shared]], baseline.raw[shared]
    scored = ~np.isnan(new + old)
    return Pairs(new[scored], old[scored], baseline.raw[~shared], np.delete(run.raw, found[shared]))


def count_cases(run: ScoredRun, pairs: Pairs | None) -> CaseCounts:
    failed = int(np.isnan(run.raw).sum())
    shared = () if pairs is None else (len(pairs.run), len(pairs.added), len(pairs.dropped))
    return CaseCounts(len(run.raw) - failed, failed, *shared)

"""Where a run stands against a threshold's limits. The verdict's outcome follows from this."""

import math
from enum import StrEnum
from typing import Literal

import numpy as np

from calibration.stats.curves import to_human
from calibration.stats.judge_only import estimate_change, estimate_level, follows_people
from calibration.stats.runs import CaseCounts, ScoredRun, count_cases, pair, summarize_run
from calibration.stats.spot_checks import FEWEST_LABELS, Labels, estimate_mean
from calibration.stats.values import TOP_SCORE, Estimate, Record, rounded


class Side(StrEnum):
    GOOD = "good"
    BAD = "bad"
    UNDECIDED = "undecided"


class Cause(StrEnum):
    """Why a limit is undecided."""

    TOO_FEW_CASES = "too_few_cases"
    JUDGE_UNINFORMATIVE = "judge_uninformative"
    CURVE_ABOVE_MINIMUM = "curve_above_minimum"
    OUTSIDE_ANCHOR_RANGE = "outside_anchor_range"
    CASES_DROPPED = "cases_dropped"
    INTERVAL_STRADDLES = "interval_straddles"


class Finding(Record, frozen=True):
    side: Side
    cause: Cause | None = None
    # About how many more cases (pairs, with a baseline) people would have to label to decide; None if none would.
    labels_needed: int | None = None


class Assessment(Record, frozen=True):
    basis: Literal["judge", "spot_check"]
    level: Estimate | None
    change: Estimate | None
    minimum: Finding | None
    regression: Finding | None
    cases: CaseCounts


def assess(
    run: ScoredRun,
    baseline: ScoredRun | None = None,
    *,
    minimum: float | None = None,
    max_regression: float | None = None,
    labels: Labels | None = None,
) -> Assessment:
    """A finding is None where its limit is, and `regression` also without a baseline."""
    pairs = pair(run, baseline) if baseline else None
    cases = count_cases(run, pairs)
    level = estimate_level(run.fit, summarize_run(run.fit, run.raw))
    change = estimate_change(run.fit, pairs.run, baseline.fit, pairs.baseline) if pairs and baseline else None
    expected = run.fit.response.human_variance
    if labels:
        judged = to_human(run.fit.curve, run.raw[[run.positions[key] for key in labels.keys]])
        frame = to_human(run.fit.curve, pairs.run if pairs else run.raw[~np.isnan(run.raw)])
        level = estimate_mean(labels.run, judged, frame, labels.batches, expected, 0)
        if pairs and baseline and labels.baseline is not None:
            judged -= to_human(baseline.fit.curve, baseline.raw[[baseline.positions[key] for key in labels.keys]])
            frame -= to_human(baseline.fit.curve, pairs.baseline)
            change = estimate_mean(labels.run - labels.baseline, judged, frame, labels.batches, expected, -TOP_SCORE)
    share = cases.only_in_baseline / max(cases.paired + cases.only_in_baseline, 1)

    def widen(estimate: Estimate | None, floor: float) -> Estimate | None:
        return estimate and Estimate(
            estimate.estimate, rounded(estimate.low * (1 - share) + floor * share), estimate.high
        )

    def find(estimate: Estimate | None, limit: float, blind: Cause | None) -> Finding:
        if estimate is None:
            cause = Cause.TOO_FEW_CASES if follows_people(run.fit) else Cause.JUDGE_UNINFORMATIVE
            return Finding(Side.UNDECIDED, cause, 30)
        if estimate.high < limit:
            return Finding(Side.BAD)
        if estimate.low >= limit and (labels or not blind):
            return Finding(Side.GOOD)
        needed = max(FEWEST_LABELS, math.ceil(4 * expected / max(abs(estimate.estimate - limit), 1) ** 2))
        cause = blind or (Cause.CASES_DROPPED if share else Cause.INTERVAL_STRADDLES)
        return Finding(Side.UNDECIDED, cause, min(needed, cases.scored))

    level, change = widen(level, 0), widen(change, -TOP_SCORE)
    curve = run.fit.curve
    outside = Cause.OUTSIDE_ANCHOR_RANGE if np.mean(run.raw < curve.raw[0]) > 0.2 else None
    return Assessment(
        "spot_check" if labels else "judge",
        level,
        change,
        None
        if minimum is None
        else find(level, minimum, Cause.CURVE_ABOVE_MINIMUM if curve.human[0] >= minimum else outside),
        None if max_regression is None or not baseline else find(change, -max_regression, outside),
        cases,
    )

"""Levels and changes in human points, from the judge's scores alone."""

import math

import numpy as np

from calibration.stats.curves import to_human
from calibration.stats.fit import Fit
from calibration.stats.libraries import t_quantile
from calibration.stats.response import Response
from calibration.stats.runs import RunSummary
from calibration.stats.values import TOP_SCORE, Estimate, Floats, bounded_estimate, rounded, variance, z_quantile

TAIL = 0.05
POWER = 0.8


def follows_people(fit: Fit) -> bool:
    """Whether the anchors show, beyond chance, that the judge's score rises with the human score."""
    response = fit.response
    return not fit.is_flat and response.slope > t_quantile(TAIL, response.anchor_count - 2) * response.slope_error


def estimate_level(fit: Fit, run: RunSummary) -> Estimate | None:
    if run.count < 2 or not follows_people(fit):
        return None
    response = fit.response
    spread = run.variance / run.count + response.residual_variance / response.anchor_count
    ratios = _fieller(run.mean - response.score_mean, spread, response, run.count - 1)
    return bounded_estimate(*(response.human_mean + ratio for ratio in ratios), floor=0)


def estimate_change(fit: Fit, raw: Floats, baseline_fit: Fit, baseline_raw: Floats) -> Estimate | None:
    count = len(raw)
    if count < 2 or not (follows_people(fit) and follows_people(baseline_fit)):
        return None
    new, old = to_human(fit.curve, raw), to_human(baseline_fit.curve, baseline_raw)
    if fit.response == baseline_fit.response:
        moved = new - old
        ratios = _fieller(float(moved.mean()), variance(moved) / count, fit.response, count - 1)
        return bounded_estimate(*ratios, floor=-TOP_SCORE)
    sides, spread = [], 0.0
    for scores, response in ((new, fit.response), (old, baseline_fit.response)):
        offsets = (scores - response.score_mean) / response.slope
        sides.append(response.human_mean + offsets)
        line = response.residual_variance / response.anchor_count + (offsets.mean() * response.slope_error) ** 2
        spread += line / response.slope**2
    moved = sides[0] - sides[1]
    change, margin = float(moved.mean()), t_quantile(TAIL, count - 1) * math.sqrt(spread + variance(moved) / count)
    return bounded_estimate(change, change - margin, change + margin, floor=-TOP_SCORE)


def smallest_regression(fit: Fit, cases: int) -> float | None:
    """The tightest `maxRegression` that an equally good release of this size would pass four times in five."""
    if cases < 2 or not follows_people(fit):
        return None
    spread = 2 * fit.response.score_variance / cases
    low = _fieller(-z_quantile(1 - POWER) * math.sqrt(spread), spread, fit.response, cases - 1)[1]
    return rounded(-low) if -low < TOP_SCORE else None


def _fieller(moved: float, spread: float, response: Response, freedom: int) -> tuple[float, float, float]:
    """`moved / slope` and its interval, which allows for the error of both."""
    slope = response.slope
    moved_margin = t_quantile(TAIL, freedom) ** 2 * spread
    slope_margin = (t_quantile(TAIL, response.anchor_count - 2) * response.slope_error) ** 2
    scale = slope**2 - slope_margin
    root = np.sqrt(moved**2 * slope_margin + scale * moved_margin)
    return moved / slope, (moved * slope - root) / scale, (moved * slope + root) / scale

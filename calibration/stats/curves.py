"""A mapping's function: its parameters, and how they are applied."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from calibration.stats.libraries import isotonic_points
from calibration.stats.values import DECIMALS, TOP_SCORE, Floats, rounded, variance
from core.errors import InvalidError
from core.structs import Value

Method = Literal["isotonic", "percentile", "zscore"]


class Curve(Value, frozen=True):
    """The corners of the isotonic curve from raw scores to the human scale, both 0 to 100."""

    raw: tuple[float, ...]
    human: tuple[float, ...]

    @property
    def is_flat(self) -> bool:
        return self.human[0] == self.human[-1]


class Parameters(Value, frozen=True, omit_defaults=True):
    method: Method
    curve: Curve
    # Percentile: each distinct raw score, and how many observations lie at or below it.
    raw_scores: tuple[float, ...] = ()
    cumulative_counts: tuple[int, ...] = ()
    # Z-score.
    mean: float | None = None
    standard_deviation: float | None = None


def fit_parameters(method: Method, raw: Floats, human: Floats) -> Parameters:
    curve = _fit_curve(raw, human)
    match method:
        case "isotonic":
            return Parameters(method, curve)
        case "percentile":
            scores, counts = np.unique(raw + 0.0, return_counts=True)
            return Parameters(method, curve, tuple(scores.tolist()), tuple(counts.cumsum().tolist()))
        case "zscore":
            deviation = rounded(variance(raw) ** 0.5)
            if not deviation:
                raise InvalidError("A z-score mapping needs raw scores that vary; their standard deviation is zero.")
            return Parameters(method, curve, mean=rounded(raw.mean()), standard_deviation=deviation)
    raise InvalidError(f"The method '{method}' is not one of isotonic, percentile and zscore.")


def _fit_curve(raw: Floats, human: Floats) -> Curve:
    corners, heights = isotonic_points(raw, human)
    heights = heights.round(DECIMALS) + 0.0
    # Rounding can join two steps that differed only by floating-point error; their inner corners then say nothing.
    needed = np.ones(len(corners), dtype=bool)
    needed[1:-1] = heights[:-2] != heights[2:]
    return Curve(tuple((corners[needed] + 0.0).tolist()), tuple(heights[needed].tolist()))


def to_human(curve: Curve, raw: ArrayLike) -> Floats:
    """Human-scale scores: straight lines between the corners, level beyond the ends. NaN stays NaN."""
    scores = np.asarray(raw, dtype=float)
    return np.where(np.isnan(scores), np.nan, np.interp(scores, curve.raw, curve.human).round(DECIMALS))


def normalize(parameters: Parameters, raw: ArrayLike) -> Floats:
    """Scores in the method's own unit: 0 to 1 for isotonic and percentile, standard deviations for z-score."""
    scores = np.asarray(raw, dtype=float)
    if parameters.mean is not None and parameters.standard_deviation is not None:
        normalized = (scores - parameters.mean) / parameters.standard_deviation
    elif parameters.method == "percentile":
        shares = np.array((0, *parameters.cumulative_counts)) / parameters.cumulative_counts[-1]
        ranked = shares[np.searchsorted(parameters.raw_scores, scores, side="right")]
        normalized = np.where(np.isnan(scores), np.nan, ranked)
    else:
        normalized = to_human(parameters.curve, scores) / TOP_SCORE
    return normalized.round(DECIMALS + 2) + 0.0

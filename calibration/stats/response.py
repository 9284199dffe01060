"""How far the judge's scores move when people's do. A verdict needs nothing else from the anchors."""

import math

from calibration.stats.values import Floats, Record, rounded, variance


class Response(Record, frozen=True):
    """The straight line of the held-out human-scale score on the human score."""

    anchor_count: int
    human_mean: float
    human_variance: float
    score_mean: float
    score_variance: float
    slope: float
    slope_error: float
    residual_variance: float


def fit_response(scores: Floats, human: Floats) -> Response:
    count = len(human)
    across, along = human - human.mean(), scores - scores.mean()
    spread = variance(human) * (count - 1)
    slope = float(across @ along) / spread if spread else 0.0
    residuals = along - slope * across
    residual_variance = float(residuals @ residuals) / (count - 2)
    return Response(
        anchor_count=count,
        human_mean=rounded(human.mean()),
        human_variance=rounded(variance(human)),
        score_mean=rounded(scores.mean()),
        score_variance=rounded(variance(scores)),
        slope=rounded(slope),
        slope_error=rounded(math.sqrt(residual_variance / spread) if spread else 0.0),
        residual_variance=rounded(residual_variance),
    )

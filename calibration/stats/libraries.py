"""The calls into scikit-learn and SciPy. Each imports on first use, because importing them slows every start-up."""

import numpy as np

from calibration.stats.values import Floats


def isotonic_points(raw: Floats, human: Floats) -> tuple[Floats, Floats]:
    """The corners of the least-squares rising curve from raw to human scores."""
    from sklearn.isotonic import IsotonicRegression

    model = IsotonicRegression(increasing=True, out_of_bounds="clip").fit(raw, human)
    return model.X_thresholds_, model.y_thresholds_


def pool_violators(means: Floats, weights: Floats) -> Floats:
    """The same fit for scores that are already grouped and in order, without the estimator's cost per call."""
    from scipy.optimize import isotonic_regression

    return np.asarray(isotonic_regression(means, weights=weights).x)


def t_quantile(tail: float, freedom: float) -> float:
    """The value that Student's t exceeds with probability `tail`."""
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, tail))

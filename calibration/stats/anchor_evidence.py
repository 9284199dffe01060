"""What a reviewer should know about a set of anchors before approving it."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from calibration.stats.values import TOP_SCORE, Floats, Interval, interval, rounded, variance
from core.structs import Value

# Krippendorff's lowest alpha for drawing even tentative conclusions.
LOWEST_ALPHA = 0.667
# Wider than one step of a five-point scale, whose steps are no gaps.
WIDEST_GAP = 25.0
FEW_ANCHORS = 30
BANDS = 10


class Caution(Value, frozen=True):
    code: str
    message: str


class AnchorEvidence(Value, frozen=True):
    anchor_count: int
    pass_count: int
    fail_count: int
    # Anchors in each tenth of the human scale, from the lowest.
    histogram: tuple[int, ...]
    uncovered: tuple[Interval, ...]
    multiply_rated_count: int
    krippendorff_alpha: float | None
    raters_disagree: bool
    warnings: tuple[Caution, ...]


def anchor_evidence(human: Floats, decision_boundary: float, ratings: Sequence[Sequence[float]] = ()) -> AnchorEvidence:
    """`ratings` holds, for each anchor that has any, the scores that its raters gave."""
    count, passing = len(human), int(np.count_nonzero(human >= decision_boundary))
    shared = [scores for scores in ratings if len(scores) > 1]
    alpha, uncovered = _krippendorff_alpha(shared), _uncovered(human)
    disagree = alpha is not None and alpha < LOWEST_ALPHA
    warnings = []
    if disagree:
        message = (
            f"The raters disagree: Krippendorff's alpha is {alpha:.2f}, below {LOWEST_ALPHA}. "
            "No judge can follow people more closely than they follow each other; consider a clearer rubric."
        )
        warnings.append(Caution("raters_disagree", message))
    if passing in (0, count):
        message = f"Every anchor {'passes' if passing else 'fails'}, so nothing shows that a judge tells the two apart."
        warnings.append(Caution("one_sided", message))
    if uncovered:
        gaps = " or ".join(f"between {low:.3g} and {high:.3g}" for low, high in uncovered)
        warnings.append(Caution("scale_uncovered", f"No anchor has a human score {gaps}."))
    if count < FEW_ANCHORS:
        message = f"With only {count} anchors, expect wide intervals and inconclusive verdicts. Aim for 100."
        warnings.append(Caution("few_anchors", message))
    histogram = tuple(np.histogram(human, BANDS, (0, TOP_SCORE))[0].tolist())
    return AnchorEvidence(
        count, passing, count - passing, histogram, uncovered, len(shared), alpha, disagree, tuple(warnings)
    )


def _krippendorff_alpha(ratings: Sequence[Sequence[float]]) -> float | None:
    """Alpha for interval data: one less the ratio of the variance within anchors to the variance of all ratings."""
    scores = np.fromiter(chain.from_iterable(ratings), dtype=float)
    total = variance(scores)
    if not total:
        return None
    sizes = np.array([len(anchor) for anchor in ratings])
    anchors = np.repeat(np.arange(len(ratings)), sizes)
    deviations = scores - (np.bincount(anchors, weights=scores) / sizes)[anchors]
    within = np.mean(deviations**2 * (sizes / (sizes - 1))[anchors])
    return rounded(1 - within / total)


def _uncovered(human: Floats) -> tuple[Interval, ...]:
    scores = np.unique(np.concatenate(([0.0, TOP_SCORE], human)))
    gaps = np.diff(scores)
    # Labels from end to end in equal steps, such as pass or fail, leave nothing out.
    if np.ptp(human) == TOP_SCORE and np.ptp(gaps) < 1:
        return ()
    return tuple(interval(scores[gap], scores[gap + 1]) for gap in np.flatnonzero(gaps > WIDEST_GAP))

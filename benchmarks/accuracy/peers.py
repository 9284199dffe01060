"""Other tools' intervals, on 0 to 100. They come with the `benchmarks` dependency group."""

import logging
from collections.abc import Callable

import numpy as np

from benchmarks.accuracy.datasets import Panel
from calibration.stats.values import TOP_SCORE, Floats, Integers, Interval

# From the labels of some cases, which cases those are, the judge's score for every case and the lowest possible label.
MeanInterval = Callable[[Floats, Integers, Floats, float], Interval]


def ppi_interval(labels: Floats, drawn: Integers, judged: Floats, floor: float) -> Interval:
    from ppi_py import ppi_mean_ci

    low, high = ppi_mean_ci(labels, judged[drawn], np.delete(judged, drawn), alpha=0.05)
    return low.item(), high.item()


def cje_interval(labels: Floats, drawn: Integers, judged: Floats, floor: float) -> Interval:
    from cje import calibrated_mean_ci

    logging.getLogger("cje").setLevel(logging.CRITICAL)
    span = TOP_SCORE - floor
    oracle = np.full(len(judged), np.nan)
    oracle[drawn] = (labels - floor) / span
    low, high = calibrated_mean_ci((judged - floor) / span, oracle).ci
    return floor + low * span, floor + high * span


MEAN_INTERVALS: dict[str, MeanInterval] = {"ppi-python": ppi_interval, "cje-eval": cje_interval}


def cje_lower_bounds(panel: Panel, anchors: Integers, raw: Floats) -> Callable[[int, int], float]:
    """CJE's lower bound for the change from a baseline system to a candidate, with the anchors as its labels."""
    from cje import analyze_dataset
    from cje.data.models import InferenceUnavailableError

    logging.getLogger("cje").setLevel(logging.CRITICAL)
    oracle = np.full(raw.shape, np.nan)
    oracle.flat[anchors] = panel.human.flat[anchors]
    draws = {
        str(system): [
            {"prompt_id": str(prompt), "judge_score": score / TOP_SCORE, "oracle_label": label / TOP_SCORE}
            for prompt, (score, label) in enumerate(zip(raw[system].tolist(), oracle[system].tolist(), strict=True))
            if not np.isnan(score)
        ]
        for system in range(len(raw))
    }
    result = analyze_dataset(fresh_draws_data=draws)

    def lower_bound(baseline: int, candidate: int) -> float:
        try:
            return result.compare_policies(str(candidate), str(baseline))["ci_lower"] * TOP_SCORE
        except InferenceUnavailableError:
            return -TOP_SCORE

    return lower_bound

import msgspec
import numpy as np
import pytest

from calibration.stats.drift import check_drift
from calibration.stats.drift_thresholds import DriftThresholds, RequestedThresholds
from calibration.stats.fit import fit
from core.errors import InvalidError
from tests.stats.made_up import judge, people, sample_of

FAILED = np.nan
HUMAN = np.linspace(10, 86, 20)


def check(current, requested=None, human=HUMAN, baseline=HUMAN):
    sample = sample_of(human, baseline)
    return check_drift(sample, fit(sample, requested=requested), sample_of(human, current))


def statuses(result):
    return {reason.code: reason.status for reason in result.reasons}


@pytest.mark.parametrize(
    ("shift", "status"), [(0, "stable"), (4.9, "stable"), (5, "warning"), (-9.9, "warning"), (10, "block")]
)
def test_a_shift_warns_at_the_threshold_and_blocks_at_twice_that(shift, status):
    result = check(HUMAN + shift)
    assert result.status == status
    assert result.metrics.raw_mean_shift == abs(shift)


@pytest.mark.parametrize(("failures", "status"), [(1, "warning"), (2, "block")])
def test_parse_failures_warn_and_block_and_are_not_scored_as_zero(failures, status):
    current = HUMAN.copy()
    current[9 : 9 + failures] = FAILED
    result = check(current)
    assert statuses(result) == {"parse_failure_increase": status}
    assert result.metrics.parse_failure_increase == failures / 20


def test_a_judge_that_swaps_a_pass_and_a_fail_loses_agreement():
    human = [0, 20, 30, 40, 45, 60, 70, 80, 90, 100]
    result = check([0, 20, 30, 40, 60, 45, 70, 80, 90, 100], human=human, baseline=human)
    assert result.metrics.agreement_drop == 0.1
    assert result.metrics.correlation_drop == pytest.approx(6 * 2 / (10 * 99))
    assert statuses(result) == {"agreement_drop": "block"}


@pytest.mark.parametrize(("current", "drop"), [(HUMAN[::-1], 2), (np.full(20, 48), 1)], ids=["reversed", "constant"])
def test_a_judge_that_stops_following_people_blocks_although_its_mean_holds(current, drop):
    result = check(current)
    assert (result.metrics.raw_mean_shift, result.metrics.correlation_drop) == (0, drop)
    assert statuses(result)["correlation_drop"] == "block"


def test_a_judge_that_improves_is_stable():
    noisy = HUMAN + np.tile([6, -6], 10)
    result = check(HUMAN, baseline=noisy)
    assert result.metrics.correlation_drop < 0
    assert result.status == "stable"


def test_a_squeezed_scale_blocks_although_a_refit_would_not_notice():
    result = check(48 + (HUMAN - 48) / 5)
    assert (result.metrics.mapped_shift, result.metrics.spread_change) == (16, 0.8)
    assert statuses(result) == {"mapped_shift": "block", "spread_change": "block"}


@pytest.mark.parametrize("parsed", [0, 2])
def test_fewer_than_three_parsed_replies_block_whatever_the_thresholds(parsed):
    current = np.where(np.arange(20) < parsed, HUMAN, FAILED)
    result = check(current, RequestedThresholds(*[1000.0] * 6))
    assert statuses(result) == {"too_few_parsed": "block"}


def test_a_requested_threshold_is_used_as_given_and_compared_after_rounding():
    result = check(HUMAN + 0.7, RequestedThresholds(raw_mean_shift=0.2), baseline=HUMAN + 0.5)
    assert result.thresholds == DriftThresholds(raw_mean_shift=0.2)
    assert statuses(result) == {"raw_mean_shift": "warning"}


@pytest.mark.parametrize("value", [0, -1, np.inf, np.nan])
def test_a_threshold_must_be_a_number_above_zero(value):
    with pytest.raises(InvalidError, match="agreementDrop"):
        check(HUMAN, RequestedThresholds(agreement_drop=value))


def test_a_misspelt_threshold_is_refused():
    with pytest.raises(msgspec.ValidationError, match="meanShift"):
        msgspec.convert({"meanShift": 3}, RequestedThresholds)


def test_a_check_on_other_anchors_is_refused():
    sample = sample_of(HUMAN, HUMAN)
    with pytest.raises(InvalidError, match="each anchor"):
        check_drift(sample, fit(sample), sample_of(HUMAN[:5], HUMAN[:5]))


def test_the_threshold_for_the_mean_follows_the_noise_between_runs():
    swing = np.tile([20, -20], 15)
    human = np.linspace(20, 80, 30)
    fitted = fit(sample_of(human, human + swing, human - swing))
    # Each anchor's two scores differ by 40; a check is one run against the average of two; t(29) at 5.5% is 1.65.
    assert fitted.drift_thresholds.raw_mean_shift == pytest.approx(1.65 * 40 / 30**0.5 * 0.75**0.5, rel=0.1)


def test_scores_that_the_fit_has_seen_show_no_drift_at_all():
    random = np.random.default_rng(0)
    runs = [judge(random, HUMAN, 25) for _ in range(2)]
    sample = sample_of(HUMAN, *runs)
    fitted = fit(sample)
    for current in (sample, sample_of(HUMAN, runs[0]), sample_of(HUMAN, runs[1])):
        assert set(msgspec.structs.astuple(check_drift(sample, fitted, current).metrics)) == {0}


def test_a_noisy_judge_rarely_raises_a_false_alarm_and_still_blocks_when_it_shifts():
    random = np.random.default_rng(3)
    unchanged, shifted = [], []
    for _ in range(10):
        human = people(random, 100)
        sample = sample_of(human, judge(random, human, 20), judge(random, human, 20))
        fitted = fit(sample)
        for _ in range(20):
            unchanged.append(check_drift(sample, fitted, sample_of(human, judge(random, human, 20))).status)
            shifted.append(check_drift(sample, fitted, sample_of(human, judge(random, human - 30, 20))).status)
    assert unchanged.count("block") <= 4
    assert unchanged.count("warning") <= 30
    assert shifted.count("block") >= 180

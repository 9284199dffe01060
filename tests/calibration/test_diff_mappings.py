import pytest

from tests.support.calibration import (
    HUMAN,
    MAPPINGS,
    RAW,
    REJECTION,
    SETS,
    anchors,
    approve_anchors,
    approve_mapping,
    approved_mapping,
    block,
    refit,
    retire,
)


@pytest.fixture
def baseline(admin):
    return approved_mapping(admin)


def diff(who, candidate, baseline):
    return who.get(f"{MAPPINGS}/{candidate['id']}/diff?against={baseline['id']}")


def codes(reasons):
    return [reason["code"] for reason in reasons]


def on_new_version(admin, mapping, raw=RAW, **fields):
    version = approve_anchors(admin, admin.post(f"{SETS}/{mapping['calibrationSetId']}/versions", fields))
    return approve_mapping(admin, refit(admin, mapping, version=version, raw=raw))


def test_a_mapping_and_its_identical_refit_are_exact(admin, baseline):
    for candidate in (baseline, approve_mapping(admin, refit(admin, baseline))):
        result = diff(admin, candidate, baseline)
        assert (result["comparability"], result["trendDiscontinuity"]) == ("exact", False)


def test_a_recalibration_on_the_same_set_is_calibrated_and_lists_what_changed(admin, baseline):
    human = {key: score for key, score in HUMAN.items() if key != "a00"} | {"a01": 9, "new": 50}
    raw = {key: RAW.get(key, 50) + 2 for key in human}

    result = diff(admin, on_new_version(admin, baseline, raw, anchors=anchors(human), rubricVersion="v2"), baseline)

    assert (result["comparability"], result["baselineIsParent"]) == ("calibrated", True)
    assert (result["addedAnchors"], result["removedAnchors"], result["changedAnchors"]) == (["new"], ["a00"], ["a01"])
    assert result["meanScoreDelta"] == pytest.approx((sum(raw.values()) - sum(RAW.values())) / 60)
    assert codes(result["notes"]) == ["rubric_changed", "anchors_changed"]


def reject(admin, mapping):
    return admin.post(f"{MAPPINGS}/{mapping['id']}/review", REJECTION)


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (refit, "candidate_draft"),
        (lambda admin, mapping: reject(admin, refit(admin, mapping)), "candidate_rejected"),
        (lambda admin, mapping: retire(admin, approve_mapping(admin, refit(admin, mapping))), "candidate_retired"),
        (lambda admin, mapping: approved_mapping(admin), "different_anchor_set"),
        (lambda admin, mapping: on_new_version(admin, mapping, scoreScaleVersion="v2"), "different_score_scale"),
    ],
)
def test_each_disqualifier_breaks_the_trend(admin, baseline, make, code):
    result = diff(admin, make(admin, baseline), baseline)

    assert (result["comparability"], result["trendDiscontinuity"]) == ("not_comparable", True)
    assert codes(result["reasons"]) == [code]


def test_a_drifted_mapping_is_not_comparable_even_with_itself(admin, baseline):
    block(admin, baseline)
    assert codes(diff(admin, baseline, baseline)["reasons"]) == ["baseline_drift", "candidate_drift"]

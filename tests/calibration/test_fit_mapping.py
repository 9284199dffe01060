import pytest

from calibration.models import CalibrationRun
from tests.support.calibration import (
    HUMAN,
    MAPPINGS,
    RAW,
    SETS,
    anchors,
    approve_anchors,
    approved_anchors,
    approved_mapping,
    draft_anchors,
    draft_mapping,
    fit_body,
    new_judge,
    observations,
    refit,
    reread,
)

FOUR = {"a": 10, "b": 60, "c": 40, "d": 90}
FOUR_RAW = {"a": 20, "b": 40, "c": 60, "d": 80}


@pytest.fixture
def body(admin):
    return fit_body(approved_anchors(admin, FOUR), new_judge(admin), FOUR_RAW, repeats=[])


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        # The two middle anchors are out of order, so they pool at 50.
        ("isotonic", [0.1, 0.1, 0.3, 0.5, 0.9, 0.9]),
        ("percentile", [0, 0.25, 0.25, 0.5, 1, 1]),
        ("zscore", [(raw - 50) / (2000 / 3) ** 0.5 for raw in (0, 20, 30, 50, 80, 100)]),
    ],
)
def test_each_method_maps_as_defined_and_all_share_the_human_curve(admin, body, method, expected):
    mapping = admin.post(MAPPINGS, body | {"method": method}, expect=201)

    mapped = admin.post(f"{MAPPINGS}/{mapping['id']}/apply", {"rawScores": [0, 20, 30, 50, 80, 100]}, expect=200)

    assert mapped["normalizedScores"] == pytest.approx(expected)
    assert mapped["humanScaleScores"] == [10, 10, 30, 50, 90, 90]
    assert (mapping["status"], mapping["driftState"], mapping["judgeState"]) == ("draft", "unchecked", "calibrating")


def test_the_same_observations_in_another_order_give_the_same_fit(admin):
    first = draft_mapping(admin)
    second = refit(admin, first, raw=dict(reversed(RAW.items())))

    assert (second["version"], second["parentVersionId"]) == (2, first["id"])
    for field in ("mappingHash", "observationHash", "parameters", "statistics", "driftThresholds"):
        assert second[field] == first[field]


def test_scores_on_the_judges_own_scale_are_converted(admin, body):
    judge = new_judge(admin, scoreScale={"min": 0, "max": 5, "higherIsBetter": False, "labels": {"Flawless": 1}})
    scores = [{"anchorKey": key, "score": score} for key, score in zip("abcd", (4, 3, 2, "flawless"), strict=True)]

    converted = admin.post(MAPPINGS, body | {"judgeConfigId": judge["id"], "observations": scores})

    assert converted["parameters"] == admin.post(MAPPINGS, body)["parameters"]


@pytest.mark.parametrize("failure", [{"parseOk": False, "rawScore": -1}, {"status": "timeout", "rawScore": 0}])
def test_a_failed_call_is_counted_and_never_scored(admin, body, failure):
    body["observations"][0] = {"anchorKey": "a", **failure}

    statistics = admin.post(MAPPINGS, body)["statistics"]

    assert (statistics["anchorCount"], statistics["parseFailureRate"], statistics["rawMean"]) == (4, 0.25, 60)


@pytest.mark.parametrize(
    "fault",
    [
        *({"rawScore": score} for score in (9.2e124, float("nan"), True, "eighty", "5", ["x"], -0.1, None)),
        {"score": 101},
        {"score": "5"},
        {"score": 5, "rawScore": 5},
        {"rawScore": 5, "status": "ok", "parseOk": False},
    ],
)
def test_a_bad_observation_is_named_and_nothing_is_stored(admin, body, fault):
    body["observations"][1] = {"anchorKey": "b", **fault}

    message = admin.post(MAPPINGS, body, expect=400)["message"]

    assert "observations[1]" in message
    assert "'b'" in message
    assert not CalibrationRun.objects.exists()


@pytest.mark.parametrize(
    ("keys", "problem"), [("abc", "missing 'd'"), ("abcdd", "duplicate 'd'"), ("abcde", "unknown 'e'")]
)
@pytest.mark.parametrize("field", ["observations", "repeats"])
def test_every_anchor_needs_exactly_one_observation_in_every_run(admin, body, field, keys, problem):
    run = [{"anchorKey": key, "rawScore": 50} for key in keys]

    message = admin.post(MAPPINGS, body | {field: [run] if field == "repeats" else run}, expect=400)["message"]

    assert message.startswith(field)
    assert problem in message


def test_fewer_than_three_parsed_replies_cannot_be_fitted(admin, body):
    two = observations(FOUR_RAW | {"a": None, "b": None})
    assert "three" in admin.post(MAPPINGS, body | {"observations": two}, expect=400)["message"]


def test_a_z_score_refuses_a_constant_judge(admin, body):
    constant = observations(dict.fromkeys(FOUR, 0.1))
    admin.post(MAPPINGS, body | {"method": "zscore", "observations": constant}, expect=400)


def test_draft_anchors_cannot_be_fitted(admin):
    admin.post(MAPPINGS, fit_body(draft_anchors(admin), new_judge(admin)), expect=409)


def test_an_old_fit_still_shows_its_own_labels_after_they_change(admin):
    mapping = approved_mapping(admin)
    before = reread(admin, mapping)
    relabelled = {"anchors": anchors(HUMAN | {"a47": 20})}

    approve_anchors(admin, admin.post(f"{SETS}/{mapping['calibrationSetId']}/versions", relabelled))

    assert reread(admin, mapping) == before
    assert before["anchors"][47]["humanScore"] == HUMAN["a47"]

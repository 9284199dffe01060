import pytest

from tests.scorers.conftest import HUMAN, RAW, STRICTER
from tests.support.calibration import (
    approve_mapping,
    approved_anchors,
    approved_mapping,
    block,
    draft_mapping,
    new_judge,
    refit,
    resolve,
    retire,
)
from tests.support.runs import import_run, metric, results_of, scored_run

FROM_THE_MAPPING = ("calibrationSetId", "calibrationSetVersionId", "calibrationRunId", "scoreMappingId", "mappingHash")


def why_raw(who, run):
    [result] = results_of(who, run)
    assert result["rawScore"] == 65
    assert result["comparabilityStatus"] == "not_comparable"
    assert {result[name] for name in ("normalizedScore", "humanScaleScore", "mappingVersionId")} == {None}
    assert result["withheld"] == run["metrics"][0]["withheld"]
    return result["withheld"]["code"]


def test_a_result_answers_with_its_whole_lineage(admin, mapping):
    [result] = results_of(admin, scored_run(admin, mapping, [65]))

    judge = admin.get(f"/api/llm-judge/configs/{mapping['judgeConfigId']}")
    assert all(result[name] == mapping[name] for name in FROM_THE_MAPPING)
    assert (result["mappingVersionId"], result["normalizationMethod"]) == (mapping["id"], "isotonic")
    assert (result["judgeConfigId"], result["judgeConfigHash"]) == (judge["id"], judge["configHash"])
    assert (result["comparabilityStatus"], result["withheld"]) == ("comparable", None)
    assert admin.get(f"/api/results/{result['id']}") == result


@pytest.mark.parametrize(("method", "expected"), [("percentile", 2 / 3), ("zscore", 0.5)])
def test_the_normalized_score_follows_the_method_and_the_human_score_does_not(admin, method, expected):
    mapping = approved_mapping(admin, version=approved_anchors(admin, HUMAN), raw=RAW, method=method)

    [result] = results_of(admin, scored_run(admin, mapping, [65]))

    assert result["normalizedScore"] == pytest.approx(expected)
    assert result["humanScaleScore"] == 70


def test_a_draft_mapping_normalizes_nothing(admin):
    assert why_raw(admin, scored_run(admin, draft_mapping(admin), [65])) == "no_mapping"


def test_a_twin_of_the_judge_is_another_judge(admin, mapping, evaluation):
    twin = new_judge(admin)

    assert (
        why_raw(admin, import_run(admin, evaluation, metric(mapping, [65], judgeConfigId=twin["id"]))) == "other_judge"
    )


def test_another_organizations_mapping_for_the_key_is_not_used(mapping, outsider):
    theirs = {"mappingKey": mapping["mappingKey"], "judgeConfigId": new_judge(outsider)["id"]}

    assert why_raw(outsider, scored_run(outsider, theirs, [65])) == "no_mapping"


def test_a_drifted_mapping_normalizes_nothing_until_the_block_is_resolved(admin):
    mapping = approved_mapping(admin)
    scored_run(admin, mapping, [65])
    block(admin, mapping)
    during = scored_run(admin, mapping, [65])
    resolve(admin, mapping)

    assert why_raw(admin, during) == "mapping_drifted"
    assert scored_run(admin, mapping, [65])["metrics"][0]["mappingVersionId"] == mapping["id"]


def test_retiring_a_mapping_does_not_bring_back_the_one_that_it_superseded(admin, mapping):
    retire(admin, approve_mapping(admin, refit(admin, mapping, raw=STRICTER)))

    assert why_raw(admin, scored_run(admin, mapping, [65])) == "mapping_retired"


def test_a_new_mapping_applies_to_new_results_only(admin, mapping):
    run = scored_run(admin, mapping, [55])
    before = results_of(admin, run)
    newer = approve_mapping(admin, refit(admin, mapping, raw=STRICTER))

    [result] = results_of(admin, scored_run(admin, mapping, [55]))
    retire(admin, mapping)

    assert (result["mappingVersionId"], result["humanScaleScore"]) == (newer["id"], 20)
    assert result["comparabilityGroupId"] == before[0]["comparabilityGroupId"]
    assert results_of(admin, run) == before


def test_mappings_on_different_anchor_sets_give_different_groups(admin, mapping):
    first = scored_run(admin, mapping, [55])
    second = scored_run(admin, approved_mapping(admin), [55])

    assert first["metrics"][0]["comparabilityGroupId"] != second["metrics"][0]["comparabilityGroupId"]

import pytest

from scorers.models import Result
from tests.scorers.conftest import STRICTER
from tests.support.calibration import approve_mapping, approved_mapping, block, new_judge, refit, resolve, retire
from tests.support.runs import bind, import_run, new_scorer, results_of, score


def new_version(who, scorer, **definition):
    body = {"definition": scorer["version"]["definition"] | definition}
    return scorer | {"version": who.post(f"/api/scorers/{scorer['id']}/versions", body, expect=201)}


def test_a_score_is_converted_from_the_declared_scale_before_it_is_mapped(member, bound_scorer, mapping):
    result = score(member, bound_scorer, score=4)

    assert (result["rawScore"], result["normalizedScore"], result["humanScaleScore"]) == (75, 0.9, 90)
    assert (result["mappingVersionId"], result["scorerVersionId"]) == (mapping["id"], bound_scorer["version"]["id"])
    assert (result["metricKey"], result["runId"]) == ("quality", None)
    assert member.get(f"/api/results/{result['id']}") == result


def test_a_scorer_without_a_scale_takes_its_judges(member):
    scorer = new_scorer(member, new_judge(member, scoreScale={"min": 0, "max": 10, "higherIsBetter": False})["id"])

    assert score(member, scorer, score=2)["rawScore"] == 80


@pytest.mark.parametrize("sent", [{"score": 0}, {"score": 5.01}, {"score": "4"}, {"score": True}, {}])
def test_what_is_off_the_scale_is_refused_and_never_clamped(member, bound_scorer, sent):
    assert "score" in score(member, bound_scorer, expect=400, **sent)["message"]
    assert not Result.objects.exists()


def test_a_failed_call_is_stored_without_a_score(member, bound_scorer):
    result = score(member, bound_scorer, status="timeout")

    assert (result["status"], result["rawScore"], result["normalizedScore"]) == ("timeout", None, None)


def test_an_unbound_version_withholds_its_normalized_score_and_says_how_to_fix_that(member, scorer):
    result = score(member, scorer, score=4)

    assert (result["rawScore"], result["normalizedScore"], result["mappingVersionId"]) == (75, None, None)
    assert "bind the approved mappingVersionId" in result["withheld"]["message"]


def test_a_new_version_starts_unbound_and_leaves_the_old_one_bound(member, bound_scorer):
    second = new_version(member, bound_scorer, scoreScale={"min": 0, "max": 10})

    assert score(member, second, score=4)["withheld"]["code"] == "unbound"
    assert score(member, bound_scorer, score=4)["humanScaleScore"] == 90
    versions = member.get(f"/api/scorers/{second['id']}/versions")["data"]
    assert [version["version"] for version in versions] == [2, 1]
    assert versions[0]["definitionHash"] != versions[1]["definitionHash"]
    assert member.get("/api/scorers?key=stars")["data"][0]["version"] == versions[0]


def test_a_bound_version_keeps_executing_a_superseded_mapping(admin, bound_scorer, mapping, evaluation):
    approve_mapping(admin, refit(admin, mapping, raw=STRICTER))
    sent = {
        "key": "quality",
        "scorerVersionId": bound_scorer["version"]["id"],
        "results": [{"caseKey": "a", "score": 4}],
    }

    [in_a_run] = results_of(admin, import_run(admin, evaluation, sent))

    for result in (in_a_run, score(admin, bound_scorer, score=4)):
        assert (result["mappingVersionId"], result["humanScaleScore"]) == (mapping["id"], 90)


def test_a_bound_mapping_is_not_used_for_a_metric_with_another_key(member, bound_scorer, evaluation):
    sent = {
        "key": "safety",
        "scorerVersionId": bound_scorer["version"]["id"],
        "results": [{"caseKey": "a", "score": 4}],
    }

    assert import_run(member, evaluation, sent)["metrics"][0]["withheld"]["code"] == "other_key"


def test_each_result_sees_the_mappings_state_at_that_moment(admin):
    mapping = approved_mapping(admin)
    scorer = new_scorer(admin, mapping["judgeConfigId"])
    seen = []
    for change in (lambda who, mapping: bind(who, scorer, mapping), block, resolve, retire):
        change(admin, mapping)
        result = score(admin, scorer, score=50)
        seen.append(result["withheld"]["code"] if result["normalizedScore"] is None else "normalized")

    assert seen == ["normalized", "mapping_drifted", "normalized", "mapping_retired"]


def test_a_version_that_was_just_used_is_still_hidden_from_other_organizations(member, outsider, scorer):
    score(member, scorer, score=3)

    score(outsider, scorer, score=3, expect=404)


def test_single_results_are_listed_newest_first(member, bound_scorer):
    stored = [score(member, bound_scorer, score=value) for value in (1, 2, 3)]

    first = member.get(f"/api/scorers/{bound_scorer['id']}/results?limit=2")
    rest = member.get(f"/api/scorers/{bound_scorer['id']}/results?cursor={first['pagination']['nextCursor']}")

    assert first["data"] + rest["data"] == stored[::-1]


def test_a_key_belongs_to_one_scorer_and_a_judge_to_the_organization(member, outsider, scorer):
    body = {"key": scorer["key"], "name": "Twin", "definition": scorer["version"]["definition"]}

    member.post("/api/scorers", body, expect=409)
    outsider.post("/api/scorers", body, expect=404)
    assert outsider.get("/api/scorers")["data"] == []


def test_writing_one_result_takes_few_queries(member, bound_scorer, django_assert_max_num_queries):
    score(member, bound_scorer, score=3)

    # The key, the lock, the binding, two writes, and the test's own savepoint and its release.
    with django_assert_max_num_queries(7):
        score(member, bound_scorer, score=3)

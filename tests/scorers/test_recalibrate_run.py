from tests.scorers.conftest import STRICTER
from tests.support.calibration import (
    approve_mapping,
    approved_mapping,
    block,
    draft_mapping,
    observations,
    refit,
    resolve,
)
from tests.support.runs import bind, empty_run, import_run, results, results_of, scored_run


def recalibrate(who, run, expect=201, **body):
    return who.post(f"/api/runs/{run['id']}/recalibrate", body, expect=expect)


def test_recalibrating_makes_a_new_run_and_leaves_the_old_one(admin, member, mapping):
    old = scored_run(member, mapping, {"z": 80, "y": "timeout", "x": 55}, label="v1", with_cases=True)
    before = results_of(member, old)
    newer = approve_mapping(admin, refit(admin, mapping, raw=STRICTER))

    new = recalibrate(member, old)

    read = [(r["caseKey"], r["status"], r["rawScore"], r["humanScaleScore"]) for r in results_of(member, new)]
    assert read == [("z", "ok", 80, 70), ("y", "timeout", None, None), ("x", "ok", 55, 20)]
    assert (new["label"], new["originalRunId"], new["metrics"][0]["mappingVersionId"]) == ("v1", old["id"], newer["id"])
    assert len(member.get(f"/api/runs/{new['id']}/cases")["data"]) == 3
    assert results_of(member, old) == before
    assert member.get(f"/api/runs/{old['id']}") == old


def test_a_raw_run_can_be_recalibrated_again_and_again(admin):
    draft = draft_mapping(admin)
    raw = scored_run(admin, draft, [50], with_cases=True)
    approve_mapping(admin, draft)
    first = recalibrate(admin, raw)
    approve_mapping(admin, refit(admin, draft, method="zscore"))

    second = recalibrate(admin, first, label="again")

    assert (second["label"], second["originalRunId"]) == ("again", raw["id"])
    assert admin.get(f"/api/runs/{second['id']}/cases")["data"][0]["output"] == "Answer c0000"


def test_a_recalibration_that_would_change_nothing_is_refused(member, mapping):
    assert "stays under quality v1" in recalibrate(member, scored_run(member, mapping, [50]), 409)["message"]
    assert "no results" in recalibrate(member, empty_run(member), 409)["message"]


def test_a_scorers_metric_follows_its_binding(admin, mapping, bound_scorer, evaluation):
    sent = {"key": "quality", "scorerVersionId": bound_scorer["version"]["id"], "results": results([55])}
    run = import_run(admin, evaluation, sent)
    newer = approve_mapping(admin, refit(admin, mapping, raw=STRICTER))

    assert "is bound" in recalibrate(admin, run, 409)["message"]
    bind(admin, bound_scorer, newer)
    assert results_of(admin, recalibrate(admin, run))[0]["humanScaleScore"] == 20


def test_scores_given_during_a_drift_block_need_another_mapping_and_not_just_a_resolution(admin):
    mapping = approved_mapping(admin)
    block(admin, mapping)
    run = scored_run(admin, mapping, [90])
    resolve(admin, mapping)

    assert "while it had drifted" in recalibrate(admin, run, 409)["message"]
    newer = approve_mapping(admin, refit(admin, mapping, observations=observations(shift=30), repeats=[]))
    assert recalibrate(admin, run)["metrics"][0]["mappingVersionId"] == newer["id"]


def test_recalibrating_an_old_release_does_not_make_it_the_newest_of_its_label(admin, mapping, evaluation):
    old, new = (scored_run(admin, mapping, [50], evaluation=evaluation, label="main") for _ in range(2))
    approve_mapping(admin, refit(admin, mapping, raw=STRICTER))
    again = recalibrate(admin, old)

    path = f"/api/evaluations/{evaluation['id']}/runs?label=main&limit=2"
    first = admin.get(path)
    rest = admin.get(f"{path}&cursor={first['pagination']['nextCursor']}")

    assert [run["id"] for run in first["data"] + rest["data"]] == [new["id"], again["id"], old["id"]]

import pytest

from judges.models import Job
from tests.support.jobs import approved_stub_mapping, finished, stub_judge
from tests.support.provider import Answer, error

pytestmark = pytest.mark.django_db(transaction=True)


def cases(*outputs):
    return [{"caseKey": f"case-{row}", "input": "Question", "output": output} for row, output in enumerate(outputs)]


def score(who, cases, *metrics, expect=202):
    evaluation = who.post("/api/evaluations", {"name": "Support"})
    body = {"label": "v2", "cases": cases, "metrics": list(metrics)}
    return who.post(f"/api/evaluations/{evaluation['id']}/runs/score", body, expect=expect)


def results_of(who, job):
    return who.get(f"/api/runs/{finished(who, job)['resultId']}/results")["data"]


def test_scored_cases_become_a_run_under_the_approved_mapping_and_failures_stay_failures(admin, stub):
    mapping = approved_stub_mapping(admin, stub)
    answers = {"good": "90", "down": error(500), "slow": error(408), "cut": Answer("Score: 9", stop="cut_off")}
    stub.answer = lambda prompt: answers[prompt.split()[-1]]

    job = score(admin, cases(*answers), {"key": "quality", "judgeConfigId": mapping["judgeConfigId"]})

    results = results_of(admin, job)
    outcomes = [(result["status"], result["rawScore"]) for result in results]
    assert outcomes == [("ok", 90), ("error", None), ("timeout", None), ("malformed", None)]
    assert (results[0]["mappingVersionId"], results[0]["humanScaleScore"] > 90) == (mapping["id"], True)


def test_each_metric_is_read_on_its_own_scale(admin, stub):
    judge = stub_judge(admin, stub)
    definition = {"judgeConfigId": judge["id"], "scoreScale": {"min": 1, "max": 5}}
    version = admin.post("/api/scorers", {"key": "stars", "name": "Stars", "definition": definition})["version"]
    metrics = {"key": "plain", "judgeConfigId": judge["id"]}, {"key": "stars", "scorerVersionId": version["id"]}

    results = results_of(admin, score(admin, cases("4", "6"), *metrics))

    scores = [(result["metricKey"], result["rawScore"]) for result in results]
    assert scores == [("plain", 4), ("plain", 6), ("stars", 75), ("stars", None)]


def test_a_run_that_could_not_be_stored_is_refused_before_any_call(admin, outsider, stub):
    metric = {"key": "quality", "judgeConfigId": stub_judge(admin, stub)["id"]}
    assert "case-0" in score(admin, cases("4") * 2, metric, expect=400)["message"]
    assert "case-1" in score(admin, cases("4", None), metric, expect=400)["message"]
    score(outsider, cases("4"), metric, expect=404)
    assert (Job.objects.count(), stub.requests) == (0, [])

import json

import pytest

from tests.support.calibration import approved_mapping
from tests.support.labelling import JOBS, cases, label_cases, new_job, ratings
from tests.support.runs import scored_run
from tests.support.sql import refused
from tests.support.uploads import drop, read_as
from tests.ui.pages import read, submit


def keys_of(who, job):
    return [case["caseKey"] for case in who.get(f"{JOBS}/{job['id']}/cases?limit=1000")["data"]]


def test_a_job_draws_its_cases_from_a_run_with_text(admin):
    mapping = approved_mapping(admin)
    run = scored_run(admin, mapping, [50] * 30, with_cases=True)
    job = new_job(admin, runId=run["id"], size=10, ratersPerCase=2)
    assert (job["size"], job["labelsWanted"], len(set(keys_of(admin, job)))) == (10, 20, 10)
    bare = scored_run(admin, mapping, [50])
    assert "without the text" in new_job(admin, runId=bare["id"], expect=400)["message"]


def test_the_page_starts_a_job_from_a_run(admin):
    run = scored_run(admin, approved_mapping(admin), [50] * 5, with_cases=True)
    typed = {"runId": run["id"], "name": "Tone", "size": 100, "ratersPerCase": 1, "scoreScale": "pass-fail"}
    assert "Fail, Pass" in submit(admin, "/calibration/labelling/new", typed).text
    assert admin.get(JOBS)["data"][0]["size"] == 5


def test_a_file_of_cases_needs_no_scores_and_passes_over_any(member):
    rows = [
        {"id": f"k{n}", "metric": metric, "prompt": "Q", "Reply": f"A{n}", "score": 77}
        for n in range(3)
        for metric in "ab"
    ]
    upload = drop(member, "/calibration/labelling/upload", json.dumps(rows))
    assert "Name the column with the answers" in upload.preview()

    job = member.get(f"{JOBS}/{upload.confirm(scoreScale='1-5', **read_as(Reply='output'))}")

    found = member.get(f"{JOBS}/{job['id']}/cases")["data"]
    assert sorted((case["caseKey"], case["output"]) for case in found) == [("k0", "A0"), ("k1", "A1"), ("k2", "A2")]


def test_one_key_for_two_answers_is_refused(member):
    upload = drop(member, "/calibration/labelling/upload", "id,output\nk,A\nk,B")
    assert "the key 'k' stands for another case in row 2" in upload.refused(scoreScale="1-5")


def test_cases_are_shuffled(member):
    assert keys_of(member, new_job(member, 30)) != [case["caseKey"] for case in cases(30)]


def test_scores_stay_hidden_until_a_case_has_all_its_raters(admin, member):
    job = new_job(admin, 2, ratersPerCase=2)
    assert label_cases(admin, job, {"k0": 5, "k1": 2})["labelsWanted"] == 2
    assert ratings(member, job) == {}
    assert read(member, job["url"]).count("1 wanted") == 2

    assert label_cases(member, job, {"k0": 4, "k1": 1})["status"] == "finished"
    assert ratings(member, job)["k0"] == {"admin@example.com": 100, "member@example.com": 75}


def test_a_label_is_final_and_a_repeat_does_nothing(member):
    job = new_job(member)
    label_cases(member, job, {"k0": 5})
    assert label_cases(member, job, {"k0": 5})["labelsWanted"] == 3
    label_cases(member, job, {"k1": 1, "k0": 4}, expect=409)
    assert list(ratings(member, job)) == ["k0"]
    assert "is evidence" in refused("UPDATE gates_caselabel SET human_score = 0")
    assert "is evidence" in refused("UPDATE gates_labellingcase SET output = 'Another answer'")


@pytest.mark.parametrize(
    ("scores", "said"), [({"k0": 6}, "off the scale"), ({"k9": 1}, "no such case"), ({"k0": "5"}, "not a score")]
)
def test_a_bad_label_names_its_case_and_stores_nothing(member, scores, said):
    job = new_job(member)
    error = label_cases(member, job, {"k1": 3, **scores}, expect=400)
    assert said in error["message"]
    assert error["details"]["caseKey"] in scores
    assert ratings(member, job) == {}


def test_a_closed_job_takes_no_labels_and_is_no_longer_wanted(member):
    job = new_job(member)
    assert "New anchors: Helpfulness Open 4 labels wanted" in read(member, "/calibration")
    assert member.post(f"{JOBS}/{job['id']}/close")["status"] == "closed"
    label_cases(member, job, {"k0": 1}, expect=409)
    assert "labels wanted" not in read(member, "/calibration")
    assert member.get(f"{JOBS}?status=open")["data"] == []
    assert "closed labelling job" in refused(
        "INSERT INTO gates_caselabel (id, organization_id, created_by_id, created_at, case_id, human_score) "
        "SELECT id, organization_id, created_by_id, now(), id, 50 FROM gates_labellingcase"
    )


def test_a_job_is_for_its_organizations_writers(admin, viewer, outsider):
    job = new_job(admin)
    run = scored_run(admin, approved_mapping(admin), [50], with_cases=True)
    label_cases(viewer, job, {"k0": 1}, expect=403)
    label_cases(outsider, job, {"k0": 1}, expect=404)
    new_job(outsider, runId=run["id"], expect=404)
    assert viewer.client.get(f"{job['url']}/label").status_code == 403
    assert outsider.client.get(f"{job['url']}/label").status_code == 404

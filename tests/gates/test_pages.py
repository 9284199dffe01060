"""What the pages say and refuse. Journeys through them are in the browser tests."""

from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import strip_tags

from gates.models import ReleaseGate, Threshold
from tests.support import calibration
from tests.support.gates import (
    BAD,
    GOOD,
    OVERRIDE,
    approved_threshold,
    draw_spot_check,
    gated,
    label_items,
    propose_threshold,
    release_gate,
    review_threshold,
    verdict_on,
    withdraw_threshold,
)
from tests.support.runs import empty_run, import_run, metric, new_evaluation, scored_run

HOSTILE = "<script>{{ 7|add:7 }}</script>"


def words(response):
    assert response.status_code == 200
    return " ".join(unescape(strip_tags(response.content.decode())).split())


def read(who, path="/calibration"):
    return words(who.client.get(path))


def test_the_first_steps_always_lead_to_the_next_thing_to_do(admin):
    def next_step():
        steps = admin.client.get("/calibration").context["steps"]
        return next(((step.action.label, step.action.url) for step in steps if step.action), None)

    assert next_step()[0] == "New anchor set"
    version = calibration.draft_anchors(admin)
    assert next_step() == ("Review the draft", version["url"])
    calibration.approve_anchors(admin, version)
    assert next_step()[0] == "New judge"
    judge = calibration.new_judge(admin)
    assert next_step()[0] == "Fit a mapping"
    mapping = calibration.draft_mapping(admin, version=version, judge=judge)
    assert next_step() == ("Review the draft", mapping["url"])
    calibration.approve_mapping(admin, mapping)
    assert next_step()[0] == "New evaluation"
    evaluation = new_evaluation(admin)
    run = scored_run(admin, mapping, BAD, evaluation=evaluation)
    verdict_on(admin, run)
    assert next_step()[0] == "Propose a threshold"
    threshold = propose_threshold(admin, evaluation, minimum=60)
    assert next_step() == ("Review the draft", threshold["url"])
    review_threshold(admin, threshold)
    assert next_step() == ("Open the run", run["url"])
    verdict_on(admin, run)
    assert next_step() is None


def test_a_verdict_that_lacks_a_baseline_offers_one_only_where_there_is_one(admin):
    gate = gated(admin, maxRegression=5)
    url = verdict_on(admin, gate.run())["url"]
    assert "Add a run to compare" in read(admin, url)
    gate.run()
    assert "Choose a baseline" in read(admin, url)


def test_the_overview_shows_the_health_of_judges_when_none_has_drifted(admin):
    mapping = calibration.approved_mapping(admin)
    assert [str(each.id) for each in admin.client.get("/calibration").context["judges"]] == [mapping["id"]]


def test_what_needs_a_person_leaves_the_overview_once_it_is_dealt_with(admin, viewer, outsider):
    gate = gated(admin, minimum=60)
    run = gate.run(BAD, label="rc1")
    verdict_on(admin, run)
    release_gate(admin, run)
    spot_check, proposal = draw_spot_check(admin, run), propose_threshold(admin, gate.evaluation, minimum=50)
    calibration.block(admin, gate.mapping)
    waiting = [
        "has drifted on quality v1",
        "rc1 of Support answers",
        "Release gate for rc1",
        "20 labels wanted",
        "Threshold: quality",
    ]
    shown, elsewhere = read(viewer), read(outsider)
    assert [(task in shown, task in elsewhere) for task in waiting] == [(True, False)] * 5

    calibration.resolve(admin, gate.mapping)
    verdict_on(admin, gate.run())
    release_gate(admin, run, **OVERRIDE)
    label_items(admin, spot_check, 50)
    review_threshold(admin, proposal)
    assert "Nothing is waiting" in read(viewer)


def test_more_records_take_no_more_queries(admin):
    gate = gated(admin, minimum=60)
    lists = ["", "/verdicts", "/release-gates", "/thresholds", "/spot-checks", "/release-gates/new"]
    paths = [*(f"/calibration{path}" for path in lists), gate.evaluation["url"]]

    def add_and_count(index):
        run = gate.run(BAD)
        verdict_on(admin, run)
        release_gate(admin, run)
        draw_spot_check(admin, run)
        propose_threshold(admin, gate.evaluation, minimum=50)
        mapping = calibration.approved_mapping(admin, mappingKey=f"key {index}")
        calibration.block(admin, mapping)
        calibration.refit(admin, mapping)
        calibration.draft_anchors(admin)
        read(admin)
        with CaptureQueriesContext(connection) as queries:
            for path in paths:
                read(admin, path)
            admin.get("/api/calibration/workspace")
        return len(queries)

    assert add_and_count(1) == add_and_count(2)


def test_users_text_stays_text_and_no_page_certifies_anything(admin):
    mapping, evaluation = calibration.approved_mapping(admin, mappingKey=HOSTILE), new_evaluation(admin, HOSTILE)
    threshold = approved_threshold(admin, evaluation, metricKey=HOSTILE, minimum=60)
    baseline, run = (
        scored_run(admin, mapping, raw, evaluation=evaluation, label=HOSTILE) for raw in ([70, 80, 75], BAD)
    )
    records = [
        verdict_on(admin, run, baseline),
        release_gate(admin, run, override=True, rationale=HOSTILE),
        draw_spot_check(admin, run, baseline, metricKey=HOSTILE),
    ]
    lists = [f"/calibration{path}" for path in ("", "/verdicts", "/release-gates", "/thresholds", "/spot-checks")]
    for path in [*lists, *(record["url"] for record in (*records, threshold, evaluation, run))]:
        page = admin.client.get(path).content.decode()
        assert "&lt;script&gt;{{ 7|add:7 }}" in page, path
        assert HOSTILE[:10] not in page, path
        assert "certif" not in page.lower(), path


def test_every_kind_of_blocked_verdict_offers_its_next_step(admin):
    gate = gated(admin, maxRegression=5, maxCheckAgeHours=24)
    baseline = gate.run()

    def offered(run, against=None):
        [section] = admin.client.get(verdict_on(admin, run, against)["url"]).context["sections"]
        for action in section.actions:
            assert admin.client.get(action.url, follow=True).status_code == 200, action
        return [action.label for action in section.actions]

    assert offered(baseline) == ["Add a run to compare", "Check the judge now"]
    assert offered(empty_run(admin, gate.evaluation)) == ["Open the threshold"]
    calibration.block(admin, gate.mapping)
    raw = gate.run()
    assert offered(raw) == ["Open the mapping"]
    calibration.resolve(admin, gate.mapping)
    assert offered(raw, baseline) == ["Recalibrate the run"]
    gate.mapping = calibration.approved_mapping(admin)
    calibration.check_drift(admin, gate.mapping)
    assert offered(gate.run(), baseline) == [
        "Propose a threshold",
        "Recalibrate the baseline",
        "Evaluate the release gate",
    ]


def test_an_inconclusive_verdict_leads_to_a_spot_check_that_was_started_since(admin):
    run = gated(admin, minimum=60, requireSpotCheck=True).run()
    verdict = verdict_on(admin, run)
    assert "Start a spot check" in read(admin, verdict["url"])
    spot_check = draw_spot_check(admin, run)
    [section] = admin.client.get(verdict["url"]).context["sections"]
    assert section.actions == [("Finish the spot check", spot_check["url"])]


def test_a_failure_and_a_drop_offer_to_call_a_judge_that_has_a_provider(admin):
    mapping = calibration.approved_mapping(admin, judge=calibration.new_judge(admin, provider="local", model="small"))
    evaluation = new_evaluation(admin)
    approved_threshold(admin, evaluation, maxRegression=5)
    baseline, run = (scored_run(admin, mapping, raw, evaluation=evaluation) for raw in (GOOD, BAD))
    for record in (verdict_on(admin, run, baseline), evaluation):
        assert reverse("drift-run", args=[mapping["id"]]) in admin.client.get(record["url"]).content.decode()


def test_the_run_page_offers_the_last_release_that_passed_as_the_baseline(admin):
    gate = gated(admin, minimum=60)
    passed, failed = gate.run(), gate.run(BAD)
    for run in (passed, failed):
        verdict_on(admin, run)
    page = admin.client.get(gate.run()["url"]).content.decode()
    assert f'value="{passed["id"]}" selected' in page.partition('name="baselineRunId"')[2].partition("</select>")[0]


def test_a_refused_proposal_keeps_what_was_typed_and_a_percentage_becomes_a_share(member):
    path = f"/calibration/evaluations/{new_evaluation(member)['id']}/thresholds/new"
    refused = member.client.post(path, {"metricKey": "tone", "minCases": "30"})
    assert "Give a largest regression, a minimum or both." in words(refused)
    assert refused.context["form"]["minCases"].value() == "30"
    member.client.post(
        path, {"metricKey": "tone", "maxRegression": "0", "failedPercent": "7", "requireSpotCheck": "on"}
    )
    limits = Threshold.objects.get().limits
    assert (limits.max_regression, limits.max_failure_rate, limits.require_spot_check) == (0, 0.07, True)


@pytest.mark.parametrize("value", ["x", "9" * 30, "-1", "00000000-0000-0000-0000-000000000000"])
def test_a_wrong_id_in_a_forms_address_or_body_is_no_server_error(admin, value):
    run = scored_run(admin, calibration.approved_mapping(admin), BAD)
    fields = dict.fromkeys(
        ["evaluationRunId", "baselineRunId", "candidateMappingVersionId", "metricKey", "size"], value
    )
    for path in ("/calibration/release-gates/new", f"{run['url']}/verdicts/new", f"{run['url']}/spot-checks/new"):
        assert admin.client.get(path, fields).status_code == 200
        assert "Select a valid choice" in words(admin.client.post(path, fields))


def test_a_threshold_page_shows_each_state(admin, member):
    gate = gated(admin, minimum=60)
    proposal = propose_threshold(member, gate.evaluation, minimum=40)
    assert "Minimum, in human points 60 40 Changed" in read(member, proposal["url"])
    assert member.client.post(f"{proposal['url']}/review", calibration.APPROVAL).status_code == 403
    assert member.client.post(f"{gate.threshold['url']}/withdraw", calibration.APPROVAL).status_code == 403
    calibration.approved_mapping(admin)
    assert "It blocks every run" in read(member, gate.threshold["url"])
    withdraw_threshold(admin, proposal)
    assert "This metric is no longer used." in read(member, proposal["url"])


def test_overriding_from_the_page_covers_every_metric_that_the_block_did(admin, member):
    evaluation, keys = new_evaluation(admin), ("quality", "tone")
    baseline, run = (
        import_run(
            admin, evaluation, *(metric(calibration.approved_mapping(admin, mappingKey=key), BAD) for key in keys)
        )
        for _ in range(2)
    )
    blocked = release_gate(member, run, baselineRunId=baseline["id"])
    assert "Only an admin" in read(member, blocked["url"])
    assert member.client.post(f"{blocked['url']}/override", OVERRIDE).status_code == 403
    admin.client.post(f"{blocked['url']}/override", OVERRIDE)
    assert [each.metric_key for each in ReleaseGate.objects.get(decision="override").explanation.metrics] == list(keys)

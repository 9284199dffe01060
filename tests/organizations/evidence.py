"""At least one row of every model that an organization owns, each with a word of the caller's in its text."""

from django.utils import timezone

from calibration.models import DriftSchedule
from judges.models import Job, JudgeCall, Provider
from organizations.scopes import Role
from organizations.services.invitations import invite
from tests.support import calibration, gates, labelling, runs, uploads


def fill(admin, receiver, word):
    stamp = admin.actor.stamp
    receiver.subscribe(admin, name=f"Hook {word}")
    invite(actor=admin.actor, email=f"{word}@example.com", role=Role.VIEWER)

    judge = calibration.new_judge(admin, name=f"Judge {word}")
    anchors = calibration.approved_anchors(admin, name=f"Anchors {word}")
    mapping = calibration.approved_mapping(admin, version=anchors, judge=judge, mappingKey=word)
    calibration.block(admin, mapping)
    calibration.resolve(admin, mapping)
    calibration.retire(admin, calibration.approved_mapping(admin, version=anchors, judge=judge, mappingKey=f"{word}2"))
    calibration.refit(admin, mapping, method="zscore")
    calibration.draft_anchors(admin, name=f"Draft {word}")
    DriftSchedule.objects.create(**stamp, mapping_id=mapping["id"], every_minutes=60, next_check_at=timezone.now())

    Provider.objects.create(
        organization=admin.organization,
        name=word,
        kind="openai",
        base_url=receiver.url,
        concurrency=1,
        timeout_seconds=1,
    )
    job = Job.objects.create(
        **stamp, kind="fit", title=f"Job {word}", subject_id=anchors["id"], total=1, status="failed"
    )
    JudgeCall.objects.create(
        **stamp, judge_config_id=judge["id"], job=job, case_key=word, status="timeout", latency_ms=1, attempts=1
    )

    scorer = runs.new_scorer(admin, judge["id"], key=word)
    runs.bind(admin, scorer, mapping)
    runs.score(admin, scorer, score=50)
    evaluation = runs.new_evaluation(admin, f"Evaluation {word}")
    gates.withdraw_threshold(admin, gates.approved_threshold(admin, evaluation, metricKey=word, minimum=10))
    gates.propose_threshold(admin, evaluation, metricKey=word, minimum=20)
    baseline, run = (
        runs.scored_run(admin, mapping, gates.GOOD, evaluation=evaluation, with_cases=True, label=f"{word} {number}")
        for number in (1, 2)
    )
    admin.post("/api/release-artifacts", {"name": word, "version": "1", "evaluationRunId": run["id"]})
    gates.verdict_on(admin, run, baseline)
    gates.release_gate(admin, run)
    gates.label_items(admin, gates.draw_spot_check(admin, run, baseline, metricKey=word, size=2), 50)
    labelling.Desk.of_spot_check(admin, gates.draw_spot_check(admin, run, metricKey=word, size=2))
    labelling.label_cases(admin, labelling.new_job(admin, name=f"Job {word}"), {"k0": 3})
    uploads.drop(admin, "/calibration/sets/upload", f"id,input,score\n{word},{word},1")

from functools import partial

from django.utils import timezone

from calibration.models import DriftSchedule
from tests.support.calibration import MAPPINGS
from tests.support.gates import Gated, approved_threshold, verdict_on
from tests.support.jobs import approved_stub_mapping, follows_people
from tests.support.provider import error
from tests.support.runs import new_evaluation
from tests.support.server import wait_for
from tests.support.webhooks import receiver  # noqa: F401


def test_a_judge_that_changes_under_the_same_name_is_blocked_with_nobody_acting(admin, stub, start_worker, receiver):  # noqa: F811
    mapping, evaluation = approved_stub_mapping(admin, stub), new_evaluation(admin)
    gate = Gated(admin, mapping, evaluation, approved_threshold(admin, evaluation, minimum=60))
    assert verdict_on(admin, gate.run())["verdict"] == "pass"
    webhook = receiver.subscribe(admin)
    admin.post(f"{MAPPINGS}/{mapping['id']}/drift/schedule", {"enabled": True})
    start_worker(ANCHORGATE_WEBHOOK_ALLOWED_NETWORKS="127.0.0.1/32")

    def a_day_later(expected):
        DriftSchedule.objects.update(next_check_at=timezone.now())
        wait_for(lambda: expected in [event["type"] for event in receiver.events(webhook)])

    stub.answer_in_turn(error(429, code="insufficient_quota"))
    a_day_later("drift.check_failed")
    assert verdict_on(admin, gate.run())["verdict"] == "pass"

    stub.answer = partial(follows_people, shift=25)
    a_day_later("drift.blocked")
    verdict = verdict_on(admin, gate.run())
    assert (verdict["verdict"], verdict["metrics"][0]["judgeState"]) == ("blocked", "drifted")
    assert {request.body["model"] for request in stub.requests} == {"stub-judge"}

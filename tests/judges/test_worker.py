import signal

import pytest
from django.db import connection

from calibration.models import MappingVersion
from judges.models import Job, JudgeCall
from judges.services.execution import run_job
from tests.support.jobs import finished, follows_people, start_fit, stub_judge
from tests.support.provider import Answer
from tests.support.server import wait_for


def hangs_from_the_fortieth_anchor(prompt):
    return Answer(follows_people(prompt), delay=0 if prompt[-2:] < "40" else 600)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_job_outlives_its_worker_without_paying_again_and_writes_one_result(admin, stub, start_worker, stop):
    stub.answer = hangs_from_the_fortieth_anchor
    job = start_fit(admin, stub_judge(admin, stub), runs=1)
    worker = start_worker()
    wait_for(lambda: JudgeCall.objects.count() == 40 and stub.in_flight == 8)

    worker.send_signal(stop)
    assert worker.wait(60) == (0 if stop == signal.SIGTERM else -stop)
    with connection.cursor() as cursor:
        cursor.execute("UPDATE procrastinate_workers SET last_heartbeat = now() - interval '1 minute'")
    stub.answer, stub.requests = follows_people, []
    job = finished(admin, job)

    assert (job["status"], job["done"], MappingVersion.objects.count()) == ("succeeded", 60, 1)
    assert sorted(request.prompt[-3:] for request in stub.requests) == [f"a{number}" for number in range(40, 60)]


def test_a_job_that_keeps_killing_its_workers_is_given_up(admin, stub, transactional_db):
    job = start_fit(admin, stub_judge(admin, stub))
    run_job(job_id=job["id"], task_id=Job.objects.get().task_id, should_stop=lambda: False, workers_lost=10)
    assert (Job.objects.get().status, stub.requests) == ("failed", [])

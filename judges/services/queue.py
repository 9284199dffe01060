"""Keeping a task in Procrastinate's queue for each job that has not ended."""

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone
from procrastinate.contrib.django import app
from procrastinate.contrib.django.models import ProcrastinateJob

from judges.models import ACTIVE, Job
from judges.selectors.jobs import live_workers

QUEUE = "judges"
TASK = "judges.run_job"


def enqueue(job: Job) -> int:
    return app.configure_task(TASK, queue=QUEUE).defer(job_id=str(job.id))


@transaction.atomic
def requeue_tasks_of_dead_workers() -> None:
    stalled = ProcrastinateJob.objects.filter(~Exists(live_workers().filter(id=OuterRef("worker"))), status="doing")
    for task_id in stalled.select_for_update(skip_locked=True).values_list("id", flat=True):
        app.job_manager.retry_job_by_id(task_id, retry_at=timezone.now())


@transaction.atomic
def requeue_jobs_without_a_task() -> None:
    """A task ends before its job does when its worker is told to stop, or loses the database."""
    task = ProcrastinateJob.objects.filter(id=OuterRef("task_id"), status__in=["todo", "doing"])
    for job in Job.objects.filter(~Exists(task), status__in=ACTIVE).only("id").select_for_update(skip_locked=True):
        job.task_id = enqueue(job)
        job.save(update_fields=["task_id"])

"""What a worker does for this app."""

from collections.abc import Callable

from procrastinate import JobContext
from procrastinate.contrib.django import app

from judges.services import execution, jobs

Chore = Callable[[], None]

CHORES: list[Chore] = [jobs.requeue_orphans]


def chore(function: Chore) -> Chore:
    """Every worker runs a chore every few seconds, so it must be quick, and safe to run twice at once."""
    CHORES.append(function)
    return function


@app.task(name=jobs.TASK, queue=jobs.QUEUE, pass_context=True)
def run_job(context: JobContext, job_id: str) -> None:
    execution.run_job(job_id=job_id, should_stop=context.should_abort)

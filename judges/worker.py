"""The job worker. Any number of them, on any machines, share the work through PostgreSQL."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from django.conf import settings
from django.db import connection
from procrastinate import PsycopgConnector
from procrastinate.contrib.django import DjangoApp, app
from procrastinate.contrib.django.utils import connector_params

from judges.services.queue import QUEUE
from judges.tasks import CHORES

logger = logging.getLogger(__name__)

TICK_SECONDS = 2


def run_worker() -> None:
    """Works until SIGTERM or SIGINT. Jobs that are running then stop, and the next worker takes them up."""
    asyncio.run(_work())


def worker_app() -> DjangoApp:
    """The same tasks on connections of the worker's own. What a task defers still joins its Django transaction."""
    app.perform_import_paths()
    worker = DjangoApp(
        connector=PsycopgConnector(kwargs=connector_params(), min_size=1, max_size=2),
        worker_defaults={"install_signal_handlers": False, "delete_jobs": "always"},
    )
    worker.tasks = app.tasks
    return worker


def run_chores() -> None:
    for chore in CHORES:
        try:
            chore()
        except Exception:
            logger.exception("The chore %s failed", chore.__name__)
    connection.close()


async def _work() -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    async with worker_app().open_async() as worker:
        serve = partial(
            worker.run_worker_async,
            update_heartbeat_interval=TICK_SECONDS,
            stalled_worker_timeout=3600,
            shutdown_graceful_timeout=0,
        )
        # Each queue has its own slots, so that long judge jobs cannot hold up a notification.
        duties = [
            partial(serve, queues=[QUEUE], concurrency=settings.WORKER_JOBS),
            partial(serve, queues=["default"], concurrency=2),
            partial(asyncio.to_thread, run_chores),
        ]
        running = [asyncio.create_task(_repeat(duty, stopping)) for duty in duties]
        await stopping.wait()
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)


async def _repeat(duty: Callable[[], Awaitable[Any]], stopping: asyncio.Event) -> None:
    """Procrastinate's loop ends when the database goes away, so it too is started again."""
    while True:
        try:
            await duty()
        except Exception as error:
            logger.error("The worker will try again after this error: %s", error)
        if stopping.is_set():
            return
        await asyncio.sleep(TICK_SECONDS)

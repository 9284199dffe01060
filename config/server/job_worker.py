import logging
import threading
import time

from django.core.management import call_command
from django.db import OperationalError, connection
from gunicorn.workers.base import Worker

logger = logging.getLogger(__name__)


class JobWorker(Worker):
    """Runs background jobs in a process that gunicorn starts, restarts and stops like a web process."""

    def run(self) -> None:
        for listener in self.sockets:
            listener.close()
        threading.Thread(target=self._report_alive, daemon=True).start()
        while self.alive and not _database_answers():
            time.sleep(1)
        try:
            if self.alive:
                call_command("procrastinate", "worker", skip_checks=True)
        except Exception:
            logger.exception("The job worker stopped and will be started again")
            time.sleep(2)

    def _report_alive(self) -> None:
        while True:
            self.notify()
            time.sleep(self.timeout / 2)


def _database_answers() -> bool:
    try:
        connection.ensure_connection()
    except OperationalError:
        return False
    connection.close()
    return True

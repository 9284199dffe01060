import threading
import time

from gunicorn.workers.base import Worker


class JobWorker(Worker):
    """Runs background jobs in a process that gunicorn starts, restarts and stops like a web process."""

    def run(self) -> None:
        from judges.worker import run_worker

        for listener in self.sockets:
            listener.close()
        threading.Thread(target=self._report_alive, daemon=True).start()
        if self.age > self.cfg.workers:  # A replacement. If it fails at once too, it must not do so in a tight loop.
            time.sleep(1)
        if self.alive:
            run_worker()

    def _report_alive(self) -> None:
        while True:
            self.notify()
            time.sleep(self.timeout / 2)

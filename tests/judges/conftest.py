import os
import subprocess
import sys

import pytest
from django.db import connection
from psycopg.conninfo import make_conninfo

from tests.support.provider import KEY, KEY_ENV, StubProvider


@pytest.fixture
def stub(monkeypatch):
    monkeypatch.setenv(KEY_ENV, KEY)
    monkeypatch.setattr("judges.providers.caller.FIRST_BACKOFF_SECONDS", 0.0001)
    monkeypatch.setattr("judges.providers.batch.STORE_EVERY_SECONDS", 0.005)
    with StubProvider() as stub:
        yield stub


@pytest.fixture
def start_worker(transactional_db, stub):
    """Starts a real worker process on the test's database."""
    workers = []

    def start(**variables):
        database = connection.settings_dict
        environment = {
            **os.environ,
            "DJANGO_SETTINGS_MODULE": "config.settings",
            "DATABASE_URL": make_conninfo(host=database["HOST"], user=database["USER"], dbname=database["NAME"]),
            **variables,
        }
        program = "import django; django.setup(); from judges.worker import run_worker; run_worker()"
        workers.append(subprocess.Popen([sys.executable, "-c", program], env=environment))
        return workers[-1]

    yield start
    for worker in workers:
        worker.kill()
        worker.wait()

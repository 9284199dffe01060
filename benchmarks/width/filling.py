"""The organizations that are timed. Each begins as the demo's story, so the same records can be asked for in all."""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction

from config.database.addresses import django_database
from config.database.backend.base import DatabaseWrapper
from config.database.embedded import SERVING_ROLE
from judges.services.jobs import cancel_job
from tests.routes.growth import Size, grow
from tests.routes.world import furnish
from tests.support.cast import Person, person
from tests.support.server import Installation

SIZES = {
    # Just enough to fill the first page of every list.
    "full": Size(
        anchor_versions=104, mappings=104, runs=104, results_a_run=120, drift_checks=104, release_gates=52, others=52
    ),
    "large": Size(
        anchor_versions=200,
        mappings=500,
        runs=5000,
        results_a_run=1000,
        drift_checks=20_000,
        release_gates=15_000,
        others=200,
    ),
}


@dataclass(frozen=True)
class Subject:
    name: str
    installation: Installation
    database: DatabaseWrapper
    admin: Person
    ids: dict[str, Any]

    def connect(self) -> None:
        connections[DEFAULT_DB_ALIAS] = self.database

    def run(self, request: Callable[[], Any]) -> Any:
        self.connect()
        return request()

    @contextmanager
    def rolled_back(self) -> Iterator[None]:
        self.connect()
        with transaction.atomic():
            try:
                yield
            finally:
                self.connect()
                transaction.set_rollback(True)


@contextmanager
def new_demo(folder: Path) -> Iterator[Subject]:
    """Alone in a new database."""
    with tempfile.TemporaryDirectory(dir=folder) as own, _opened(Path(own)) as installation:
        yield _filled("demo", installation)


@contextmanager
def kept_organizations(folder: Path) -> Iterator[list[Subject]]:
    with _opened(folder) as installation:
        yield [_filled(name, installation) for name in ("small", *SIZES)]


@contextmanager
def _opened(folder: Path) -> Iterator[Installation]:
    installation = Installation(folder, ANCHORGATE_SECRET_KEY=settings.SECRET_KEY)
    address = django_database(installation.postgres.conninfo(SERVING_ROLE))
    with installation.postgres.running(), closing(DatabaseWrapper(connection.settings_dict | address)) as database:
        installation.run("manage", "migrate")
        connections[DEFAULT_DB_ALIAS] = database
        yield installation


def _filled(name: str, installation: Installation) -> Subject:
    """Filled on the first call. Its ids are kept beside the database."""
    admin, kept = person("admin", organization=name, email=f"{name}@example.com"), installation.folder / f"{name}.json"
    if not kept.exists():
        print(f"Filling the {name} organization.", file=sys.stderr)
        ids = furnish(admin)
        cancel_job(actor=admin.actor, job_id=ids["job_id"])  # Its provider is made up, and a worker would call it.
        with connection.cursor() as cursor:
            cursor.execute("SET synchronous_commit = off")
            kept.write_text(json.dumps(grow(admin, ids, SIZES[name]) if name in SIZES else ids))
            cursor.execute("RESET synchronous_commit")
    return Subject(name, installation, connections[DEFAULT_DB_ALIAS], admin, json.loads(kept.read_text()))

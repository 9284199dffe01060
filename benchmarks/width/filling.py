"""The organizations that are timed. Each begins as the demo's story, so the same records can be asked for in all."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db import connection

from judges.services.jobs import cancel_job
from tests.routes.growth import Size, grow
from tests.routes.world import furnish
from tests.support.cast import Person, person

SIZES = {
    "demo": None,
    "small": None,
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
    admin: Person
    ids: dict[str, Any]


def filled(name: str, folder: Path) -> Subject:
    """Filled on the first call. Its ids are kept in the folder, beside the database."""
    admin, kept = person("admin", organization=name, email=f"{name}@example.com"), folder / f"{name}.json"
    if not kept.exists():
        print(f"Filling the {name} organization.", file=sys.stderr)
        ids = furnish(admin)
        cancel_job(actor=admin.actor, job_id=ids["job_id"])  # Its provider is made up, and a worker would call it.
        with connection.cursor() as cursor:
            cursor.execute("SET synchronous_commit = off")
            size = SIZES[name]
            kept.write_text(json.dumps(grow(admin, ids, size) if size else ids))
            cursor.execute("RESET synchronous_commit")
    return Subject(admin, json.loads(kept.read_text()))

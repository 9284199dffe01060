"""Compares what the clients were told with what the database and the provider hold."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import psycopg

from benchmarks.scale_out.clients import Ledger
from tests.support.provider import StubProvider

RUNS = """
SELECT run.id, count(result.id), sum(result.raw_score) FROM scorers_run run
LEFT JOIN scorers_scoring scoring ON scoring.run_id = run.id
LEFT JOIN scorers_result result ON result.scoring_id = scoring.id
GROUP BY run.id
"""


class Comparison(NamedTuple):
    kind: str
    told: int
    lost: int
    extra: int


def audit(url: str, stub: StubProvider, ledger: Ledger) -> Iterator[Comparison]:
    with psycopg.connect(url) as connection:

        def column(query: str) -> list[Any]:
            return [value for (value,) in connection.execute(query)]

        runs = [(run, *totals) for run, totals in ledger.runs.items()]
        yield _compare("Runs, each with the count and sum of its results", runs, connection.execute(RUNS).fetchall())
        yield _compare("Verdicts", ledger.verdicts, column("SELECT id::text FROM gates_verdict"))
        yield _compare("Drift checks", ledger.drift_checks, column("SELECT id::text FROM calibration_driftevent"))
        numbers = list(range(1, len(ledger.drift_checks) + 1))
        yield _compare("Their numbers", numbers, column("SELECT sequence FROM calibration_driftevent"))
        logged = column("SELECT path FROM organizations_activity WHERE kind LIKE 'verdict.%'")
        yield _compare("Verdicts in the log", ledger.verdicts, [path.rpartition("/")[2] for path in logged])
    yield _compare("Calls to the provider", ledger.prompts, [request.prompt for request in stub.requests])


def _compare(kind: str, told: list[Any], found: list[Any]) -> Comparison:
    wanted, there = Counter(told), Counter(found)
    return Comparison(kind, len(told), lost=(wanted - there).total(), extra=(there - wanted).total())

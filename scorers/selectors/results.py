from collections.abc import Sequence

import numpy as np
from django.db import connection
from django.db.models import F

from calibration.stats.values import Floats
from organizations.models import Organization, TenantQuerySet
from scorers.models import Result, Scorer, Scoring
from scorers.rules.results import Scores


def results(organization: Organization) -> TenantQuerySet[Result]:
    return Result.objects.of(organization).select_related("scoring")


def results_of(metrics: Sequence[Scoring]) -> TenantQuerySet[Result]:
    """The results of some metrics of one run. Ordered by id, they come metric by metric as they were sent."""
    if not metrics:
        return Result.objects.none()
    ids = [metric.result_ids for metric in metrics]
    found = Result.objects.filter(id__range=(min(block[0] for block in ids), max(block[-1] for block in ids)))
    if len(metrics) == 1:
        return found
    # Adding zero hides the other index from the planner, which would read and sort the whole run for one page.
    return found.alias(owner=F("scoring_id") + 0).filter(owner__in=[metric.id for metric in metrics])


def scorings_outside_runs(scorer: Scorer) -> TenantQuerySet[Scoring]:
    return Scoring.objects.filter(scorer_id=scorer.id, run=None)


def raw_scores(metric: Scoring) -> tuple[list[str], Floats]:
    """Case keys in sorted order and their raw scores, NaN for a failed call."""
    # Two values in place of a row a result: the driver then has next to nothing to convert.
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT string_agg(convert_to(case_key, 'UTF8'), '\\x00'), string_agg(float8send(raw), '')
            FROM (
                SELECT case_key, coalesce(raw_score, 'NaN') AS raw FROM scorers_result
                WHERE scoring_id = %s ORDER BY case_key
            ) sorted""",
            [metric.id],
        )
        keys, raw = cursor.fetchone()
    return bytes(keys).decode().split("\0"), np.frombuffer(raw, dtype=">f8").astype(float)


def stored_scores(metric: Scoring) -> Scores:
    """The metric's results as they were sent."""
    rows = list(results_of([metric]).order_by("id").values_list("case_key", "status", "raw_score"))
    keys, statuses, raw = zip(*rows, strict=True)
    return Scores(keys, statuses, np.array(raw, dtype=float))

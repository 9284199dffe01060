from datetime import datetime

from django.db.models import Count, Max, Q

from calibration.models import DriftEvent
from gates.models import Verdict
from gates.rules.movement import Checks, Movement, who_moved
from gates.rules.outcomes import Outcome
from scorers.models import Scoring


def movement(after: Scoring, before: Scoring | None) -> Movement:
    """Read afresh each time, so that a check made after the fall can explain it."""
    assert after.mapping_id
    scored_at = scoring_time(after)
    events = DriftEvent.objects.filter(mapping_id=after.mapping_id)
    first_after = events.filter(created_at__gte=scored_at).order_by("sequence").values_list("created_at", flat=True)
    window = events.matching(
        created_at__gte=min(scoring_time(before), scored_at) if before else None, created_at__lte=first_after.first()
    )
    checks = window.aggregate(
        stable=Count("id", filter=Q(status="stable")),
        warnings=Count("id", filter=Q(status="warning")),
        blocks=Count("id", filter=Q(status="block")),
        last_at=Max("created_at"),
    )
    return who_moved(
        after.mapping_id,
        Checks(**checks),
        scored_at=scored_at,
        since=str(before.run) if before else "its calibration",
        judge_changed=before is not None and before.judge_id != after.judge_id,
    )


def movements(verdict: Verdict) -> dict[str, Movement]:
    """By key, for each metric that failed on the judge's word."""
    failed = [metric.key for metric in verdict.metrics if metric.outcome == Outcome.FAIL and metric.basis == "judge"]
    if not failed:
        return {}
    rows = Scoring.objects.filter(run__in=[verdict.run_id, verdict.baseline_run_id], key__in=failed)
    scorings = {(scoring.run_id, scoring.key): scoring for scoring in rows.select_related("run__original")}
    return {
        key: movement(scorings[verdict.run_id, key], scorings.get((verdict.baseline_run_id, key))) for key in failed
    }


def scoring_time(scoring: Scoring) -> datetime:
    """The judge did its work for the imported run, not for a recalibration of it."""
    assert scoring.run
    return (scoring.run.original or scoring.run).created_at

from collections.abc import Iterable

from organizations.models import Organization, TenantQuerySet
from scorers.models import Case, Evaluation, ReleaseArtifact, Run, Scoring


def evaluations(organization: Organization) -> TenantQuerySet[Evaluation]:
    return Evaluation.objects.of(organization).select_related("created_by")


def runs(organization: Organization) -> TenantQuerySet[Run]:
    return Run.objects.of(organization).select_related("evaluation", "created_by")


def runs_with_metrics(organization: Organization) -> TenantQuerySet[Run]:
    """`run.metrics.all()` is loaded, in the order in which the metrics were sent."""
    return runs(organization).prefetch_related("metrics")


def metric_series(evaluation: Evaluation, key: str) -> TenantQuerySet[Scoring]:
    """The metric in each of the evaluation's runs that has it, newest first."""
    return Scoring.objects.filter(evaluation_id=evaluation.id, key=key).order_by("-id")


def cases_of(run: Run) -> TenantQuerySet[Case]:
    return Case.objects.filter(run_id=run.imported_run_id)


def case_texts(run: Run, keys: Iterable[str]) -> dict[str, Case]:
    """Empty if the run was imported without its cases."""
    return {case.case_key: case for case in cases_of(run).filter(case_key__in=list(keys))}


def release_artifacts(organization: Organization) -> TenantQuerySet[ReleaseArtifact]:
    return ReleaseArtifact.objects.of(organization).select_related("run", "created_by")


def metrics_of(organization: Organization, run_id: int) -> list[Scoring]:
    metrics = list(Scoring.objects.of(organization).filter(run_id=run_id))
    if not metrics:
        # Either the run is empty, or this raises because there is none.
        runs(organization).find(run_id)
    return metrics

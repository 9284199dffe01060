from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from django.db.models import Count

from calibration.rules.anchors import Rating
from core.pagination import NEWEST_FIRST
from gates.models import SpotCheck
from gates.models.labelling import JOB_IS_OPEN, CaseLabel, LabellingCase, LabellingJob, SpotCheckGuide
from gates.rules.promotion import RatedCase
from gates.selectors.spot_checks import items_of
from organizations.models import Organization, TenantQuerySet
from scorers.selectors.runs import case_texts


def labelling_jobs(organization: Organization) -> TenantQuerySet[LabellingJob]:
    return LabellingJob.objects.of(organization).select_related("created_by", "run", "anchor_set")


def open_jobs(organization: Organization) -> TenantQuerySet[LabellingJob]:
    return labelling_jobs(organization).filter(JOB_IS_OPEN)


def cases_in(job: LabellingJob) -> TenantQuerySet[LabellingCase]:
    return LabellingCase.objects.filter(job=job).order_by("position")


def ratings_of(job: LabellingJob, cases: Iterable[LabellingCase]) -> dict[UUID, list[Rating]]:
    """None for a case that still waits for a rater, who is to score it without knowing what the others gave."""
    settled = [case.id for case in cases if not case.labels_wanted or job.closed_at]
    rows = CaseLabel.objects.filter(case__in=settled).order_by("created_by__email")
    ratings = defaultdict(list)
    for case_id, email, score in rows.values_list("case_id", "created_by__email", "human_score"):
        ratings[case_id].append(Rating(rater=email[:200], score=score))
    return ratings


def labels_by_rater(job: LabellingJob) -> list[tuple[str, int]]:
    raters = CaseLabel.objects.filter(case__job=job).values_list("created_by__email")
    return list(raters.annotate(labels=Count("id")).order_by("-labels", "created_by__email"))


def guide_of(spot_check: SpotCheck) -> SpotCheckGuide | None:
    return spot_check.guides.order_by(*NEWEST_FIRST).first()


def usual_guide(spot_check: SpotCheck) -> SpotCheckGuide | None:
    """The one by which this metric was last labelled."""
    guides = SpotCheckGuide.objects.filter(organization_id=spot_check.organization_id)
    return guides.filter(spot_check__metric_key=spot_check.metric_key).order_by(*NEWEST_FIRST).first()


def has_text(spot_check: SpotCheck) -> bool:
    return all(run.has_text for run in (spot_check.run, spot_check.baseline_run) if run)


def finished_cases(job: LabellingJob) -> list[RatedCase]:
    cases = list(cases_in(job).filter(labels_wanted=0))
    ratings = ratings_of(job, cases)
    return [
        RatedCase(case.case_key, case.input, case.output, case.expected_output, job.run_id, ratings[case.id])
        for case in cases
    ]


def labelled_answers(spot_check: SpotCheck) -> list[RatedCase]:
    answers = []
    for run in filter(None, (spot_check.run, spot_check.baseline_run)):
        labelled = items_of(spot_check).filter(run=run, label__isnull=False)
        rows = list(labelled.values_list("case_key", "label__created_by__email", "label__human_score"))
        texts = case_texts(run, [key for key, _, _ in rows])
        for key, email, score in rows:
            case, ratings = texts[key], [Rating(rater=email[:200], score=score)]
            answers.append(RatedCase(key, case.input, case.output, case.expected_output, run.id, ratings))
    return answers

from collections.abc import Iterable
from uuid import UUID

from django.db.models import OuterRef, Subquery

from calibration.models import DriftEvent, MappingVersion
from calibration.rules.comparability import Reason
from calibration.rules.states import Status
from core.pagination import NEWEST_FIRST
from gates.models import Verdict
from gates.rules.outcomes import Outcome
from organizations.models import Organization, TenantQuerySet
from scorers.models import Run

LAST_BLOCK = Subquery(
    DriftEvent.objects.filter(mapping_hash=OuterRef("mapping_hash"), status="block")
    .order_by("-sequence")
    .values("sequence")[:1]
)


def verdicts(organization: Organization) -> TenantQuerySet[Verdict]:
    """Without their facts, which hold every label."""
    return verdicts_with_facts(organization).defer("facts")


def verdicts_with_facts(organization: Organization) -> TenantQuerySet[Verdict]:
    return Verdict.objects.of(organization).select_related("evaluation", "run", "baseline_run", "created_by")


def usual_baseline_id(run: Run) -> int | None:
    """The baseline of the run's last verdict, or else the last earlier release that passed."""
    newest = Verdict.objects.order_by(*NEWEST_FIRST)
    used = newest.filter(run=run, baseline_run__isnull=False).values_list("baseline_run_id", flat=True)
    passed = newest.filter(evaluation=run.evaluation_id, verdict=Outcome.PASS, run__lt=run.imported_run_id)
    return used.first() or passed.values_list("run_id", flat=True).first()


def stale_reasons(found: Iterable[Verdict]) -> dict[UUID, list[Reason]]:
    """For each verdict, what has happened to its mappings since. Resolving a block does not freshen a verdict."""
    seen = {verdict.id: verdict.checks_seen for verdict in found}
    touched = MappingVersion.objects.filter(id__in=set[UUID]().union(*seen.values())).annotate(last_block=LAST_BLOCK)
    now = {row.id: row for row in touched.values_list("id", "key", "version", "status", "last_block", named=True)}

    def reasons(mapping_id: UUID, checks_seen: int) -> Iterable[Reason]:
        mapping = now[mapping_id]
        name = f"{mapping.key} v{mapping.version}"
        if (mapping.last_block or 0) > checks_seen:
            yield Reason(code="drifted_since", message=f"A drift check blocked {name} after this verdict.")
        if mapping.status == Status.RETIRED:
            yield Reason(code="retired_since", message=f"{name} was retired after this verdict.")

    return {
        verdict_id: [reason for pair in checks.items() for reason in reasons(*pair)]
        for verdict_id, checks in seen.items()
    }

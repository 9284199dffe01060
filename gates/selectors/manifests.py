"""Which records stand behind a verdict's facts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import OuterRef, Subquery

from calibration.models import DriftEvent, DriftResolution, MappingVersion
from calibration.rules.states import EVER_APPROVED, Status
from gates.bundles.records import Records
from gates.models import Threshold
from gates.rules.facts import MetricFacts, VerdictFacts
from gates.selectors.entries import read_records
from organizations.models import Organization
from scorers.models import Scoring

# Only the newest check, block and resolution decide. The bound keeps verdicts and bundles from growing with history.
RECENT_CHECKS = 10

NEWEST_CHECKS = DriftEvent.objects.order_by("-sequence")
BLOCKS = NEWEST_CHECKS.filter(mapping_hash=OuterRef("mapping_hash"), status="block")
RESOLUTIONS = DriftResolution.objects.filter(mapping_hash=OuterRef("mapping_hash")).order_by("-sequence")
DRIFT = (
    ArraySubquery(NEWEST_CHECKS.filter(mapping=OuterRef("pk")).values("id")[:RECENT_CHECKS]),
    Subquery(BLOCKS.values("id")[:1]),
    Subquery(RESOLUTIONS.values("stable_check")[:1]),
    Subquery(RESOLUTIONS.values("id")[:1]),
)
OF_A_MAPPING = {
    "mappings": "id",
    "mapping_reviews": "review",
    "retirements": "retirement",
    "judges": "judge",
    "anchor_versions": "anchor_version",
    "anchor_reviews": "anchor_version__review",
}
OF_A_SCORING = {"scorings": "id", "judges": "judge", "bindings": "binding"}


def records_behind(organization: Organization, facts: VerdictFacts) -> Records:
    """Call this under the lock under which the facts were read."""
    ids: dict[str, set[Any]] = defaultdict(set)

    def add(columns: dict[str, str], rows: Any) -> None:
        for row in rows.values_list(*columns.values()):
            for kind, found in zip(columns, row, strict=True):
                ids[kind].add(found)

    metrics, versions = facts.metrics, MappingVersion.objects.of(organization)
    keys = [metric.key for metric in metrics]
    ids["evaluations"], ids["runs"] = {facts.evaluation_id}, {facts.run_id, facts.baseline_run_id}
    ids["thresholds"] = {metric.threshold.id for metric in metrics if metric.threshold}
    ids["overrides"] = {metric.override_id for metric in metrics}
    ids["spot_checks"] = {check.id for metric in metrics for check in metric.spot_checks}
    approvals = Threshold.objects.filter(id__in=ids["thresholds"]).values_list("review", "metric_key", "units")
    ids["threshold_reviews"] = {review for review, _, _ in approvals}
    unitless = {key for _, key, units in approvals if units is None}
    add(OF_A_SCORING, Scoring.objects.filter(run__in=ids["runs"] - {None}, key__in=keys))

    by_key = defaultdict(list)
    columns = ("id", "key", "judge_id", "status", "has_repeats")
    for version in versions.filter(key__in=keys).order_by("-version").values_list(*columns, named=True):
        by_key[version.key].append(version)
    deciding = {mapping_id for metric in metrics for mapping_id in _deciding(metric, by_key[metric.key], unitless)}
    for recent, block, cited, resolution in versions.filter(id__in=deciding).values_list(*DRIFT):
        ids["drift_checks"].update(recent, (block, cited))
        ids["drift_resolutions"].add(resolution)
    # A block belongs to a hash, so another version may have raised or resolved it.
    checked = DriftEvent.objects.filter(id__in=ids["drift_checks"] - {None}).values_list("mapping", flat=True)
    add(OF_A_MAPPING, versions.filter(id__in=deciding | set(checked)))
    return read_records(organization, {kind: found - {None} for kind, found in ids.items()}, facts)


def _deciding(metric: MetricFacts, newest_first: Sequence[Any], unitless: set[str]) -> Iterator[Any]:
    """The ids of the key's mappings from which its facts follow."""
    approved = [version for version in newest_first if version.status in EVER_APPROVED]
    wanted = [approved, [version for version in approved if version.has_repeats]]
    if metric.key in unitless:
        # A threshold that is older than every mapping takes its units from the first.
        wanted.append(approved[::-1])
    for side in filter(None, (metric.run, metric.baseline)):
        if side.regime:
            yield side.regime.mapping_version_id
        else:
            own = [version for version in newest_first if version.judge_id == side.judge_config_id]
            wanted += [[v for v in own if v.status in statuses] for statuses in (EVER_APPROVED, [Status.DRAFT])]
    yield from (versions[0].id for versions in wanted if versions)

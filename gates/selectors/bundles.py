"""A verdict's evidence bundle. It is read by the verdict's manifest, so nothing that happens later changes it."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import starmap
from uuid import UUID

from calibration.models import AnchorVersion, DriftEvent, MappingVersion
from calibration.rules.observations import Outcomes
from calibration.selectors.anchors import anchor_contents, anchors_of
from calibration.stats.curves import Parameters
from gates.bundles.format import FORMAT, FORMAT_VERSION, Anchors, Bundle, Contents, StoredResult
from gates.bundles.records import MappingEntry, Records, ScoringEntry
from gates.models import Verdict
from gates.selectors.entries import read_records
from scorers.models import Scoring
from scorers.selectors.results import results_of

FIELDS = dict(zip(Records.__struct_encode_fields__, Records.__struct_fields__, strict=True))


def bundle_of(verdict: Verdict) -> Bundle:
    records = pinned_records(verdict)
    checks = DriftEvent.objects.filter(id__in=[check.id for check in records.drift_checks]).order_by("id")
    contents = Contents(
        parameters={str(mapping_id): found for mapping_id, found in parameters_of(records.mappings).items()},
        observations={str(mapping.id): observations_of(mapping) for mapping in records.mappings}
        | {str(check_id): outcomes for check_id, outcomes in checks.values_list("id", "outcomes")},
        anchor_versions={str(version.id): stored_anchors(version.id) for version in records.anchor_versions},
        results={str(scoring.id): stored_results(scoring) for scoring in records.scorings},
    )
    return Bundle(FORMAT, FORMAT_VERSION, verdict.evidence_digest, verdict.decision, verdict.facts, records, contents)


def pinned_records(verdict: Verdict) -> Records:
    assert verdict.facts.manifest, "a recorded verdict has a manifest"
    ids = defaultdict(list)
    for pin in verdict.facts.manifest.pins:
        ids[FIELDS[pin.kind]].append(pin.id)
    return read_records(verdict.organization, ids, verdict.facts)


def parameters_of(mappings: Iterable[MappingEntry]) -> dict[UUID, Parameters]:
    found = MappingVersion.objects.filter(id__in=[mapping.id for mapping in mappings]).order_by("id")
    return dict(found.values_list("id", "score_mapping__parameters"))


def observations_of(mapping: MappingEntry) -> Outcomes:
    return MappingVersion.objects.values_list("calibration_run__outcomes", flat=True).get(id=mapping.id)


def stored_anchors(version_id: UUID) -> Anchors:
    version = AnchorVersion(id=version_id)
    return Anchors(list(anchor_contents(version)), list(anchors_of(version).values_list("content_hash", flat=True)))


def stored_results(scoring: ScoringEntry) -> list[StoredResult]:
    """In the order in which they were sent."""
    rows = results_of([Scoring(id=scoring.id, result_count=scoring.result_count)]).order_by("id")
    return list(starmap(StoredResult, rows.values_list(*StoredResult.__struct_fields__)))

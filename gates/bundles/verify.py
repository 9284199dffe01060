"""Verify a bundle. The steps go from the parts to the whole, so that the first difference is also the most telling."""

from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from calibration.stats.fit import Fit
from gates.bundles import contents as check
from gates.bundles.decisions import Replay, check_digest, check_pins
from gates.bundles.differences import recomputing, require, require_same
from gates.bundles.format import Bundle, Contents
from gates.bundles.records import Entry, NumberedEntry, Records, ScoringEntry


def verify_bundle(bundle: Bundle, *, digest: str | None = None) -> None:
    """Raises DifferenceError. `digest` is one that was kept elsewhere, such as in a CI log."""
    message = f"the bundle has the digest {bundle.evidence_digest}, not {digest}."
    require(digest in (None, bundle.evidence_digest), "evidenceDigest", message)
    records, contents = bundle.records, bundle.contents
    with recomputing("the bundle"):
        check_pins(bundle.facts, records)
        _check_owners(records, contents)
        fits = _check_calibration(records, contents)
        scores = {}
        for scoring in records.scorings:
            _check_lineage(scoring, records)
            fitted = fits[scoring.mapping_id] if scoring.mapping_id else None
            scores[scoring.id] = check.check_results(scoring, contents.results[str(scoring.id)], fitted)
        Replay(bundle.facts, records, fits, scores).check(bundle.decision)
        check_digest(bundle.facts, bundle.decision, bundle.evidence_digest)


def _check_owners(records: Records, contents: Contents) -> None:
    parts: list[tuple[str, Mapping[str, Any], Iterable[Entry | NumberedEntry]]] = [
        ("parameters", contents.parameters, records.mappings),
        ("observations", contents.observations, [*records.mappings, *records.drift_checks]),
        ("anchorVersions", contents.anchor_versions, records.anchor_versions),
        ("results", contents.results, records.scorings),
    ]
    for name, held, owners in parts:
        for owner in sorted(held.keys() ^ {str(owner.id) for owner in owners}):
            require(owner in held, f"contents.{name}[{owner}]", "this is missing.")
            require(owner not in held, f"contents.{name}[{owner}]", "this belongs to no record.")


def _check_calibration(records: Records, contents: Contents) -> dict[UUID, Fit]:
    for judge in records.judges:
        check.check_judge(judge)
    judge_hashes = {judge.id: judge.config_hash for judge in records.judges}
    anchors = {
        each.id: check.check_anchors(each, contents.anchor_versions[str(each.id)]) for each in records.anchor_versions
    }
    fits, fitted_to = {}, {}
    for mapping in records.mappings:
        human, outcomes = anchors[mapping.anchor_version_id], contents.observations[str(mapping.id)]
        fits[mapping.id] = check.fit_of(mapping, contents.parameters[str(mapping.id)])
        check.check_mapping(mapping, fits[mapping.id], outcomes, human, judge_hashes[mapping.judge_id])
        fitted_to[mapping.id] = human, human.sample(outcomes)
    for event in records.drift_checks:
        outcomes = contents.observations[str(event.id)]
        check.check_drift_check(event, outcomes, *fitted_to[event.mapping_id], fits[event.mapping_id])
    return fits


def _check_lineage(scoring: ScoringEntry, records: Records) -> None:
    where = f"records.scorings[id={scoring.id}]"
    [judge] = [each for each in records.judges if each.id == scoring.judge_id]
    require_same(scoring.judge_hash, judge.config_hash, f"{where}.judgeHash")
    for mapping in records.mappings:
        if mapping.id == scoring.mapping_id:
            require_same(scoring.mapping_hash, mapping.mapping_hash, f"{where}.mappingHash")
            require_same(scoring.judge_id, mapping.judge_id, f"{where}.judgeId")

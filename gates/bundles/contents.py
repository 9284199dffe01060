"""Checks of one record against its contents: hashes exactly, figures by computing them again."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from msgspec.structs import asdict, replace

from calibration.rules.anchors import hash_anchors
from calibration.rules.drift import SERVED_MODEL_CHANGED, with_warning
from calibration.rules.identity import mapping_hash
from calibration.rules.observations import Outcomes, as_sample, observation_hash
from calibration.stats.curves import Parameters, to_human
from calibration.stats.drift import DriftResult, check_drift
from calibration.stats.drift_thresholds import RequestedThresholds
from calibration.stats.fit import ALGORITHM_VERSION, Fit, fit
from calibration.stats.runs import summarize_run
from calibration.stats.sample import Sample
from calibration.stats.values import Floats
from gates.bundles.differences import TOLERANCE, DifferenceError, recomputing, require, require_hash, require_same
from gates.bundles.format import Anchors, StoredResult, require_known
from gates.bundles.records import AnchorVersionEntry, DriftCheckEntry, JudgeEntry, MappingEntry, ScoringEntry
from judges.identity import config_hash
from scorers.rules.columns import content_hash_of, mapped_scores
from scorers.rules.results import Scores


@dataclass(frozen=True)
class HumanScores:
    """All that a fit or a drift check needs from an anchor version."""

    version: AnchorVersionEntry
    keys: Sequence[str]
    scores: Sequence[float]

    def sample(self, outcomes: Outcomes) -> Sample:
        return as_sample(self.keys, self.scores, outcomes, self.version.decision_boundary)

    def check_observations(self, owner: MappingEntry | DriftCheckEntry, outcomes: Outcomes) -> None:
        recomputed = observation_hash(self.version.content_hash, outcomes)
        require_hash(owner.observation_hash, recomputed, f"contents.observations[{owner.id}]")


@dataclass(frozen=True)
class RawScores:
    """In key order. NaN is a failed call."""

    keys: list[str]
    raw: Floats

    @property
    def scored_keys(self) -> list[str]:
        return list(compress(self.keys, ~np.isnan(self.raw)))


def fit_of(mapping: MappingEntry, parameters: Parameters) -> Fit:
    return Fit(parameters, mapping.statistics, mapping.drift_thresholds, mapping.response, mapping.algorithm_version)


def check_judge(judge: JudgeEntry) -> None:
    require_hash(judge.config_hash, config_hash(judge), f"records.judges[id={judge.id}]")


def check_anchors(version: AnchorVersionEntry, contents: Anchors) -> HumanScores:
    where, anchors = f"contents.anchorVersions[{version.id}]", contents.anchors
    for name, rows in asdict(contents).items():
        message = f"there are {len(rows):,}, but {version.name} v{version.version} has {version.anchor_count:,}."
        require(len(rows) == version.anchor_count, f"{where}.{name}", message)
    whole, each = hash_anchors(anchors)
    for index, (recorded, recomputed) in enumerate(zip(contents.hashes, each, strict=True)):
        if recorded != recomputed:
            require_hash(recorded, recomputed, f"{where}.anchors[{index}] (anchorKey '{anchors[index].anchor_key}')")
    require_hash(version.content_hash, whole, f"{where}.anchors")
    scores: list[Any] = [anchor.human_score for anchor in anchors]
    return HumanScores(version, [anchor.anchor_key for anchor in anchors], scores)


def check_mapping(mapping: MappingEntry, stored: Fit, outcomes: Outcomes, human: HumanScores, judge_hash: str) -> None:
    where, version = f"records.mappings[id={mapping.id}]", human.version
    require_known(f"{where}.algorithmVersion", mapping.algorithm_version, ALGORITHM_VERSION)
    human.check_observations(mapping, outcomes)
    with recomputing(where):
        # Thresholds are the author's choice and the reviewer's to accept, so they are an input here.
        again = fit(human.sample(outcomes), mapping.method, RequestedThresholds(**asdict(mapping.drift_thresholds)))
        _check_parameters(stored.parameters, again.parameters, f"contents.parameters[{mapping.id}]")
    require_same(stored.statistics, again.statistics, f"{where}.statistics")
    require_same(stored.response, again.response, f"{where}.response")
    require_same(mapping.has_repeats, again.statistics.run_to_run_std_dev is not None, f"{where}.hasRepeats")
    recomputed = mapping_hash(
        stored,
        judge_hash=judge_hash,
        anchor_set_id=version.anchor_set_id,
        anchor_hash=version.content_hash,
        score_scale_version=version.score_scale_version,
    )
    require_hash(mapping.mapping_hash, recomputed, f"contents.parameters[{mapping.id}]")


def _check_parameters(stored: Parameters, again: Parameters, where: str) -> None:
    # Two libraries may describe one curve by different corners.
    corners = np.union1d(stored.curve.raw, again.curve.raw)
    if np.allclose(to_human(stored.curve, corners), to_human(again.curve, corners), rtol=0, atol=TOLERANCE):
        again = replace(again, curve=stored.curve)
    require_same(stored, again, where)


def check_drift_check(check: DriftCheckEntry, outcomes: Outcomes, human: HumanScores, seen: Sample, by: Fit) -> None:
    """`seen` is the sample that the mapping was fitted to."""
    where = f"records.driftChecks[id={check.id}]"
    human.check_observations(check, outcomes)
    with recomputing(where):
        again = check_drift(seen, by, human.sample(outcomes))
    # Which model answered is the provider's word, which no score can confirm.
    for reason in check.reasons:
        if reason.code == SERVED_MODEL_CHANGED:
            again = with_warning(again, reason)
    require_same(DriftResult(check.status, check.metrics, check.thresholds, check.reasons), again, where)


def check_results(scoring: ScoringEntry, results: Sequence[StoredResult], by: Fit | None) -> RawScores:
    where = f"contents.results[{scoring.id}]"
    message = f"there are {len(results):,} results, but '{scoring.key}' has {scoring.result_count:,}."
    require(len(results) == scoring.result_count, where, message)
    keys, statuses = [result.case_key for result in results], [result.status for result in results]
    raw = np.array([result.raw_score for result in results], dtype=float)
    stored = (
        np.array([result.normalized_score for result in results], dtype=float),
        np.array([result.human_scale_score for result in results], dtype=float),
    )
    with recomputing(where):
        again = mapped_scores(by.parameters if by else None, raw)
        summary = summarize_run(by, raw) if by and scoring.run_id else None
    for name, recorded, recomputed in zip(("normalizedScore", "humanScaleScore"), stored, again, strict=True):
        for row in np.flatnonzero(~np.isclose(recorded, recomputed, rtol=0, atol=TOLERANCE, equal_nan=True)):
            message = f"{name} is {recorded[row]}, but the rawScore {raw[row]} gives {recomputed[row]}."
            raise DifferenceError(f"{where}[{row}] (caseKey '{keys[row]}')", message.replace("nan", "null"))
    require_hash(scoring.content_hash, content_hash_of(Scores(keys, statuses, raw), *stored), where)
    require_same(scoring.failed_count, int(np.isnan(raw).sum()), f"records.scorings[id={scoring.id}].failedCount")
    require_same(scoring.summary, summary, f"records.scorings[id={scoring.id}].summary")
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return RawScores([keys[row] for row in order], raw[order])

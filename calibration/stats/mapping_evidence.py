"""What a reviewer should know about a fit before approving it. Every error here is a held-out one."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from calibration.stats.anchor_evidence import FEW_ANCHORS, AnchorEvidence, anchor_evidence
from calibration.stats.fit import Fit
from calibration.stats.held_out import Confusion, predict_held_out
from calibration.stats.judge_only import follows_people, smallest_regression
from calibration.stats.sample import Sample
from calibration.stats.values import Flags, Floats, rounded
from core.structs import Value

DISAGREEMENTS_SHOWN = 10
FAILURE_MODES_SHOWN = 20
# An error that leaves an anchor on the right side of the boundary is a disagreement from this many points.
LARGE_ERROR = 20.0
TYPICAL_RUN = 200
COARSEST_USEFUL_RESOLUTION = 20.0


class Disagreement(Value, frozen=True):
    anchor_key: str
    human_score: float
    raw_score: float
    held_out_score: float
    error: float
    crosses_boundary: bool
    severity_label: str | None
    failure_mode: str | None


class FailureModeError(Value, frozen=True):
    failure_mode: str
    anchor_count: int
    mean_absolute_error: float
    # Above zero, the judge is kinder to this failure than people are.
    mean_error: float
    agreement_rate: float


class MappingEvidence(Value, frozen=True):
    enough_to_gate: bool
    summary: str
    confusion: Confusion
    worst_disagreements: tuple[Disagreement, ...]
    failure_modes: tuple[FailureModeError, ...]
    anchors: AnchorEvidence


def mapping_evidence(
    sample: Sample,
    fit: Fit,
    *,
    severities: Sequence[str | None] = (),
    failure_modes: Sequence[str | None] = (),
    ratings: Sequence[Sequence[float]] = (),
) -> MappingEvidence:
    """`severities` and `failure_modes` are empty, or hold one entry for each anchor of the sample."""
    parsed = np.flatnonzero(sample.parsed).tolist()
    severity, modes = (
        [(labels[anchor] or None) if labels else None for anchor in parsed] for labels in (severities, failure_modes)
    )
    raw, human = sample.scored()
    predicted = predict_held_out(sample)
    errors = predicted - human
    crosses = (predicted >= sample.decision_boundary) != (human >= sample.decision_boundary)
    disagreements = tuple(
        Disagreement(
            anchor_key=sample.keys[parsed[row]],
            human_score=rounded(human[row]),
            raw_score=rounded(raw[row]),
            held_out_score=rounded(predicted[row]),
            error=rounded(errors[row]),
            crosses_boundary=bool(crosses[row]),
            severity_label=severity[row],
            failure_mode=modes[row],
        )
        for row in _worst_rows(errors, crosses, severity)
    )
    enough, summary = _summarize(fit)
    return MappingEvidence(
        enough_to_gate=enough,
        summary=summary,
        confusion=fit.statistics.held_out.confusion,
        worst_disagreements=disagreements,
        failure_modes=_by_failure_mode(errors, crosses, modes),
        anchors=anchor_evidence(sample.human, sample.decision_boundary, ratings),
    )


def _worst_rows(errors: Floats, crosses: Flags, severities: Sequence[str | None]) -> list[int]:
    critical = np.array([(label or "").strip().casefold() == "critical" for label in severities])
    order = np.lexsort((-np.abs(errors), ~critical))
    disagrees = crosses | (np.abs(errors) >= LARGE_ERROR)
    return order[disagrees[order]][:DISAGREEMENTS_SHOWN].tolist()


def _by_failure_mode(errors: Floats, crosses: Flags, modes: Sequence[str | None]) -> tuple[FailureModeError, ...]:
    rows_of = defaultdict(list)
    for row, mode in enumerate(modes):
        if mode:
            rows_of[mode].append(row)
    commonest = sorted(rows_of.items(), key=lambda entry: (-len(entry[1]), entry[0]))[:FAILURE_MODES_SHOWN]
    found = (
        FailureModeError(
            mode, len(rows), *map(rounded, (np.abs(errors[rows]).mean(), errors[rows].mean(), 1 - crosses[rows].mean()))
        )
        for mode, rows in commonest
    )
    return tuple(sorted(found, key=lambda entry: -entry.mean_absolute_error))


def _summarize(fit: Fit) -> tuple[bool, str]:
    count = fit.response.anchor_count
    resolution = smallest_regression(fit, TYPICAL_RUN)
    if fit.is_flat:
        return False, "Not enough to gate on: the judge's scores do not rise with people's."
    if not follows_people(fit):
        return False, f"Not enough to gate on: on {count:,} anchors, the judge's agreement with people could be chance."
    if count < FEW_ANCHORS:
        return False, f"Not enough to gate on: {count} scored anchors are too few to show how the judge errs."
    if resolution is None or resolution > COARSEST_USEFUL_RESOLUTION:
        return False, (
            f"Not enough to gate on without spot checks: with {TYPICAL_RUN} cases a run, this judge cannot rule out "
            f"even a regression of {COARSEST_USEFUL_RESOLUTION:.0f} points."
        )
    if fit.statistics.run_to_run_std_dev is None:
        return False, "Not enough to gate on yet: a second run over the anchors must show how steady the judge is."
    return True, (
        f"Enough to gate on: with {TYPICAL_RUN} cases a run, this judge can rule out regressions of about "
        f"{max(resolution, 2):.0f} points or more, and smaller ones need a spot check."
    )

"""What the intervals say about each limit, in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from calibration.rules.comparability import Reason
from calibration.stats.assessment import Assessment, Cause, Finding, Side
from calibration.stats.values import Estimate
from gates.rules.facts import Limits, MetricFacts
from gates.rules.measuring import change_check, level_check
from gates.rules.outcomes import Outcome, counted

FIRST_BATCH = 20
DOUBTS = {
    Cause.TOO_FEW_CASES: "There are too few cases to tell.",
    Cause.JUDGE_UNINFORMATIVE: "The anchors do not show that this judge follows people, so it cannot decide alone.",
    Cause.CURVE_ABOVE_MINIMUM: "Even the judge's lowest score on the anchors maps above the minimum, so it could not "
    "show a failure. Add anchors with poor answers.",
    Cause.OUTSIDE_ANCHOR_RANGE: "Many scores lie outside the range that the anchors cover, where the mapping is a "
    "guess. Add anchors like these cases.",
    Cause.INTERVAL_STRADDLES: "The interval lies on both sides of the limit.",
}


@dataclass(frozen=True)
class Ruling:
    outcome: Outcome
    reason: Reason
    labels_needed: int | None = None


@dataclass(frozen=True)
class _Limit:
    """One limit, what was found for it, and the words for both."""

    code: str
    words: str
    measured: str
    finding: Finding
    is_labelled: bool
    unit: str


def rulings(metric: MetricFacts, limits: Limits, found: Assessment) -> Iterator[Ruling]:
    for limit in _limits(metric, limits, found):
        if limit.finding.side == Side.BAD:
            yield _ruling(Outcome.FAIL, f"{limit.code}_broken", f"{limit.measured} That breaks {limit.words}.")
        elif limit.finding.side == Side.UNDECIDED:
            yield _undecided(limit, found)
        elif limits.require_spot_check and not limit.is_labelled:
            size = min(FIRST_BATCH, found.cases.paired or found.cases.scored)
            message = (
                f"{limit.measured} That keeps {limit.words} in the judge's eyes, but the threshold requires people's "
                f"labels. Start a spot check of about {counted(size, limit.unit)} and finish it."
            )
            yield _ruling(Outcome.INCONCLUSIVE, "spot_check_required", message, size)
        else:
            yield _ruling(Outcome.PASS, f"{limit.code}_kept", f"{limit.measured} That keeps {limit.words}.")
    if any(check.skips_a_batch for check in metric.spot_checks):
        message = "A batch of the spot check is finished, but cannot count before an earlier one is. Finish that first."
        yield _ruling(Outcome.INCONCLUSIVE, "spot_check_batch_skipped", message)


def _limits(metric: MetricFacts, limits: Limits, found: Assessment) -> Iterator[_Limit]:
    unit = "pair" if found.cases.paired else "case"
    if found.minimum:
        words, measured = f"the minimum of {limits.minimum:g}", _measured("The level", found.level, "z.1f")
        yield _Limit("minimum", words, measured, found.minimum, bool(level_check(metric)), unit)
    if found.regression:
        words = f"the limit of a {limits.max_regression:g}-point regression"
        measured = _measured("The change from the baseline", found.change, "+z.1f")
        yield _Limit("regression_limit", words, measured, found.regression, bool(change_check(metric)), unit)


def _measured(name: str, found: Estimate | None, spec: str) -> str:
    if found is None:
        return f"{name} cannot be estimated."
    return f"{name} is {found.estimate:{spec}} human points ({found.low:{spec}} to {found.high:{spec}})."


def _undecided(limit: _Limit, found: Assessment) -> Ruling:
    cause, needed = limit.finding.cause or Cause.INTERVAL_STRADDLES, limit.finding.labels_needed
    if cause == Cause.CASES_DROPPED:
        doubt = (
            f"The run leaves out {counted(found.cases.only_in_baseline, 'case')} of the baseline, where it may do "
            "badly. Score those too, or name a baseline with the same cases."
        )
    elif needed:
        remedy = "Extending the spot check by" if limit.is_labelled else "A spot check of"
        doubt = f"{DOUBTS[cause]} {remedy} about {counted(needed, limit.unit)} would probably settle it."
    else:
        doubt = f"{DOUBTS[cause]} More labels would not settle it: run more cases."
    return _ruling(Outcome.INCONCLUSIVE, cause, f"{limit.measured} That does not settle {limit.words}. {doubt}", needed)


def _ruling(outcome: Outcome, code: str, message: str, labels_needed: int | None = None) -> Ruling:
    return Ruling(outcome, Reason(code=str(code), message=message), labels_needed)

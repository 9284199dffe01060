"""A drift check: the statistical rule, and what the provider said about the model it served."""

from collections.abc import Collection

import msgspec

from calibration.stats.drift import DriftReason, DriftResult, check_drift
from calibration.stats.fit import Fit
from calibration.stats.sample import Sample

SERVED_MODEL_CHANGED = "served_model_changed"


def judge_drift(
    baseline: Sample, fit: Fit, current: Sample, *, known_models: Collection[str], served_models: Collection[str]
) -> DriftResult:
    """Another model than the known ones is a warning at least, however well it scores."""
    result = check_drift(baseline, fit, current)
    new_models = sorted(set(served_models) - set(known_models))
    if not (known_models and new_models):
        return result
    message = f"The provider served {', '.join(new_models)}; before, it served {', '.join(known_models)}."
    return with_warning(result, DriftReason(SERVED_MODEL_CHANGED, message, "warning"))


def with_warning(result: DriftResult, reason: DriftReason) -> DriftResult:
    status = "block" if result.status == "block" else "warning"
    return msgspec.structs.replace(result, status=status, reasons=(*result.reasons, reason))

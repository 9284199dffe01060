from gates.models.release_gates import ReleaseGate
from gates.models.spot_checks import SpotCheck, SpotCheckBatch, SpotCheckItem, SpotCheckLabel
from gates.models.thresholds import Threshold, ThresholdReview, ThresholdStatus, Withdrawal
from gates.models.verdicts import Verdict

__all__ = [
    "ReleaseGate",
    "SpotCheck",
    "SpotCheckBatch",
    "SpotCheckItem",
    "SpotCheckLabel",
    "Threshold",
    "ThresholdReview",
    "ThresholdStatus",
    "Verdict",
    "Withdrawal",
]

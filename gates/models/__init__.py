from gates.models.labelling import CaseLabel, Claim, LabellingCase, LabellingJob, SpotCheckGuide
from gates.models.release_gates import ReleaseGate
from gates.models.spot_checks import SpotCheck, SpotCheckBatch, SpotCheckItem, SpotCheckLabel
from gates.models.thresholds import Threshold, ThresholdReview, ThresholdStatus, Withdrawal
from gates.models.verdicts import Verdict

__all__ = [
    "CaseLabel",
    "Claim",
    "LabellingCase",
    "LabellingJob",
    "ReleaseGate",
    "SpotCheck",
    "SpotCheckBatch",
    "SpotCheckGuide",
    "SpotCheckItem",
    "SpotCheckLabel",
    "Threshold",
    "ThresholdReview",
    "ThresholdStatus",
    "Verdict",
    "Withdrawal",
]

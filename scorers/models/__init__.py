from scorers.models.results import Result, Scoring
from scorers.models.runs import Case, Evaluation, ReleaseArtifact, Run
from scorers.models.scorers import Binding, ComparabilityStatus, Scorer, ScorerVersion

__all__ = [
    "Binding",
    "Case",
    "ComparabilityStatus",
    "Evaluation",
    "ReleaseArtifact",
    "Result",
    "Run",
    "Scorer",
    "ScorerVersion",
    "Scoring",
]

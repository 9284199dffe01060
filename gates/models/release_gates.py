from django.db import models
from django.db.models import Q
from django.urls import reverse

from calibration.models import MappingVersion
from core.fields import StructField
from core.guards import Requires
from gates.models.conditions import is_trusted
from gates.rules.release_gates import MIN_OVERRIDE_RATIONALE, Explanation, GateDecision
from organizations.models import UuidEvidence
from organizations.models.reviews import BY_AN_ADMIN, has_rationale
from scorers.models import ReleaseArtifact, Run


class ReleaseGate(UuidEvidence):
    """One decision on comparability. Where the subject is an artifact, `run` is that artifact's run."""

    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+", db_index=False)
    artifact = models.ForeignKey(ReleaseArtifact, models.PROTECT, null=True, related_name="+", db_index=False)
    baseline_run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+", db_index=False)
    # As the caller named them. The explanation has those that were compared.
    baseline_mapping = models.ForeignKey(MappingVersion, models.PROTECT, null=True, related_name="+", db_index=False)
    candidate_mapping = models.ForeignKey(MappingVersion, models.PROTECT, null=True, related_name="+", db_index=False)
    decision = models.CharField(max_length=10, choices=[(word.value, word.title()) for word in GateDecision])
    comparability = models.CharField(max_length=20)
    explanation = StructField(shape=Explanation)
    rationale = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(name="gates_of_a_run", fields=["run", "-created_at", "-id"]),
            models.Index(name="gates_of_an_artifact", fields=["artifact", "-created_at", "-id"]),
            models.Index(name="gates_by_decision", fields=["organization", "decision", "-created_at", "-id"]),
        ]
        constraints = [
            models.CheckConstraint(
                name="gate_follows_comparability",
                condition=Q(decision="pass", comparability__in=["exact", "calibrated"])
                | Q(decision__in=["block", "override"], comparability="not_comparable"),
            ),
            models.CheckConstraint(
                name="override_has_rationale", condition=~Q(decision="override") | has_rationale(MIN_OVERRIDE_RATIONALE)
            ),
            Requires(
                name="gate_has_one_subject",
                on="INSERT",
                condition="""CASE WHEN NEW.artifact_id IS NULL THEN NEW.run_id IS NOT NULL ELSE EXISTS (
                    SELECT FROM scorers_releaseartifact
                    WHERE id = NEW.artifact_id AND run_id IS NOT DISTINCT FROM NEW.run_id
                ) END""",
                message="a release gate is about one run or one release artifact version",
            ),
            Requires(
                name="override_by_admin",
                on="INSERT",
                condition=f"NEW.decision <> 'override' OR {BY_AN_ADMIN}",
                message="only an admin of the organization can override a release gate",
            ),
            Requires(
                name="gate_passes_only_comparable_mappings",
                on="INSERT",
                condition=f"""NEW.decision <> 'pass' OR EXISTS (
                    SELECT FROM calibration_mappingversion baseline
                    JOIN calibration_mappingversion candidate USING (anchor_set_id, score_scale_version)
                    WHERE baseline.id = (NEW.explanation ->> 'baselineMappingVersionId')::uuid
                      AND candidate.id = (NEW.explanation ->> 'candidateMappingVersionId')::uuid
                      AND candidate.organization_id = NEW.organization_id
                      AND {is_trusted("baseline")} AND {is_trusted("candidate")}
                )""",
                message="a release gate passes only approved mappings on one anchor set and scale, without drift",
            ),
        ]

    def __str__(self) -> str:
        return f"Release gate for {self.subject}"

    def get_absolute_url(self) -> str:
        return reverse("release-gate", args=[self.id])

    @property
    def subject(self) -> ReleaseArtifact | Run | None:
        return self.artifact or self.run

    @property
    def can_be_overridden(self) -> bool:
        return self.decision == GateDecision.BLOCK and self.explanation.can_be_overridden

    @property
    def headline(self) -> str:
        return self.explanation.reasons[0].message

from django.db import models
from django.db.models import Q
from django.urls import reverse

from core.fields import StructField
from core.guards import Requires
from gates.rules.facts import Limits, Units
from organizations.models import Review, UuidEvidence
from organizations.models.reviews import MIN_RATIONALE, rationale_of_at_least, reviewed_by_an_admin
from scorers.models import Evaluation

REVIEWED = "EXISTS (SELECT FROM gates_thresholdreview WHERE subject_id = NEW.id AND decision = NEW.status)"
WITHDRAWN = "EXISTS (SELECT FROM gates_withdrawal WHERE threshold_id = NEW.id)"
NEWER_WAS_APPROVED = """EXISTS (
    SELECT FROM gates_threshold newer JOIN gates_thresholdreview review ON review.subject_id = newer.id
    WHERE newer.evaluation_id = NEW.evaluation_id AND newer.metric_key = NEW.metric_key
      AND newer.version > NEW.version AND review.decision = 'approved'
)"""


class ThresholdStatus(models.TextChoices):
    PROPOSED = "proposed"
    APPROVED = "approved"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"
    WITHDRAWN = "withdrawn"


class Threshold(UuidEvidence):
    """The limits for one metric of an evaluation. Only an admin's decision puts them in force or takes them away."""

    evaluation = models.ForeignKey(Evaluation, models.PROTECT, related_name="+", db_index=False)
    metric_key = models.CharField(max_length=200)
    version = models.PositiveIntegerField()
    status = models.CharField(max_length=10, choices=ThresholdStatus, default=ThresholdStatus.PROPOSED.value)
    limits = StructField(shape=Limits)
    # What human points meant at its approval; None if the key had no mapping yet.
    units = StructField(shape=Units, null=True)

    changeable = ("status", "units")

    class Meta:
        indexes = [models.Index(name="thresholds_by_status", fields=["organization", "status", "-created_at"])]
        constraints = [
            models.UniqueConstraint(name="thresholds_are_numbered", fields=["evaluation", "metric_key", "version"]),
            models.UniqueConstraint(
                name="one_approved_threshold", fields=["evaluation", "metric_key"], condition=Q(status="approved")
            ),
            Requires(
                name="threshold_starts_as_proposal",
                on="INSERT",
                condition="""NEW.status = 'proposed'
                    AND num_nonnulls(NEW.limits ->> 'minimum', NEW.limits ->> 'maxRegression') > 0""",
                message="a threshold starts as a proposal, with a minimum or a largest regression",
            ),
            Requires(
                name="threshold_follows_lifecycle",
                on="UPDATE",
                condition=f"""CASE NEW.status
                    WHEN 'approved' THEN OLD.status = 'proposed' AND {REVIEWED} AND NOT {NEWER_WAS_APPROVED}
                    WHEN 'rejected' THEN OLD.status = 'proposed' AND {REVIEWED}
                    WHEN 'superseded' THEN OLD.status = 'approved' AND {NEWER_WAS_APPROVED}
                    WHEN 'withdrawn' THEN OLD.status IN ('proposed', 'approved') AND {WITHDRAWN}
                END AND (NEW.status = 'approved' OR NEW.units::text IS NOT DISTINCT FROM OLD.units::text)""",
                message="a threshold makes only legal changes of status, each backed by a decision of an admin",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.metric_key} threshold v{self.version}"

    def get_absolute_url(self) -> str:
        return reverse("threshold", args=[self.id])

    @property
    def can_be_withdrawn(self) -> bool:
        return self.status in (ThresholdStatus.PROPOSED, ThresholdStatus.APPROVED)


class ThresholdReview(Review):
    subject = models.OneToOneField(Threshold, models.PROTECT, related_name="review")


class Withdrawal(UuidEvidence):
    threshold = models.OneToOneField(Threshold, models.PROTECT, related_name="withdrawal")
    rationale = models.TextField()

    class Meta:
        verbose_name = "threshold withdrawal"
        constraints = [
            rationale_of_at_least(MIN_RATIONALE, name="withdrawal_has_rationale"),
            reviewed_by_an_admin(name="withdrawal_by_admin"),
        ]

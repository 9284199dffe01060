from django.db import models

from core.guards import Requires
from organizations.models.tenancy import UuidEvidence

MIN_RATIONALE = 10
BY_AN_ADMIN = """EXISTS (
    SELECT FROM organizations_membership
    WHERE organization_id = NEW.organization_id AND user_id = NEW.created_by_id AND role = 'admin' AND is_active
)"""


class Decision(models.TextChoices):
    APPROVED = "approved"
    REJECTED = "rejected"


def has_rationale(length: int) -> models.Q:
    return models.Q(rationale__regex=rf"\S.{{{length - 2},}}\S")


def rationale_of_at_least(length: int, *, name: str) -> models.CheckConstraint:
    return models.CheckConstraint(name=name, condition=has_rationale(length))


def reviewed_by_an_admin(*, name: str) -> Requires:
    return Requires(
        name=name,
        on="INSERT",
        condition=BY_AN_ADMIN,
        message="only an admin of the organization can record this decision",
    )


class Review(UuidEvidence):
    """An admin's decision on a draft. Its author is the reviewer."""

    decision = models.CharField(max_length=10, choices=Decision)
    rationale = models.TextField()
    self_reviewed = models.BooleanField()

    class Meta:
        abstract = True
        constraints = [
            rationale_of_at_least(MIN_RATIONALE, name="%(class)s_has_rationale"),
            models.CheckConstraint(name="%(class)s_decides", condition=models.Q(decision__in=Decision.values)),
            reviewed_by_an_admin(name="%(class)s_by_admin"),
        ]

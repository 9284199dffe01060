"""What anchor versions and mapping versions share: a number, a status, and the guards on both."""

from django.db import models

from calibration.rules.states import Status
from core.guards import Requires
from organizations.models import UuidEvidence


class Version(UuidEvidence):
    version = models.PositiveIntegerField()
    status = models.CharField(max_length=10, choices=[(s.value, s.title()) for s in Status], default=Status.DRAFT.value)

    changeable = ("status",)

    class Meta:
        abstract = True


def lifecycle_guards(name: str, *, identity: str, retirement: str = "false") -> list[models.BaseConstraint]:
    """Guards for `calibration_<name>version`, whose versions of one thing share the column `identity`."""
    versions, reviews = f"calibration_{name}version", f"calibration_{name}review"
    siblings = f"newer.organization_id = NEW.organization_id AND newer.{identity} = NEW.{identity}"
    newer_was_approved = f"""EXISTS (
        SELECT FROM {versions} newer JOIN {reviews} review ON review.subject_id = newer.id
        WHERE {siblings} AND newer.version > NEW.version AND review.decision = 'approved'
    )"""
    reviewed = f"EXISTS (SELECT FROM {reviews} WHERE subject_id = NEW.id AND decision = NEW.status)"
    fields = ["organization", identity.removesuffix("_id")]
    return [
        models.UniqueConstraint(name=f"{name}_versions_are_numbered", fields=[*fields, "version"]),
        models.UniqueConstraint(
            name=f"one_approved_{name}_version", fields=fields, condition=models.Q(status="approved")
        ),
        Requires(
            name=f"{name}_version_starts_as_draft",
            on="INSERT",
            condition="NEW.status = 'draft'",
            message="a version starts as a draft",
        ),
        Requires(
            name=f"{name}_version_follows_lifecycle",
            on="UPDATE",
            condition=f"""CASE NEW.status
                WHEN 'approved' THEN OLD.status = 'draft' AND {reviewed} AND NOT {newer_was_approved}
                WHEN 'rejected' THEN OLD.status = 'draft' AND {reviewed}
                WHEN 'superseded' THEN OLD.status = 'approved' AND {newer_was_approved}
                WHEN 'retired' THEN OLD.status IN ('approved', 'superseded') AND {retirement}
            END""",
            message="a version makes only legal changes of status, each backed by a review",
        ),
    ]

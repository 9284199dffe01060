from datetime import timedelta

from django.db import models
from django.utils import timezone

from organizations.models.tenancy import UuidEvidence
from organizations.scopes import Role

INVITATION_LIFETIME = timedelta(days=7)


class Invitation(UuidEvidence):
    email = models.EmailField()
    role = models.CharField(max_length=10, choices=Role)
    expires_at = models.DateTimeField()
    accepted_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    changeable = ("accepted_at", "revoked_at")

    def __str__(self) -> str:
        return self.email

    @property
    def state(self) -> str:
        if self.accepted_at:
            return "accepted"
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at <= timezone.now() else "pending"

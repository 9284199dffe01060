from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from organizations.models.tenancy import UuidEvidence
from organizations.scopes import Scope


class ApiKey(UuidEvidence):
    """Belongs to its author. Only the hash of the key is kept."""

    name = models.CharField(max_length=200)
    prefix = models.CharField(max_length=12)
    key_hash = models.CharField(max_length=64, unique=True)
    scopes = ArrayField(models.CharField(max_length=20, choices=Scope))
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    changeable = ("revoked_at", "last_used_at")

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return f"{self.name} ({self.prefix}…)"

    @property
    def state(self) -> str:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at and self.expires_at <= timezone.now() else "active"

    @property
    def is_usable(self) -> bool:
        return self.state == "active"

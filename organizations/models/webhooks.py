import uuid
from urllib.parse import urlsplit

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from organizations.models.activity import Activity
from organizations.models.tenancy import TenantModel


class Topic(models.TextChoices):
    DRIFT_BLOCK = "drift_block", "A judge drifts and is blocked"
    FAILED_CHECK = "failed_check", "A drift check could not be made"
    BLOCKED_GATE = "blocked_gate", "A release gate or a verdict is blocked"
    OVERRIDDEN_GATE = "overridden_gate", "A release gate is overridden"
    WAITING_REVIEW = "waiting_review", "A review is waiting"


class Format(models.TextChoices):
    STANDARD = "standard", "Signed JSON (Standard Webhooks)"
    SLACK = "slack", "Slack message"


class Webhook(TenantModel):
    """Where an organization's notifications go. It is switched off, never deleted, so that its log stays."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=200)
    url = models.CharField("URL", max_length=2000)
    format = models.CharField(max_length=10, choices=Format)
    topics = ArrayField(models.CharField(max_length=20, choices=Topic))
    secret = models.CharField(max_length=60)
    is_active = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.name

    @property
    def host(self) -> str:
        """All that is shown of the URL outside its form, since a Slack address is itself a secret."""
        return urlsplit(self.url).hostname or ""

    @property
    def state(self) -> str:
        return "active" if self.is_active else "off"


class DeliveryStatus(models.TextChoices):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"


class Delivery(TenantModel):
    """One notification on its way to one webhook. Its id is the `webhook-id` of every attempt."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    webhook = models.ForeignKey(Webhook, models.PROTECT, related_name="deliveries", db_index=False)
    activity = models.ForeignKey(Activity, models.PROTECT, related_name="+", db_index=False)
    status = models.CharField(max_length=10, choices=DeliveryStatus, default=DeliveryStatus.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    last_answer = models.TextField(blank=True)
    last_attempt_at = models.DateTimeField(null=True)
    next_attempt_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [models.Index(name="deliveries_of_a_webhook", fields=["webhook", "-created_at", "-id"])]

    def __str__(self) -> str:
        return f"Delivery to {self.webhook}"

    @property
    def is_due(self) -> bool:
        return self.next_attempt_at is not None and self.next_attempt_at <= timezone.now()

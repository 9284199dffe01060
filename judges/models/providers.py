from django.db import models

from judges.providers.connection import Endpoint
from organizations.models import Organization, TenantQuerySet


class ProviderKind(models.TextChoices):
    OPENAI = "openai", "OpenAI-compatible"
    ANTHROPIC = "anthropic", "Anthropic"


class Provider(models.Model):
    """An endpoint that the operator lets an organization call. Only the name of its key's variable is stored."""

    organization = models.ForeignKey(Organization, models.PROTECT, related_name="+", db_index=False)
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=20, choices=ProviderKind)
    base_url = models.CharField(max_length=2000)
    key_env = models.CharField(max_length=200, blank=True)
    concurrency = models.PositiveSmallIntegerField()
    timeout_seconds = models.FloatField()

    objects = TenantQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_provider_a_name", fields=["organization", "name"])]

    def __str__(self) -> str:
        return self.name

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(**{field: getattr(self, field) for field in Endpoint.__struct_fields__})

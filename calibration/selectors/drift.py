from calibration.models import DriftEvent, DriftResolution, MappingVersion
from calibration.models.drift import CALLED_THE_PROVIDER
from organizations.models import Organization, TenantQuerySet


def drift_events(organization: Organization) -> TenantQuerySet[DriftEvent]:
    """Checks without their observations, which can be large."""
    return DriftEvent.objects.of(organization).select_related("created_by").defer("outcomes")


def drift_resolutions(organization: Organization) -> TenantQuerySet[DriftResolution]:
    return DriftResolution.objects.of(organization).select_related("created_by")


def latest_block(mapping: MappingVersion) -> DriftEvent | None:
    """The newest blocking check of any version with this mapping's hash, resolved or not."""
    blocks = DriftEvent.objects.filter(mapping_hash=mapping.mapping_hash, status="block")
    return blocks.defer("outcomes").order_by("-sequence").first()


def known_models(mapping: MappingVersion) -> list[str]:
    """The models that served the fit or, where its scores were uploaded, the first check that called the provider."""
    if served := mapping.calibration_run.served_models:
        return served
    called = DriftEvent.objects.filter(CALLED_THE_PROVIDER, mapping=mapping)
    return called.order_by("sequence").values_list("served_models", flat=True).first() or []

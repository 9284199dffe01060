from collections.abc import Iterable
from uuid import UUID

from organizations.models import Organization, TenantQuerySet
from scorers.models import Binding, Scorer, ScorerVersion


def scorers(organization: Organization) -> TenantQuerySet[Scorer]:
    return Scorer.objects.of(organization).select_related("created_by")


def scorer_versions(organization: Organization) -> TenantQuerySet[ScorerVersion]:
    return ScorerVersion.objects.of(organization).select_related("scorer", "judge", "created_by")


def bindings(organization: Organization) -> TenantQuerySet[Binding]:
    return Binding.objects.of(organization).select_related("scorer_version", "mapping", "created_by")


def newest_versions(organization: Organization, of: Iterable[Scorer]) -> list[ScorerVersion]:
    return list(scorer_versions(organization).filter(scorer__in=of).order_by("scorer", "-version").distinct("scorer"))


def bindings_in_force(organization: Organization, versions: Iterable[ScorerVersion]) -> dict[UUID, Binding]:
    """By the id of the scorer version."""
    found = bindings(organization).filter(scorer_version__in=versions)
    newest = found.order_by("scorer_version", "-sequence").distinct("scorer_version")
    return {binding.scorer_version_id: binding for binding in newest}

"""What scores a metric, and which mapping would normalize its scores now."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibration.models import MappingVersion
from calibration.rules.comparability import Reason
from calibration.rules.states import EVER_APPROVED
from calibration.selectors.mappings import executable_mappings
from core.errors import NotFoundError
from judges.models import JudgeConfig
from organizations.models import Organization
from readers.scales import Scale
from scorers.inputs import MetricSource
from scorers.models import Binding, ScorerVersion
from scorers.rules.withholding import BOUND_AS_NOT_COMPARABLE, UNBOUND, Candidate, why_withheld
from scorers.selectors.scorers import bindings_in_force, scorer_versions


@dataclass(frozen=True)
class Source:
    """A judge, by itself or through a scorer version. A scorer version without a key takes its binding's."""

    key: str
    judge: JudgeConfig
    scorer_version: ScorerVersion | None = None

    @property
    def scale(self) -> Scale:
        return (self.scorer_version or self.judge).score_scale


@dataclass(frozen=True)
class Resolution:
    source: Source
    key: str
    binding: Binding | None
    candidate: MappingVersion | None
    withheld: Reason | None

    @property
    def mapping(self) -> MappingVersion | None:
        return None if self.withheld else self.candidate


def find_sources(organization: Organization, metrics: Sequence[MetricSource]) -> list[Source]:
    judges = JudgeConfig.objects.of(organization).in_bulk({metric.judge_config_id for metric in metrics} - {None})
    versions = scorer_versions(organization).in_bulk({metric.scorer_version_id for metric in metrics} - {None})
    sources = []
    for row, metric in enumerate(metrics):
        version = versions.get(metric.scorer_version_id)
        judge = version.judge if version else judges.get(metric.judge_config_id)
        if judge is None:
            kind = "judge configuration" if metric.judge_config_id else "scorer version"
            where = f"metrics[{row}]"
            raise NotFoundError(
                f"{where} (key '{metric.key}'): there is no such {kind} in this organization.", field=where
            )
        sources.append(Source(metric.key, judge, version))
    return sources


def resolve(organization: Organization, sources: Sequence[Source]) -> list[Resolution]:
    """A judge's scores take their key's mapping in force. A scorer version's take the one that it is bound to."""
    versions = [source.scorer_version for source in sources if source.scorer_version]
    bound = bindings_in_force(organization, versions)
    usable = executable_mappings(organization)
    by_id = usable.in_bulk({binding.mapping_id for binding in bound.values()} - {None})
    keys = [source.key for source in sources if source.key and not source.scorer_version]
    in_force = usable.filter(key__in=keys, status__in=EVER_APPROVED).order_by("key", "-version").distinct("key")
    by_key = {mapping.key: mapping for mapping in in_force}

    def resolved(source: Source) -> Resolution:
        if source.scorer_version is None:
            return _under(by_key.get(source.key), source, source.key, None)
        binding = bound.get(source.scorer_version.id)
        if mapping := by_id.get(binding and binding.mapping_id):
            return _under(mapping, source, source.key or mapping.key, binding)
        key = source.key or source.scorer_version.scorer.key
        return Resolution(source, key, binding, None, BOUND_AS_NOT_COMPARABLE if binding else UNBOUND)

    return [resolved(source) for source in sources]


def _under(mapping: MappingVersion | None, source: Source, key: str, binding: Binding | None) -> Resolution:
    candidate = mapping and Candidate(str(mapping), mapping.key, mapping.judge_id, mapping.judge_state)
    return Resolution(source, key, binding, mapping, why_withheld(candidate, key=key, judge_id=source.judge.id))

from calibration.models import MappingVersion
from calibration.rules.observations import as_sample
from calibration.selectors.anchors import human_scores
from calibration.stats.sample import Sample


def fitted_sample(mapping: MappingVersion) -> Sample:
    """The anchors and observations that the mapping was fitted to."""
    version = mapping.anchor_version
    return as_sample(*human_scores(version), mapping.calibration_run.outcomes, version.decision_boundary)

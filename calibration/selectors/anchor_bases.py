from calibration.models import AnchorSet, AnchorVersion
from calibration.rules.states import Status


def version_to_build_on(anchor_set: AnchorSet) -> AnchorVersion:
    """The newest version that was not rejected, so that adding anchors brings no rejected ones back."""
    versions = anchor_set.versions.defer("evidence").order_by("-version")
    return versions.exclude(status=Status.REJECTED).first() or versions[0]

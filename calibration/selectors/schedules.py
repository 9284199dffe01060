from calibration.models import DriftSchedule, MappingVersion
from calibration.rules.states import Status


def schedule_of(mapping: MappingVersion) -> DriftSchedule | None:
    """A schedule lapses as soon as its mapping is superseded or retired."""
    schedules = DriftSchedule.objects.filter(mapping=mapping, mapping__status=Status.APPROVED)
    return schedules.select_related("created_by").first()

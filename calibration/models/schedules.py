from django.db import models

from calibration.models.mappings import MappingVersion
from organizations.models import TenantModel


class DriftSchedule(TenantModel):
    """A mapping is checked regularly for as long as it has one of these."""

    mapping = models.OneToOneField(MappingVersion, models.PROTECT, related_name="drift_schedule")
    every_minutes = models.PositiveIntegerField()
    next_check_at = models.DateTimeField(db_index=True)

    @property
    def frequency(self) -> str:
        units = {"week": 7 * 24 * 60, "day": 24 * 60, "hour": 60, "minute": 1}
        unit = next(unit for unit, minutes in units.items() if self.every_minutes % minutes == 0)
        count = self.every_minutes // units[unit]
        return f"every {unit}" if count == 1 else f"every {count} {unit}s"

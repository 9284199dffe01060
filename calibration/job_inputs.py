"""What callers send to have Anchorgate run a judge over the anchors."""

from typing import Annotated
from uuid import UUID

from msgspec import Meta

from calibration.inputs import MOST_REPEATS
from calibration.stats.curves import Method
from calibration.stats.drift_thresholds import RequestedThresholds
from core.structs import Input, IntegerId, Name

MINUTES_A_DAY = 24 * 60

RunCount = Annotated[int, Meta(ge=1, le=MOST_REPEATS + 1)]


class NewFitJob(Input):
    mapping_key: Name
    calibration_set_version_id: UUID
    judge_config_id: IntegerId
    method: Method = "isotonic"
    runs: RunCount = 2
    drift_thresholds: RequestedThresholds = RequestedThresholds()


class NewDriftJob(Input):
    runs: RunCount = 1


class NewDriftSchedule(Input):
    enabled: bool
    every_minutes: Annotated[int, Meta(ge=1, le=90 * MINUTES_A_DAY)] = MINUTES_A_DAY

"""What a person needs in order to act on a drift check."""

import heapq
from typing import NamedTuple

from calibration.models import DriftEvent, MappingVersion
from calibration.selectors.anchors import human_scores
from calibration.selectors.drift import drift_events, latest_block

MOVES_SHOWN = 10


class Move(NamedTuple):
    anchor_key: str
    human_score: float
    fitted: float
    checked: float

    @property
    def change(self) -> float:
        return self.checked - self.fitted


def largest_moves(mapping: MappingVersion, check: DriftEvent) -> list[Move]:
    """The anchors whose raw score changed most since the fit, among those that were scored both times."""
    scores = zip(
        *human_scores(mapping.anchor_version), mapping.calibration_run.outcomes[0], check.outcomes[0], strict=True
    )
    moves = (
        Move(key, human, fitted, checked)
        for key, human, fitted, checked in scores
        if not isinstance(fitted, str) and not isinstance(checked, str) and fitted != checked
    )
    return heapq.nlargest(MOVES_SHOWN, moves, key=lambda move: abs(move.change))


def resolving_check(mapping: MappingVersion) -> DriftEvent | None:
    """The newest stable check that an admin could cite to resolve the mapping's block."""
    if not mapping.is_blocked or (block := latest_block(mapping)) is None:
        return None
    later = drift_events(mapping.organization).filter(mapping=mapping, status="stable", sequence__gt=block.sequence)
    return later.order_by("-sequence").first()

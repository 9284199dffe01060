"""Whose drift or retirement counts against a metric's scores."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol, TypeVar
from uuid import UUID

from calibration.rules.states import JudgeState


class OfAJudge(Protocol):
    @property
    def judge_id(self) -> int: ...
    @property
    def created_at(self) -> datetime: ...


class Scored(OfAJudge, Protocol):
    @property
    def binding_id(self) -> UUID | None: ...


M = TypeVar("M", bound=OfAJudge)


def watched_mappings(scoring: Scored, mapping: M, in_force: M | None) -> list[M]:
    """A bound scorer keeps executing a superseded mapping, while its judge is checked under the newer one."""
    if scoring.binding_id and in_force and in_force.judge_id == scoring.judge_id:
        return [mapping, in_force] if in_force.created_at < scoring.created_at else [mapping]
    return [mapping]


def gravest_state(states: Sequence[JudgeState]) -> JudgeState:
    """Of the watched mappings' states, in their order."""
    return next((state for state in states if state in (JudgeState.DRIFTED, JudgeState.RETIRED)), states[0])

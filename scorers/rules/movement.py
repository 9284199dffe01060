"""The cases whose score differs most between two runs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from calibration.stats.values import Floats


class Move(NamedTuple):
    case_key: str
    before: float
    after: float

    @property
    def change(self) -> float:
        return self.after - self.before

    @property
    def direction(self) -> str:
        return "worse" if self.after < self.before else "better"


class Movement(NamedTuple):
    largest: Sequence[Move]
    worse: int
    better: int
    unchanged: int
    failed: int
    only_in_run: int
    only_in_baseline: int


def find_movement(run: tuple[list[str], Floats], baseline: tuple[list[str], Floats], *, limit: int) -> Movement:
    """Each side is its keys and their scores. Of two equal moves the drop comes first; a failed call is no move."""
    keys, old_keys = run[0], baseline[0]
    places = {key: place for place, key in enumerate(old_keys)}
    partners = np.array([places.get(key, -1) for key in keys])
    shared = np.flatnonzero(partners >= 0)
    after, before = run[1][shared], baseline[1][partners[shared]]
    change = after - before
    moved = np.flatnonzero(np.abs(change) > 0)
    largest = moved[np.lexsort((change[moved], -np.abs(change[moved])))[:limit]]
    return Movement(
        largest=[Move(keys[shared[row]], float(before[row]), float(after[row])) for row in largest],
        worse=int((change < 0).sum()),
        better=int((change > 0).sum()),
        unchanged=int((change == 0).sum()),
        failed=int(np.isnan(change).sum()),
        only_in_run=len(keys) - len(shared),
        only_in_baseline=len(old_keys) - len(shared),
    )

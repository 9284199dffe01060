import pytest

from tests.support.calibration import approved_anchors, approved_mapping
from tests.support.runs import bind, new_evaluation, new_scorer

# Three anchors make a curve that can be worked out by hand: 20 → 0, 50 → 40, 80 → 100.
HUMAN = {"low": 0, "middle": 40, "high": 100}
RAW = {"low": 20, "middle": 50, "high": 80}
# The same judge later: 40 → 0, 70 → 40, 90 → 100.
STRICTER = {"low": 40, "middle": 70, "high": 90}


@pytest.fixture
def mapping(admin):
    return approved_mapping(admin, version=approved_anchors(admin, HUMAN), raw=RAW)


@pytest.fixture
def evaluation(admin):
    return new_evaluation(admin)


@pytest.fixture
def scorer(admin, mapping):
    """Unbound, and scored from 1 to 5."""
    return new_scorer(admin, mapping["judgeConfigId"], key="stars", scoreScale={"min": 1, "max": 5})


@pytest.fixture
def bound_scorer(admin, scorer, mapping):
    bind(admin, scorer, mapping)
    return scorer

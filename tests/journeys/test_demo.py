from config import demo
from organizations.scopes import Scope
from tests.support.cast import Person


def test_the_demo_tells_its_story_once(db):
    reviewer = Person(demo.load().memberships.get(), frozenset(Scope))
    assert demo.load() == reviewer.user

    workspace = reviewer.get("/api/calibration/workspace")
    mappings = [(m["mappingKey"], m["status"], m["judgeState"]) for m in reversed(workspace["mappings"])]
    assert mappings == [
        ("accuracy", "approved", "drifted"),
        ("helpfulness", "superseded", "calibrated"),
        ("helpfulness", "superseded", "calibrated"),
        ("helpfulness", "approved", "calibrated"),
        ("helpfulness", "draft", "calibrating"),
    ]
    assert [gate["decision"] for gate in workspace["gateDecisions"]] == ["override", "block", "block"]
    assert {event["status"] for event in workspace["driftEvents"]} == {"stable", "warning", "block"}
    verdicts = reviewer.get("/api/verdicts")["data"]
    assert {verdict["verdict"] for verdict in verdicts} == {"pass", "fail", "blocked", "inconclusive"}

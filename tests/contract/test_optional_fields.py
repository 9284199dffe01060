import pytest

from tests.support.calibration import anchors

SETS = "/api/calibration/sets"


def test_null_in_an_optional_field_means_its_default(member):
    nulls = dict.fromkeys(["domain", "rubricVersion", "scoreScaleVersion", "decisionBoundary"])
    rows = [anchor | {"sourceType": None} for anchor in anchors()]

    with_nulls = member.post(SETS, {"name": "Support", "anchors": rows, **nulls})["version"]

    assert with_nulls["decisionBoundary"] == 50
    plain = member.post(SETS, {"name": "Support", "anchors": anchors()})["version"]
    assert with_nulls["contentHash"] == plain["contentHash"]


def test_null_is_a_default_inside_an_optional_object_too(member):
    definition = {"name": "Judge", "promptTemplate": "{{output}}", "settings": None}
    scale = {"min": 1, "max": 5, "higherIsBetter": None, "labels": None}

    judge = member.post("/api/llm-judge/configs", definition | {"scoreScale": scale})

    assert judge["scoreScale"] == {"min": 1, "max": 5, "higherIsBetter": True, "labels": {}}


def test_null_inside_a_callers_own_json_is_kept(member):
    own = {"input": {"domain": None, "turns": [None]}, "metadata": {"sourceType": None}}
    rows = [anchor | own for anchor in anchors()]

    version = member.post(SETS, {"name": "Support", "anchors": rows, "domain": None})["version"]

    stored = member.get(f"/api/calibration/set-versions/{version['id']}/anchors")["data"][0]
    assert {name: stored[name] for name in own} == own


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"name": None}, "name: expected text, got `null`."),
        ({"domian": None}, "The request: unknown field `domian`."),
        ({"anchors": [None]}, "anchors[0]: expected an object, got `null`."),
        (
            {"anchors": [{"anchorKey": "a", "input": "q", "humanScore": "5"}]},
            "anchors[0].humanScore (anchorKey 'a'): expected a number, got text.",
        ),
    ],
)
def test_a_null_beside_a_mistake_does_not_excuse_it(member, sent, message):
    body = {"domain": None, "name": "Support", "anchors": anchors()} | sent
    assert member.post(SETS, body, expect=400)["message"] == message

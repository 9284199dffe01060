"""Made-up anchors and judges, taken through calibration over the API."""

SETS, VERSIONS, MAPPINGS = "/api/calibration/sets", "/api/calibration/set-versions", "/api/calibration/mappings"
APPROVAL = {"decision": "approved", "rationale": "The evidence was read and holds."}
REJECTION = {"decision": "rejected", "rationale": "The evidence does not hold."}

# Sixty anchors spread over the scale, and a judge that follows people to within a few points.
HUMAN = {f"a{index:02}": round(index * 100 / 59, 2) for index in range(60)}
RAW = {key: round(10 + 0.8 * score + (index * 7 % 5 - 2), 2) for index, (key, score) in enumerate(HUMAN.items())}


def anchors(human=HUMAN):
    return [
        {"anchorKey": key, "input": f"Question {key}", "output": f"Answer {key}", "humanScore": score}
        for key, score in human.items()
    ]


def observations(raw=RAW, *, shift=0):
    """A score of None is a reply that did not parse."""
    return [
        {"anchorKey": key, "parseOk": False}
        if score is None
        else {"anchorKey": key, "rawScore": min(100, max(0, score + shift))}
        for key, score in raw.items()
    ]


def new_judge(who, **fields):
    return who.post("/api/llm-judge/configs", {"name": "Judge", "promptTemplate": "Rate {{output}}", **fields})


def draft_anchors(who, human=HUMAN, **fields):
    return who.post(SETS, {"name": "Support", "anchors": anchors(human), **fields})["version"]


def approve_anchors(admin, version):
    return admin.post(f"{VERSIONS}/{version['id']}/review", APPROVAL)


def approved_anchors(admin, human=HUMAN, **fields):
    return approve_anchors(admin, draft_anchors(admin, human, **fields))


def fit_body(version, judge, raw=RAW, **fields):
    return {
        "mappingKey": "quality",
        "calibrationSetVersionId": version["id"],
        "judgeConfigId": judge["id"],
        "method": "isotonic",
        "observations": observations(raw),
        "repeats": [observations(raw)],
        **fields,
    }


def draft_mapping(admin, *, version=None, judge=None, raw=RAW, **fields):
    return admin.post(MAPPINGS, fit_body(version or approved_anchors(admin), judge or new_judge(admin), raw, **fields))


def approve_mapping(admin, mapping):
    return admin.post(f"{MAPPINGS}/{mapping['id']}/review", APPROVAL)


def approved_mapping(admin, **options):
    return approve_mapping(admin, draft_mapping(admin, **options))


def refit(admin, mapping, **options):
    """A new draft for the same key, anchors and judge, unless `options` say otherwise."""
    same = {"version": {"id": mapping["calibrationSetVersionId"]}, "judge": {"id": mapping["judgeConfigId"]}}
    return draft_mapping(admin, **same | {"mappingKey": mapping["mappingKey"]} | options)


def check_drift(who, mapping, *, shift=0, raw=RAW):
    return who.post(f"{MAPPINGS}/{mapping['id']}/drift", {"observations": observations(raw, shift=shift)})


def block(who, mapping):
    event = check_drift(who, mapping, shift=30)
    assert event["status"] == "block"
    return event


def resolve(admin, mapping):
    body = {"driftEventId": check_drift(admin, mapping)["id"], "rationale": "The provider rolled its change back."}
    return admin.post(f"{MAPPINGS}/{mapping['id']}/drift/resolve", body)


def retire(admin, mapping):
    return admin.post(f"{MAPPINGS}/{mapping['id']}/retire", {"rationale": "This judge is no longer used."})


def reread(who, mapping):
    return who.get(f"{MAPPINGS}/{mapping['id']}")

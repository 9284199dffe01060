"""Three hundred public anchors through the whole lifecycle, against a real server."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from evalgate_sdk.errors import EvalGateError
from evalgate_sdk.openapi_client import OpenApiClient
from scipy import optimize, stats

from tests.support import conala
from tests.support.calibration import APPROVAL, anchors, observations

JUDGE = {"name": "gpt35-direct", "promptTemplate": "{{input}} {{output}}", "scoreScale": {"min": 0, "max": 4}}
OVERRIDE = {"override": True, "rationale": "People compared both releases' answers."}


def expected_statistics(anchors, observed):
    human = np.array([np.mean([rating["score"] for rating in anchor["ratings"]]) for anchor in anchors])
    parsed = np.array(["score" in observation for observation in observed])
    raw, human = np.array([25 * o["score"] for o in observed if "score" in o]), human[parsed]
    levels, level_of, counts = np.unique(raw, return_inverse=True, return_counts=True)
    curve = optimize.isotonic_regression(np.bincount(level_of, human) / counts, weights=counts).x
    spearman = stats.spearmanr(raw, human).statistic
    ranks = stats.rankdata(raw), stats.rankdata(human)
    figures = {
        "anchorCount": len(anchors),
        "parseFailureRate": 1 - parsed.mean(),
        "rawMean": raw.mean(),
        "rawStdDev": stats.tstd(raw),
        "rawVariance": stats.tvar(raw),
        "spearman": spearman,
        "agreementRate": np.mean((curve[level_of] >= 50) == (human >= 50)),
        "meanInterval": stats.t.interval(0.95, len(raw) - 1, raw.mean(), stats.sem(raw)),
        "correlationInterval": tuple(stats.pearsonr(*ranks).confidence_interval()),
    }
    return figures, levels.tolist(), curve


def test_a_judge_is_calibrated_drifts_blocks_a_release_and_is_overridden(server):
    rows = conala.anchors(300)
    direct, reasoning = (conala.observations(rows, judge) for judge in ("gpt35-direct", "gpt35-cot"))

    with server.client() as client:

        def post(path, body=None):
            return client.post(f"/api/{path}", json=body).raise_for_status().json()

        version = post("calibration/sets", {"name": "CoNaLa", "anchors": rows})["version"]
        post(f"calibration/set-versions/{version['id']}/review", APPROVAL)
        named = {"calibrationSetVersionId": version["id"], "judgeConfigId": post("llm-judge/configs", JUDGE)["id"]}
        mapping = post("calibration/mappings", {"mappingKey": "lifecycle", **named, "observations": direct})
        path = f"calibration/mappings/{mapping['id']}"
        post(f"{path}/review", APPROVAL)

        figures, levels, curve = expected_statistics(rows, direct)
        for name, value in figures.items():
            assert mapping["statistics"][name] == pytest.approx(value, abs=1e-6), name
        assert post(f"{path}/apply", {"rawScores": levels})["humanScaleScores"] == pytest.approx(curve)

        run = post(f"evaluations/{post('evaluations', {'name': 'Lifecycle'})['id']}/runs")
        sides = {"baselineMappingVersionId": mapping["id"], "candidateMappingVersionId": mapping["id"]}
        gate = {"evaluationRunId": run["id"], **sides}
        assert post(f"{path}/drift", {"observations": direct})["status"] == "stable"
        assert post("calibration/release-gates", gate)["decision"] == "pass"

        assert post(f"{path}/drift", {"observations": reasoning})["status"] == "block"
        assert post("calibration/release-gates", gate)["decision"] == "block"
        overridden = post("calibration/release-gates", gate | OVERRIDE)
        assert (overridden["decision"], overridden["comparability"]) == ("override", "not_comparable")
        assert overridden["explanation"]["trendDiscontinuity"]


async def drive(client):
    async def call(operation, body=None, query=None, **path):
        return await client.request(operation, path=path, query=query, **({"body": body} if body else {}))

    created = await call("post_calibration_sets", {"name": "Client", "anchors": anchors()})
    version = await call(
        "post_calibration_sets_setId_versions", {"name": "Client", "anchors": anchors()}, setId=created["id"]
    )
    await call("post_calibration_set_versions_versionId_review", APPROVAL, versionId=version["id"])
    judge = await call("post_llm_judge_configs", {"name": "Client", "promptTemplate": "Rate {{output}}"})
    fit = {"calibrationSetVersionId": version["id"], "judgeConfigId": judge["id"], "observations": observations()}
    mapping = await call("post_calibration_mappings", {"mappingKey": "client", "method": "percentile", **fit})
    of_mapping = {"mappingVersionId": mapping["id"]}
    await call("post_calibration_mappings_mappingVersionId_review", APPROVAL, **of_mapping)
    diff = await call("get_calibration_mappings_mappingVersionId_diff", query={"against": mapping["id"]}, **of_mapping)
    assert diff["comparability"] == "exact"

    scorer = await call(
        "post_scorers", {"key": "client", "name": "Client", "definition": {"judgeConfigId": judge["id"]}}
    )
    binding = {"versionId": scorer["version"]["id"], "comparabilityStatus": "comparable", "approved": True}
    await call("post_scorers_scorerId_calibration", binding | of_mapping, scorerId=scorer["id"])

    await call(
        "post_calibration_mappings_mappingVersionId_drift", {"observations": observations(shift=30)}, **of_mapping
    )
    assert (await call("get_calibration_mappings_mappingVersionId", **of_mapping))["driftState"] == "block"
    evaluation = await call("post_evaluations", {"name": "Client"})
    run = await call("post_evaluations_id_runs", id=evaluation["id"])
    gate = {
        "evaluationRunId": run["id"],
        "baselineMappingVersionId": mapping["id"],
        "candidateMappingVersionId": mapping["id"],
    }
    assert (await call("post_calibration_release_gates", gate))["decision"] == "block"
    overridden = await call("post_calibration_release_gates", gate | OVERRIDE)
    assert (await call("get_calibration_release_gates", query={"limit": 1}))["data"] == [overridden]
    assert (await call("get_calibration_workspace"))["gateDecisions"][0]["decision"] == "override"

    for listing, made in (("get_evaluations", evaluation), ("get_llm_judge_configs", judge), ("get_scorers", scorer)):
        assert made["id"] in [row["id"] async for page in client.paginate(listing, limit=1) for row in page["data"]]
    with pytest.raises(EvalGateError, match="already been reviewed") as refusal:
        await call("post_calibration_mappings_mappingVersionId_review", APPROVAL, **of_mapping)
    assert refusal.value.status_code == 409


def test_the_published_evalgate_client_drives_the_same_lifecycle(server):
    async def session():
        async with OpenApiClient(api_key=server.key, base_url=server.url) as client:
            await drive(client)

    # A browser test may have left an event loop running in this thread.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, session()).result()

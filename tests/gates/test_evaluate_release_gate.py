import pytest

from organizations.models import Activity
from organizations.scopes import Scope
from tests.support.calibration import RAW, approve_mapping, approved_mapping, block, check_drift, refit, resolve
from tests.support.gates import GATES, GOOD, OVERRIDE, release_gate
from tests.support.runs import empty_run, import_run, metric, new_evaluation, scored_run

SHIFTED = {key: score + 1 for key, score in RAW.items()}


@pytest.fixture
def mapping(admin):
    return approved_mapping(admin)


def said(gate):
    return gate["decision"], gate["comparability"], *(reason["code"] for reason in gate["explanation"]["reasons"])


def test_exact_and_calibrated_evidence_passes_with_its_explanation_stored(admin, member, mapping):
    run, newer = empty_run(member), approve_mapping(admin, refit(admin, mapping, raw=SHIFTED))
    check_drift(member, mapping)
    assert said(release_gate(member, run, mapping, mapping)) == ("pass", "exact", "same_mapping")
    gate = release_gate(member, run, mapping, newer)
    assert said(gate) == ("pass", "calibrated", "shared_anchors")
    assert member.get(f"{GATES}/{gate['id']}") == gate
    expected = {
        "trendDiscontinuity": False,
        "baselineMappingVersionId": mapping["id"],
        "candidateMappingVersionId": newer["id"],
        "baselineMappingHash": mapping["mappingHash"],
        "candidateMappingHash": newer["mappingHash"],
        "baselineCalibrationSetVersionId": mapping["calibrationSetVersionId"],
        "candidateCalibrationSetVersionId": newer["calibrationSetVersionId"],
        "baselineDriftState": "stable",
        "candidateDriftState": "unchecked",
    }
    assert {name: gate["explanation"][name] for name in expected} == expected


def test_evidence_that_is_not_comparable_is_a_stored_block(admin, mapping):
    run = empty_run(admin)
    gates = [
        release_gate(admin, run),
        release_gate(admin, run, mapping, refit(admin, mapping)),
        release_gate(admin, run, mapping, approved_mapping(admin)),
    ]
    assert [said(gate)[2:] for gate in gates] == [
        ("baseline_missing", "candidate_missing"),
        ("candidate_draft",),
        ("different_anchor_set",),
    ]
    assert all(said(gate)[:2] == ("block", "not_comparable") for gate in gates)
    assert all(gate["explanation"]["trendDiscontinuity"] for gate in gates)
    assert admin.get(f"{GATES}?decision=block")["data"] == gates[::-1]
    assert Activity.objects.filter(kind="gate.blocked").count() == 3


def test_a_drifted_mapping_blocks_against_itself_until_it_is_resolved(admin, mapping):
    run = empty_run(admin)
    block(admin, mapping)
    blocked = release_gate(admin, run, mapping, mapping)
    resolve(admin, mapping)
    assert (blocked["decision"], release_gate(admin, run, mapping, mapping)["decision"]) == ("block", "pass")
    assert admin.get(f"{GATES}/{blocked['id']}") == blocked


def test_an_override_needs_an_admin_and_twenty_characters(admin, member):
    run = empty_run(admin)
    release_gate(member, run, expect=403, **OVERRIDE)
    release_gate(admin.with_scopes(Scope.EVAL_READ, Scope.RUNS_WRITE), run, expect=403, **OVERRIDE)
    for rationale in (None, "x" * 19, " " * 10 + "x" * 19):
        assert "20 characters" in release_gate(admin, run, expect=400, override=True, rationale=rationale)["message"]
    assert admin.get(GATES)["data"] == []
    gate = release_gate(admin, run, override=True, rationale="x" * 20)
    assert said(gate)[:2] == ("override", "not_comparable")
    assert gate["explanation"]["trendDiscontinuity"]


def test_an_override_of_comparable_evidence_is_simply_a_pass(admin, mapping):
    assert release_gate(admin, empty_run(admin), mapping, mapping, **OVERRIDE)["decision"] == "pass"


def test_a_gate_has_exactly_one_subject(admin, mapping):
    run = scored_run(admin, mapping, GOOD)
    artifact = admin.post("/api/release-artifacts", {"name": "bot", "version": "2", "evaluationRunId": run["id"]})
    assert "exactly one" in release_gate(admin, None, expect=400)["message"]
    release_gate(admin, run, releaseArtifactVersionId=artifact["id"], expect=400)
    gate = release_gate(admin, None, mapping, releaseArtifactVersionId=artifact["id"])
    assert (gate["decision"], gate["evaluationRunId"]) == ("pass", None)
    assert (gate["releaseArtifactVersionId"], gate["candidateMappingVersionId"]) == (artifact["id"], mapping["id"])


def test_a_run_with_results_cannot_borrow_another_mapping_even_by_override(admin, mapping):
    run = scored_run(admin, mapping, GOOD)
    block(admin, mapping)
    healthy, unrelated = (
        approve_mapping(admin, refit(admin, mapping, raw=SHIFTED)),
        approved_mapping(admin, mappingKey="tone"),
    )
    assert said(release_gate(admin, run, healthy)) == ("block", "not_comparable", "candidate_drift")
    for named in (healthy, unrelated):
        gate = release_gate(admin, run, named, named, **OVERRIDE)
        assert said(gate) == ("block", "not_comparable", "candidate_mapping_not_used")
    gate = release_gate(admin, empty_run(admin), healthy, healthy, baselineRunId=run["id"])
    assert said(gate) == ("block", "not_comparable", "baseline_mapping_not_used")


def test_a_run_stored_raw_has_no_mapping_to_name(admin, mapping):
    block(admin, mapping)
    run = scored_run(admin, mapping, GOOD)
    resolve(admin, mapping)
    assert release_gate(admin, run, mapping, mapping)["decision"] == "block"


def test_every_metric_of_a_run_has_to_be_comparable(admin, mapping):
    evaluation, tone = new_evaluation(admin), approved_mapping(admin, mappingKey="tone")
    baseline, run = (import_run(admin, evaluation, metric(mapping, GOOD), metric(tone, GOOD)) for _ in range(2))
    assert release_gate(admin, run, baselineRunId=baseline["id"])["decision"] == "pass"
    block(admin, tone)
    gate = release_gate(admin, run, baselineRunId=baseline["id"])
    assert (gate["decision"], gate["candidateMappingVersionId"]) == ("block", tone["id"])
    by_key = {each["metricKey"]: each["comparability"] for each in gate["explanation"]["metrics"]}
    assert by_key == {"quality": "exact", "tone": "not_comparable"}
    release_gate(admin, run, baselineRunId=run["id"], expect=400)


def test_records_of_another_organization_are_not_found(admin, outsider, mapping):
    run, foreign_run, foreign = empty_run(admin), empty_run(outsider), approved_mapping(outsider)
    artifact = outsider.post("/api/release-artifacts", {"name": "bot", "version": "1"})
    release_gate(admin, foreign_run, expect=404)
    release_gate(admin, None, releaseArtifactVersionId=artifact["id"], expect=404)
    release_gate(admin, run, foreign, mapping, expect=404)
    release_gate(admin, run, mapping, foreign, expect=404)
    release_gate(admin, run, baselineRunId=foreign_run["id"], expect=404)


def test_the_workspace_holds_the_newest_of_each_kind(admin, viewer, outsider, mapping):
    run = empty_run(admin)
    events, gates = [check_drift(admin, mapping) for _ in range(3)], [release_gate(admin, run) for _ in range(3)]
    workspace = viewer.get("/api/calibration/workspace?limit=2")
    assert {kind: [record["id"] for record in records] for kind, records in workspace.items()} == {
        "anchorVersions": [mapping["calibrationSetVersionId"]],
        "mappings": [mapping["id"]],
        "driftEvents": [events[2]["id"], events[1]["id"]],
        "gateDecisions": [gates[2]["id"], gates[1]["id"]],
    }
    assert not any(outsider.get("/api/calibration/workspace").values())

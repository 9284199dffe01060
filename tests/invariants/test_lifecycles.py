"""Random lifecycles through the API, held against a simple model that is kept from the answers alone."""

import os
from collections import Counter

from django.apps import apps
from django.db import transaction
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from calibration.models import AnchorVersion, MappingVersion
from gates.models import Threshold
from organizations.models.tenancy import BulkEvidence, Evidence
from tests.bundles.evidence import difference, export, verify_database
from tests.support import calibration, gates, runs
from tests.support.calibration import APPROVAL, MAPPINGS, RAW, REJECTION, SETS, VERSIONS
from tests.support.sql import run_sql

LIFECYCLES = int(os.environ.get("LIFECYCLES", "6"))
RATIONALE = {"rationale": "This was decided on purpose."}
# Mostly the newest record, as in real use, and sometimes an old one.
AGES = st.sampled_from([0, 0, 0, 1, 1, 2, 5])
REVIEWS = st.sampled_from([APPROVAL, APPROVAL, APPROVAL, REJECTION])
MOSTLY = st.sampled_from([True, True, True, False])

EVERY_ROW = " UNION ALL ".join(
    f"""SELECT '{model._meta.db_table}', id::text,
        md5((to_jsonb(kept) - '{{{",".join(getattr(model, "changeable", ()))}}}'::text[])::text)
    FROM {model._meta.db_table} kept"""
    for model in apps.get_models()
    if issubclass(model, Evidence | BulkEvidence)
)


def aged(records, age):
    return records[-1 - age % len(records)]


class Lifecycle(RuleBasedStateMachine):
    def __init__(self, admin, seen):
        super().__init__()
        self.admin, self.seen, self.savepoint = admin, seen, transaction.savepoint()
        self.history, self.bundles = set(), []
        self.approved, self.retired, self.blocked, self.gating = set(), set(), set(), None

    @initialize()
    def start_with_a_working_gate(self):
        gate = gates.gated(self.admin, minimum=60)
        self.evaluation, self.mappings, self.thresholds = gate.evaluation, [gate.mapping], [gate.threshold]
        self.judges = [{"id": gate.mapping["judgeConfigId"]}, calibration.new_judge(self.admin, model="other")]
        self.anchors = [self.admin.get(f"{VERSIONS}/{gate.mapping['calibrationSetVersionId']}")]
        self.scorer = runs.new_scorer(self.admin, self.judges[0]["id"])
        self.runs = [gate.run(gates.around(70, 20)), gate.run(gates.around(72, 20))]
        self.approved.add(gate.mapping["id"])
        self.gating = gate.threshold["id"]

    def attempt(self, path, body=None, *, into=None):
        """The record, or None if the state does not allow it."""
        response = self.admin.request("POST", path, body)
        assert response.status_code in (200, 201, 400, 409), response.content
        record = response.json() if response.status_code < 300 else None
        if record and into is not None:
            into.append(record)
        return record

    @rule(new_set=st.booleans(), scale=st.sampled_from(["v1", "v1", "v2"]), reviewed=MOSTLY)
    def add_anchors(self, new_set, scale, reviewed):
        if new_set:
            self.anchors.append(calibration.draft_anchors(self.admin))
        else:
            path = f"{SETS}/{self.anchors[-1]['calibrationSetId']}/versions"
            self.attempt(path, {"scoreScaleVersion": scale}, into=self.anchors)
        if reviewed:
            self.review_anchors(0, APPROVAL)

    @rule(age=AGES, review=REVIEWS)
    def review_anchors(self, age, review):
        self.attempt(f"{VERSIONS}/{aged(self.anchors, age)['id']}/review", review)

    @rule(
        age=AGES, usual_judge=MOSTLY, method=st.sampled_from(["isotonic", "zscore"]), repeated=MOSTLY, reviewed=MOSTLY
    )
    def fit(self, age, usual_judge, method, repeated, reviewed):
        body = calibration.fit_body(aged(self.anchors, age), self.judges[not usual_judge], method=method)
        if self.attempt(MAPPINGS, body if repeated else body | {"repeats": []}, into=self.mappings) and reviewed:
            self.review_mapping(0, APPROVAL)

    @rule(age=AGES, review=REVIEWS)
    def review_mapping(self, age, review):
        mapping = aged(self.mappings, age)
        if self.attempt(f"{MAPPINGS}/{mapping['id']}/review", review) and review is APPROVAL:
            assert mapping["mappingHash"] not in self.blocked
            self.approved.add(mapping["id"])

    @rule(age=AGES, shift=st.sampled_from([30, 0, 6]))
    def check_drift(self, age, shift):
        mapping = aged(self.mappings, age)
        event = self.attempt(
            f"{MAPPINGS}/{mapping['id']}/drift", {"observations": calibration.observations(RAW, shift=shift)}
        )
        if event and event["status"] == "block":
            self.blocked.add(mapping["mappingHash"])

    @rule()
    def drift_under_the_newest_run(self):
        used = self.runs[-1]["metrics"][0]["mappingVersionId"]
        for age, mapping in enumerate(reversed(self.mappings)):
            if mapping["id"] == used:
                self.check_drift(age, shift=30)

    @rule(age=AGES)
    def resolve_drift(self, age):
        mapping = aged([each for each in self.mappings if each["mappingHash"] in self.blocked] or self.mappings, age)
        path = f"{MAPPINGS}/{mapping['id']}/drift"
        event = self.attempt(path, {"observations": calibration.observations()})
        if event and self.attempt(f"{path}/resolve", {"driftEventId": event["id"], **RATIONALE}):
            self.blocked.remove(mapping["mappingHash"])

    @rule(age=AGES)
    def retire(self, age):
        mapping = aged(self.mappings, age)
        if self.attempt(f"{MAPPINGS}/{mapping['id']}/retire", RATIONALE):
            self.retired.add(mapping["id"])

    @rule(age=AGES)
    def bind_scorer(self, age):
        body = {"versionId": self.scorer["version"]["id"], "comparabilityStatus": "comparable", "approved": True}
        body["mappingVersionId"] = aged(self.mappings, age)["id"]
        self.attempt(f"/api/scorers/{self.scorer['id']}/calibration", body)

    @rule(limits=st.sampled_from([{"minimum": 60}, {"maxRegression": 8}]), age=AGES, review=REVIEWS)
    def propose_and_review_a_threshold(self, limits, age, review):
        self.thresholds.append(gates.propose_threshold(self.admin, self.evaluation, **limits))
        threshold = aged(self.thresholds, age)
        if self.attempt(f"/api/thresholds/{threshold['id']}/review", review) and review is APPROVAL:
            self.gating = threshold["id"]

    @rule(age=st.sampled_from([1, 2, 0]))
    def withdraw_threshold(self, age):
        threshold = aged(self.thresholds, age)
        if self.attempt(f"/api/thresholds/{threshold['id']}/withdraw", RATIONALE) and self.gating == threshold["id"]:
            self.gating = None

    @rule(source=st.sampled_from([0, 0, 1, 2]), mean=st.sampled_from([70, 72, 46]), complete=MOSTLY)
    def import_run(self, source, mean, complete):
        sources = [
            *({"judgeConfigId": judge["id"]} for judge in self.judges),
            {"scorerVersionId": self.scorer["version"]["id"]},
        ]
        scores = gates.around(mean, 19) + ([mean] if complete else [None])
        metric = {"key": "quality", "results": runs.results(scores), **sources[source]}
        self.runs.append(runs.import_run(self.admin, self.evaluation, metric))

    @rule(age=AGES)
    def recalibrate(self, age):
        self.attempt(f"/api/runs/{aged(self.runs, age)['id']}/recalibrate", into=self.runs)

    @rule()
    def override(self):
        body = {"evaluationRunId": self.runs[-1]["id"], "baselineRunId": self.runs[-2]["id"], **gates.OVERRIDE}
        self.attempt(gates.GATES, body)

    @rule(paired=st.booleans(), finished=MOSTLY)
    def spot_check(self, paired, finished):
        body = {"metricKey": "quality", "size": 6, "baselineRunId": self.runs[-2]["id"] if paired else None}
        if (drawn := self.attempt(f"/api/runs/{self.runs[-1]['id']}/spot-checks", body)) and finished:
            gates.label_items(self.admin, drawn, 75)

    @invariant()
    def a_verdict_passes_only_with_authority(self):
        run, baseline = self.runs[-1], self.runs[-2]
        path = f"/api/runs/{run['id']}/verdicts"
        verdict = self.attempt(path, {"baselineRunId": baseline["id"]}) or self.attempt(path)
        self.seen.update(gates.said(verdict))
        if verdict["verdict"] == "pass":
            [mapping] = [each for each in self.mappings if each["id"] == run["metrics"][0]["mappingVersionId"]]
            assert mapping["id"] in self.approved - self.retired
            assert mapping["mappingHash"] not in self.blocked
            assert mapping["statistics"]["runCount"] > 1
        assert verdict["metrics"][0]["thresholdId"] == self.gating
        assert self.gating or verdict["verdict"] == "informational"
        self.bundles.append((verdict, export(self.admin, verdict) if len(self.bundles) % 8 == 4 else None))

    @invariant()
    def one_version_is_approved_at_a_time(self):
        for model, identity in ((AnchorVersion, "anchor_set"), (MappingVersion, "key"), (Threshold, "metric_key")):
            approved = list(model.objects.filter(status="approved").values_list(identity))
            assert len(approved) == len(set(approved))

    @invariant()
    def history_never_changes(self):
        rows = set(run_sql(EVERY_ROW))
        assert self.history <= rows
        self.history = rows

    def teardown(self):
        try:
            assert "All evidence verifies." in verify_database()
            for verdict, bundle in self.bundles:
                if bundle:
                    assert export(self.admin, verdict) == bundle
                    assert difference(bundle, digest=verdict["evidenceDigest"]) is None
        finally:
            transaction.savepoint_rollback(self.savepoint)


def test_the_invariants_hold_over_random_lifecycles(admin):
    assert admin.key, "made before the first savepoint, so that it outlives each lifecycle"
    seen = Counter()
    options = settings(
        max_examples=LIFECYCLES,
        stateful_step_count=20,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )

    run_state_machine_as_test(seed(1)(lambda: Lifecycle(admin, seen)), settings=options)

    assert seen.keys() >= {"pass", "blocked"}

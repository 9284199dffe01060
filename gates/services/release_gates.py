"""Evaluate a release gate, and override one."""

from uuid import UUID

from django.db import transaction

from core.errors import ConflictError
from gates.inputs import NewReleaseGate
from gates.models import ReleaseGate
from gates.rules.release_gates import MIN_OVERRIDE_RATIONALE, GateDecision, decide_gate, explain
from gates.selectors.release_gates import release_gates, release_of
from gates.selectors.runs import ensure_another_run
from organizations.actors import Actor
from organizations.reviews import checked_rationale
from organizations.scopes import Scope
from organizations.services.activity import record_activity
from organizations.services.reviews import lock_lifecycle
from scorers.selectors.runs import release_artifacts, runs

ACTIVITY = {
    GateDecision.PASS: ("gate.passed", "The release gate passed {}"),
    GateDecision.BLOCK: ("gate.blocked", "The release gate blocked {}"),
    GateDecision.OVERRIDE: ("gate.overridden", "Overrode the release gate for {}"),
}


@transaction.atomic
def evaluate_gate(*, actor: Actor, new: NewReleaseGate) -> ReleaseGate:
    actor.require(Scope.RUNS_WRITE)
    if new.override:
        actor.require_admin()
    organization = actor.organization
    artifact_id, run_id = new.release_artifact_version_id, new.evaluation_run_id
    artifact = release_artifacts(organization).find(artifact_id) if artifact_id else None
    run = artifact.run if artifact else runs(organization).find(run_id)
    baseline_run = runs(organization).find(new.baseline_run_id) if new.baseline_run_id else None
    if run and baseline_run:
        ensure_another_run(run, baseline_run)

    lock_lifecycle(organization, shared=True)
    explanation = explain(
        release_of(organization, baseline_run, new.baseline_mapping_version_id),
        release_of(organization, run, new.candidate_mapping_version_id),
    )
    decision = decide_gate(explanation, override=new.override)
    gate = ReleaseGate.objects.create(
        **actor.stamp,
        run=run,
        artifact=artifact,
        baseline_run=baseline_run,
        baseline_mapping_id=new.baseline_mapping_version_id,
        candidate_mapping_id=new.candidate_mapping_version_id,
        decision=decision,
        comparability=explanation.comparability,
        explanation=explanation,
        rationale=checked_rationale(new.rationale, MIN_OVERRIDE_RATIONALE if new.override else 0),
    )
    kind, summary = ACTIVITY[decision]
    record_activity(actor=actor, kind=kind, summary=summary.format(gate.subject), path=gate.get_absolute_url())
    return gate


def override_gate(*, actor: Actor, gate_id: UUID, rationale: str) -> ReleaseGate:
    """Asks a gate's question again, with an override. The earlier decision stays as it was."""
    actor.require_admin()
    gate = release_gates(actor.organization).find(gate_id)
    if not gate.can_be_overridden:
        raise ConflictError("Only a block for scores that are not comparable can be overridden.")
    again = NewReleaseGate(
        evaluation_run_id=None if gate.artifact_id else gate.run_id,
        release_artifact_version_id=gate.artifact_id,
        baseline_run_id=gate.baseline_run_id,
        baseline_mapping_version_id=gate.baseline_mapping_id,
        candidate_mapping_version_id=gate.candidate_mapping_id,
        override=True,
        rationale=rationale,
    )
    return evaluate_gate(actor=actor, new=again)

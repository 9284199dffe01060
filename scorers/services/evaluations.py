"""Create evaluations and release artifact versions."""

from django.db import transaction

from organizations.actors import Actor
from organizations.scopes import Scope
from organizations.services.activity import record_activity
from scorers.inputs import NewEvaluation, NewReleaseArtifact
from scorers.models import Evaluation, ReleaseArtifact
from scorers.selectors.runs import runs


@transaction.atomic
def create_evaluation(*, actor: Actor, new: NewEvaluation) -> Evaluation:
    actor.require(Scope.EVAL_WRITE)
    evaluation = Evaluation.objects.create(
        **actor.stamp, name=new.name, description=new.description or "", type=new.type or ""
    )
    summary = f"Created the evaluation {evaluation}"
    record_activity(actor=actor, kind="evaluation.created", summary=summary, path=evaluation.get_absolute_url())
    return evaluation


@transaction.atomic
def create_release_artifact(*, actor: Actor, new: NewReleaseArtifact) -> ReleaseArtifact:
    actor.require(Scope.RUNS_WRITE)
    run = runs(actor.organization).find(new.evaluation_run_id) if new.evaluation_run_id else None
    artifact = ReleaseArtifact.objects.create(**actor.stamp, name=new.name, version=str(new.version), run=run)
    summary = f"Recorded the release artifact {artifact}"
    record_activity(actor=actor, kind="artifact.created", summary=summary, path=artifact.get_absolute_url())
    return artifact

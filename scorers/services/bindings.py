"""Bind a scorer version to an exact mapping version, or declare it not comparable."""

from uuid import UUID

from django.db import transaction

from calibration.models import MappingVersion
from calibration.rules.states import Status
from calibration.selectors.mappings import mappings
from core.errors import ConflictError, ForbiddenError, InvalidError
from organizations.actors import Actor
from organizations.scopes import Scope
from organizations.services.activity import record_activity
from organizations.services.reviews import lock_lifecycle
from scorers.inputs import NewBinding
from scorers.models import Binding, ComparabilityStatus, ScorerVersion
from scorers.selectors.scorers import scorer_versions


@transaction.atomic
def bind_scorer_version(*, actor: Actor, scorer_id: UUID, new: NewBinding) -> Binding:
    actor.require(Scope.EVAL_WRITE)
    lock_lifecycle(actor.organization)
    version = scorer_versions(actor.organization).filter(scorer_id=scorer_id).find(new.version_id)
    mapping = mappings(actor.organization).find(new.mapping_version_id) if new.mapping_version_id else None
    previous = version.bindings.order_by("-sequence").first()
    if new.comparability_status == ComparabilityStatus.COMPARABLE:
        _ensure_approved(actor, version, new)
        _ensure_bindable(version, mapping, new)
    else:
        _ensure_lineage_agrees(mapping, new)
        mapping = None
        if previous and previous.mapping_id:
            # This withdraws what an admin approved.
            actor.require_reviewer()
    binding = Binding.objects.create(
        **actor.stamp,
        scorer_version=version,
        sequence=previous.sequence + 1 if previous else 1,
        mapping=mapping,
        rationale=(new.rationale or "").strip(),
        self_reviewed=mapping is not None and version.created_by_id == actor.user.id,
    )
    summary = f"Bound {version} to the mapping {mapping}" if mapping else f"Declared {version} not comparable"
    record_activity(actor=actor, kind="scorer.bound", summary=summary, path=version.get_absolute_url())
    return binding


def _ensure_approved(actor: Actor, version: ScorerVersion, new: NewBinding) -> None:
    if not new.approved:
        raise InvalidError("approved: a comparable binding has to be approved explicitly.", field="approved")
    actor.require_reviewer()
    if version.created_by_id == actor.user.id and actor.organization.requires_second_reviewer:
        raise ForbiddenError("This organization requires a second person to review: ask another admin to bind it.")


def _ensure_bindable(version: ScorerVersion, mapping: MappingVersion | None, new: NewBinding) -> None:
    field = "mappingVersionId"
    if mapping is None:
        raise InvalidError(f"{field}: a comparable binding names the approved mapping version.", field=field)
    _ensure_lineage_agrees(mapping, new)
    if mapping.judge_id != version.judge_id:
        raise InvalidError(
            f"{field}: {mapping} was fitted for judge {mapping.judge_id}, and {version} uses judge {version.judge_id}.",
            field=field,
        )
    if mapping.status != Status.APPROVED:
        raise ConflictError(
            f"A new binding needs the approved mapping, and the status of {mapping} is {mapping.status}."
        )
    if mapping.is_blocked:
        raise ConflictError(f"{mapping} has blocking drift. {mapping.judge_state.next_step}")


def _ensure_lineage_agrees(mapping: MappingVersion | None, new: NewBinding) -> None:
    for field, sent, column in (
        ("calibrationSetId", new.calibration_set_id, "anchor_set_id"),
        ("calibrationSetVersionId", new.calibration_set_version_id, "anchor_version_id"),
        ("calibrationRunId", new.calibration_run_id, "calibration_run_id"),
        ("scoreMappingId", new.score_mapping_id, "score_mapping_id"),
    ):
        if sent is not None and sent != getattr(mapping, column, None):
            raise InvalidError(
                f"{field}: this is not in the lineage of the mappingVersionId. Leave it out, and it is derived.",
                field=field,
            )

import uuid

import pytest

from scorers.models import Binding
from tests.scorers.conftest import STRICTER
from tests.support.calibration import (
    MAPPINGS,
    REJECTION,
    approve_mapping,
    approved_mapping,
    block,
    new_judge,
    refit,
    retire,
)
from tests.support.runs import bind, new_scorer, score

LINEAGE = ("calibrationSetId", "calibrationSetVersionId", "calibrationRunId", "scoreMappingId")
NOT_COMPARABLE = {"comparabilityStatus": "not_comparable", "approved": None}


def test_a_binding_derives_its_lineage_from_the_mapping(admin, scorer, mapping):
    binding = bind(admin, scorer, mapping)

    assert all(binding[name] == mapping[name] for name in LINEAGE)
    assert (binding["approved"], binding["selfReviewed"]) == (True, True)
    assert admin.get(f"/api/scorers/{scorer['id']}")["version"]["binding"] == binding


@pytest.mark.parametrize("name", LINEAGE)
def test_lineage_ids_must_be_the_mappings_own(admin, scorer, mapping, name):
    assert name in bind(admin, scorer, mapping, expect=400, **{name: str(uuid.uuid4())})["message"]
    bind(admin, scorer, mapping, **{name: mapping[name]})


def test_lineage_ids_alone_bind_nothing(admin, scorer, mapping):
    error = bind(admin, scorer, None, expect=400, **{name: mapping[name] for name in LINEAGE})

    assert error["details"]["field"] == "mappingVersionId"


@pytest.mark.parametrize("approved", [None, False, "true", 1])
def test_a_comparable_binding_needs_explicit_approval(admin, scorer, mapping, approved):
    assert "approved" in bind(admin, scorer, mapping, approved=approved, expect=400)["message"]


def test_only_an_admin_with_the_publish_scope_approves(admin, member, scorer, mapping):
    bind(member, scorer, mapping, expect=403)
    bind(admin.with_scopes("eval:read", "eval:write", "runs:write"), scorer, mapping, expect=403)

    assert not Binding.objects.exists()


def test_where_a_second_person_must_review_an_author_cannot_bind(admin, member, scorer, mapping):
    admin.organization.requires_second_reviewer = True
    admin.organization.save()

    bind(admin, scorer, mapping, expect=403)
    assert not bind(admin, new_scorer(member, mapping["judgeConfigId"]), mapping)["selfReviewed"]


def test_only_the_approved_mapping_can_be_bound(admin, scorer, mapping):
    draft, rejected = refit(admin, mapping, raw=STRICTER), refit(admin, mapping, raw=STRICTER)
    admin.post(f"{MAPPINGS}/{rejected['id']}/review", REJECTION)
    assert "draft" in bind(admin, scorer, draft, expect=409)["message"]
    assert "rejected" in bind(admin, scorer, rejected, expect=409)["message"]
    approve_mapping(admin, draft)
    assert "superseded" in bind(admin, scorer, mapping, expect=409)["message"]
    retire(admin, draft)
    assert "retired" in bind(admin, scorer, draft, expect=409)["message"]


def test_a_mapping_with_blocking_drift_cannot_be_bound(admin):
    mapping = approved_mapping(admin)
    block(admin, mapping)

    assert "drift" in bind(admin, new_scorer(admin, mapping["judgeConfigId"]), mapping, expect=409)["message"]


def test_another_judges_mapping_cannot_be_bound(admin, mapping):
    assert "fitted for judge" in bind(admin, new_scorer(admin, new_judge(admin)["id"]), mapping, expect=400)["message"]


def test_a_foreign_mapping_and_another_scorers_version_are_not_found(admin, outsider, scorer, mapping):
    other = new_scorer(admin, mapping["judgeConfigId"], key="other")

    bind(admin, scorer, approved_mapping(outsider), expect=404)
    bind(admin, scorer, mapping, versionId=other["version"]["id"], expect=404)


def test_a_member_may_declare_a_version_not_comparable_but_not_undo_an_approval(admin, member, scorer, mapping):
    bind(member, scorer, None, **NOT_COMPARABLE)
    assert score(member, scorer, score=3)["withheld"]["code"] == "bound_as_not_comparable"
    bind(admin, scorer, mapping)
    bind(member, scorer, None, expect=403, **NOT_COMPARABLE)
    assert score(member, scorer, score=3)["normalizedScore"] == 0.4
    bind(admin, scorer, mapping, **NOT_COMPARABLE)

    assert score(member, scorer, score=3)["normalizedScore"] is None
    history = member.get(f"/api/scorers/{scorer['id']}/calibration")["data"]
    assert [binding["mappingVersionId"] for binding in history] == [None, mapping["id"], None]

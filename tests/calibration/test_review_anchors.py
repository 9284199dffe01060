import pytest

from organizations.scopes import Scope
from organizations.services.members import set_scopes
from tests.support.calibration import (
    APPROVAL,
    REJECTION,
    SETS,
    VERSIONS,
    approve_anchors,
    approved_anchors,
    draft_anchors,
)
from tests.support.cast import person


def review(who, version, body=APPROVAL, expect=200):
    return who.post(f"{VERSIONS}/{version['id']}/review", body, expect=expect)


def next_version(who, version):
    return who.post(f"{SETS}/{version['calibrationSetId']}/versions", {})


@pytest.mark.parametrize("body", [APPROVAL, REJECTION])
def test_a_draft_is_decided_once(admin, member, body):
    draft = draft_anchors(member)

    reviewed = review(admin, draft, body)

    assert reviewed["status"] == body["decision"]
    assert [(r["reviewer"], r["selfReviewed"]) for r in reviewed["reviews"]] == [("admin@example.com", False)]
    review(admin, draft, expect=409)


def test_approving_a_new_version_supersedes_the_old_one(admin):
    first = approved_anchors(admin)

    approve_anchors(admin, next_version(admin, first))

    assert admin.get(f"{VERSIONS}/{first['id']}") == first | {"status": "superseded"}


def test_a_draft_older_than_the_approved_version_can_only_be_rejected(admin):
    older = draft_anchors(admin)
    approve_anchors(admin, next_version(admin, older))

    review(admin, older, expect=409)
    review(admin, older, REJECTION)


@pytest.mark.parametrize("rationale", ["", "Too short", "   padded    "])
def test_a_rationale_needs_ten_characters(admin, rationale):
    error = review(admin, draft_anchors(admin), APPROVAL | {"rationale": rationale}, expect=400)
    assert "rationale" in error["message"]


def test_a_rationale_of_exactly_ten_characters_over_two_lines_is_enough(admin):
    assert review(admin, draft_anchors(admin), APPROVAL | {"rationale": "Read\nthem."})["status"] == "approved"


def test_reviewing_takes_both_the_admin_role_and_the_scope(admin, member):
    draft = draft_anchors(member)
    set_scopes(member.membership, set(Scope))

    review(member.with_scopes(*Scope), draft, expect=403)
    review(admin.with_scopes(Scope.EVAL_READ, Scope.EVAL_WRITE, Scope.RUNS_WRITE), draft, expect=403)


def test_a_review_of_ones_own_work_is_marked(admin):
    assert approved_anchors(admin)["reviews"][0]["selfReviewed"]


def test_an_organization_can_require_a_second_person(admin):
    admin.organization.requires_second_reviewer = True
    admin.organization.save()
    draft = draft_anchors(admin)

    assert "second person" in review(admin, draft, expect=403)["message"]
    review(person("admin", email="second@example.com"), draft)

"""What PostgreSQL refuses when the services are bypassed."""

import pytest

from tests.support.calibration import approved_mapping, block, draft_anchors, draft_mapping, new_judge, refit
from tests.support.sql import copy_row, refused, run_sql


def review_row(table, subject, who, decision="approved", rationale="A long enough reason."):
    return (
        f"INSERT INTO {table} (id, organization_id, created_by_id, created_at, subject_id, decision, rationale, "
        "self_reviewed) VALUES (gen_random_uuid(), %s, %s, now(), %s, %s, %s, false)",
        [who.organization.id, who.user.id, subject["id"], decision, rationale],
    )


@pytest.fixture(params=["anchor", "mapping"])
def draft(request, admin):
    made = draft_anchors(admin) if request.param == "anchor" else draft_mapping(admin)
    kind = f"calibration_{request.param}"
    return made | {"set_status": f"UPDATE {kind}version SET status = %s WHERE id = %s", "reviews": f"{kind}review"}


@pytest.mark.parametrize("status", ["approved", "rejected", "superseded", "retired", "anything"])
def test_a_status_cannot_change_without_a_review(draft, status):
    assert "backed by a review" in refused(draft["set_status"], [status, draft["id"]])


def test_a_review_backs_only_its_own_decision_and_only_once(admin, draft):
    run_sql(*review_row(draft["reviews"], draft, admin, "rejected"))

    refused(draft["set_status"], ["approved", draft["id"]])
    refused(*review_row(draft["reviews"], draft, admin, "approved"))
    run_sql(draft["set_status"], ["rejected", draft["id"]])
    refused(draft["set_status"], ["draft", draft["id"]])


def test_a_review_needs_a_rationale_and_an_admin_of_the_organization(admin, member, outsider, draft):
    assert "rationale" in refused(*review_row(draft["reviews"], draft, admin, rationale=" " * 20))
    assert "only an admin" in refused(*review_row(draft["reviews"], draft, member))
    assert "tenant" in refused(*review_row(draft["reviews"], draft, outsider))


def test_a_version_cannot_be_born_approved(admin):
    version = draft_anchors(admin)
    assert "starts as a draft" in refused(*copy_row("calibration_anchorversion", version, version=2, status="approved"))


def test_a_key_cannot_have_two_approved_mappings(admin):
    second = refit(admin, approved_mapping(admin))
    run_sql(*review_row("calibration_mappingreview", second, admin))

    assert "one_approved" in refused("UPDATE calibration_mappingversion SET status = 'approved' WHERE version = 2")


def test_a_drifted_mapping_cannot_be_approved_even_with_a_review(admin):
    mapping = draft_mapping(admin)
    block(admin, mapping)
    run_sql(*review_row("calibration_mappingreview", mapping, admin))

    assert "blocking drift" in refused("UPDATE calibration_mappingversion SET status = 'approved'")


@pytest.mark.parametrize(
    "change",
    [
        "calibration_anchor SET human_score = 1",
        "calibration_anchorversion SET status = 'approved', content_hash = 'x'",
        "calibration_mappingversion SET statistics = '{}'",
        "calibration_scoremapping SET parameters = '{}'",
        "calibration_driftevent SET status = 'stable'",
    ],
)
def test_evidence_cannot_be_edited_even_with_replica_triggers_only(admin, change):
    block(admin, approved_mapping(admin))
    refused(f"SET LOCAL session_replication_role = replica; UPDATE {change}")


def test_a_temporary_table_cannot_stand_in_for_the_reviews(admin):
    version = draft_anchors(admin)
    run_sql(
        "CREATE TEMPORARY TABLE calibration_anchorreview AS SELECT %s::uuid subject_id, 'approved' decision",
        [version["id"]],
    )
    refused("UPDATE calibration_anchorversion SET status = 'approved'")


def test_an_anchor_cannot_be_added_to_a_version_afterwards(admin):
    draft_anchors(admin)
    (anchor_id,) = run_sql("SELECT min(id) FROM calibration_anchor")[0]
    assert "declared" in refused(*copy_row("calibration_anchor", {"id": anchor_id}, anchor_key="late"))


def test_rows_cannot_link_across_organizations(admin, outsider):
    mapping = draft_mapping(admin)
    run, version = {"id": mapping["calibrationRunId"]}, {"id": mapping["calibrationSetVersionId"]}

    assert "tenant" in refused(*copy_row("calibration_calibrationrun", run, judge_id=new_judge(outsider)["id"]))
    assert "tenant" in refused(*copy_row("calibration_calibrationrun", run, created_by_id=str(outsider.user.id)))

    [(empty,)] = run_sql(*copy_row("calibration_anchorversion", version, version=2, status="draft"))
    [(anchor_id,)] = run_sql("SELECT min(id) FROM calibration_anchor")
    anchor, moved = {"id": anchor_id}, {"version_id": str(empty)}
    refused(*copy_row("calibration_anchor", anchor, **moved, organization_id=str(outsider.organization.id)))
    run_sql(*copy_row("calibration_anchor", anchor, **moved))

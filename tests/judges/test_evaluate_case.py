import pytest
from django.db import connections
from evalgate_sdk.types import LLMJudgeEvaluateResult, LLMJudgeResult

from tests.support.calibration import approved_mapping
from tests.support.jobs import stub_judge
from tests.support.provider import KEY, error


def evaluate(who, judge, *, headers=None, **fields):
    body = {"configId": judge["id"], "input": "Question", "output": "Worth 50", **fields}
    return who.post("/api/llm-judge/evaluate", body, expect=None, headers=headers)["result"]


def test_a_case_is_judged_and_normalized_by_the_mapping_that_is_named(admin, stub):
    judge = stub_judge(admin, stub)
    mapping = approved_mapping(admin, judge=judge)
    plain, mapped = evaluate(admin, judge), evaluate(admin, judge, mappingKey="quality")
    assert (plain["rawScore"], plain["normalizedScore"]) == (50, None)
    assert (mapped["mappingVersionId"], mapped["humanScaleScore"]) == (mapping["id"], pytest.approx(50, abs=3))
    assert admin.get(f"/api/llm-judge/results?configId={judge['id']}")["data"] == [mapped, plain]


def test_the_answer_has_the_shape_that_the_published_client_reads(member, stub):
    judge = stub_judge(member, stub, promptTemplate="{{context}}: {{output}}")
    result = evaluate(member, judge, input={"asked": "Why?"}, context="Billing", metadata={"ticket": 7})
    assert LLMJudgeEvaluateResult.model_validate(result).score == LLMJudgeResult.model_validate(result).score == 50
    assert stub.requests[0].prompt == "Billing: Worth 50"


def test_a_failed_call_is_stored_without_a_score_or_the_key(member, stub):
    stub.answer_in_turn(error(400, f"Bad request with {KEY}"))
    result = evaluate(member, stub_judge(member, stub))
    assert (result["status"], result["score"], result["rawScore"], result["passed"]) == ("error", None, None, False)
    assert KEY not in str(member.get(f"/api/llm-judge/calls/{result['callId']}"))


def test_a_repeated_request_is_paid_for_once(member, stub):
    judge, headers = stub_judge(member, stub), {"Idempotency-Key": "one"}
    assert evaluate(member, judge, headers=headers) == evaluate(member, judge, headers=headers)
    assert len(stub.requests) == 1


def test_the_database_connection_is_given_back_during_the_call(member, stub, transactional_db):
    database, held = connections["default"], []
    stub.answer = lambda _: held.append(database.connection) or "50"
    evaluate(member, stub_judge(member, stub), headers={"Idempotency-Key": "one"})
    assert held == [None]


def test_a_scorer_version_runs_under_the_mapping_that_is_bound_to_it(admin, stub):
    judge = stub_judge(admin, stub)
    mapping = approved_mapping(admin, judge=judge)
    scorer = admin.post(
        "/api/scorers", {"key": "quality", "name": "Quality", "definition": {"judgeConfigId": judge["id"]}}
    )
    version = {"versionId": scorer["version"]["id"]}
    binding = {"comparabilityStatus": "comparable", "mappingVersionId": mapping["id"], "approved": True}
    admin.post(f"/api/scorers/{scorer['id']}/calibration", version | binding)

    case = {"resourceId": "ticket-7", "input": {"output": "Worth 80"}}
    result = admin.post(f"/api/scorers/{scorer['id']}/test", version | case)

    assert (result["caseKey"], result["rawScore"], result["mappingVersionId"]) == ("ticket-7", 80, mapping["id"])
    assert [row["id"] for row in admin.get(f"/api/scorers/{scorer['id']}/results")["data"]] == [result["id"]]


def test_listing_results_takes_the_same_queries_however_many_there_are(member, stub, django_assert_max_num_queries):
    judge = stub_judge(member, stub)
    for _ in range(6):
        evaluate(member, judge)
    with django_assert_max_num_queries(5):
        assert len(member.get("/api/llm-judge/results")["data"]) == 6

"""Requests that schemathesis makes up from our own schema get answers that the schema describes."""

import json
import re

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.contract.junk import EFFORT
from tests.routes.requests import BODIES, QUERIES
from tests.routes.test_every_route import filled

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
SEEDED = settings(
    max_examples=3 * EFFORT,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


def example_for(operation, ids):
    """A request that names real records, as the arguments of a case."""
    name = operation.definition.raw["operationId"]
    body = BODIES.get(name, {})
    return {
        "path_parameters": {slot: ids[slot] for slot in re.findall(r"\{(\w+)\}", operation.path)},
        "query": dict(re.findall(r"(\w+)=(.+)", filled(QUERIES.get(name, ""), ids))),
        "body": json.loads(filled(json.dumps(body[0] if isinstance(body, list) else body), ids)),
    }


def with_real_ids(made_up, example):
    """Or nearly every request would end at a 404."""
    if isinstance(made_up, list) and isinstance(example, list):
        return [with_real_ids(item, example[0]) for item in made_up]
    if not (isinstance(made_up, dict) and isinstance(example, dict)):
        return made_up
    return {
        name: example[name] if name.endswith("Id") and name in example else with_real_ids(value, example.get(name))
        for name, value in made_up.items()
    }


def test_the_schema_is_valid_openapi(client, db):
    schemathesis.openapi.from_dict(client.get("/api/schema").json()).validate()


def test_every_answer_is_one_that_the_schema_describes(live_server, admin, ids, subtests):
    def check(case):
        case.call_and_validate(live_server.url, headers={"Authorization": f"Bearer {admin.key}"}, checks=CHECKS)

    def fuzz(operation, example, mode):
        @SEEDED
        @given(operation.as_strategy(generation_mode=mode))
        def made_up(case):
            case.path_parameters = example["path_parameters"]
            case.body = with_real_ids(case.body, example["body"])
            check(case)

        made_up()

    schema = schemathesis.openapi.from_dict(admin.get("/api/schema"))
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 80
    # What ends a record's life comes last.
    for operation in sorted(operations, key=lambda each: each.path.endswith(("retire", "withdraw", "cancel"))):
        example = example_for(operation, ids)
        with subtests.test(operation.label):
            check(operation.Case(**(example if operation.body else {**example, "body": schemathesis.core.NOT_SET})))
            fuzz(operation, example, GenerationMode.POSITIVE)
            if operation.body:
                fuzz(operation, example, GenerationMode.NEGATIVE)

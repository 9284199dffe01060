"""What callers send to have Anchorgate run a judge over their cases."""

from collections.abc import Iterable
from typing import Annotated, Any
from uuid import UUID

from msgspec import Meta

from core.decoding import convert
from core.errors import InvalidError
from core.structs import Input, IntegerId, Key, Name, ensure_storable
from judges.prompts import CASE_FIELDS
from readers.cells import as_text
from readers.errors import ReadError
from readers.files import open_table
from readers.headers import find_role
from scorers.inputs import MAX_METRICS, MAX_RESULTS, Label, MetricSource, NewCase


class NewScoreJob(Input, kw_only=True):
    label: Label | None = None
    cases: Annotated[list[NewCase], Meta(min_length=1, max_length=MAX_RESULTS)]
    metrics: Annotated[list[MetricSource], Meta(min_length=1, max_length=MAX_METRICS)]


class SingleCase(Input, kw_only=True):
    """`context`, `behavior` and `taskType` fill placeholders of those names. `metadata` is only kept."""

    input: Any
    output: str | None = None
    expected_output: str | None = None
    context: Any = None
    behavior: str | None = None
    task_type: str | None = None
    metadata: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        for field in ("input", "context", "metadata"):
            ensure_storable(field, getattr(self, field))


class NewJudgement(SingleCase, kw_only=True):
    config_id: IntegerId
    mapping_key: Name | None = None


class NewScorerTest(SingleCase, kw_only=True):
    version_id: UUID
    resource_id: Key | IntegerId


def cases_from_file(data: bytes, *, placeholders: Iterable[str]) -> list[NewCase]:
    """A further column that the prompt names goes into the input, which is then an object."""
    try:
        table = open_table(data)
        if table.problems:
            raise ReadError(*table.problems)
    except ReadError as error:
        raise InvalidError(str(error), field="file") from None
    key, given, output, expected = (
        find_role(role, table.columns) for role in ("key", "input", "output", "expected_output")
    )
    if key is None:
        raise InvalidError("The file needs a caseKey column, which pairs each case with its baseline.", field="file")
    further = {name: name for name in placeholders if name in table.columns and name not in CASE_FIELDS}

    def cell(column: str | None, row: int) -> Any:
        return table.columns[column][row] if column else None

    def case(row: int, case_key: str) -> dict[str, Any]:
        inputs = {name: cell(column, row) for name, column in {"input": given, **further}.items()}
        return {
            "caseKey": case_key,
            "input": inputs if further else inputs["input"],
            "output": as_text(cell(output, row)) if output else None,
            "expectedOutput": as_text(cell(expected, row)) if expected else None,
        }

    return convert([case(row, case_key) for row, case_key in enumerate(table.names(key))], list[NewCase])

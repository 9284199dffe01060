"""The searches, filters, sorts and second pages that an address offers, read from its answer or its query's type."""

import html
import re
from collections.abc import Iterator
from typing import Any

from msgspec import inspect

from tests.routes.test_every_route import endpoints

# A search that finds nothing has to look at everything.
NOTHING = "none-such"
ID_FILTERS = {
    "calibrationSetId": "set_id",
    "configId": "config_id",
    "evaluationId": "evaluation_id",
    "evaluationRunId": "run_id",
    "judgeConfigId": "config_id",
    "releaseArtifactVersionId": "artifact_id",
    "subjectId": "version_id",
    "versionId": "scorer_version_id",
}
QUERY_TYPES = {
    request.split(" ")[0]: each.types.get("query") for method, request, each in endpoints() if method == "GET"
}
IS_ID = re.compile(r"\d+|[0-9a-f-]{36}")


def variants(pattern: str, response: Any, ids: dict[str, Any]) -> dict[str, str]:
    """Query strings, by a name that is the same in every organization."""
    if response.status_code != 200:
        return {}
    if pattern in QUERY_TYPES:
        return dict(_of_endpoint(pattern, response, ids))
    return {} if response.streaming else dict(_of_page(response.content.decode()))


def _of_endpoint(pattern: str, response: Any, ids: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for field in getattr(inspect.type_info(QUERY_TYPES[pattern]), "fields", ()):
        name = field.encode_name
        if name in ID_FILTERS:
            yield name, f"{name}={ids[ID_FILTERS[name]]}"
        elif name != "cursor":
            yield from ((f"{name}={value}",) * 2 for value in _values(getattr(field.type, "types", [field.type])[0]))
    if not response.streaming and (cursor := re.search(rb'"nextCursor":"([^"]+)', response.content)):
        yield "second page", f"cursor={cursor[1].decode()}"


def _values(shape: inspect.Type) -> list[Any]:
    match shape:
        case inspect.LiteralType():
            return list(shape.values)
        case inspect.EnumType():
            return [member.value for member in shape.cls]
    return [NOTHING] if isinstance(shape, inspect.StrType) else []


def _of_page(page: str) -> Iterator[tuple[str, str]]:
    for name in re.findall(r'type="search" name="([^"]+)"', page):
        yield (f"{name}={NOTHING}",) * 2
    for name, options in re.findall(r'<select name="([^"]+)" aria-label(.*?)</select>', page, re.DOTALL):
        values = re.findall(r'<option value="([^"]+)"', options)
        is_open_ended = len(values) > 12 or any(map(IS_ID.fullmatch, values))
        yield from [(name, f"{name}={values[-1]}")] if is_open_ended else ((f"{name}={value}",) * 2 for value in values)
    for name, field in re.findall(r'-sort-\d+" href="[^"]*?([\w-]*sort)=-?(\w+)', page):
        yield from ((f"{name}={sign}{field}",) * 2 for sign in ("", "-"))
    for table, query in re.findall(r'id="([\w-]*)table-next"[^>]* href="[^"?]*\?([^"]+)"', page):
        yield f"{table}second page", html.unescape(query)

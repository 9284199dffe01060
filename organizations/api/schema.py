"""The OpenAPI schema, read from the endpoints' annotations."""

from typing import Any

import msgspec
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent

from core.responses import ErrorEnvelope
from organizations.api.endpoints import Endpoint

IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "schema": {"type": "string"},
    "description": "Makes the request safe to retry: a repeat gets the first answer, with status 200.",
}
REFUSALS = {
    "400": "The input is not valid. The message names the field or row.",
    "401": "No usable API key.",
    "403": "A scope or the admin role is missing.",
    "404": "No such record in this organization.",
    "409": "The record's state does not allow this.",
    "413": "The request is too large.",
    "503": "The database or a provider is not available.",
}


class EndpointSchema(AutoSchema):
    def get_operation(self, path: str, path_regex: str, path_prefix: str, method: str, registry: Any) -> Any:
        self.registry = registry
        endpoint: Endpoint = self.view.endpoints[method]  # type: ignore[attr-defined]
        name = endpoint.function.__name__
        operation = {
            "operationId": name,
            "summary": name.replace("_", " ").capitalize(),
            "description": f"{endpoint.description}\n\nNeeds `{endpoint.scope}`.".strip(),
            "tags": [endpoint.function.__module__.rpartition(".")[2].replace("_", " ")],
            "security": [{"apiKey": []}],
            "parameters": self._parameters(endpoint, path) + ([IDEMPOTENCY_KEY] if method == "POST" else []),
            "responses": self._responses(endpoint),
        }
        if body := endpoint.types.get("body"):
            required = any(field.required for field in msgspec.structs.fields(body))
            operation["requestBody"] = {"required": required, "content": self._json(body)}
        return operation

    def _parameters(self, endpoint: Endpoint, path: str) -> list[dict[str, Any]]:
        in_path = [
            {"name": name, "in": "path", "required": True, "schema": self._schema(shape)}
            for name, shape in endpoint.types.items()
            if f"{{{name}}}" in path
        ]
        fields = msgspec.structs.fields(endpoint.types["query"]) if "query" in endpoint.types else ()
        return in_path + [self._in_query(field) for field in fields]

    def _in_query(self, field: msgspec.structs.FieldInfo) -> dict[str, Any]:
        schema = self._schema(field.type)
        # A query string cannot say null: the parameter is left out instead.
        options = [option for option in schema.get("anyOf", [schema]) if option != {"type": "null"}]
        schema = options[0] if len(options) == 1 else {"anyOf": options}
        if field.default not in (None, msgspec.NODEFAULT):
            schema["default"] = field.default
        return {"name": field.encode_name, "in": "query", "required": field.required, "schema": schema}

    def _responses(self, endpoint: Endpoint) -> dict[str, Any]:
        answer = endpoint.types["return"]
        is_file = isinstance(answer, type) and not issubclass(answer, msgspec.Struct)
        content = {"*/*": {}} if is_file else self._json(answer)
        refusal = self._json(ErrorEnvelope)
        return {
            "200": {"description": "The first answer to this Idempotency-Key.", "content": content},
            str(endpoint.status): {"description": "Done.", "content": content},
            **{status: {"description": meaning, "content": refusal} for status, meaning in REFUSALS.items()},
        }

    def _json(self, shape: Any) -> dict[str, Any]:
        return {"application/json": {"schema": self._schema(shape)}}

    def _schema(self, shape: Any) -> dict[str, Any]:
        (schema,), components = msgspec.json.schema_components([shape], ref_template="#/components/schemas/{name}")
        for name, component in components.items():
            resolved = ResolvedComponent(name=name, type=ResolvedComponent.SCHEMA, schema=component, object=name)
            self.registry.register_on_missing(resolved)
            assert self.registry[resolved].schema == component, f"two structs are named {name}"
        return schema

"""What the two wire formats have in common."""

import re
from collections.abc import Mapping
from types import ModuleType
from typing import Annotated, Any, Literal, Protocol

import msgspec

from judges.outcomes import Cause

# These would replace the prompt, change the form of the answer, or make a gateway call another endpoint.
RESERVED_SETTINGS = ("api_base", "base_url", "messages", "stream", "tools")

TokenCount = Annotated[int, msgspec.Meta(ge=0, lt=2**31)] | None


class Reply(msgspec.Struct, frozen=True, kw_only=True):
    text: str = ""
    unfinished: Cause | None = None
    served_model: str = ""
    fingerprint: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None


class Wire(Protocol):
    """One provider's format. The modules beside this one each provide it."""

    PATH: str

    def sdk(self) -> ModuleType: ...

    def client(self, base_url: str, **options: Any) -> Any: ...

    def credentials(self, key: str) -> dict[str, str]: ...

    def request(self, prompt: str, settings: Mapping[str, Any], schema: dict[str, Any] | None) -> dict[str, Any]: ...

    def reply(self, body: bytes) -> Reply: ...


def wire_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Providers name their settings in snake case, while this API's users write `maxTokens`."""
    return {re.sub(r"(?<=[a-z])[A-Z]", r"_\g<0>", name).lower(): value for name, value in settings.items()}


class ReadSettings(msgspec.Struct):
    """The settings that are read here. Any other goes to the provider as it is."""

    max_tokens: Annotated[int, msgspec.Meta(ge=1)] | None = None
    max_completion_tokens: Annotated[int, msgspec.Meta(ge=1)] | None = None
    output_config: dict[str, Any] = {}
    n: Literal[1] = 1


def settings_fault(settings: Mapping[str, Any]) -> str | None:
    sent = wire_settings(settings)
    if reserved := sorted(name for name in RESERVED_SETTINGS if sent.get(name)):
        return f"{reserved[0]} cannot be set"
    try:
        msgspec.convert(sent, ReadSettings)
    except msgspec.ValidationError as error:
        return str(error)
    return None

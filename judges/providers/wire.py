"""What the two wire formats have in common."""

import re
from collections.abc import Mapping
from types import ModuleType
from typing import Annotated, Any, Protocol

import msgspec

from judges.outcomes import Cause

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

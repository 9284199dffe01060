"""Chat completions, as served by OpenAI, vLLM, Ollama, llama.cpp and most gateways."""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Annotated, Any

import msgspec

from judges.outcomes import Cause
from judges.providers.wire import Reply, TokenCount

PATH = "/chat/completions"
UNFINISHED = {
    "length": Cause.CUT_OFF,
    "content_filter": Cause.REFUSAL,
    "abort": Cause.UNAVAILABLE,
    "error": Cause.UNAVAILABLE,
}


class Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class Choice(msgspec.Struct):
    message: Message
    finish_reason: str | None = None


class Usage(msgspec.Struct):
    prompt_tokens: TokenCount = None
    completion_tokens: TokenCount = None


class Completion(msgspec.Struct):
    choices: Annotated[list[Choice], msgspec.Meta(min_length=1)]
    model: str | None = None
    system_fingerprint: str | None = None
    usage: Usage | None = None


def sdk() -> ModuleType:
    return import_module("openai")


def client(base_url: str, **options: Any) -> Any:
    return sdk().AsyncOpenAI(base_url=base_url, **options)


def credentials(key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"}


def request(prompt: str, settings: Mapping[str, Any], schema: dict[str, Any] | None) -> dict[str, Any]:
    body = dict(settings)
    system = [{"role": "system", "content": body.pop("system")}] if "system" in body else []
    body["messages"] = [*system, {"role": "user", "content": prompt}]
    if schema:
        wanted = {"type": "json_schema", "json_schema": {"name": "judgement", "strict": True, "schema": schema}}
        body.setdefault("response_format", wanted)
    return body


def reply(body: bytes) -> Reply:
    completion = msgspec.json.decode(body, type=Completion)
    choice, usage = completion.choices[0], completion.usage or Usage()
    return Reply(
        text=choice.message.refusal or choice.message.content or "",
        unfinished=Cause.REFUSAL if choice.message.refusal else UNFINISHED.get(choice.finish_reason or ""),
        served_model=completion.model or "",
        fingerprint=completion.system_fingerprint or "",
        input_tokens=usage.prompt_tokens,
        output_tokens=usage.completion_tokens,
    )

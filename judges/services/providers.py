"""What the operator lets an organization call. No member's request reaches these."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, structs

from core.errors import NotFoundError
from core.structs import Input, Name
from judges.models import Provider
from organizations.models import Organization


class ProviderInput(Input, kw_only=True):
    name: Name
    kind: Literal["openai", "anthropic"]
    base_url: Annotated[str, Meta(max_length=2000)]
    key_env: Annotated[str, Meta(max_length=200)] = ""
    concurrency: Annotated[int, Meta(ge=1, le=100)] = 32
    timeout_seconds: Annotated[float, Meta(gt=0, le=3600)] = 60

    def __post_init__(self) -> None:
        url = urlsplit(self.base_url)
        if url.scheme not in ("http", "https") or not url.hostname or url.port == 0 or not self.base_url.isprintable():
            raise ValueError("the base URL must look like https://api.example.com/v1")
        if "@" in url.netloc or url.query or url.fragment:
            raise ValueError("the base URL is stored, so it may hold no password and no query")
        if self.key_env and not self.key_env.isidentifier():
            raise ValueError("give the name of the environment variable that holds the key, not the key")


def add_provider(*, organization: Organization, provider: ProviderInput) -> Provider:
    """Adding a name again replaces its settings."""
    settings = structs.asdict(provider)
    return Provider.objects.update_or_create(organization=organization, name=provider.name, defaults=settings)[0]


def remove_provider(*, organization: Organization, name: str) -> None:
    removed, _ = Provider.objects.of(organization).filter(name=name).delete()
    if not removed:
        raise NotFoundError(f"{organization} has no provider named '{name}'.")

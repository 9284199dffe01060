import pytest

from judges.services.providers import ProviderInput, add_provider
from tests.routes.world import furnish
from tests.support.provider import KEY, KEY_ENV, StubProvider


@pytest.fixture
def ids(admin, monkeypatch):
    """One record of every kind. The only provider is a stub, since made-up requests may reach it."""
    found = furnish(admin)
    monkeypatch.setenv(KEY_ENV, KEY)
    with StubProvider() as stub:
        stub.answer = lambda _: "3"
        provider = ProviderInput(name="unused", kind="openai", base_url=stub.base_url(), key_env=KEY_ENV)
        add_provider(organization=admin.organization, provider=provider)
        yield found

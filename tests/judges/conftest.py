import pytest

from tests.support.provider import KEY, KEY_ENV, StubProvider


@pytest.fixture
def stub(monkeypatch):
    monkeypatch.setenv(KEY_ENV, KEY)
    monkeypatch.setattr("judges.providers.caller.FIRST_BACKOFF_SECONDS", 0.0001)
    monkeypatch.setattr("judges.providers.batch.STORE_EVERY_SECONDS", 0.005)
    with StubProvider() as stub:
        yield stub

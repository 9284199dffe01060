import pytest

from tests.support.webhooks import receiver  # noqa: F401


@pytest.fixture
def mail_server(settings, mailoutbox):
    settings.MAIL_IS_SET_UP = True
    return mailoutbox

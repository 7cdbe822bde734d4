import pytest

from pomona_mail.testing import MailBuilder


@pytest.fixture
def plugins():
    return ["mail"]


@pytest.fixture
def mail(mac):
    return MailBuilder(mac.home)


@pytest.fixture
def titles(client):
    """The titles that a mail tool lists, in order."""

    def call(tool="list_messages", /, *, by=client, **arguments):
        return [item.get("title") for item in by.call(f"apple_mail_{tool}", **arguments)["items"]]

    return call


@pytest.fixture
def writer(mac):
    client = mac.client(APPLE_MAIL_ALLOW_WRITES="1")
    client.answer = True
    return client


@pytest.fixture
def app(mac):
    return mac.app("mail")

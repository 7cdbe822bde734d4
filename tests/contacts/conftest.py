import pytest

from pomona.core.call import Call
from pomona.core.call_context import CallContext
from pomona_contacts.testing import ContactsBuilder


@pytest.fixture
def plugins():
    return ["contacts"]


@pytest.fixture
def contacts(mac):
    mac.environ["POMONA_REGION"] = "US"
    return ContactsBuilder(mac.home)


@pytest.fixture
def work(mac, contacts):
    return ContactsBuilder(mac.home, "Work")


@pytest.fixture
def names(client):
    """Call a Contacts tool, and give the names of its items."""
    return lambda tool="list_contacts", **arguments: [
        item["name"] for item in client.call(f"apple_contacts_{tool}", **arguments)["items"]
    ]


@pytest.fixture
def resolve(client):
    return lambda handle: client.call("apple_contacts_resolve_handles", handles=[handle])["items"][0]


@pytest.fixture
def other_plugin(mac):
    """The context that another plugin's tool gets, for one call."""

    def context(**environ):
        session = mac.client(**environ).session
        return CallContext(Call(mac.host, session.policy, session.tools, None), "mail")

    return context

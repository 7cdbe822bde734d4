"""Where an exclusion cannot be checked, what it may mean is hidden."""

import json

import pytest

from tests.host.fakes import gaps, refs
from tests.resilience.apps import APPS, Item, Safari

NAMES = {
    "contacts": "Library/Accounts/Accounts4.sqlite",
    "mail": "Library/Accounts/Accounts4.sqlite",
    "safari": "Library/Containers/com.apple.Safari/Data/Library/Safari/SafariTabs.db",
}


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        *((name, "EXCLUDE_ACCOUNTS", "Clinic") for name in NAMES),
        ("contacts", "EXCLUDE_GROUPS", "Clinic/Projects"),
        ("mail", "EXCLUDE_MAILBOXES", "Clinic/Projects"),
    ],
)
def test_an_account_whose_name_cannot_be_read_stays_excluded(mac, client, name, setting, value):
    mac.plugins = [name]
    [ref] = APPS[name](mac.home).add(Item("Walrus tusk", account="Clinic"))
    narrow = mac.client(**{f"APPLE_{name.upper()}_{setting}": value})
    with mac.denied(mac.home / NAMES[name]):
        client.index()
        assert refs(client.call("apple_search", query="walrus")) == [ref]
        found = narrow.call("apple_search", query="walrus")
        assert refs(found) == []
        assert "name cannot be read" in gaps(found)
        assert "tusk" not in json.dumps(narrow.session.call("apple_get", {"refs": [ref]}).payload)


@pytest.mark.parametrize("name", ["contacts", "reminders"])
def test_an_app_that_does_not_tell_whom_an_item_involves_is_not_asked(mac, client, name):
    mac.plugins, app, tool = [name], APPS[name](mac.home), f"apple_{name}_list_{name}"
    app.add(Item("Walrus tusk", person="ex@post.example"))
    mac.app(name).open()
    with mac.denied(app.folders[0]):
        assert len(client.call(tool)["items"]) == 1
        found = mac.client(POMONA_EXCLUDE_PEOPLE="ex@post.example").call(tool)
    assert found["items"] == []
    assert "exclude_people" in gaps(found)


@pytest.mark.parametrize("config", ['exclude_accounts = ["Clinic"]', 'accounts = ["Personal"]'])
@pytest.mark.parametrize("denied", ["Library", "Library/Containers/com.apple.Safari/Data/Library/Safari/Profiles"])
def test_the_tabs_of_an_excluded_profile_stay_hidden_whatever_the_client_sets(mac, config, denied):
    mac.plugins, secret = ["safari"], Item("Walrus tusk", account="Clinic")
    Safari(mac.home).add(secret, Item("Weather"))
    mac.app("safari").open()
    mac.app("safari").remember(windows=[{"tabs": [{"url": Safari.url(secret), "name": secret.title}]}])
    client = mac.client(APPLE_SAFARI_ACCOUNTS=",", APPLE_SAFARI_EXCLUDE_ACCOUNTS=",")
    with mac.denied(mac.home / denied):
        assert client.call("apple_safari_list_tabs")["total"] == 1
        mac.configure(f"[safari]\n{config}")
        assert client.call("apple_safari_list_tabs")["total"] == 0

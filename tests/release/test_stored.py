"""What a user stored with a release opens whole, a day after they last used it."""

import pytest
import time_machine

from tests.release import snapshot, stored
from tests.release.calls import Caller
from tests.release.releases import every_release, read

DAY = 86_400

pytestmark = every_release


@pytest.fixture
def expected(release):
    return read(release, "stored")


@pytest.fixture
def upgraded(release, expected, tmp_path):
    snapshot.restore(release / stored.ARCHIVE, tmp_path)
    with time_machine.travel(expected["time"] + DAY), stored.embedding_mac(tmp_path) as (mac, embedded):
        yield mac, embedded


@pytest.fixture
def call(upgraded):
    return Caller(upgraded[0])


def test_the_config_file_still_binds(upgraded, call):
    notes = call.items("notes_list_notes")
    assert notes[0]["date"].endswith("+09:00")
    assert any(item["completed"] for item in call.items("reminders_list_reminders"))
    assert "apple_messages_send_message" not in call.client.tools
    hidden = {"Kyoto in spring", "Sofía Álvarez"}

    def titles():
        return {item["title"] for item in call.items("notes_list_notes") + call.items("messages_list_chats")}

    assert not hidden & titles()
    upgraded[0].configure("")
    assert hidden <= titles()


def test_the_index_opens_with_its_items_and_its_embeddings(upgraded, call, expected):
    def counts(surfaces, key):
        return {app: surfaces[app][key] for app in expected["index"]}

    assert counts(call("index_health")["surfaces"], "items") == counts(expected["index"], "items")
    call.client.index()
    health = call("index_health")
    assert health["complete"]
    assert counts(health["surfaces"], "embedded") == counts(health["surfaces"], "chunks")
    assert upgraded[1] == []
    for query, refs in expected["found"].items():
        assert set(refs) <= {hit["ref"] for hit in call.items("search", query=query)}, query


def test_indexed_mail_and_messages_gain_their_categories(upgraded, call):
    call.client.index()
    for app in ("mail", "messages"):
        found = call.items("search", query="Harborline", surfaces=[app], category="humans")
        assert found
        assert {hit["category"] for hit in found} <= {"person", "stranger", "list"}
    narrow = upgraded[0].client(POMONA_EXCLUDE_CATEGORIES="humans")
    left = narrow.call("apple_search", query="Harborline", surfaces=["mail", "messages"])["items"]
    assert {hit["category"] for hit in left} <= {"newsletter", "transaction", "notification", "code"}


def test_the_votes_stand_and_outlast_another(call, expected):
    call.client.index()
    for _ in range(2):
        shown = {item["id"]: item["vote"] for item in call.items("feed")}
        for voted, vote in expected["votes"].items():
            assert shown[voted] == 1 if vote == 1 else shown.get(voted, -1) == -1
        call("vote", id=next(each for each, vote in shown.items() if not vote), vote=1)


def test_every_write_in_the_journal_is_listed_and_can_be_undone(upgraded, call, expected):
    listed = [{key: write[key] for key in ("id", "tool", "date")} for write in call.items("undo")]
    assert listed == expected["history"]
    upgraded[0].configure("")
    assert set(expected["added_by_writes"]) <= stored.contents(call)
    for write in listed:
        assert call("undo", id=write["id"], confirm=True)["status"] == "undone", write["tool"]
    contents = stored.contents(call)
    assert set(expected["removed_by_writes"]) <= contents
    assert not set(expected["added_by_writes"]) & contents

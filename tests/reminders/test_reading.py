import json
from datetime import UTC, date, datetime

import pytest

from pomona_reminders.testing import RemindersBuilder


def get(client, ref):
    return client.call("apple_reminders_get_reminder", ref=ref)


def test_filters(mac, client, store, titles):
    with store:
        store.add_reminder("Flagged", flagged=True, list="Home/Garden")
        store.add_reminder("High", ZPRIORITY=3, due=date(2030, 1, 1))
        store.add_reminder("Tagged", tags=["Café"], ZPRIORITY=7)
        store.add_reminder("Done", completed=True)
    assert titles(client, flagged=True) == titles(client, list="home") == titles(client, list="garden") == ["Flagged"]
    assert titles(client, priority="High") == titles(client, has_due_date=True) == ["High"]
    assert titles(client, tag="#cafe") == titles(client, priority="low") == ["Tagged"]
    assert "Done" not in titles(client)
    assert "Done" in titles(mac.client(APPLE_REMINDERS_INCLUDE_COMPLETED="1"))
    assert "Home/Garden" in client.error("apple_reminders_list_reminders", list="Gardn")["hint"]


def test_deleted_things_are_gone(client, store, titles):
    kept = store.add_reminder("Kept", tags=["old"], link="https://old.example")
    deleted = store.add_reminder("Deleted")
    store.delete(deleted)
    store.add_reminder("In a deleted list", list="Gone")
    store.add_list("Gone", ZMARKEDFORDELETION=1)
    store.sql("UPDATE ZREMCDOBJECT SET ZMARKEDFORDELETION = 1 WHERE COALESCE(ZREMINDER2, ZREMINDER3)")
    assert titles(client) == ["Kept"]
    assert not get(client, kept).keys() & {"tags", "links"}
    client.error("apple_reminders_get_reminder", ref=deleted)


def test_subtasks_follow_their_parent_and_pull_it_forward(client, store, titles):
    trip = store.add_reminder("Trip")
    store.add_reminder("Other", due=date(2030, 1, 2))
    store.add_reminder("Pack", parent=trip, due=date(2030, 1, 3))
    visa = store.add_reminder("Visa", parent=trip, due=date(2030, 1, 1))
    assert titles(client) == ["Trip", "Visa", "Pack", "Other"]
    assert titles(client, before="2030-01-01") == ["Visa"]
    assert [each["title"] for each in get(client, trip)["subtasks"]] == ["Visa", "Pack"]
    assert get(client, visa)["parent"] == trip


def test_lists_groups_and_smart_lists(client, store):
    store.add_reminder("Mow", list="Home/Garden")
    store.add_reminder("Rake", list="Home/Garden", completed=True)
    store.add_list("Urgent", smart=True)
    store.add_list("SiriFoundInApps")
    home, garden, urgent = client.call("apple_reminders_list_lists")["items"]
    assert (home["kind"], home["writable"], urgent["kind"], urgent["writable"]) == ("group", False, "smart", False)
    assert [garden[key] for key in ("list", "depth", "reminders", "open")] == ["Home/Garden", 1, 2, 1]
    assert "smart list" in client.error("apple_reminders_list_reminders", list="Urgent")["error"]


def test_a_renamed_account_keeps_its_id_and_its_reminders(client, store, titles):
    store.add_reminder("Milk")
    (before,) = client.call("apple_reminders_list_accounts")["items"]
    store.sql("UPDATE ZREMCDOBJECT SET ZNAME = 'Privat' WHERE ZNAME = 'iCloud'")
    assert client.call("apple_reminders_list_accounts")["items"] == [before | {"name": "Privat"}]
    assert titles(client, account="Privat") == ["Milk"]


@pytest.mark.parametrize(
    ("rule", "columns", "words"),
    [
        (("daily",), {}, "every day"),
        (("weekly", 2, ["MO", "SU"]), {"ZOCCURRENCECOUNT": 5}, "every 2 weeks on Monday and Sunday, 5 times"),
        (("monthly", 1, ["-1FR"]), {}, "every month on the last Friday"),
        (("yearly",), {"ZMONTHSOFTHEYEAR": b"[3]"}, "every year in March"),
        (("daily",), {"ZFREQUENCY": 17}, "by an unknown rule"),
        (("weekly",), {"ZDAYSOFTHEWEEK": b"\xff{"}, "by an unknown rule"),
    ],
)
def test_recurrence_in_words(client, store, rule, columns, words):
    ref = store.add_reminder("Again")
    store.repeat(ref, *rule, **columns)
    assert get(client, ref)["repeats"] == words


def test_alarms_links_and_attachments(mac, client, store):
    early = json.dumps({"dueDateDeltaAlerts": [{"dueDateDeltaUnit": 3, "dueDateDeltaCount": -1}]})
    ref = store.add_reminder("Parcel", link="https://post.example/1", ZDUEDATEDELTAALERTSDATA=early)
    store.add_alarm(ref, datetime(2030, 1, 1, 9, tzinfo=UTC))
    store.add_alarm(ref, -7200)
    store.attach_image(ref, "label.png", b"image")
    store.attach_image(ref, "old.png", None)
    read = get(client, ref)
    assert read["alarms"] == ["2030-01-01T09:00:00+00:00", "2 hours before", "1 week before"]
    assert read["links"] == ["https://post.example/1"]
    assert {each["name"]: each["downloaded"] for each in read["attachments"]} == {"label.png": True, "old.png": False}


def test_odd_rows_cost_nothing_else(client, store, titles):
    store.add_reminder(None, ZDUEDATE=1e300, ZPRIORITY="high", ZCREATIONDATE="x", ZDUEDATEDELTAALERTSDATA=b"[")
    first, second = store.add_reminder("A"), store.add_reminder("B")
    store.update(first, ZPARENTREMINDER=store.pk(second))
    store.update(second, ZPARENTREMINDER=store.pk(first))
    assert sorted(titles(client)) == ["", "A", "B"]
    assert client.index()["state"] == "done"


def test_a_cut_list_and_long_notes_say_so(client, store):
    with store:
        refs = [store.add_reminder(f"Item {number}", "word " * 9000) for number in range(30)]
    first = client.call("apple_reminders_list_reminders")
    rest = client.call("apple_reminders_list_reminders", cursor=first["next_cursor"])
    assert (first["truncated"], first["total"]) == (True, 30)
    assert sorted(item["ref"] for item in first["items"] + rest["items"]) == sorted(refs)
    assert get(client, refs[0])["truncated"]


def test_search_gives_substrings_first_and_then_related_reminders(client, store, titles):
    store.add_reminder("Post the letter", "then book a DENTIST")
    store.add_reminder("Book the dentist")
    store.add_reminder("Book flights")
    store.add_reminder("给妈妈打电话")
    client.index()
    found = client.call("apple_reminders_search_reminders", query="book dentist", limit=10)["items"]
    assert [(item["title"], item.get("match")) for item in found] == [
        ("Book the dentist", None),
        ("Post the letter", None),
        ("Book flights", "related"),
    ]
    first = client.call("apple_reminders_search_reminders", query="book dentist", limit=2)
    assert titles(client, query="book dentist", cursor=first["next_cursor"]) == ["Book flights"]
    assert titles(client, query="entis", scope="title") == ["Book the dentist"]
    assert titles(client, query="妈妈") == ["给妈妈打电话"]


def test_a_search_says_when_it_hides_completed_reminders(client, store, titles):
    store.add_reminder("Renew passport", completed=True)
    result = client.call("apple_reminders_search_reminders", query="passport")
    assert (result["items"], result["completed_matches"]) == ([], 1)
    assert titles(client, query="passport", include_completed=True) == ["Renew passport"]


def test_completing_reaches_the_index_and_flagging_does_not_disturb_it(mac, client, store):
    ref = store.add_reminder("Renew passport")
    source = mac.host.plugins["reminders"].surface.source
    entries = source.entries()
    store.update(ref, ZFLAGGED=1)
    assert source.entries() == entries
    client.index()
    store.update(ref, ZCOMPLETED=1)
    client.index()
    assert client.call("apple_search", query="passport")["items"][0]["completed"] is True


@pytest.mark.parametrize("bound", [{"LISTS": "Shared"}, {"ACCOUNTS": "iCloud"}, {"EXCLUDE_LISTS": "Secret"}])
def test_scope_bounds_lists_counts_searches_and_refs(mac, store, titles, bound):
    store.add_reminder("Open plan", list="Shared")
    work = RemindersBuilder(mac.home, "Work")
    secret = work.add_reminder("Secret plan", list="Secret")
    work.add_reminder("Old plan", list="Secret", completed=True)
    client = mac.client(**{f"APPLE_REMINDERS_{name}": value for name, value in bound.items()})
    assert titles(client) == titles(client, query="plan") == ["Open plan"]
    assert "completed_matches" not in client.call("apple_reminders_search_reminders", query="plan")
    assert [each["list"] for each in client.call("apple_reminders_list_lists")["items"]] == ["Shared"]
    assert [each["name"] for each in client.call("apple_reminders_list_accounts")["items"]] == ["iCloud"]
    assert "Nothing has the ref" in client.error("apple_reminders_get_reminder", ref=secret)["error"]


def test_an_assignee_is_shown_and_can_be_excluded(mac, client, store, titles):
    parent = store.add_reminder("Party")
    cake = store.add_reminder("Cake", parent=parent)
    store.assign(cake, "Sam Lee", "mailto:Sam@post.example")
    assert get(client, cake)["assigned_to"] == "Sam Lee"
    mac.configure('exclude_people = ["sam@post.example"]')
    assert titles(mac.client()) == ["Party"]
    assert "subtasks" not in get(mac.client(), parent)

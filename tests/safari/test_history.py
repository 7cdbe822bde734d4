import random
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from pomona.api import Store
from pomona.testing import check_plugin
from pomona_safari.store import history as history_module
from pomona_safari.store.history import REQUIRED, History
from pomona_safari.store.profiles import CONTAINER, LIBRARY
from pomona_safari.testing import HistoryBuilder

SEARCH, GET = "apple_safari_search_history", "apple_safari_get_page"


def march(day):
    return datetime(2026, 3, day, 12, tzinfo=UTC)


def test_the_demo_keeps_the_contract(mac):
    mac.build_demo()
    check_plugin(mac, "safari")


def test_a_page_is_one_hit_with_its_newest_title_that_is_not_empty(history, client):
    for day, title in ((1, "Old"), (2, "New"), (3, ""), (4, None)):
        ref = history.visit("https://a.example/", title, march(day))
    [page] = client.call(SEARCH)["items"]
    assert (page["ref"], page["title"], page["visit_count"]) == (ref, "New", 4)
    details = client.call(GET, ref="https://a.example/")
    assert (details["first_visit"], details["last_visit"]) == (march(1).isoformat(), march(4).isoformat())


def test_dates_go_by_visits_here_and_in_the_index(history, client):
    history.visit("https://again.example/", "Seen again", march(2), march(20))
    history.visit("https://around.example/", "Seen around", march(1), march(10))
    history.visit("https://once.example/", "Seen once", march(3))
    client.index()
    for tool in (SEARCH, "apple_search"):
        items = client.call(tool, after="2026-03-02", before="2026-03-03")["items"]
        assert [(each["title"], each["date"][:10]) for each in items] == [
            ("Seen once", "2026-03-03"),
            ("Seen again", "2026-03-02"),
        ]
        assert [each["title"] for each in client.call(tool, after="2026-03-11")["items"]] == ["Seen again"]


def test_a_default_range_applies_only_if_set_and_is_echoed(mac, history, titles):
    history.visit("https://a.example/", "Long ago", datetime.now(UTC) - timedelta(days=90))
    assert titles() == ["Long ago"]
    result = mac.client(APPLE_SAFARI_DEFAULT_RANGE_DAYS="30").call(SEARCH)
    assert result["items"] == []
    assert "after" in result["range"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"query": "ÉTÉ cafe"}, ["Café d'été"]),
        ({"query": "京都"}, ["Wiki"]),
        ({"query": "https://www.wiki.example/%E4%BA%AC%E9%83%BD"}, ["Wiki"]),
        ({"query": "100%"}, ["100% rye"]),
        ({"query": "a_b"}, ["100% rye"]),
        ({"query": "rye", "scope": "url"}, []),
        ({"query": "' OR 1=1 --"}, []),
    ],
)
def test_words_match_as_people_type_them(history, titles, arguments, expected):
    with history:
        history.visit("https://x.example/axb", "Café d'été")
        history.visit("https://wiki.example/%E4%BA%AC%E9%83%BD", "Wiki")
        history.visit("https://x.example/a_b", "100% rye")
    assert titles(**arguments) == expected


def test_untitled_redirects_and_synthesized_visits_are_no_pages(history, titles):
    history.visit("https://www.cnn.example/", "", march(1), redirected_from="http://cnn.example/")
    history.visit("https://next.example/", "Next", march(2), redirected_from="https://read.example/")
    history.sql("UPDATE history_visits SET title = 'Read', visit_time = visit_time - 1 WHERE id = 3")
    history.visit("https://made.example/", "Made by Safari")
    history.sql("UPDATE history_visits SET synthesized = 1 WHERE title = 'Made by Safari'")
    assert titles() == ["Next", "Read", "https://www.cnn.example/"]


def test_a_row_that_makes_no_sense_costs_only_itself(history, client, titles):
    for name in "abc":
        history.visit(f"https://{name}.example/", name)
    history.visit("http://[broken", "d", march(1))
    history.sql("UPDATE history_visits SET visit_time = 'soon' WHERE title = 'a'")
    history.sql("UPDATE history_visits SET visit_time = -63114076800 WHERE title = 'b'")
    assert titles() == ["c", "d", "b"]
    assert client.index()["state"] == "done"


def test_every_profile_is_read_and_a_shared_page_is_one_hit(history, work, client, titles):
    history.visit("https://both.example/", "Both", march(1))
    work.visit("https://job.example/", "Job", march(2))
    work.visit("https://both.example/", "Both", march(3))
    items = client.call(SEARCH)["items"]
    assert [(each["title"], each["profile"], each["visit_count"]) for each in items] == [
        ("Both", "Work, Personal", 2),
        ("Job", "Work", 1),
    ]
    assert titles(profile="personal") == ["Both"]
    assert "Work" in client.error(SEARCH, profile="School")["hint"]
    client.index()
    assert len(client.call("apple_search", query="both")["items"]) == 1


def test_a_profile_out_of_scope_leaves_no_trace(mac, history, work, client):
    shared = history.visit("https://both.example/", "Both", march(1))
    work.visit("https://both.example/", "Both: salary review", march(3))
    hidden = work.visit("https://job.example/", "Job")
    client.index()
    limited = mac.client(APPLE_SAFARI_EXCLUDE_ACCOUNTS="Work")
    seen = [limited.call(SEARCH), limited.call(GET, ref=shared), limited.call("apple_search", query="both")]
    assert not any(word in str(seen) for word in ("Work", "salary", "03-03", "Job"))
    for ref in (hidden, "https://job.example/"):
        assert "Nothing has the ref" in limited.error(GET, ref=ref)["error"]


def test_cleared_history_leaves_the_tools_and_the_index(history, client, titles):
    ref = history.visit("https://gone.example/", "Gone")
    history.visit("https://kept.example/", "Kept")
    client.index()
    history.forget("https://gone.example/")
    assert titles() == ["Kept"]
    assert not client.call("apple_search", query="gone")["items"]
    client.error(GET, ref=ref)


def test_a_ref_follows_its_page_into_a_store_with_other_row_numbers(mac, history, client):
    ref = history.visit("https://a.example/", "A")
    client.call(GET, ref=ref)
    shutil.rmtree(history.path.parent)
    with HistoryBuilder(mac.home) as rebuilt:
        rebuilt.visit("https://b.example/", "B")
        rebuilt.visit("https://a.example/", "A")
    assert client.call(GET, ref=ref)["title"] == "A"


def test_reading_only_the_changes_agrees_with_reading_everything(history, monkeypatch):
    monkeypatch.setattr(history_module, "UNSETTLED_VISITS", 3)
    store = Store(history.path, "history", required=REQUIRED)
    kept, chance = History("p", store), random.Random(0)
    for step in range(120):
        url, row = f"https://{chance.randrange(15)}.example/", chance.randrange(step + 1)
        if (action := chance.randrange(7)) == 0:
            history.forget(url)
        elif action == 1:
            history.sql("UPDATE history_visits SET title = ? WHERE id = ?", "t" * step, row)
        elif action == 2:
            history.sql("DELETE FROM history_visits WHERE id = ?", row)
        else:
            history.visit(url, chance.choice(["", "x"]), march(1) + timedelta(seconds=chance.random() * 1e6))
        assert kept.pages().ordered == History("p", store).pages().ordered
    store.close()


def test_a_new_visit_does_not_decode_old_pages_again(history, titles, monkeypatch):
    with history:
        for number in range(1000):
            history.visit(f"https://{number}.example/", "Old", march(1))
    titles()
    decoded = []
    monkeypatch.setattr(history_module, "redact_url", lambda url: decoded.append(url) or url)
    history.visit("https://new.example/", "New")
    assert titles(limit=1) == ["New"]
    assert len(decoded) == history_module.UNSETTLED_VISITS + 1


def test_history_is_found_in_the_container_too(mac, history, titles):
    history.visit("https://a.example/", "A")
    (mac.home / CONTAINER).mkdir(parents=True)
    history.path.rename(mac.home / CONTAINER / history.path.name)
    assert titles() == ["A"]


def test_a_denial_names_the_grant_and_who_needs_it(mac, history, bookmarks, client):
    history.visit("https://a.example/", "A")
    client.call(SEARCH)
    with mac.denied(mac.home / "Library"):
        for tool in ("search_history", "list_bookmarks", "list_reading_list"):
            result = client.call(f"apple_safari_{tool}")
            assert result["items"] == []
            assert "Give Full Disk Access to" in result["degraded"][0]["hint"]
        assert client.call("apple_safari_diagnostics")["state"] == "denied"


@pytest.mark.parametrize("lost", [CONTAINER, LIBRARY])
def test_an_unreadable_profile_costs_only_itself_and_says_so(mac, history, work, client, lost):
    history.visit("https://a.example/", "A")
    work.visit("https://b.example/", "B")
    with mac.denied(mac.home / lost):
        result = client.call(SEARCH)
        assert len(result["items"]) == 1
        assert "denied" in result["degraded"][0]["reason"]
        assert not client.call("apple_safari_diagnostics")["ok"]


def test_missing_history_is_not_an_empty_one(client):
    assert "Could not find" in client.call(SEARCH)["degraded"][0]["reason"]


def test_an_address_is_found_as_people_type_it(history, client, titles):
    ref = history.visit("https://www.news.example/", "News")
    assert titles(query="www.news.example", account="Personal") == ["News"]
    assert client.call("apple_safari_get_page", ref="https://www.news.example")["ref"] == ref


@pytest.mark.parametrize("query", ["cafe", "KYOTO", "kyoto guide", "京都", "inbox", "redacted", "a%b", "nowhere"])
def test_a_search_before_the_history_is_in_memory_finds_just_what_a_later_one_does(history, work, client, query):
    history.visit("https://a.example/menu", "Café de Flore", march(1))
    history.visit("https://a.example/caf%C3%A9", "Closed", march(2))
    history.visit("https://b.example/%E4%BA%AC%E9%83%BD", "Kyoto guide", march(3))
    work.visit("https://b.example/%E4%BA%AC%E9%83%BD", None, march(4))
    history.visit("https://c.example/old", "Kyoto once", march(5))
    history.visit("https://c.example/old", "Osaka now", march(6))
    history.visit("https://mail.example/?token=one", "Inbox", march(7))
    history.visit("https://mail.example/?token=two", None, march(8))
    first = client.call(SEARCH, query=query)
    client.call(SEARCH)
    assert first == client.call(SEARCH, query=query)
    assert bool(first["items"]) == (query not in ("a%b", "nowhere"))

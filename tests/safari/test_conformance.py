"""Files that Safari wrote read as their SOURCES.md says."""

import shutil

import pytest

from pomona.testing import check_plugin, terms_not_in
from pomona_safari.store.profiles import LIBRARY
from pomona_safari.testing import HistoryBuilder
from pomona_safari.testing.standin import Safari


@pytest.fixture
def install(mac, samples):
    def copy(sample, name):
        (mac.home / LIBRARY).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(samples / "safari" / sample, mac.home / LIBRARY / name)

    return copy


def test_history_of_2017(mac, install, client):
    install("History-2017.db", "History.db")
    pages = client.call("apple_safari_search_history", limit=100)["items"]
    assert (pages[0]["url"], pages[0]["title"]) == ("https://www.google.com/?gws_rd=ssl", "Google")
    assert pages[0]["date"].startswith("2017-11-09T21:26:46")
    assert sum(page["title"] != page.get("url") for page in pages) == 19 - 6
    assert "http://cnn.com/" not in [page.get("url") for page in pages]
    check_plugin(mac, "safari")


def test_history_of_2020(mac, install):
    install("History-2020.db", "History.db")
    pages = mac.client(TZ="Asia/Kolkata").call("apple_safari_search_history")["items"]
    by_url = {page["url"]: page for page in pages}
    google = "https://www.google.co.in/?client=safari&channel=mac_bm"
    assert by_url.keys() == {"https://www.apple.com/in/", google, "https://pesos.github.io/"}
    assert by_url["https://www.apple.com/in/"]["date"] == "2020-09-29T23:34:28+05:30"
    assert by_url[google]["visit_count"] == 2


def test_the_schema_of_macos_26(mac, samples, titles):
    schema = (samples / "safari/history-macos26.schema.sql").read_text()
    HistoryBuilder(mac.home, schema=schema).visit("https://a.example/", "A", redirected_from="http://a.example/")
    assert titles() == ["A"]


def test_bookmarks(install, client, titles):
    install("Bookmarks.plist", "Bookmarks.plist")
    assert titles("list_bookmarks", folder="Favorites") == ["Safari Bookmarks CLI", "Python", "Safari"]
    saved = client.call("apple_safari_list_reading_list", unread_only=True)["items"]
    assert [(each["title"], each["date"]) for each in saved] == [
        ("Linux From Scratch", "2022-03-02T02:30:51+00:00"),
        ("Creating Generative SVG Grids", "2022-02-09T21:09:26+00:00"),
    ]
    assert all(each["snippet"] for each in saved)


def test_the_stand_in_knows_only_the_dictionarys_terms(samples):
    assert not terms_not_in(Safari, samples / "safari/Safari-2018.sdef")

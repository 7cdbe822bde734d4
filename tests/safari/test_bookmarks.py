from datetime import UTC, datetime

GET = "apple_safari_get_page"


def test_bookmarks_are_found_by_title_url_and_folder(bookmarks, titles):
    bookmarks.bookmark("https://bus.example/", "Bus map", "Favorites/Travel/Kyoto")
    bookmarks.bookmark("https://rye.example/", "Flour")
    bookmarks.read_later("https://essay.example/", "Kyoto essay")
    assert titles("list_bookmarks") == ["Bus map", "Flour"]
    assert titles("list_bookmarks", query="kyoto") == titles("list_bookmarks", folder="Travel") == ["Bus map"]
    assert titles("list_bookmarks", query="rye.example", folder="Favourites") == ["Flour"]


def test_unread_means_never_viewed(bookmarks, titles):
    old, new = (datetime(2026, month, 1, tzinfo=UTC) for month in (1, 2))
    bookmarks.read_later("https://a.example/", "Unread", "about quinces", added=old)
    bookmarks.read_later("https://b.example/", "Read", added=new, viewed=new)
    assert titles("list_reading_list") == ["Read", "Unread"]
    for arguments in ({"unread_only": True}, {"query": "quinces"}, {"before": "2026-01"}):
        assert titles("list_reading_list", **arguments) == ["Unread"]


def test_a_bookmark_is_read_and_indexed_without_any_history(bookmarks, client):
    ref = bookmarks.read_later("https://a.example/", "Essay", "about quinces")
    client.index()
    assert client.call("apple_search", query="quinces")["items"][0]["ref"] == ref
    assert client.call(GET, ref=ref)["saved_in"] == ["Reading List"]


def test_a_bookmarklet_is_not_offered_as_a_link(bookmarks, client):
    bookmarks.bookmark("javascript:" + "void(0);" * 1000, "Clipper")
    client.index()
    for result in (client.call("apple_safari_list_bookmarks"), client.call("apple_search", query="clipper")):
        assert "url" not in result["items"][0]
        assert len(str(result)) < 1000


def test_odd_nodes_cost_only_themselves(bookmarks, titles):
    bookmarks.root["Children"] += [
        "text",
        {"WebBookmarkType": "WebBookmarkTypeList", "Title": "No children"},
        {"WebBookmarkType": "WebBookmarkTypeLeaf", "URLString": 7},
        {"WebBookmarkType": "WebBookmarkTypeLeaf", "URLString": "https://bare.example/", "ReadingListNonSync": {}},
    ]
    bookmarks.save()
    assert (titles("list_bookmarks"), titles("list_reading_list")) == (["https://bare.example/"], [])


def test_a_damaged_file_is_reported_and_history_goes_on(history, bookmarks, client, titles):
    history.visit("https://a.example/", "A")
    bookmarks.path.write_bytes(bookmarks.path.read_bytes()[:60])
    assert "Could not understand" in client.call("apple_safari_list_bookmarks")["degraded"][0]["reason"]
    assert titles() == ["A"]


def test_an_excluded_folder_hides_what_is_inside_it(mac, history, bookmarks, client):
    hidden = bookmarks.bookmark("https://clinic.example/", "Clinic", "Private/Health")
    visited = history.visit("https://clinic.example/", "Welcome")
    limited = mac.client(APPLE_SAFARI_EXCLUDE_FOLDERS="Private")
    assert limited.call("apple_safari_list_bookmarks")["total"] == 0
    limited.error(GET, ref=hidden)
    assert "saved_in" not in limited.call(GET, ref=visited)
    assert client.call(GET, ref=visited)["saved_in"] == ["Private/Health"]


def test_the_reading_list_named_as_a_folder_is_not_empty(bookmarks, titles):
    bookmarks.read_later("https://a.example/", "Later")
    assert titles("list_bookmarks", folder="Reading List") == ["Later"]
    assert titles("list_bookmarks") == titles("list_bookmarks", folder="Bookmarks") == []

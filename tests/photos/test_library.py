import plistlib
from datetime import UTC, datetime, timedelta, timezone

import pytest

from pomona.testing import check_plugin
from pomona_photos.store.files import PREFERENCES
from pomona_photos.testing import PhotosBuilder, encode_picture

KYOTO = ["Fushimi Inari", "Kyoto", "Japan"]


def get(client, ref):
    return client.call("apple_photos_get_photo", ref=ref, picture=False)


def albums(client):
    return {each["path"]: each.get("count") for each in client.call("apple_photos_list_albums")["items"]}


def probes(client):
    return client.call("apple_photos_diagnostics")["probes"]


def test_the_demo_keeps_the_contract(mac):
    [search] = mac.build_demo()
    check_plugin(mac, "photos")
    assert mac.client().call("apple_search", query=search)["items"][0]["kind"] == "screenshot"


def test_it_is_off_until_enabled(mac, library):
    library.photo("Heron")
    assert not [tool for tool in mac.client(APPLE_PHOTOS_ENABLED="0").tools if "photo" in tool]


@pytest.mark.parametrize("macos", [13, 14, 15, 26, 27])
def test_a_photo_is_found_by_each_of_its_words_in_every_release(mac, client, found, macos):
    library = PhotosBuilder(mac.home, macos)
    library.photo(labels=["Outdoor"], albums=["Other"], keywords=["else"], people=[""])
    ref = library.photo(
        "Gates",
        caption="Before breakfast",
        albums=["Trips/Spring"],
        keywords=["pilgrimage"],
        people=["Sofía Álvarez", ""],
        place=KYOTO,
        labels=["Shrine"],
        text="exit 4471",
    )
    for word in ("gates", "breakfast", "spring", "pilgrimage", "sofia", "inari", "japan", "shrines", "4471"):
        assert found(word) == [ref], word
    photo = get(client, ref)
    assert (photo["albums"], photo["keywords"], photo["people"]) == (
        ["Trips/Spring"],
        ["pilgrimage"],
        ["Sofía Álvarez"],
    )
    assert (photo["place"], photo["labels"], photo["text"]) == ("Fushimi Inari, Kyoto, Japan", ["Shrine"], "exit 4471")
    assert "latitude" not in photo


@pytest.mark.parametrize("column", [{"ZHIDDEN": 1}, {"ZTRASHEDSTATE": 1}, {"ZVISIBILITYSTATE": 2}])
def test_a_photo_that_is_hidden_or_deleted_leaves_everything(client, library, found, listed, column):
    kept = library.photo(albums=["Trip"])
    ref = library.photo("Secret", albums=["Trip"], people=["Ann Lee"], labels=["Cake"], picture=encode_picture())
    assert found("secret") == [ref]
    library.change(ref, **column)
    assert not client.call("apple_search", query="secret cake")["items"]
    assert listed() == listed(album="Trip") == [kept]
    assert not listed(person="Ann Lee")
    assert client.call("apple_photos_list_photos")["total"] == 1
    assert albums(client) == {"Trip": 1}
    counted, labelled = probes(client)
    assert (counted["photos"], labelled["with_labels_or_text"]) == (1, 0)
    assert client.index()["surfaces"]["photos"]["items"] == 1
    unknown = client.error("apple_photos_get_photo", ref="photos:none")["error"]
    assert client.error("apple_photos_get_photo", ref=ref)["error"] == unknown.replace("photos:none", ref)
    client.error("apple_get", refs=[ref])
    client.error("apple_read_attachment", ref=f"{ref}#picture")


def test_lists_and_searches_take_the_same_filters(client, library, found, listed):
    def photo(day, **fields):
        return library.photo(taken=datetime(2024, 5, day, 12, tzinfo=UTC), labels=["Sky"], **fields)

    video = photo(1, ZKIND=1, ZDURATION=75.5, albums=["Trips/Rome"])
    screenshot = photo(2, ZKINDSUBTYPE=10, people=["Ann Lee"])
    live = photo(3, ZKINDSUBTYPE=2, ZFAVORITE=1, people=["Bo Lee"])
    assert listed() == [live, screenshot, video]
    for filters, expected in [
        ({"kind": "video"}, video),
        ({"kind": "screenshot"}, screenshot),
        ({"kind": "photo"}, live),
        ({"favorites": True}, live),
        ({"album": "trips"}, video),
        ({"person": "ann"}, screenshot),
        ({"after": "2024-05-02", "before": "2024-05-02"}, screenshot),
    ]:
        assert listed(**filters) == found("sky", **filters) == [expected], filters
    first = client.call("apple_photos_list_photos", limit=2)
    assert (first["total"], listed(limit=2, cursor=first["next_cursor"])) == (3, [video])
    assert get(client, video)["duration"] == "1:15"
    assert "Trips/Rome" in str(client.error("apple_photos_list_photos", album="Paris"))


def test_an_excluded_album_hides_its_photos_in_other_albums_too(mac, library):
    private = library.photo("Rash", albums=["Health/Skin", "Summer"])
    both = library.photo("Beach", albums=["Best", "Summer"])
    library.photo("Loose")
    client = mac.client(APPLE_PHOTOS_EXCLUDE_ALBUMS="Health")
    assert albums(client) == {"Best": 1, "Summer": 1}
    assert client.call("apple_photos_list_photos")["total"] == 2
    assert not client.call("apple_search", query="rash")["items"]
    client.error("apple_photos_get_photo", ref=private)
    client = mac.client(APPLE_PHOTOS_ALBUMS="Summer")
    assert client.call("apple_photos_list_photos")["total"] == 2
    assert get(client, both)["albums"] == ["Summer"]


def test_deleted_albums_are_left_out_and_a_library_without_its_album_table_is_refused(client, library):
    library.photo(albums=["Old/Gone", "Kept"])
    library.set_row("ZGENERICALBUM", library.album("Old"), ZTRASHEDSTATE=1)
    assert albums(client) == {"Kept": 1}
    library.sql("DROP TABLE Z_30ASSETS")
    result = client.call("apple_photos_list_photos")
    assert not result["items"]
    assert "album" in result["degraded"][0]["reason"]


def test_changes_that_touch_no_row_of_the_photo_are_seen_while_they_are_in_the_wal(library, found):
    library.db.execute("PRAGMA wal_autocheckpoint = 0")
    ref = library.photo(albums=["Alpha"], keywords=["beta"], people=["Gamma"], caption="delta")
    assert found("alpha") == [ref]
    for word, statement in {
        "walrus": "UPDATE ZGENERICALBUM SET ZTITLE = ?",
        "otter": "UPDATE ZKEYWORD SET ZTITLE = ?",
        "heron": "UPDATE ZPERSON SET ZFULLNAME = ?",
        "badger": "UPDATE ZASSETDESCRIPTION SET ZLONGDESCRIPTION = ?",
    }.items():
        library.sql(statement, word)
        assert found(word) == [ref]
    library.recognise(ref, {1500: ["Zebra"]})
    assert found("zebra") == [ref]
    assert not (library.path.parent / "photos.db").exists()
    library.close()


def test_labels_of_a_migrated_library_are_read_and_its_stale_titles_are_not(client, library, found):
    ref = library.photo()
    library.recognise(ref, {2024: ["Dog"], 2017: ["Former title"], 1600: ["Hiking"], 1700: ["Louvre"]})
    assert get(client, ref)["labels"] == ["Dog", "Hiking", "Louvre"]
    assert not found("former")


def test_the_new_index_gives_activities_and_nothing_of_identity_documents(mac, client, found):
    PhotosBuilder(mac.home, 15, "old").index.path.rename(
        (library := PhotosBuilder(mac.home, 27)).index.path.with_name("psi.sqlite")
    )
    ref = library.photo()
    identity = {4130: ["Passport"], 11000: ["X1234567"], 11010: ["Nationality"]}
    library.recognise(ref, {4090: ["Dinner", "PGMeaningDinnerSearchableText"], 9999: ["Novel"], **identity})
    assert found("dinner") == [ref]
    assert not found("passport X1234567 nationality novel")
    assert get(client, ref)["labels"] == ["Dinner"]
    assert probes(client)[1]["unread_categories"] == 1


@pytest.mark.parametrize("damage", ["no table", "no database"])
def test_a_damaged_search_index_costs_only_the_labels(client, library, found, listed, damage):
    ref = library.photo("Heron", labels=["Bird"])
    library.index.sql("DROP TABLE ga") if damage == "no table" else library.index.path.write_bytes(b"junk" * 2048)
    assert found("heron") == listed() == [ref]
    assert "labels" in client.call("apple_search", query="bird")["degraded"][0]["reason"]
    assert [probe["ok"] for probe in probes(client)] == [True, False]


@pytest.mark.parametrize("missing", [False, True])
def test_a_search_that_finds_nothing_says_that_there_are_no_labels(client, library, found, missing):
    ref = library.photo("Heron")
    if missing:
        library.index.path.unlink()
    assert found("heron") == [ref]
    assert client.call("apple_photos_search_photos", query="bird")["degraded"][0]["capability"] == "labels"


def test_what_others_shared_is_listed_without_a_link(client, library):
    own, shared = (library.photo(albums=["Trip"], ZSAVEDASSETTYPE=kind) for kind in (3, 12))
    assert get(client, own)["url"].endswith(f"&assetUuid={own.removeprefix('photos:')}")
    assert get(client, shared)["shared"]
    assert "url" not in get(client, shared)


def test_odd_values_cost_only_themselves(client, library, listed):
    tokyo = library.photo(taken=datetime(2024, 4, 3, 6, 30, tzinfo=timezone(timedelta(hours=9))), place=b"junk")
    odd = library.photo(ZDATECREATED="soon", ZLATITUDE="x", ZDURATION=None, ZKIND=1, ZFILENAME=None)
    assert set(listed()) == {tokyo, odd}
    assert get(client, tokyo)["local_time"] == "2024-04-03 06:30"
    assert not {"date", "latitude", "place"} & get(client, odd).keys()


@pytest.mark.parametrize("preferences", PREFERENCES)
def test_a_library_that_was_moved_is_found(mac, library, listed, preferences):
    left = library.photo()
    assert listed() == [left]
    moved = PhotosBuilder(mac.home, library="Disk/Family.photoslibrary")
    ref = moved.photo()
    (mac.home / preferences).parent.mkdir(parents=True)
    (mac.home / preferences).write_bytes(plistlib.dumps({"SystemLibraryPath": str(moved.library)}))
    assert listed() == [ref]


def test_absent_and_denied_are_told_apart(mac, client):
    assert probes(client)[0]["state"] == "absent"
    with mac.denied(PhotosBuilder(mac.home).library):
        assert probes(client)[0]["state"] == "denied"
        assert "Full Disk Access" in client.call("apple_photos_list_photos")["degraded"][0]["hint"]

from datetime import UTC, datetime

import pytest

from pomona.testing import check_plugin
from pomona_voice_memos import store
from pomona_voice_memos.testing import VoiceMemosBuilder, encode_audio, encode_transcript

SEARCH, LIST, GET = (f"apple_voice_memos_{name}" for name in ("search_recordings", "list_recordings", "get_recording"))
SMALL_TALK = {second: f"And so on and so forth, part {second}." for second in range(0, 4000, 10)}


def titles(client, tool=LIST, **arguments):
    client.index()
    return [each["title"] for each in client.call(tool, **arguments)["items"]]


def folders(client):
    return {each["name"]: each["count"] for each in client.call("apple_voice_memos_list_folders")["items"]}


def state(client):
    return client.call("apple_voice_memos_diagnostics")["probes"][0]["state"]


def test_the_demo_keeps_the_contract(mac):
    [search] = mac.build_demo()
    check_plugin(mac, "voice_memos")
    client = mac.client()
    assert client.call("apple_search", query=search)["items"][0]["at"] == "0:53"
    assert client.call("apple_skill", name="voice_memos")["name"] == "apple-voice-memos"


def test_it_is_off_until_enabled(mac, memos):
    assert not [tool for tool in mac.client(APPLE_VOICE_MEMOS_ENABLED="0").tools if "voice" in tool]


@pytest.mark.parametrize("tool", [SEARCH, "apple_search"])
def test_a_hit_gives_the_moment(client, memos, tool):
    said = {20: f"The key is ghp_{'aB3' * 12} okay.", 750: "Die Straße zum Café.", 3720: "Ask the notary about it."}
    memos.memo("Meeting", SMALL_TALK | said)
    client.index()
    for query, at, seconds in [
        ("notary", "1:02:00", 3720),
        ('"zum cafe"', "12:30", 750),
        ("ask notray", "1:02:00", 3720),
    ]:
        [hit] = client.call(tool, query=query)["items"]
        assert (hit["at"], hit["at_seconds"]) == (at, seconds), query


def test_a_long_transcript_comes_in_pages_with_or_without_times(client, memos):
    ref = memos.memo("Meeting", SMALL_TALK)
    assert client.call("apple_get", refs=[ref])["items"][0]["text"].startswith("And so on and so forth, part 0.\nAnd")
    first = client.call(GET, ref=ref, timestamps=True)
    rest = client.call(GET, ref=ref, timestamps=True, cursor=first["next_cursor"])
    assert (first["text"] + rest["text"]).splitlines()[::399] == [
        "[0:00] And so on and so forth, part 0.",
        "[1:06:30] And so on and so forth, part 3990.",
    ]


def test_memos_without_a_transcript_are_listed_with_the_reason_and_counted_by_a_search(client, memos):
    memos.memo("Idea spoken", "Hello there", layout="qta")
    memos.memo("Idea silent", "")
    memos.memo("Idea old")
    cloud = memos.memo("Idea cloud")
    memos.audio(cloud).unlink()
    memos.audio(memos.memo("Idea empty")).write_bytes(b"")
    memos.memo("Idea pathless", ZPATH=None)
    memos.audio(memos.memo("Idea damaged")).write_bytes(b"not audio at all")
    assert titles(client, transcribed=True) == ["Idea spoken"]
    assert {each["title"][5:]: each["transcript"] for each in client.call(LIST, transcribed=False)["items"]} == {
        "silent": "no speech",
        "old": "not transcribed",
        "damaged": "unreadable",
        **dict.fromkeys(["cloud", "empty", "pathless"], "audio not on this Mac"),
    }
    result = client.call(SEARCH, query="idea")
    assert (len(result["items"]), result["without_transcript"]["count"]) == (7, 6)
    assert "not on this Mac" in client.call(GET, ref=cloud)["problem"]
    assert "url" not in client.call(GET, ref=cloud)


@pytest.mark.parametrize("always_checked", [40, 0])
def test_a_transcript_that_arrives_after_its_row_is_found(client, memos, monkeypatch, always_checked):
    monkeypatch.setattr(store, "ALWAYS_CHECKED", always_checked)
    monkeypatch.setattr(store, "RECHECK_SECONDS", 5 if always_checked else 0)
    audio = memos.audio(memos.memo("Walk"))
    assert not titles(client, SEARCH, query="heron")
    audio.write_bytes(encode_audio(encode_transcript({0: "A heron"})))
    assert titles(client, SEARCH, query="heron") == ["Walk"]


def test_a_deleted_memo_leaves_everything_until_it_is_restored(client, memos):
    ref = memos.memo("Rant", "Never again", folder="Diary")
    memos.sql("UPDATE ZFOLDER SET ZCOUNTOFRECORDINGS = 1")
    assert titles(client, SEARCH, query="rant") == ["Rant"]
    memos.change(ref, ZEVICTIONDATE=7e8)
    assert titles(client) == titles(client, SEARCH, query="rant") == []
    assert folders(client) == {"All Recordings": 0, "Diary": 0}
    client.error(GET, ref=ref)
    memos.change(ref, ZEVICTIONDATE=None)
    assert titles(client, SEARCH, query="rant") == ["Rant"]


def test_filters_and_a_folder_that_is_chosen_by_its_id_through_a_rename(mac, client, memos):
    memos.memo("Talk one", "Hello", folder="Work", date=datetime(2024, 5, 1, 12, tzinfo=UTC))
    other = memos.memo("Talk two", "Hello", ZSHAREDFLAGS=3, date=datetime(2024, 5, 3, 12, tzinfo=UTC))
    assert titles(client) == ["Talk two", "Talk one"]
    for filters, title in [
        ({"folder": "work"}, "one"),
        ({"favorites": True}, "two"),
        ({"before": "2024-05-02"}, "one"),
    ]:
        assert titles(client, **filters) == titles(client, SEARCH, query="hello", **filters) == [f"Talk {title}"]
    narrow = mac.client(APPLE_VOICE_MEMOS_FOLDERS=client.call("apple_voice_memos_list_folders")["items"][1]["id"])
    memos.sql("UPDATE ZFOLDER SET ZENCRYPTEDNAME = 'Job'")
    assert (titles(narrow), folders(narrow)) == (["Talk one"], {"Job": 1})
    narrow.error(GET, ref=other)


def test_titles_fall_back_in_order(client, memos):
    memos.memo("First", ZCUSTOMLABELFORSORTING="Second")
    memos.memo("", ZCUSTOMLABELFORSORTING="Second")
    memos.memo(None, ZCUSTOMLABEL="Third")
    assert titles(client) == ["Third", "Second", "First"]


def test_an_old_store_is_read_in_its_old_place_until_there_is_a_new_one(mac, client):
    schema = "CREATE TABLE ZCLOUDRECORDING (Z_PK INTEGER PRIMARY KEY, ZDATE, ZCUSTOMLABEL, ZPATH, ZUNIQUEID);"
    old = VoiceMemosBuilder(mac.home, store.FOLDERS[1], schema)
    ref = old.memo(None, "Hello", ZCUSTOMLABEL="Old")
    old.change(ref, ZPATH=f"/var/mobile/Media/Recordings/{old.audio(ref).name}")
    assert titles(client, SEARCH, query="hello") == ["Old"]
    VoiceMemosBuilder(mac.home).memo("New")
    assert titles(client) == ["New"]


def test_an_empty_container_is_absent_and_a_refused_one_is_denied(mac, client):
    container = (mac.home / store.FOLDERS[0]).parent
    container.mkdir(parents=True)
    assert state(client) == "absent"
    VoiceMemosBuilder(mac.home)
    with mac.denied(container):
        assert state(client) == "denied"


def test_the_schema_that_macos_27_wrote_is_read(mac, client, samples):
    schema = (samples / "voice-memos/cloud-recordings-macos27.schema.sql").read_text(encoding="utf-8")
    memos = VoiceMemosBuilder(mac.home, schema=schema)
    ref = memos.memo("Interview", {65: "Hello"}, folder="Work", ZSHAREDFLAGS=1)
    memos.memo("Gone", ZEVICTIONDATE=7e8)
    assert titles(client) == ["Interview"]
    memo = client.call(GET, ref=ref)
    assert [memo[key] for key in ("folder", "favorite", "duration", "text")] == ["Work", True, "1:20", "Hello"]

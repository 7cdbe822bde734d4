"""Blobs, rows, schemas and a dictionary that Apple's software wrote."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from pomona.testing import check_plugin, terms_not_in
from pomona_messages.decoders import DecodeError, decode_card, decode_object, decode_runs, decode_summary, decode_text
from pomona_messages.store.database import STORE_PATH
from pomona_messages.testing import Attached, MessagesBuilder
from pomona_messages.testing.standin import MessagesApp
from tests.conftest import unpublished

ANA, BEN = "+14155550201", "+14155550202"
OLD_JOIN = "CREATE TABLE chat_message_join (chat_id INTEGER, message_id INTEGER, PRIMARY KEY (chat_id, message_id))"


@pytest.fixture
def folder(samples):
    return samples / "messages"


@pytest.fixture
def expected(folder):
    """The files of one folder, each with what it holds."""
    everything = json.loads(unpublished(folder / "expected.json").read_bytes())

    def under(prefix):
        files = [((folder / name).read_bytes(), value) for name, value in everything.items() if name.startswith(prefix)]
        assert files
        return files

    return under


def test_attributed_bodies(expected):
    for blob, wanted in expected("attributed-body/"):
        if "malformed" in wanted:
            with pytest.raises(DecodeError):
                decode_text(blob)
            continue
        assert decode_text(blob) == wanted["text"]
        for run, wanted_run in zip(decode_runs(blob), wanted["runs"], strict=True):
            assert (run.start, run.length) == (wanted_run["start"], wanted_run["length"])
            assert {
                key: {"data_bytes": len(value)} if isinstance(value, bytes) else value
                for key, value in run.attributes.items()
            } == {
                key: value.get("url", value) if isinstance(value, dict) else value
                for key, value in wanted_run["attributes"].items()
            }


def test_foundation_objects(expected):
    values = {decode_object(blob) for blob, _ in expected("foundation/")}
    assert values == {-9_000_000_000, 100.5, "https://example.com/dir/page.html"}


def test_summaries(expected, store, say, get):
    for blob, wanted in expected("summary-info/"):
        summary = decode_summary(blob)
        edits = [(int(part), each["d"], each["text"]) for part, all_ in wanted["edits"].items() for each in all_]
        assert summary == (tuple(edits), frozenset(wanted["unsent_parts"]), wanted["part_count"])
        message = get(say(store.add_chat(ANA), edits[-1][2] if edits else "", message_summary_info=blob))
        assert [edit["text"] for edit in message.get("edits", ())] == [edit[2] for edit in edits]
        assert message.get("unsent", False) == bool(wanted["unsent_parts"])


def test_payloads(expected):
    for blob, wanted in expected("payload-data/"):
        card = decode_card(blob)
        assert (card.url, card.app) == (wanted.get("originalURL"), wanted.get("an"))
        assert card.title == wanted.get("title", wanted.get("ldtext"))
        assert all(caption in f"{card.title} {card.summary}" for caption in wanted.get("userInfo", {}).values())


def test_transcripts_mentions_and_parts_through_the_tools(folder, store, say, get):
    def read(name):
        return get(say(store.add_chat(ANA), attributedBody=(folder / "attributed-body" / f"{name}.bin").read_bytes()))

    assert read("Transcription")["text"] == "This is a test"
    assert read("Mention")["mentions"] == ["+15558675309"]
    assert read("MultiPart")["text"] == "test 1\ntest 2\ntest 3"
    assert read("Blank")["text_source"] == "none"


def test_the_rows_of_2023_though_their_store_has_no_chats(mac, folder, expected, listed, found):
    (mac.home / STORE_PATH).parent.mkdir(parents=True)
    shutil.copyfile(folder / "db" / "rows-2023.db", mac.home / STORE_PATH)
    ((_, rows),) = expected("db/rows-2023.db")
    items = {item["ref"]: item for item in listed(limit=50)}
    refs = {row["rowid"]: f"messages:{row['guid']}" for row in rows}
    assert set(items) == set(refs.values()) - {refs[252040]}
    assert [each["kind"] for each in items[refs[252037]]["reactions"]] == ["love"]
    for row in rows:
        if item := items.get(refs[row["rowid"]]):
            assert item["text"] == (row["text_column"] or row["blob_text"])
            assert item["text_source"] == ("text" if row["text_column"] else "attributedBody")
            assert (item["date"][:19], item["from"]) == (row["utc"][:19], "me" if row["is_from_me"] else row["handle"])
            assert "reply_to" not in item
    assert found(contains="iphone 6")


def release_schema(folder, release):
    """A release's own tables. The dumps lack some, and those are taken from a neighbour."""
    if release == "macos-26.6":
        return (folder / "schema" / "macos-26.6.sql").read_text()
    tables = {path.stem: path.read_text() for path in (folder / "schema" / "high-sierra").iterdir()}
    if release == "el-capitan":
        tables["chat_message_join"] = OLD_JOIN
    return ";\n".join(
        (tables | {path.stem: path.read_text() for path in (folder / "schema" / release).iterdir()}).values()
    )


@pytest.mark.parametrize(
    "release",
    [
        "el-capitan",
        "high-sierra",
        "catalina",
        "big-sur",
        "monterey",
        "ventura",
        "sonoma",
        "sequoia",
        "macos-26.6",
        "db",
    ],
)
def test_every_release(mac, folder, client, texts, found, release):
    if release == "db":
        (mac.home / STORE_PATH).parent.mkdir(parents=True)
        shutil.copyfile(folder / "db" / "empty-71-columns.db", mac.home / STORE_PATH)
    with closing(
        MessagesBuilder(mac.home, schema=None if release == "db" else release_schema(folder, release))
    ) as store:
        chat = store.add_chat(ANA, BEN, name="Hikers")
        question = store.add_message(chat, "Which trail?", sender=ANA, unread=True)
        answer = store.add_message(chat, "This one", attachments=[Attached("map.png")])
    assert texts(chat="Hikers", person=ANA) == ["This one", "Which trail?"]
    assert found("trail") == [question, answer]
    assert client.call("apple_messages_list_chats")["items"][0]["unread"] == 1
    assert client.call("apple_messages_get_message", ref=question, around=1)["later"][0]["ref"] == answer
    if release == "macos-26.6":
        check_plugin(mac, "messages")


def test_the_builder_uses_only_apples_names(folder, store):
    def names(db):
        sql = "SELECT t.name, c.name FROM sqlite_master t LEFT JOIN pragma_table_info(t.name) c"
        return {pair for pair in db.execute(sql) if not pair[0].startswith("sqlite_")}

    with closing(sqlite3.connect(":memory:")) as apple:
        apple.executescript(release_schema(folder, "macos-26.6"))
        assert names(store.db) <= names(apple)


def test_the_stand_in_claims_only_the_dictionarys_terms(folder):
    # macOS 11 renamed `service` to `account`, and `buddy` to `participant`.
    renamed = {"application/account", "account/participant", "account.enabled", "account.service type"}
    assert terms_not_in(MessagesApp, folder / "sdef" / "Messages-2018.sdef") == renamed

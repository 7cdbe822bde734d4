"""What is excluded, or hidden in HTML, leaves by none of the ways that are not a plain list or search."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import pomona_messages.testing
from pomona.testing import SampleMac
from pomona_calendar.testing import CalendarBuilder, Guest
from pomona_contacts.testing import ContactsBuilder
from pomona_files.testing import FilesBuilder
from pomona_mail.testing import Attached, MailBuilder
from pomona_messages.testing import MessagesBuilder
from pomona_photos.testing import PhotosBuilder
from pomona_voice_memos.testing import VoiceMemosBuilder

SOON = (datetime.now(UTC) + timedelta(days=3)).replace(hour=12, minute=0, second=0, microsecond=0)
DANA = "Dana Cole <dana@post.example>"
ASKS = "Can you send the walrus {} by Friday?"
WRITES = {f"APPLE_{app}_ALLOW_WRITES": "1" for app in ("MAIL", "MESSAGES", "CALENDAR")}
EXCLUDING = {
    "POMONA_EXCLUDE_PEOPLE": "“dana cole”",
    "POMONA_EXCLUDE_CATEGORIES": "['Codes']",
    "APPLE_MESSAGES_EXCLUDE_CHATS": "(212) 555-0188",
    "APPLE_CALENDAR_EXCLUDE_CALENDARS": "diary;",
    "APPLE_FILES_EXCLUDE_FOLDERS": "~/Documents/Diary/",
    "APPLE_PHOTOS_EXCLUDE_ALBUMS": "「Diary」",
    "APPLE_VOICE_MEMOS_EXCLUDE_FOLDERS": "DIARY",
}
PAGE = f"""<p>{ASKS.format("plan")} <a href="https://a.example/plan">The plan<span hidden> unseen</span></a></p>
<div style="display:none">Can you wire the unseen money by Monday?
Your unseen flight departs on {SOON:%d %B %Y} at 10:00.
<a href="https://unseen.example/out">Unsubscribe</a></div>"""


def saved_mail(sender, html):
    return f"From: {sender}\nSubject: Walrus\nContent-Type: text/html\n\n{html}".encode()


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    """The Mac, a cursor from before its items came, and the ref of the mail with hidden text."""
    with SampleMac(tmp_path_factory.mktemp("mac")) as mac:
        mac.enable()
        mail, messages, files = MailBuilder(mac.home), MessagesBuilder(mac.home), FilesBuilder(mac.home)
        ContactsBuilder(mac.home).add_contact("Dana Cole", emails=["dana@post.example"])
        ContactsBuilder(mac.home).add_contact("Ann Lee", emails=["ann@example.com"], phones=["212-555-0188"])
        mail.add_message("Hello", "Hello")
        mac.client().index()
        cursor = mac.client().call("apple_changes")["next_cursor"]
        attached = [Attached("a.eml", saved_mail("bo@example.com", PAGE))]
        ref = mail.add_message("Walrus plan", html=PAGE, summary="unseen", attachments=attached, read=False)
        mail.add_message("Re: Walrus plan", ASKS.format("private reply"), sender=DANA, reply_to=ref)
        mail.add_message("Walrus", ASKS.format("private namesake"), sender="Ann Lee <al@x.example>", cc=[DANA])
        mail.add_message("Walrus verification code", "Your private code is 481516", sender="no-reply@bank.example")
        messages.add_message(messages.add_chat("+12125550188"), ASKS.format("private text"), sender="+12125550188")
        calendar = CalendarBuilder(mac.home)
        calendar.add_event("Walrus review", SOON, calendar="Home")
        calendar.add_event("Walrus private hour", SOON, calendar="Diary")
        calendar.add_event("Walrus private lunch", SOON, calendar="Home", guests=[Guest("dana@post.example", "Dana")])
        files.add("Documents/Diary/Monday.txt", "walrus private page")
        files.add("Documents/Page.html", PAGE)
        files.add("Documents/Hers.eml", saved_mail(DANA, "walrus private letter"))
        PhotosBuilder(mac.home).photo("Walrus private album", albums=["Diary", "Trips"])
        PhotosBuilder(mac.home).photo("Walrus private face", people=["Dana Cole"])
        VoiceMemosBuilder(mac.home).memo("Monday", "walrus private memo", folder="Diary")
        mac.client().index()
        yield mac, cursor, ref


def everything(client, cursor, ref):
    """What each tool gives, with the file that it wrote."""
    calls = [
        *((f"apple_{name}", {}) for name in ("catch_up", "upcoming", "open_loops")),
        ("apple_search", {"query": "walrus", "limit": 50}),
        ("apple_changes", {"cursor": cursor, "limit": 50}),
        ("apple_person", {"person": "Ann Lee"}),
        ("apple_export", {"ref": ref, "overwrite": True}),
        ("apple_export", {"query": "walrus", "overwrite": True}),
        ("apple_calendar_create_event", {"summary": "Tea", "start": f"{SOON}", "calendar": "Home", "dry_run": True}),
        ("apple_mail_get_thread", {"ref": ref}),
        ("apple_mail_get_message", {"ref": ref}),
        ("apple_mail_query", {"group_by": "sender"}),
        ("apple_read_attachment", {"ref": f"{ref}#2"}),
        ("apple_files_get_file", {"ref": "~/Documents/Page.html"}),
    ]
    results = [client.call(tool, **arguments) for tool, arguments in calls]
    paths = [each["path"] for each in results if each.get("status") == "saved"]
    by_path = [
        client.attempt("apple_files_get_file", ref=f"~/Documents/{each}") for each in ("Hers.eml", "diary/Monday.txt")
    ]
    return [*map(json.dumps, results), *(Path(each).read_text() for each in paths), json.dumps(by_path)]


def test_hidden_html_reaches_no_tool(stocked):
    mac, cursor, ref = stocked
    said = everything(mac.client(**WRITES), cursor, ref)
    assert [each for each in said if "unseen" in each] == []
    assert "https://a.example/plan" in "".join(said)
    for secret in ("reply", "namesake", "code", "text", "hour", "lunch", "page", "letter", "album", "face", "memo"):
        assert f"private {secret}" in "".join(said)


def test_what_is_excluded_reaches_no_tool(stocked):
    mac, cursor, ref = stocked
    said = everything(mac.client(**WRITES, **EXCLUDING), cursor, ref)
    secrets = ("private", "Dana", "dana@", "Diary", "bank.example", "al@x.example", "hides nothing")
    assert [(word, each) for each in said for word in secrets if word in each] == []
    assert "walrus plan" in "".join(said)


def test_an_excluded_loop_is_neither_counted_as_dismissed_nor_restored(stocked):
    mac, *_ = stocked
    client, narrow = mac.client(), mac.client(**EXCLUDING)
    loop = next(each for each in client.call("apple_open_loops")["items"] if "private text" in each["quote"])
    client.call("apple_dismiss_loop", id=loop["id"])
    assert "dismissed" not in narrow.call("apple_open_loops")
    assert narrow.call("apple_open_loops", dismissed=True)["items"] == []
    assert "No open loop" in narrow.error("apple_dismiss_loop", id=loop["id"], restore=True)["error"]
    assert client.call("apple_dismiss_loop", id=loop["id"], restore=True)["status"] == "restored"


@pytest.mark.parametrize(
    ("config", "environ", "cause"),
    [
        ('[memos]\nexclude_folders = ["Diary"]', {}, "Did you mean [voice_memos]?"),
        ("", {"APPLE_VOICE_MEMO_EXCLUDE_FOLDERS": "Diary"}, "Did you mean APPLE_VOICE_MEMOS_EXCLUDE_FOLDERS?"),
        ('[discover]\nexclude_categories = ["code"]', {}, "hides nothing"),
    ],
)
def test_an_exclusion_that_nothing_reads_is_not_passed_over(stocked, config, environ, cause):
    mac, *_ = stocked
    mac.configure(config)
    said = json.dumps(mac.client(**environ).attempt("apple_voice_memos_list_folders").payload)
    mac.configure("")
    assert cause in said


def test_an_excluded_persons_saved_mail_is_not_copied_out_of_a_chat(mac):
    messages = MessagesBuilder(mac.home)
    chat = messages.add_chat("+12125550188")
    for sender in (DANA, "bo@example.com"):
        file = pomona_messages.testing.Attached("a.eml", saved_mail(sender, "walrus"))
        messages.add_message(chat, "See this", sender="+12125550188", attachments=[file])
    client = mac.client(APPLE_MESSAGES_ALLOW_WRITES="1", POMONA_EXCLUDE_PEOPLE="dana@post.example")
    listed = client.call("apple_messages_list_messages", chat=chat)["items"]
    saved = [client.attempt("apple_messages_save_attachment", ref=each["attachments"][0]["ref"]) for each in listed]
    assert sorted(each.failed for each in saved) == [False, True]
    assert [b"dana" in each.read_bytes() for each in (mac.home / "Downloads").iterdir()] == [False]

"""An exclusion hides what was meant, or the call says why not: on the real apps' stores."""

import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pomona.api.excluded import digest
from pomona.relay.link import FOR_THE_USER, _may_be_a_setting
from pomona.testing import SampleMac
from pomona_contacts.testing import ContactsBuilder
from pomona_mail.testing import Attached, MailBuilder
from pomona_messages.testing import MessagesBuilder
from pomona_notes.testing import NotesBuilder

APPS = ["notes", "mail", "messages", "contacts"]
DANA = "Dana Cole <dana@mail.post.example>"
FOLDERS = ["Journal", "Santé", "日记", "Smith, J.", "Tax; old", "يوميات"]
READS = [
    ("apple_search", {"query": "walrus", "limit": 50}),
    ("apple_notes_list_notes", {}),
    ("apple_mail_list_messages", {}),
    ("apple_mail_query", {"group_by": "subject"}),
    ("apple_messages_list_chats", {}),
]


@pytest.fixture
def plugins():
    return APPS


def stock(mac):
    notes = NotesBuilder(mac.home)
    notes.add_note("walrus in the open", folder="Recipes")
    for number, folder in enumerate(FOLDERS):
        notes.add_note(f"walrus folder{number}", folder=folder)
    ContactsBuilder(mac.home).add_contact("Dana Cole", emails=["dana@mail.post.example"], phones=["415-555-0123"])
    mail = MailBuilder(mac.home)
    mail.add_message("walrus in the open", "Hello", sender="bo@compost.example")
    mail.add_message("walrus bymail", "Hello", sender=DANA)
    messages = MessagesBuilder(mac.home)
    messages.add_message(messages.add_chat("+14155550123"), "walrus bytext")
    messages.add_message(messages.add_chat("+12125550188"), "walrus in the open")
    return notes, mail


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    with SampleMac(tmp_path_factory.mktemp("mac"), APPS) as mac:
        stock(mac)
        mac.client().index()
        said = shown(mac.client())
        assert all(word in said for word in ("folder0", "folder5", "bymail", "bytext"))
        yield mac


def shown(client, reads=READS):
    return json.dumps([client.attempt(tool, **arguments).payload for tool, arguments in reads], ensure_ascii=False)


@st.composite
def typed(draw, names):
    """These names, as someone might type or paste a list of them."""
    opening, closing = draw(st.sampled_from(["  ", '""', "''", "“”", "‘’", "«»", "「」", '" ', " ”", "\u202a\u202c"]))
    respell = draw(
        st.sampled_from([str, str.upper, lambda name: unicodedata.normalize("NFD", name), lambda name: f"\u200e{name}"])
    )
    separator = draw(st.sampled_from([",", ", ", ";", " ; ", "，", "；", "、", "،", "؛", "\n", "\r\n", "|"]))
    before, after = draw(st.sampled_from([("", ""), ("[", "]"), ("[ ", " ]"), ("(", ")"), ("[", ""), ("", separator)]))
    return before + separator.join(f"{opening}{respell(name)}{closing}" for name in names) + after


def assert_hidden(mac, data, names, section, key, words):
    text = data.draw(typed(names))
    if data.draw(st.booleans()):  # as one entry of a list
        text = json.dumps([text], ensure_ascii=False)
    client = mac.client(**{(f"APPLE_{section}_{key}" if section else f"POMONA_{key}").upper(): text})
    said = shown(client)
    assert not [word for word in words if word in said]
    # Only a text that begins as JSON and is none may be refused.
    assert said.count("walrus in the open") >= 7 or "is not valid" in said, said


@settings(max_examples=30, deadline=None)
@given(st.data(), st.lists(st.sampled_from(FOLDERS), min_size=1, max_size=3, unique=True))
def test_no_spelling_of_folders_leaks(stocked, data, names):
    assert_hidden(stocked, data, names, "notes", "exclude_folders", [f"folder{FOLDERS.index(each)}" for each in names])


NUMBERS = [
    "+1 (415) 555-0123",
    "(415) 555-0123",
    "415.555.0123",
    "tel:+1-415-555-0123",
    "４１５５５５０１２３",
    "٤١٥٥٥٥٠١٢٣",
]
NUMBERS += ["415‑555‑0123", "Dana Cole <+14155550123>", "Dana Cole", "Cole, Dana", "14155550123"]
ADDRESSES = ["dana@mail.post.example", "mailto:dana@mail.post.example?subject=Hi", DANA, "Dana Cole"]
ADDRESSES += ["*@post.example", "@post.example", "post.example", "*.post.example", "dana＠mail.post.example"]


@settings(max_examples=30, deadline=None)
@given(st.data(), st.sampled_from(NUMBERS), st.sampled_from(ADDRESSES))
def test_no_spelling_of_people_leaks(stocked, data, number, address):
    names = data.draw(st.permutations([number, address]))
    assert_hidden(stocked, data, names, "", "exclude_people", ["bytext", "bymail"])


@settings(max_examples=20, deadline=None)
@given(st.data(), st.sampled_from(NUMBERS))
def test_no_spelling_of_a_chat_leaks(stocked, data, number):
    assert_hidden(stocked, data, [number], "messages", "exclude_chats", ["bytext"])


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('[notes]\nexclude_folders = ["Journal"]\n[Notes]\nmax_results = 5', "the same name"),
        ('[notes]\nexclude_folders = ["Journal"]\nexclude-folders = []', "the same name"),
        ('[apple_notes]\nexclude_folders = ["Journal"]', "Did you mean [notes]?"),
        ('[pomona]\nexclude_people = ["a@b.example"]', "Unknown section"),
        ('apps.notes.exclude_folders = ["Journal"]', "Unknown section"),
        ('[notes.exclude]\nfolders = ["Journal"]', "Unknown setting"),
        ('[notes]\nexclude_folders = ["Jornal"]', "close to a name"),
        ('exclude_people = ["dana@mail.post.exmple"]', "close to someone"),
        ('exclude_people = ["Dana Kole"]', "no card"),
        ('[messages]\nmax_results = 5\nexclude_people = ["Dana Cole"]', "above all sections"),
    ],
)
def test_a_slip_in_the_config_file_is_refused_without_naming_it(mac, client, config, cause):
    stock(mac)
    mac.configure(config)
    said = shown(client, [*READS[:2], ("apple_diagnostics", {})])
    assert cause in said
    assert not [word for word in ("folder0", "Journal", "Jornal", "dana", "Kole") if word in said]


@pytest.mark.parametrize(
    "variable",
    [
        "APPLE_NOTE_EXCLUDE_FOLDERS",
        "POMONA_NOTES_EXCLUDE_FOLDERS",
        "apple_notes_exclude_folders",
        "NOTES_EXCLUDE_FOLDERS",
        "APPLE-NOTES-EXCLUDE-FOLDERS",
        "APPLE_NOTES_EXCLUDE",
        "APPLE_EXCLUDE_PEOPLE",
        "POMONA_NOTES_FOLDERS",
        "APPLE_MAIL_EXCLUDE_PEOPLE",
    ],
)
def test_a_stray_variable_reaches_the_host_and_is_refused(stocked, variable):
    assert _may_be_a_setting(variable)
    assert variable in stocked.client(**{variable: "Journal"}).error("apple_notes_list_notes")["error"]


@pytest.mark.parametrize("make", [lambda path: path.symlink_to("gone"), lambda path: path.mkdir()])
def test_a_config_file_that_is_there_but_unreadable_refuses(mac, client, make):
    client.call("apple_diagnostics")
    make(mac.data_dir / "config.toml")
    assert "config.toml" in client.error("apple_search", query="walrus")["error"]


@pytest.mark.parametrize(
    "environ", [{"APPLE_NOTES_EXCLUDE_FOLDERS": "Zebra"}, {"POMONA_EXCLUDE_PEOPLE": "zebra@x.example"}]
)
def test_an_entry_that_matches_nothing_is_reported_without_its_text(stocked, environ):
    client = stocked.client(**environ)
    assert "hides nothing" in json.dumps(client.call("apple_search", query="walrus")["degraded"])
    assert "zebra" not in shown(client, [*READS, ("apple_diagnostics", {})]).lower()


def test_an_allow_list_is_read_as_it_stands(stocked):
    said = shown(stocked.client(APPLE_NOTES_FOLDERS="Journal;Recipes"), READS[1:2])
    assert "walrus" not in said
    assert "matches nothing" in said


@pytest.mark.parametrize("in_config", [True, False])
def test_a_renamed_folder_stays_hidden_until_its_entry_is_removed(mac, in_config):
    notes, _ = stock(mac)
    mac.configure('[notes]\nexclude_folders = ["Journal"]' if in_config else "")
    client = mac.client() if in_config else mac.client(APPLE_NOTES_EXCLUDE_FOLDERS="Journal")
    assert "folder0" not in shown(client)
    notes.update(notes.add_folder("Journal"), ZTITLE2="Thoughts")
    mac.restart()
    client.index()
    said = shown(client)
    assert "folder1" in said
    assert "folder0" not in said
    assert "hides nothing" not in said
    mac.configure("")
    assert "folder0" in shown(mac.client())
    assert (digest("journal") in (mac.data_dir / "exclusions.json").read_text()) != in_config


@pytest.mark.parametrize("stored", ['{"version": 2}', "{"])
def test_an_unreadable_record_refuses_and_is_kept(mac, stored):
    stock(mac)
    (mac.data_dir / "exclusions.json").write_text(stored)
    assert (
        "exclusions.json" in mac.client(APPLE_NOTES_EXCLUDE_FOLDERS="Journal").error("apple_notes_list_notes")["error"]
    )
    assert (mac.data_dir / "exclusions.json").read_text() == stored


def test_a_handle_that_is_added_to_an_excluded_card_is_hidden_at_once(mac):
    _, mail = stock(mac)
    mail.add_message("walrus newly", sender="dc@new.example")
    client = mac.client(POMONA_EXCLUDE_PEOPLE="Dana Cole", POMONA_SURFACES="mail")
    assert "newly" in shown(client, READS[2:3]) + shown(client, READS[2:3])
    ContactsBuilder(mac.home).add_contact("Dana Cole", emails=["dc@new.example"])
    assert "newly" not in shown(client, READS[2:3])


def test_the_user_sees_what_each_exclusion_hides_and_an_agent_does_not(mac):
    stock(mac)
    mac.configure('exclude_people = ["Dana Cole"]\n[notes]\nexclude_folders = ["Journal; Zebra"]')
    rows = mac.client(**FOR_THE_USER).call("apple_diagnostics")["exclusions"]
    assert {row["entry"]: row["hides"] for row in rows} == {
        "journal": {"notes": 1},
        "zebra": {},
        "dana cole": {"contacts": 1, "mail": 1, "messages": 1},
    }
    said = json.dumps(mac.client().call("apple_diagnostics")).lower()
    assert not [word for word in ("journal", "zebra", "dana") if word in said]


@pytest.mark.parametrize("entry", ["Dana Cole", "*@post.example"])
@pytest.mark.parametrize("in_config", [True, False])
def test_a_forward_or_quotation_of_an_excluded_person_is_hidden(mac, entry, in_config):
    _, mail = stock(mac)
    raw = f"From: {DANA}\nSubject: x\n\nsecret".encode()
    refs = [
        mail.add_message(
            "Fwd: walrus secret", f"Begin forwarded message:\n\n> From: {DANA}\n> Subject: x\n>\n> secret"
        ),
        mail.add_message("Re: walrus secret", f"Yes\n\nOn 3 May 2026, at 10:00, {DANA}\nwrote:\n> secret"),
        mail.add_message("AW: walrus secret", f"Ja\n\nAm 03.05.2026 schrieb {DANA}:\n> secret"),
        mail.add_message(
            "walrus secret", html="<b>From:</b> D [mailto:Dana@mail.post.example]<br><b>Sent:</b> x<p>secret"
        ),
        mail.add_message("walrus secret too", "Attached", attachments=[Attached("x.eml", raw)]),
    ]
    if entry == "Dana Cole":
        refs.append(mail.add_message("Re: secret walrus", "No\n\nOn Monday, Dana Cole wrote:\n> secret"))
    mail.add_message("walrus mention", "Her address is dana@mail.post.example.")
    mac.client().index()
    mac.configure(f'exclude_people = ["{entry}"]' if in_config else "")
    client = mac.client() if in_config else mac.client(POMONA_EXCLUDE_PEOPLE=entry)
    client.index()
    said = shown(client)
    assert "secret" not in said
    assert "walrus mention" in said
    assert client.call("apple_mail_count_messages")["total"] == 2
    for ref in refs:
        assert "Nothing has the ref" in client.error("apple_mail_get_message_source", ref=ref)["error"]


def test_the_history_leaves_out_a_note_that_moved_into_an_excluded_folder(mac):
    notes, _ = stock(mac)
    mac.configure('[notes]\nallow_writes = true\nexclude_folders = ["Journal"]')
    client = mac.client()
    ref = client.call("apple_notes_create_note", title="Narwhal", folder="Recipes")["ref"]
    assert "Narwhal" in json.dumps(client.call("apple_undo"))
    notes.move(ref, "Journal")
    assert "Narwhal" not in json.dumps(client.call("apple_undo"))


@pytest.mark.parametrize("keeps_its_row", [True, False])
@pytest.mark.parametrize("in_config", [True, False])
def test_a_renamed_mailbox_stays_hidden(mac, in_config, keeps_its_row):
    mail = MailBuilder(mac.home)
    mail.add_message("walrus in the open", "Hello")
    secret = mail.add_message("walrus secret", "Hello", mailbox="Clinic")
    mac.configure('[mail]\nexclude_mailboxes = ["Clinic"]' if in_config else "")
    client = mac.client() if in_config else mac.client(APPLE_MAIL_EXCLUDE_MAILBOXES="Clinic")
    assert "secret" not in shown(client, READS[2:4])
    if keeps_its_row:
        mail.sql("UPDATE mailboxes SET url = replace(url, 'Clinic', 'Appointments')")
        MailBuilder(mac.home).add_mailbox("Clinic")
    else:
        mail.move(secret, "Appointments")
        mail.sql("DELETE FROM mailboxes WHERE url LIKE '%/Clinic'")
    mail.add_message("walrus elsewhere", "Hello", account="Home", mailbox="Garden")
    mac.restart()
    assert "secret" not in shown(client, READS[2:4])
    mail.add_message("walrus later", "Hello", mailbox="Receipts")
    client.index()
    said = shown(client, [READS[0], *READS[2:4], ("apple_mail_list_mailboxes", {})])
    assert not [word for word in ("secret", "Appointments", "Clinic", "hides nothing") if word in said]
    assert all(f"walrus {word}" in said for word in ("in the open", "elsewhere", "later"))
    assert ("may have been renamed" in said) != keeps_its_row
    mac.configure("")
    assert "secret" in shown(mac.client(), READS[2:3])


def test_the_user_sees_how_many_items_an_excluded_category_hides(mac, monkeypatch):
    _, mail = stock(mac)
    for code in (481516, 234200):
        mail.add_message("Your verification code", f"Your code is {code}", sender="no-reply@bank.example")
    mac.configure('exclude_categories = ["code"]')

    def rows():
        return {row["setting"]: row for row in mac.client(**FOR_THE_USER).call("apple_diagnostics")["exclusions"]}

    assert {setting: row["detail"] for setting, row in rows().items()} == {
        "[mail] exclude_categories": "Hides 2 items in mail.",
        "[messages] exclude_categories": "Hides 0 items in messages.",
    }
    monkeypatch.setattr("pomona.core.audit.COUNTED_ITEMS", 1)
    assert rows()["[mail] exclude_categories"]["detail"] == "Hides 1 item in mail. Only the newest 1 were counted."


def test_a_watch_does_not_name_what_has_since_been_excluded(mac, client):
    stock(mac)
    client.index()
    for filters in ({"folder": "Journal"}, {"person": "Dana"}, {"person": "(415) 555-0123"}, {"folder": "Recipes"}):
        client.call("apple_watch", **filters)
    assert len(client.call("apple_watch")["items"]) == 4
    mac.configure('exclude_people = ["Dana Cole"]\n[notes]\nexclude_folders = ["Journal"]')
    assert [each["filters"] for each in client.call("apple_watch")["items"]] == [{"folder": "Recipes"}]


@pytest.mark.parametrize(
    ("entry", "whole_card"),
    [
        ("Dana Cole <+14155550123>", True),
        ('"Cole, Dana" <(415) 555-0123>', True),
        ("+14155550123", False),
        ("Front desk <+14155550123>", False),
    ],
)
def test_a_number_with_its_cards_name_stands_for_the_card(stocked, entry, whole_card):
    said = shown(stocked.client(POMONA_EXCLUDE_PEOPLE=entry), READS[:1])
    assert "bytext" not in said
    assert ("bymail" not in said) == whole_card

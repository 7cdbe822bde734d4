"""Calls of every tool on the demo Mac. Add to them freely: what is taken away would look like a lost result key."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta

import time_machine

from pomona_calendar.testing import CalendarBuilder
from pomona_notes.testing import NotesBuilder
from tests.host.processes import wait_until

MOMENT = datetime(2026, 6, 10, 14, tzinfo=UTC).timestamp()
"""The demo is set relative to now, and what a day's brief holds depends on the day."""
WRITERS = ("notes", "mail", "messages", "contacts", "calendar", "reminders")
WRITES_ON = {f"APPLE_{app.upper()}_ALLOW_WRITES": "1" for app in WRITERS}
OPT_IN_APPS = ("files", "photos", "voice_memos")
OPT_INS_ON = {f"APPLE_{app.upper()}_ENABLED": "1" for app in OPT_IN_APPS}
ALL = {"limit": 200}
TAB = {"url": "https://harborline.example/services/inspection", "name": "Inspection"}


class Caller:
    """Calls tools by their short names, and keeps the path of every key in their results."""

    def __init__(self, mac):
        self.client = mac.client(**WRITES_ON)
        self.client.answer = True
        self.keys = defaultdict(set)

    def __call__(self, tool, /, **arguments):
        result = self.client.call(f"apple_{tool}", **arguments)
        self.keys[f"apple_{tool}"] |= key_paths(result)
        return result

    def items(self, tool, /, **arguments):
        return self(tool, **ALL, **arguments)["items"]

    def write(self, tool, /, **arguments):
        self(tool, **arguments, dry_run=True)
        confirms = "confirm" in self.client.session.tools[f"apple_{tool}"].schema["properties"]
        return self(tool, **arguments, **({"confirm": True} if confirms else {}))


def key_paths(value, above=""):
    if isinstance(value, list):
        return {path for each in value for path in key_paths(each, f"{above}[]")}
    if not isinstance(value, dict):
        return set()
    return {path for key, inner in value.items() for path in (f"{above}.{key}", *key_paths(inner, f"{above}.{key}"))}


def furnish(mac):
    """The demo, and a note and an event that are plain enough for any write."""
    mac.build_demo()
    with NotesBuilder(mac.home) as notes:
        notes.add_note("Sore knee", "Rest it.")
    with CalendarBuilder(mac.home) as calendar:
        calendar.add_event("Put the bins out", datetime.now(UTC).replace(microsecond=0) + timedelta(days=2))


def result_keys(mac):
    with time_machine.travel(MOMENT):
        furnish(mac)
        with NotesBuilder(mac.home) as notes:
            notes.add_note("Cat")
        mac.app("safari").open()
        mac.app("safari").remember(windows=[{"tabs": [TAB], "current": 1}])
        call = Caller(mac)
        call.client.index()
        for step in (_read_apps, _read_across_apps, _ask_the_host, write_reversibly, _write_for_good, _undo_all):
            step(call)
        call.client = mac.client(**OPT_INS_ON)  # last, so that their items push none of the others off a page
        call.client.index()
        _read_opt_in_apps(call)
        _watch(call, mac)
    return {tool: sorted(paths) for tool, paths in sorted(call.keys.items())}


def listings(call):
    """Every item of the apps whose writes can be undone."""
    return {
        "notes": call.items("notes_list_notes"),
        "mail": call.items("mail_list_messages"),
        "contacts": call.items("contacts_list_contacts"),
        "calendar": call.items("calendar_list_events", after="-30d", before="+60d"),
        "reminders": call.items("reminders_list_reminders", include_completed=True),
    }


def _titled(items, start):
    return next(item["ref"] for item in items if item["title"].startswith(start))


def _read_apps(call):
    listed = listings(call)
    listed |= {"messages": call.items("messages_list_messages"), "safari": call.items("safari_search_history")}
    getters = {"notes": "note", "mail": "message", "messages": "message", "contacts": "contact"}
    for app, noun in (getters | {"calendar": "event", "reminders": "reminder", "safari": "page"}).items():
        for ref in dict.fromkeys(item["ref"] for item in listed[app]):
            call(f"{app}_get_{noun}", ref=ref)
        call("get", refs=[listed[app][0]["ref"]])
        call(f"{app}_diagnostics")
    for note in listed["notes"]:
        call("notes_get_tables", ref=note["ref"])
        call("notes_list_attachments", ref=note["ref"])
    for mail in listed["mail"]:
        for attachment in call.items("mail_list_attachments", ref=mail["ref"]):
            if attachment["ref"] and attachment.get("name", "").endswith(".txt"):
                call("read_attachment", ref=attachment["ref"])
    for tool in ("mail_get_thread", "mail_get_message_source"):
        call(tool, ref=_titled(listed["mail"], "Re: Atlas pilot"))
    call("messages_get_message", ref=listed["messages"][1]["ref"], around=2)

    for tool in ("notes_list_accounts", "mail_list_accounts", "calendar_list_accounts", "reminders_list_accounts"):
        call(tool)
    for tool in ("mail_count_messages", "mail_writing_samples", "messages_count_messages"):
        call(tool)
    for tool in ("notes_list_folders", "notes_list_tags", "mail_list_mailboxes", "messages_list_chats"):
        call.items(tool)
    for tool in ("contacts_list_groups", "calendar_list_calendars", "reminders_list_lists"):
        call.items(tool)
    for tool in ("safari_list_bookmarks", "safari_list_reading_list", "safari_list_tabs"):
        call.items(tool)
    for app, noun in {"notes": "notes", "mail": "messages", "messages": "messages", "calendar": "events"}.items():
        call.items(f"{app}_search_{noun}", query="Atlas")
    call.items("reminders_search_reminders", query="Atlas")
    call.items("notes_find_notes", query="Atlas")
    call.items("notes_search_by_tag", tag="atlas")
    call("notes_list_notes", limit=1)
    call.items("mail_search_messages", body="pilot", person="Priya")
    call.items("mail_query", group_by="sender")
    call.items("messages_search_messages", contains="Atlas")
    call.items("messages_count_messages", group_by="chat")
    call.items("contacts_search_contacts", query="Hale")
    call.items("contacts_list_contacts", sort="birthday")
    call("contacts_resolve_handles", handles=["+14155550111", "nobody@example.com", "28777"])
    call.items("calendar_find_availability", duration_minutes=30)


def _read_opt_in_apps(call):
    for app, noun in zip(OPT_IN_APPS, ("file", "photo", "recording"), strict=True):
        listed = call.items(f"{app}_list_{noun}s")
        for item in listed:
            call(f"{app}_get_{noun}", ref=item["ref"])
        call(f"{app}_list_{noun}s", limit=1)
        call("get", refs=[listed[0]["ref"]])
        assert call.items(f"{app}_search_{noun}s", query=listed[0]["title"])
        call(f"{app}_diagnostics")
    call.items("photos_list_albums")
    call.items("voice_memos_list_folders")
    call.items("search", query="Atlas", surfaces=OPT_IN_APPS)


def _watch(call, mac):
    cursor = call("changes")["next_cursor"]
    watches = [call("watch", query="quince"), call("watch", person="Priya", until="+3d")]
    with NotesBuilder(mac.home) as notes:
        notes.add_note("Quince", "Prune it in February.")
    assert call("changes", cursor=cursor, wait_seconds=45)["items"]
    wait_until(lambda: any(each.get("notified") for each in call("watch")["items"]))
    call.items("catch_up")
    for watch in watches:
        call("watch", action="remove", id=watch["id"])


def _read_across_apps(call):
    call.items("search", query="Atlas", explain=True)
    call.items("search", query="Harbroline", person="Priya")
    call.items("timeline", query="Kyoto")
    call.items("timeline", query="feline")  # found by meaning alone
    call("person", person="Priya")
    call("brief")
    call("brief", date="tomorrow")
    call.items("open_loops")
    call("synthesize", query="Atlas pricing")
    call("synthesize", query="Atlas", surfaces=["messages"])
    call("synthesize", query="Atlas", surfaces=["mail"])
    call.items("timeline", query="Atlas")
    call.items("timeline", after="-7d", before="+7d")
    call.items("catch_up")
    call.items("upcoming")
    loop = call.items("open_loops")[0]["id"]
    call("dismiss_loop", id=loop)
    call("dismiss_loop", id=loop, restore=True)
    call.items("related", title="Atlas launch plan")
    call.items("bridges")
    call.items("list_entities")
    call.items("entity_items", entity="Harborline")
    call.items("topics", map=True)
    call("vote", id=call.items("feed")[0]["id"], vote=1)


def _ask_the_host(call):
    for tool in ("index", "check_changes", "index_health", "diagnostics", "discover_diagnostics", "skill"):
        call(tool)
    call("diagnostics", report=True)
    call("changes")
    call("watch", action="list")


def write_reversibly(call):
    """One write of each tool that has an undo, each on an item of its own. Gives each tool's `undo_id`."""
    notes, mail, contacts, events, reminders = listings(call).values()
    scratch = call.write(
        "mail_send_message", to=["nora@post.example"], subject="Seeds", body="Beans?", account="Personal"
    )
    draft = _titled(mail, "Atlas is live")
    invitation = {"summary": "Pick beans", "start": "tomorrow 19:00", "to": ["nora@post.example"], "account": "Work"}
    writes = {
        "notes_create_note": {"title": "Seed list", "body": "Beans and **peas**."},
        "notes_update_note": {"ref": _titled(notes, "Sore knee"), "title": "Left knee", "body": "Better."},
        "notes_move_note": {"ref": _titled(notes, "Bake log"), "folder": "Ideas"},
        "notes_delete_notes": {"refs": [_titled(notes, "Call with Priya")]},
        "mail_reply_to_message": {"ref": _titled(mail, "Visiting in"), "body": "Do come."},
        "mail_forward_message": {"ref": _titled(mail, "App Store screenshots"), "to": ["maya@larkspur.example"]},
        "mail_send_invitation": invitation,
        "mail_update_draft": {"ref": draft, "subject": "Atlas is out", "body": "It is out."},
        "mail_set_message_flags": {"refs": [_titled(mail, "Nightly build")], "flagged": True},
        "mail_move_messages": {"refs": [_titled(mail, "Kitchen radiator")], "destination_mailbox": "archive"},
        "mail_delete_messages": {"refs": [_titled(mail, "Why vector tiles")]},
        "contacts_create_contact": {"first_name": "Tove", "last_name": "Berg", "emails": ["tove@post.example"]},
        "contacts_update_contact": {"ref": _titled(contacts, "Gus Delgado"), "last_name": "Moreno"},
        "calendar_create_event": {"summary": "Sow beans", "start": "tomorrow 18:00"},
        "calendar_update_event": {"ref": _titled(events, "Physio"), "summary": "Physiotherapy"},
        "calendar_delete_events": {"refs": [_titled(events, "Put the bins out")]},
        "reminders_create_reminder": {"name": "Buy seeds", "due": "tomorrow"},
        "reminders_update_reminder": {"ref": _titled(reminders, "Buy new running"), "name": "Buy trail shoes"},
        "reminders_complete_reminders": {"refs": [_titled(reminders, "Submit expenses")]},
        "reminders_move_reminders": {"refs": [_titled(reminders, "Book a follow-up")], "list": "Atlas"},
    }
    results = {"mail_send_message": scratch} | {tool: call.write(tool, **given) for tool, given in writes.items()}
    return {f"apple_{tool}": result["undo_id"] for tool, result in results.items()}


def _write_for_good(call):
    notes, mail, _, _, reminders = listings(call).values()
    files = {
        "mail": [each for item in mail for each in call.items("mail_list_attachments", ref=item["ref"])],
        "notes": call.items("notes_list_attachments", ref=_titled(notes, "Whiteboard")),
        "messages": [each for item in call.items("messages_list_messages") for each in item.get("attachments", ())],
    }
    for app, found in files.items():
        call.write(f"{app}_save_attachment", ref=found[0]["ref"])
    call.write("notes_add_attachment", ref=_titled(notes, "Atlas pricing"), path=files["mail"][0]["ref"])
    call.write(
        "mail_send_message", to=["maya@larkspur.example"], subject="Go", body="Go.", account="Work", send_now=True
    )
    call.write(
        "mail_send_invitation", summary="Sow beans", start="tomorrow 18:00", to=["nora@post.example"], account="Work"
    )
    call.write("export", ref=_titled(mail, "Re: Atlas pilot"))
    call.write("mail_create_mailbox", name="Garden", account="Personal")
    call.write("mail_check_for_new_mail")
    call.write("messages_send_message", to="+14155550111", text="On my way.")
    call.write("reminders_delete_reminders", refs=[_titled(reminders, "Tell Priya")])


def _undo_all(call):
    for write in call.items("undo"):
        if write["undoable"]:
            call.write("undo", id=write["id"])

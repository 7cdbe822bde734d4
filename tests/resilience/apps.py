"""The apps' stores behind one interface, so that one test can be put to each."""

import os
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from pomona.api import to_apple_time
from pomona_calendar.testing import CalendarBuilder, Guest
from pomona_contacts.testing import ContactsBuilder
from pomona_files.testing import FilesBuilder
from pomona_mail import testing as mail
from pomona_messages import testing as messages
from pomona_notes import testing as notes
from pomona_photos.testing import PhotosBuilder
from pomona_reminders.testing import RemindersBuilder
from pomona_safari.testing import BookmarksBuilder, HistoryBuilder
from pomona_voice_memos.testing import VoiceMemosBuilder

SOAK = int(os.environ.get("POMONA_SOAK", "1"))
"""Multiplies the rounds of every seeded test. `make soak` sets it."""

ME = "me@work.example"


@dataclass(frozen=True)
class Item:
    """What an app has no place for is left out."""

    title: str
    text: str = ""
    account: str = "Work"
    folder: str = "Projects"
    person: str = "ann@example.com"
    file: str | None = None
    """The text of an attachment."""
    date: datetime = field(default_factory=lambda: datetime.now(UTC) - timedelta(hours=1))

    @classmethod
    def just_now(cls, title):
        return cls(title, date=datetime.now(UTC))

    @property
    def person_name(self):
        return f"{self.person.partition('@')[0].title()} Lee"


class App:
    name = ""
    folders_word = "folders"
    has_accounts = has_people = True
    has_files = False
    library = ()
    """The folders that hold its stores, under ~/Library."""

    def __init__(self, home):
        self.home = home

    @property
    def folders(self):
        return [self.home / "Library" / folder for folder in self.library]

    @property
    def stores(self):
        """Its SQLite files."""
        files = (path for folder in self.folders for path in sorted(folder.rglob("*")))
        return [path for path in files if path.suffix in (".sqlite", ".db", ".sqlitedb", ".abcddb")]

    def add(self, *items):
        """Gives their refs."""
        refs = {}
        for account in dict.fromkeys(item.account for item in items):
            with self.builder(account) as builder:
                refs |= {item: self.write(builder, item) for item in items if item.account == account}
        return [refs[item] for item in items]

    def remove(self, ref, item):
        with self.builder(item.account) as builder:
            builder.delete(ref)


class Notes(App):
    name, library, has_people, has_files = "notes", ["Group Containers/group.com.apple.notes"], False, True

    def builder(self, account):
        return notes.NotesBuilder(self.home)

    def write(self, builder, item):
        files = [notes.Attached("paper.txt", item.file.encode(), "public.plain-text")] if item.file else []
        place = {"folder": item.folder, "account": item.account}
        return builder.add_note(item.title, item.text, modified=item.date, attachments=files, **place)


class Mail(App):
    name, library, folders_word, has_files = "mail", ["Mail"], "mailboxes", True

    @property
    def stores(self):
        return list(self.folders[0].glob("*/MailData/Envelope Index"))

    def builder(self, account):
        return mail.MailBuilder(self.home)

    def write(self, builder, item):
        return builder.add_message(
            item.title,
            item.text,
            sender=f"{item.person_name} <{item.person}>",
            to=[ME],
            account=item.account,
            mailbox=item.folder,
            date=item.date,
            read=False,
            attachments=[mail.Attached("paper.txt", item.file.encode())] if item.file else [],
        )

    def remove(self, ref, item):
        with self.builder(item.account) as builder:
            builder.remove(ref)


class Messages(App):
    name, library, folders_word, has_accounts, has_files = "messages", ["Messages"], "chats", False, True

    @contextmanager
    def builder(self, account):
        with closing(messages.MessagesBuilder(self.home)) as builder, builder:
            yield builder

    def write(self, builder, item):
        """A folder is a named group. Each person has their own, as excluding a member hides the whole chat."""
        sql = """SELECT guid FROM chat JOIN chat_handle_join ON chat_id = chat.ROWID
                 JOIN handle ON handle.ROWID = handle_id WHERE display_name = ? AND handle.id = ?"""
        known = builder.db.execute(sql, [item.folder, item.person]).fetchone()
        chat = f"messages:chat:{known[0]}" if known else builder.add_chat(item.person, "+14155550199", name=item.folder)
        files = [messages.Attached("paper.txt", item.file.encode())] if item.file else []
        body = f"{item.title}. {item.text}"
        return builder.add_message(chat, body, sender=item.person, at=item.date, unread=True, attachments=files)

    def remove(self, ref, item):
        with self.builder(item.account) as builder:
            builder.delete(ref, for_good=True)


class Contacts(App):
    name, library, folders_word = "contacts", ["Application Support/AddressBook"], "groups"

    def builder(self, account):
        return ContactsBuilder(self.home, account)

    def write(self, builder, item):
        return builder.add_contact(item.title, note=item.text, groups=[item.folder], emails=[item.person])


class Calendar(App):
    name, library, folders_word = "calendar", ["Group Containers/group.com.apple.calendar"], "calendars"

    def builder(self, account):
        return CalendarBuilder(self.home)

    def write(self, builder, item):
        guests = [Guest(item.person, item.person_name, organizer=True), Guest(ME, me=True)]
        place = {"calendar": item.folder, "account": item.account}
        return builder.add_event(item.title, item.date, guests=guests, description=item.text, **place)


class Reminders(App):
    name, library, folders_word = "reminders", ["Group Containers/group.com.apple.reminders"], "lists"

    def builder(self, account):
        return RemindersBuilder(self.home, account)

    def write(self, builder, item):
        ref = builder.add_reminder(item.title, item.text, list=item.folder, due=item.date)
        builder.assign(ref, item.person_name, item.person)
        return ref


class Safari(App):
    name, library, has_people = "safari", ["Safari", "Containers/com.apple.Safari"], False

    def builder(self, account):
        return HistoryBuilder(self.home, None if account == "Work" else account)

    def write(self, builder, item):
        """Only bookmarks have folders."""
        if item.folder != Item.folder:
            return BookmarksBuilder(self.home).bookmark(self.url(item), item.title, f"Favorites/{item.folder}")
        return builder.visit(self.url(item), item.title, item.date)

    def remove(self, ref, item):
        with self.builder(item.account) as builder:
            builder.forget(self.url(item))

    @staticmethod
    def url(item):
        return f"https://pages.example/{'-'.join(item.title.lower().split())}"


class Files(App):
    name, has_accounts, has_people = "files", False, False

    @property
    def folders(self):
        return [self.home / "Documents"]

    def builder(self, account):
        return nullcontext(FilesBuilder(self.home))

    def write(self, builder, item):
        builder.add(path := f"Documents/{item.folder}/{item.title}.txt", item.text, item.date)
        return f"files:{path}"

    def remove(self, ref, item):
        (self.home / ref.removeprefix("files:")).unlink()


class Photos(App):
    """It knows people only by name, so an address hides none."""

    name, folders_word, has_accounts, has_people = "photos", "albums", False, False

    @property
    def folders(self):
        return [self.home / "Pictures"]

    def builder(self, account):
        return PhotosBuilder(self.home)

    def write(self, builder, item):
        return builder.photo(item.title, caption=item.text, taken=item.date, albums=[item.folder])

    def remove(self, ref, item):
        self.builder(item.account).change(ref, ZTRASHEDSTATE=1)


class VoiceMemos(App):
    name, has_accounts, has_people = "voice_memos", False, False
    library = ("Group Containers/group.com.apple.VoiceMemos.shared",)

    def builder(self, account):
        return VoiceMemosBuilder(self.home)

    def write(self, builder, item):
        return builder.memo(item.title, item.text, date=item.date, folder=item.folder)

    def remove(self, ref, item):
        self.builder(item.account).change(ref, ZEVICTIONDATE=to_apple_time(datetime.now(UTC)))


APPS = {app.name: app for app in (Notes, Mail, Messages, Contacts, Calendar, Reminders, Safari)}
OPT_IN_APPS = {app.name: app for app in (Files, Photos, VoiceMemos)}
EVERY_APP = APPS | OPT_IN_APPS
SWITCHED_ON = "".join(f"[{name}]\nenabled = true\n" for name in OPT_IN_APPS)
"""For the config file."""

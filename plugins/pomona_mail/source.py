"""Mail, as the index and the tools read it."""

from __future__ import annotations

import os
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from pomona.api import (
    Attachment,
    Category,
    DateRange,
    Document,
    Entry,
    Novelty,
    Participant,
    Selection,
    Source,
    Store,
    Visible,
    excerpt,
)
from pomona_mail.decoders.quotes import is_forward
from pomona_mail.models import Criteria, Mailbox, Message, deep_link
from pomona_mail.store.bookings import bookings_in
from pomona_mail.store.content import Content, File
from pomona_mail.store.envelope import MailStore
from pomona_mail.store.files import SUFFIXES, Inventory, MailFiles
from pomona_mail.store.quotations import Quotations
from pomona_mail.store.senders import Senders, Standing
from pomona_mail.store.voices import category_of

BATCH_MESSAGES = 500
# Mail can write a new message's row before its file. The stamp looks out for the files of this many.
WATCHED_MESSAGES = 10
PREVIEW_CHARS = 200
REMEMBERED_PREVIEWS = 5000
REMEMBERED_CATEGORIES = 10_000


class MailReader(Source):
    """What can be read both from the store and through Apple Events."""

    container_noun = "mailbox"
    nested = False

    @property
    @abstractmethod
    def store(self) -> MailStore:
        """For all else. It raises `UnavailableError` where there is none."""

    @abstractmethod
    def containers(self) -> Iterable[Mailbox]: ...

    @abstractmethod
    def by_ids(self, ids: Sequence[str]) -> list[Message]: ...

    @abstractmethod
    def successors(self, key: str) -> list[Message]:
        """The message with that id first, then what it may have become."""

    @abstractmethod
    def contents(self, messages: Iterable[Message]) -> Iterator[Content]: ...

    @abstractmethod
    def files(self, content: Content) -> list[File]: ...

    def previews(self, messages: Sequence[Message]) -> dict[str, Visible]:
        """By id, for those that Mail has a preview of. It makes them of hidden text too, which only the file shows."""
        if len(self._previews) > REMEMBERED_PREVIEWS:
            self._previews.clear()
        found = {each.id: known for each in messages if (known := self._previews.get((each.id, each.summary)))}
        for content in self.contents(each for each in messages if each.summary and each.id not in found):
            message, hidden = content.message, content.mime.hidden
            found[message.id] = Visible(
                excerpt(content.text if hidden else message.summary, size=PREVIEW_CHARS), hidden
            )
            if content.raw is not None:
                self._previews[message.id, message.summary] = found[message.id]
        return found

    @cached_property
    def _previews(self) -> dict[tuple[str, str], Visible]:
        return {}

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        for start in range(0, len(ids), BATCH_MESSAGES):
            messages = self.by_ids(ids[start : start + BATCH_MESSAGES])
            judge = self._judge(messages)
            for content in self.contents(messages):
                yield document(content, [file.attachment for file in self.files(content)], judge(content))

    def _judge(self, messages: Sequence[Message]) -> Callable[[Content], Category | None]:
        """Tells the categories of these messages. Only the store knows whom the user writes to."""
        return lambda _: None

    def attachment(self, item_id: str, attachment_id: str) -> Path | bytes | None:
        files = (file for content in self.contents(self.by_ids([item_id])) for file in self.files(content))
        return next((file.data for file in files if file.attachment.id == attachment_id), None)


class MailSource(MailReader):
    categorises = True

    documents_version = 4

    def __init__(self, store: MailStore) -> None:
        self._store = store
        self._files = MailFiles()
        self._awaited: list[tuple[Mailbox, int]] = []
        self._arrivals = 0
        self._senders = Senders()
        self._categories: dict[Hashable, Category] = {}
        store.quotations = Quotations(lambda ids: self.contents(self.by_ids(ids)))

    @property
    def store(self) -> MailStore:
        return self._store

    def stamp(self) -> Hashable:
        stamp = self.store.stamp()
        awaited = self._awaited
        missing = [each for each in awaited if not self._has_file(*each)]
        if len(missing) < len(awaited):
            self._awaited = missing
            self._arrivals += 1
        return stamp, self._arrivals

    def stores(self) -> Iterable[Store]:
        return [self.store.sqlite]

    def containers(self) -> Iterable[Mailbox]:
        return self.store.schema().mailboxes.values()

    def entries(self) -> list[Entry]:
        inventories: dict[str, Inventory] = {}
        entries = []
        awaited: list[tuple[Mailbox, int]] = []
        standings = self._senders.standings(self.store.schema(), self.carded, None)
        for key, rowid, home, containers, revision, sender in self.store.rows():
            revision += standings.get(sender, "")
            if home.id not in inventories:
                inventories[home.id] = self._files.inventory(home)
            on_disk, with_attachments = inventories[home.id]
            if rowid not in on_disk:
                revision += "-"
                if len(awaited) < WATCHED_MESSAGES:
                    awaited.append((home, rowid))
            elif rowid in with_attachments:
                revision += "+"
            entries.append(Entry(key, revision, containers))
        self._awaited = awaited
        return entries

    def categories(self, ids: Sequence[str]) -> dict[str, Category]:
        """A file is opened once, and its body is read only if the headers leave the question open."""
        messages = self.by_ids(ids)
        standing_of = self._standings(messages)
        if len(self._categories) > REMEMBERED_CATEGORIES:
            self._categories = {}
        kept = self._categories
        states = {each.id: (each.id, standing_of(each), each.sorted_as, each.containers) for each in messages}
        found = {key: kept[state] for key, state in states.items() if state in kept}
        for content in self.contents([each for each in messages if each.id not in found]):
            key = content.message.id
            found[key] = category_of(content, standing_of(content.message))
            if content.raw is not None:
                kept[states[key]] = found[key]
        return found

    def _judge(self, messages: Sequence[Message]) -> Callable[[Content], Category | None]:
        standing_of = self._standings(messages)
        return lambda content: category_of(content, standing_of(content.message))

    def _standings(self, messages: Sequence[Message]) -> Callable[[Message], Standing]:
        rows = {each.sender_row for each in messages if each.sender_row and not each.from_me}
        standings = self._senders.standings(self.store.schema(), self.carded, rows)
        return lambda message: standings.get(message.sender_row or 0, Standing.UNKNOWN)

    def people_named(self, name: str, selection: Selection) -> list[Participant]:
        return self.store.senders_called(name, selection)

    def known_handles(self) -> list[str]:
        return [str(row[0]).lower() for row in self.store.sqlite.query("SELECT address FROM addresses")]

    def count_selected(self, selection: Selection) -> int:
        return self.store.count(Criteria(selection=selection))

    def news(self, dates: DateRange) -> dict[str, Novelty]:
        return dict.fromkeys(self.store.ids(Criteria(selection=Selection(), dates=dates, unread=True)), "unread")

    def newest(self, count: int) -> list[Entry]:
        return [Entry(message.id, "", message.containers) for message in self.store.last_added(count)]

    def by_ids(self, ids: Sequence[str]) -> list[Message]:
        return self.store.by_ids(ids)

    def successors(self, key: str) -> list[Message]:
        return self.store.successors(key)

    def contents(self, messages: Iterable[Message]) -> Iterator[Content]:
        """Open each message's file. Only one that is not in its usual place costs a walk of its mailbox."""
        data_folders: dict[str, list[str]] = {}
        inventories: dict[str, Inventory] = {}

        def paths(home: Mailbox, rowid: int) -> Iterator[str]:
            if home.id not in data_folders:
                data_folders[home.id] = self._files.data_folders(home)
            yield from self._files.expected(data_folders[home.id], rowid)
            if home.id not in inventories:
                inventories[home.id] = self._files.inventory(home)
            if folder := inventories[home.id].messages.get(rowid):
                yield from (f"{folder}/{rowid}{suffix}" for suffix in SUFFIXES)

        return (Content.read(message, paths(message.home, message.rowid)) for message in messages)

    def files(self, content: Content) -> list[File]:
        return content.files(self.store.attachment_names(content.message) if content.message.has_attachment else ())

    def _has_file(self, home: Mailbox, rowid: int) -> bool:
        return any(map(os.path.exists, self._files.expected(self._files.data_folders(home), rowid)))


def document(content: Content, attachments: Sequence[Attachment] = (), category: Category | None = None) -> Document:
    message = content.message
    from_me, draft = message.from_me, message.is_draft
    facts = {
        "sent": from_me,
        "draft": draft,
        "automated": not from_me and content.automated,
        "forward": is_forward(message.subject),
        "attachment": message.has_attachment,
    }
    labels = [label for label, holds in facts.items() if holds]
    labels += [f"{'from' if person.role == 'from' else 'to'}:{person.handle}" for person in message.people]
    sender = [f"{message.sender.name} {message.sender.handle}"] if message.sender else []
    return Document(
        id=message.id,
        title=content.subject,
        text=content.own_words(),
        context=" ".join(sender + [attachment.name for attachment in attachments]),
        date=message.date,
        containers=message.containers,
        people=message.people,
        thread=str(message.conversation) if message.conversation else None,
        url=deep_link(content.message_id),
        labels=frozenset(labels),
        copy_of=message.copy_of,
        details={**({"from_me": True} if from_me else {"draft": True} if draft else {}), **content.omissions},
        attachments=tuple(attachments),
        problem=content.problem,
        quoted=content.quoted,
        bookings=bookings_in(content),
        category=category,
    )

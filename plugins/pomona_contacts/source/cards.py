"""Contacts, as the index, the tools and the other plugins read them."""

from __future__ import annotations

import hashlib
from abc import abstractmethod
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from pomona.api import (
    Account,
    Container,
    Directory,
    Document,
    Entry,
    Grant,
    IndexMode,
    Mac,
    Participant,
    Person,
    Scope,
    Selection,
    Source,
    Store,
    StoreSet,
    StoreState,
    Survey,
    SystemAccounts,
    UnavailableError,
    handle_forms,
    reading,
)
from pomona_contacts.models import SURFACE, AllContacts, Card, Contact
from pomona_contacts.source.book import Book
from pomona_contacts.store import FILE_NAME, FOLDER, REQUIRED, Contents, read_contents

CONTACTS_GRANT = Grant("Contacts", "Privacy_Contacts")
WHAT = "the Contacts store"
LOCAL_ACCOUNT = Account("local", "On My Mac")
MAX_KEPT_BOOKS = 16


class Snapshot:
    """Every card and container at one moment, and the books that clients' scopes make of them."""

    def __init__(self, cards: Iterable[Card], containers: Iterable[Container]) -> None:
        self.cards = list({card.id.upper(): card for card in cards}.values())
        self.containers = list(containers)
        self._books: dict[Selection, Book] = {}

    def book(self, selection: Selection) -> Book:
        book = self._books.get(selection)
        if book is None:
            if len(self._books) >= MAX_KEPT_BOOKS:
                self._books = {}
            book = self._books[selection] = Book(self.cards, selection)
        return book


class CardSource(Source):
    """What reading the stores and reading through the app share. An item is a card; linked cards are one hit."""

    container_noun = "group"
    _kept: tuple[Hashable, Snapshot] | None = None

    @abstractmethod
    def read(self) -> Snapshot:
        """Everything, afresh."""

    def snapshot(self) -> Snapshot:
        stamp, kept = self.stamp(), self._kept
        if kept is None or kept[0] != stamp:
            kept = self._kept = (stamp, self.read())
        return kept[1]

    def latest(self) -> Snapshot:
        """The last snapshot, without a look at the stores. The host has had one when it made the call's scope."""
        return self._kept[1] if self._kept else self.snapshot()

    def book(self, selection: Selection) -> Book:
        return self.snapshot().book(selection)

    def containers(self) -> Iterable[Container]:
        return self.snapshot().containers

    def entries(self) -> list[Entry]:
        documents = (_document(card, each) for each in self.book(Selection()).contacts for card in each.cards)
        return [Entry(each.id, _revision(each), each.containers) for each in documents]

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        return (_document(*found) for found in map(self.book(Selection()).get, ids) if found)


class ContactsSource(CardSource):
    """The union of the root store, which is nearly empty, and of each account's."""

    def __init__(self, mac: Mac, only_store: Path | None, mode: IndexMode) -> None:
        self._region = mac.region
        self._folder = mac.home / FOLDER
        self._only_store = only_store
        self._accounts = SystemAccounts(mac.home)
        self._stores = StoreSet(lambda path: Store(path, WHAT, required=REQUIRED, mode=mode, grant=CONTACTS_GRANT))

    def stamp(self) -> Hashable:
        paths = self._paths()
        accounts = self._accounts.by_id()
        return self._stores.stamps(paths), tuple(accounts.get(key.upper()) for key in paths)

    def gaps(self) -> Iterable[UnavailableError]:
        return self._contents().failures.values()

    def stores(self) -> Iterable[Store]:
        return self._stores.readable(self._paths())

    def read(self) -> Snapshot:
        contents, named = self._contents().answers, self._accounts.by_id()
        containers: list[Container] = []
        for key, (_, groups) in contents.items():
            known = LOCAL_ACCOUNT if key == LOCAL_ACCOUNT.id else named.get(key.upper())
            account = Account(key, known.name, known.aliases) if known else Account(key, key, named=False)
            containers.append(AllContacts(id=key, account=account))
            containers += [
                Container(id=each.id, name=each.name, account=account, parent=each.parent) for each in groups
            ]
        return Snapshot((card for each in contents.values() for card in each.cards), containers)

    def _paths(self) -> dict[str, Path]:
        if self._only_store:
            in_account = self._only_store.parent.parent.name == "Sources"
            return {self._only_store.parent.name if in_account else LOCAL_ACCOUNT.id: self._only_store}
        with reading(self._folder, WHAT, CONTACTS_GRANT):
            sources = self._folder / "Sources"
            accounts = sorted(path.name for path in sources.iterdir()) if sources in self._folder.iterdir() else []
        return {LOCAL_ACCOUNT.id: self._folder / FILE_NAME} | {key: sources / key / FILE_NAME for key in accounts}

    def _contents(self) -> Survey[Contents]:
        """Each store's, read again only if that store has changed."""
        survey = self._stores.contents(self._paths(), lambda key, store: read_contents(store, key, self._region))
        reason = f"Could not find {WHAT} at {self._only_store or self._folder}."
        absent = UnavailableError(StoreState.ABSENT, reason, "Open Contacts once, or correct APPLE_CONTACTS_STORE.")
        # The root store opens with next to nothing in it, which must not pass for an empty address book.
        survey.require(absent, lambda each: each.cards or not survey.failures)
        return survey


class ContactsDirectory(Directory):
    """Names for the other plugins, from memory."""

    def __init__(self, source: CardSource) -> None:
        self._source = source

    def identify(self, handles: Collection[str], scope: Scope) -> Mapping[str, Sequence[Person]]:
        book = self._source.latest().book(scope.visible)
        return {handle: [each.person for each in book.with_handle(handle).contacts] for handle in handles}

    def find(self, name: str, scope: Scope) -> Sequence[Person]:
        book = self._source.latest().book(scope.visible)
        surface, _, card_id = name.strip().partition(":")
        if surface == SURFACE and (found := book.get(card_id)):
            return [found[1].person]
        return [contact.person for contact in book.called(name)]

    def handles(self, scope: Scope) -> Collection[str]:
        contacts = self._source.latest().book(scope.visible).contacts
        return handle_forms(handle for contact in contacts for handle in contact.person.handles)

    def me(self, scope: Scope) -> Person | None:
        me = self._source.latest().book(scope.visible).me
        return me.person if me else None


def _document(card: Card, contact: Contact) -> Document:
    """It has no date: when a card was last edited says nothing about when anything happened."""
    get = card.fields.get
    work = ", ".join(filter(None, map(get, ("job_title", "department", "organization"))))
    listed = [f"{each.label}: {each.value}".removeprefix(": ") for values in card.lists.values() for each in values]
    return Document(
        id=card.id,
        title=card.name,
        text="\n".join(filter(None, [work, get("note"), *listed])),
        context=" ".join(value for key, value in card.fields.items() if "name" in key or "phonetic" in key),
        containers=card.containers,
        # The handles of linked cards too, so that excluding a person by one of them hides every card of theirs.
        people=tuple(Participant(handle, card.name) for handle in sorted(contact.person.handles)),
        url=card.url,
        copy_of=contact.cards[0].id,
    )


def _revision(document: Document) -> str:
    return hashlib.blake2b(ascii(document).encode(), digest_size=8).hexdigest()

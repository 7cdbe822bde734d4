"""Messages as the index reads them: one document each, found by its neighbours' words too."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path

from pomona.api import (
    REDACTED,
    Category,
    DateRange,
    Document,
    Entry,
    Novelty,
    Participant,
    Selection,
    Source,
    Store,
    excerpt,
    handle_kind,
)
from pomona_messages.models import Chat, Message
from pomona_messages.store.content import file_id, read_messages
from pomona_messages.store.database import MessagesStore, Neighbours
from pomona_messages.store.finding import Criteria, Finder
from pomona_messages.store.links import repeats
from pomona_messages.store.revisions import NEIGHBOURS, Revisions
from pomona_messages.store.voices import Standings, Voices, category_of

NEIGHBOUR_CHARS = 300
ME = "me"
"""Stands for the user on a row that does not say which of their addresses it used."""


class MessagesSource(Source):
    container_noun = "chat"
    categorises = True
    documents_version = 3

    def __init__(self, store: MessagesStore) -> None:
        self.store = store
        self._revisions = Revisions(store)
        self._voices = Voices(store)

    @property
    def standings(self) -> Standings:
        return self._voices.standings(self.carded)

    def stamp(self) -> Hashable:
        return self.store.stamp()

    def stores(self) -> Iterable[Store]:
        return [self.store]

    def containers(self) -> Iterable[Chat]:
        return {chat.id: chat for chat in self.store.roster().chats.values()}.values()

    def entries(self) -> list[Entry]:
        return self._revisions.entries()

    def container_revisions(self) -> dict[str, str]:
        standings = self.standings
        return {chat.id: str(state) for chat in self.containers() if (state := standings.of_chat(chat))}

    def categories(self, ids: Sequence[str]) -> dict[str, Category]:
        """Of reactions and events too, which have no document."""
        standings, messages = self.standings, read_messages(self.store, self.store.pks(ids))
        return {message.id: category_of(message, standings) for message in messages.values()}

    def known_handles(self) -> Iterable[str]:
        return self.store.roster().handles.values()

    def count_selected(self, selection: Selection) -> int:
        return len(Finder(self.store, Criteria(selection=selection)).pks())

    def news(self, dates: DateRange) -> dict[str, Novelty]:
        unread = Criteria(selection=Selection(), dates=dates, unread=True)
        return dict.fromkeys(Finder(self.store, unread).guids(), "unread")

    def newest(self, count: int) -> list[Entry]:
        return self._revisions.newest(count)

    def documents(self, ids: Sequence[str]) -> Iterator[Document]:
        store, standings = self.store, self.standings
        pks = store.pks(ids)
        sides = {each.pk: each for each in store.neighbours(pks, NEIGHBOURS)}
        messages = read_messages(store, {*pks, *(pk for each in sides.values() for pk in each.earlier + each.later)})
        wanted = [each for pk in pks if (each := messages.get(pk)) and not each.event and not each.reaction]
        answered = store.pks({message.reply_to for message in wanted if message.reply_to})
        roots = {root.id: root for root in read_messages(store, answered).values()}
        for message in wanted:
            around = sides.get(message.pk) or Neighbours(message.pk, [], [])
            earlier = [messages[pk] for pk in around.earlier if pk in messages]
            later = [messages[pk] for pk in around.later if pk in messages]
            root = [roots[message.reply_to]] if message.reply_to in roots else []
            near = [*root, *reversed(earlier), *later]
            yield _document(message, near, _copy_of(message, earlier, later), category_of(message, standings))

    def attachment(self, item_id: str, attachment_id: str) -> Path | None:
        for message in read_messages(self.store, self.store.pks([item_id])).values():
            if any(each.id == attachment_id for each in message.attachments):
                rows = self.store.attachments([message.pk])[message.pk]
                return next(self.store.file(row["filename"]) for row in rows if file_id(row) == attachment_id)
        return None


def _copy_of(message: Message, earlier: Sequence[Message], later: Sequence[Message]) -> str | None:
    """What a message and the repeat of its link have in common, so that they are one hit."""
    if earlier and repeats(message, earlier[0]):
        return earlier[0].id
    return message.id if later and repeats(later[0], message) else None


def _document(message: Message, neighbours: Sequence[Message], copy_of: str | None, category: Category) -> Document:
    people = message.people
    text = _words(message)
    # Whoever may see this message must be allowed to see all that it is found by.
    safe = [near for near in neighbours if near.chats and _within(near, message)] if text else []
    context = dict.fromkeys(excerpt(_words(near), size=NEIGHBOUR_CHARS) for near in safe)
    own = message.from_me or any(chat.to_self for chat in message.chats)
    author = (message.own_handle or ME) if message.from_me else message.handle
    labels = {"sent": own, "received": not own, "automated": not own and _is_automated(message)}
    details = {"from_me": own, "group": any(chat.is_group for chat in message.chats), "unsent": message.unsent == "all"}
    return Document(
        id=message.id,
        title=message.subject or "",
        text=text,
        context="\n".join(filter(None, [*(each.name for each in message.attachments if message.text), *context])),
        date=message.date,
        containers=message.containers,
        people=(
            *([Participant(author, role="from")] if author else []),
            *(Participant(handle, role="to") for handle in people if handle != author or message.from_me),
        ),
        thread=message.chats[0].id if message.chats else None,
        url=message.url,
        labels=frozenset(label for label, applies in labels.items() if applies),
        copy_of=copy_of,
        details={name: True for name, applies in details.items() if applies},
        attachments=message.attachments,
        problem=message.problem,
        category=category,
    )


def _within(near: Message, message: Message) -> bool:
    if near.chats == message.chats and near.handle == message.handle:
        return True
    return set(near.containers) == set(message.containers) and set(near.people) <= set(message.people)


def _words(message: Message) -> str:
    """What a message says, with what its card says. One-time codes stay out of the index."""
    lines = [message.text]
    if card := message.card:
        lines += [line for line in (card.app, card.title, card.summary, card.url) if line and line not in message.text]
        lines += card.options
    text = "\n".join(filter(None, lines)) or ", ".join(each.name for each in message.attachments)
    for code in message.codes:
        text = text.replace(code, REDACTED)
    return text


def _is_automated(message: Message) -> bool:
    """Short codes and names in place of a number belong to businesses."""
    from_business = message.handle is not None and handle_kind(message.handle) in ("shortcode", "other")
    return from_business or bool(message.codes) or any(chat.hidden for chat in message.chats)

"""One row for each conversation in which somebody wrote to the user."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from pomona.api import Category, IndexedItem, excerpt
from pomona_discover.debts.models import Loop, Mention
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import author, name_of

ASKS_CHARS, LAST_CHARS, TITLE_CHARS, NAME_CHARS = 140, 80, 60, 40
MAX_NAMED = 3
_CATEGORY_ORDER = (Category.PERSON, Category.STRANGER, Category.LIST)


@dataclass
class Conversation:
    items: list[IndexedItem] = field(default_factory=list)
    """Newest first."""
    unread: int = 0
    asks: list[tuple[Loop, Mention]] = field(default_factory=list)
    """What it asks of the user and is still open, the most important first."""

    @property
    def received(self) -> list[IndexedItem]:
        return [item for item in self.items if "sent" not in item.labels]

    @property
    def category(self) -> Category:
        return min((item.category or Category.PERSON for item in self.received), key=_CATEGORY_ORDER.index)

    def writers(self, ctx: DiscoverContext) -> list[str]:
        """Those who ask come first."""
        items = [*(mention.item for _, mention in self.asks), *self.received]
        people = {writer.handle: writer for item in items if (writer := author(item))}
        return list(dict.fromkeys(excerpt(name_of(ctx, each), size=NAME_CHARS) for each in people.values()))


def gather(items: Iterable[IndexedItem], unread: Collection[str], loops: Sequence[Loop]) -> list[Conversation]:
    """People before strangers and lists. Among them, those who ask, then the unread, then where they wrote last."""
    threads: defaultdict[tuple[str, str], Conversation] = defaultdict(Conversation)
    of_ref = {}
    for item in items:
        conversation = of_ref[item.ref] = threads[item.surface, item.thread or item.ref]
        conversation.items.append(item)
        conversation.unread += item.ref in unread and "sent" not in item.labels
    places: dict[int, int] = {}
    for place, loop in enumerate(loops):
        for mention in loop.mentions:
            asking = of_ref.get(mention.item.ref)
            if asking and "sent" not in mention.item.labels and all(loop is not each for each, _ in asking.asks):
                asking.asks.append((loop, mention))
                places.setdefault(id(asking), place)

    def order(each: Conversation) -> tuple[int, int, bool, bool]:
        answered = "sent" in each.items[0].labels
        return _CATEGORY_ORDER.index(each.category), places.get(id(each), len(loops)), not each.unread, answered

    return sorted((each for each in threads.values() if each.received), key=order)


def rows(ctx: DiscoverContext, conversations: Sequence[Conversation]) -> list[dict[str, object]]:
    """One whose last message has been deleted since it was indexed has no words."""
    current = ctx.library.current([each.items[0].ref for each in conversations])
    texts = dict(zip(current, ctx.library.texts(list(current.values())), strict=True))
    return [_row(ctx, each, texts.get(each.items[0].ref)) for each in conversations]


def _row(ctx: DiscoverContext, conversation: Conversation, text: str | None) -> dict[str, object]:
    last, asks = conversation.items[0], conversation.asks
    writers, count = conversation.writers(ctx), len(conversation.received)
    only_asks = any(mention.item.ref == last.ref for _, mention in asks)
    words = None if only_asks or not text else excerpt(text, size=LAST_CHARS)
    due = next((loop.due for loop, _ in asks if loop.due), None)
    return {
        "ref": asks[0][1].item.ref if asks else last.ref,
        "from": ", ".join(writers[:MAX_NAMED]) + (f" +{len(writers) - MAX_NAMED}" if writers[MAX_NAMED:] else ""),
        "category": None if conversation.category == Category.PERSON else conversation.category,
        "title": excerpt(last.title, size=TITLE_CHARS) or None if text is not None else None,
        "group": last.details.get("group"),
        "date": last.date,
        "count": count if count > 1 else None,
        "unread": conversation.unread or None,
        "asks": " … ".join(excerpt(mention.quote, size=ASKS_CHARS) for _, mention in asks[:MAX_NAMED]) or None,
        "due": due and due.isoformat(),
        "my_last" if "sent" in last.labels else "last": words,
    }

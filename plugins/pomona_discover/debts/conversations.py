"""Loops in mail and chat: what was asked or promised, and what followed in its thread."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pomona.api import DateRange, IndexedItem, Query, excerpt, fold
from pomona_discover.debts import cues
from pomona_discover.debts.models import Kind, Loop
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import author, heading, name_of
from pomona_discover.user import User, first_name
from pomona_discover.wording import topic_terms

MAX_MESSAGES = 30_000
# A question to more people than this is not the user's to answer, unless it names them.
MAX_AUDIENCE = 6
MAX_FOLLOWING = 50
QUOTE_CHARS = 500
MAX_NAMED = 3
_ONLY_COPIED = ("cc", "bcc")
_ADDRESSED = re.compile(r"(?:(?:hi|hey|hello|dear) )?@?(\w+) ?[,:，：]")


@dataclass(frozen=True)
class _Message:
    item: IndexedItem
    text: str

    @property
    def mine(self) -> bool:
        return "sent" in self.item.labels

    @property
    def speaker(self) -> str | None:
        """None for the user, who writes from several addresses."""
        writer = None if self.mine else author(self.item)
        return writer and writer.handle


def find(ctx: DiscoverContext, wanted: Query) -> list[Loop]:
    """In the messages that pass `wanted`. Their answers count wherever and whenever they came."""
    surfaces = [name for name in wanted.surfaces or ctx.surfaces if name.strip().lower() not in ctx.agenda_tools]
    if not surfaces:
        return []
    library = ctx.library
    since = library.items(Query(surfaces=surfaces, dates=DateRange(wanted.dates.start)), MAX_MESSAGES)
    if len(since) == MAX_MESSAGES:
        reason = f"Only the newest {MAX_MESSAGES:,} items since `after` were read."
        ctx.degrade("older-items", reason, "Narrow it by `surfaces`, or use a later `after`.")
    spoken = [item for item in since if _is_personal(item)]
    chosen = {item.ref for item in spoken if item.date in wanted.dates}
    if wanted.person or wanted.account:
        chosen &= {item.ref for item in library.items(wanted, MAX_MESSAGES)}
    threads: defaultdict[tuple[str, str], list[_Message]] = defaultdict(list)
    for item, text in zip(reversed(spoken), reversed(library.texts(spoken)), strict=True):
        threads[item.surface, item.thread or item.ref].append(_Message(item, text))
    user = User.of(ctx)
    found = [
        (kind, message.item, quotes)
        for thread in threads.values()
        for at, message in enumerate(thread)
        if message.item.ref in chosen
        for kind, quotes in _open_in(message, thread[at + 1 : at + 1 + MAX_FOLLOWING], user)
        if quotes
    ]
    _warn_of_unseen_answers(ctx, {item.surface for kind, item, _ in found if kind == "unanswered"})
    current = library.current([item.ref for _, item, _ in found])
    return [_loop(ctx, user, *each) for each in found if each[1].ref in current]


def _is_personal(item: IndexedItem) -> bool:
    written = "sent" in item.labels or author(item) is not None
    return written and item.labels.isdisjoint(("automated", "draft"))


def _open_in(message: _Message, later: Sequence[_Message], user: User) -> Iterator[tuple[Kind, list[str]]]:
    if message.mine:
        if user.others(message.item) or not message.item.people:  # not a note to self
            if all(each.mine for each in later):
                yield "no_reply", cues.requests(message.text)
            yield "my_promise", _unkept(message, later)
    elif _is_for_user(message, later, user):
        if not any(each.mine for each in later):
            yield "unanswered", [each for each in cues.requests(message.text) if not _asks_another(each, message, user)]
        yield "their_promise", _unkept(message, later)


def _is_for_user(message: _Message, later: Sequence[_Message], user: User) -> bool:
    if len(others := user.others(message.item)) <= 1 or user.is_named_in(message.text):
        return True
    roles = {each.role for each in message.item.people if each.handle in user.handles}
    if len(others) > MAX_AUDIENCE or (roles and roles.issubset(_ONLY_COPIED)):
        return False
    # It was put to a group, and the next to speak was not the user: somebody else has taken it up.
    reply = next((each for each in later if each.speaker != message.speaker), None)
    return (reply is None or reply.mine) and not _asks_another(message.text, message, user)


def _asks_another(text: str, message: _Message, user: User) -> bool:
    addressed = _ADDRESSED.match(fold(text[:80]))
    others = {first_name(each.name or re.split(r"[@.]", each.handle)[0]) for each in user.others(message.item)}
    return addressed is not None and addressed[1] in others - user.first_names


def _unkept(message: _Message, later: Sequence[_Message]) -> list[str]:
    promised = cues.promises(message.text)
    if not promised:
        return []
    own = [each for each in later if each.speaker == message.speaker]
    deliveries = [each for each in own if cues.delivers(each.text)]
    # A thread with a title has one subject. A chat has many, so there the delivery comes next, or repeats a word.
    if deliveries and (deliveries[0] is own[0] or message.item.title):
        return []
    delivered = set().union(*(topic_terms(each.text) for each in deliveries))
    return [promise for promise in promised if delivered.isdisjoint(topic_terms(promise))]


def _warn_of_unseen_answers(ctx: DiscoverContext, surfaces: set[str]) -> None:
    for surface in sorted(surfaces):
        if not ctx.library.items(Query(surfaces=[surface], labels=["sent"]), 1):
            reason = f"Nothing that the user sent is visible in {surface}, so questions there may have been answered."
            ctx.degrade(surface, reason, "Let this client see the Sent mailbox.")


def _loop(ctx: DiscoverContext, user: User, kind: Kind, item: IndexedItem, quotes: list[str]) -> Loop:
    shown = heading(ctx, item)
    if "sent" in item.labels:
        shown |= {"from": None, "to": [name_of(ctx, each) for each in user.others(item)[:MAX_NAMED]] or None}
    distinct = [quote for quote in dict.fromkeys(quotes) if not any(quote in other != quote for other in quotes)]
    return Loop(kind, item.ref, excerpt(" … ".join(distinct), size=QUOTE_CHARS), item.date, shown, item.thread)

"""Loops in mail and chat: the ledger's open debts, as far as a query wants them, each with its weight."""

from __future__ import annotations

from dataclasses import replace
from datetime import date, datetime, time, timedelta

from pomona.api import Category, Query, excerpt, fold
from pomona_discover.debts import messages
from pomona_discover.debts.cues import Cue, Sort
from pomona_discover.debts.deadlines import deadline
from pomona_discover.debts.ledger import Debt, open_debts
from pomona_discover.debts.messages import Message
from pomona_discover.debts.models import Kind, Loop, Mention, Minor, loop_id
from pomona_discover.debts.replies import matter_of
from pomona_discover.debts.sentences import rule
from pomona_discover.memo import Memo
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import author, heading, name_of, spoken_surfaces

QUOTE_CHARS, REPLY_CHARS = 500, 120
MAX_NAMED = 3
ID_CHARS = 60
# A deadline may stand in the sentence after the request.
DEADLINE_CHARS = 600

WEIGHTS: dict[Sort, float] = {"money": 3.3, "act": 3.0, "question": 2.0, "aside": 1.0}
ACKNOWLEDGED, ASKED_AGAIN, HAS_CARD, ONE_TO_ONE = 0.6, 0.6, 0.4, 0.4
# Each turn of talk since makes it likelier that it was settled in a way that no rule sees.
TALKED_SINCE, MAX_TURNS_COUNTED = -0.15, 8

# What is wanted this minute is not owed tomorrow.
_FLEETING = rule(
    r"""\bon (?:the|your|my) way\b|\bin (?:\d+|a few|five|ten)(?: ?min\w*)?\W*$
    |\bwhen you(?:'re| are| get) (?:here|home|close)
    |\b(?:the door|downstairs|upstairs|the oven|let me in)\b|顺路|顺便[带买]|开门|下楼|到了[给告说叫打]"""
)
FLEETING_FOR = timedelta(hours=12)

_ledgers: Memo[tuple[list[Debt], bool]] = Memo()


def find(ctx: DiscoverContext, wanted: Query, read_from: datetime | None) -> list[Loop]:
    """Those raised in a message that passes `wanted`. Their answers count wherever and whenever they came."""
    surfaces = spoken_surfaces(ctx)
    if not surfaces or (wanted.surfaces and {name.strip().lower() for name in wanted.surfaces}.isdisjoint(surfaces)):
        return []
    since = read_from and datetime.combine(read_from.astimezone(ctx.zone).date(), time.min, ctx.zone)
    debts, complete = _ledgers.get(ctx, lambda: _read(ctx, surfaces, since), since)
    if not complete:
        reason = f"Only the newest {messages.MAX_MESSAGES:,} messages were read for open loops."
        ctx.degrade("older-items", reason, "Use a later `after`.")
    raised = {message.item.ref for debt in debts for message, _ in debt.raised if message.date in wanted.dates}
    if wanted.surfaces or wanted.person or wanted.account or wanted.folder or wanted.categories:
        passing = replace(wanted, surfaces=wanted.surfaces or surfaces)
        raised &= {item.ref for item in ctx.library.items(passing, messages.MAX_MESSAGES)}
    debts = [debt for debt in debts if any(message.item.ref in raised for message, _ in debt.raised)]
    refs = [message.item.ref for debt in debts for message, _ in debt.raised]
    current = set(ctx.library.current([*refs, *(debt.reply.item.ref for debt in debts if debt.reply)]))
    loops = [loop for debt in debts if (loop := _loop(ctx, debt, raised, current))]
    _warn_of_unseen_answers(ctx, {loop.mentions[0].item.surface for loop in loops if loop.kind == "unanswered"})
    return loops


def _read(ctx: DiscoverContext, surfaces: list[str], since: datetime | None) -> tuple[list[Debt], bool]:
    said, complete = messages.read(ctx, surfaces, since)
    return open_debts(said), complete


def _loop(ctx: DiscoverContext, debt: Debt, wanted: set[str], current: set[str]) -> Loop | None:
    raised = [(message, found) for message, found in debt.raised if message.item.ref in current]
    mentions = tuple(Mention(message.item, _quote(message, found)) for message, found in raised)
    at = next((at for at, mention in enumerate(mentions) if mention.item.ref in wanted), None)
    if at is None:
        return None
    message, item = raised[at][0], mentions[at].item
    reply = debt.reply if debt.reply and debt.reply.item.ref in current else None
    writer = None if message.mine else author(item)
    people = (writer,) if writer else tuple(message.others)
    names = [name_of(ctx, each) for each in people[:MAX_NAMED]]
    shown = heading(ctx, item)
    if item.category == Category.PERSON:
        shown["category"] = None
    if message.mine:
        shown |= {"from": None, "to": names or None}
    shown["acknowledged"] = excerpt(_acknowledgement(reply), size=REPLY_CHARS) if reply else None
    return Loop(
        ids=tuple(_id(debt, each) for each, _ in debt.raised),
        kind=_kind(debt),
        owed_by="me" if debt.mine else "them",
        ref=item.ref,
        quote=mentions[at].quote,
        date=raised[-1][0].date,
        weight=_weight(debt),
        shown=shown,
        due=_due(ctx, raised, reply),
        minor=_minor(ctx, debt),
        mentions=mentions,
        reply=reply.item if reply else None,
        people=people,
        names=tuple(names),
        also=tuple(each.item.ref for each in mentions if each.item is not item),
    )


def _id(debt: Debt, message: Message) -> str:
    """Not from the ref, which a mail loses when it is archived."""
    opening = fold(f"{message.item.title} {message.text[:ID_CHARS]}")
    return loop_id(message.item.surface, int(message.date.timestamp()), opening, debt.mine, written=message.date)


def _kind(debt: Debt) -> Kind:
    if debt.taken:
        return "my_promise" if debt.mine else "their_promise"
    return "unanswered" if debt.mine else "no_reply"


def _quote(message: Message, found: list[Cue]) -> str:
    quotes = [cue.sentence.written for cue in found]
    if not matter_of(cue.sentence for cue in found):  # "Can you share one?" needs the sentence before it
        before = message.says.statement_before(found[0].sentence)
        quotes[0] = f"{before.written} {quotes[0]}" if before else quotes[0]
    distinct = [quote for quote in dict.fromkeys(quotes) if not any(quote in other != quote for other in quotes)]
    return excerpt(" … ".join(distinct), size=QUOTE_CHARS)


def _acknowledgement(reply: Message) -> str:
    deferrals = " ".join(each.written for each in reply.says.deferrals)
    return deferrals if deferrals and len(reply.text) > REPLY_CHARS else reply.text


def _weight(debt: Debt) -> float:
    return (
        WEIGHTS[debt.sort]
        + ACKNOWLEDGED * (debt.reply is not None)
        + ASKED_AGAIN * (len(debt.raised) > 1)
        + HAS_CARD * debt.first.has_card
        + ONE_TO_ONE * (len(debt.first.others) <= 1)
        + TALKED_SINCE * min(debt.turns, MAX_TURNS_COUNTED)
    )


def _minor(ctx: DiscoverContext, debt: Debt) -> Minor | None:
    message, found = debt.raised[-1]
    if debt.first.item.category == Category.STRANGER and not (debt.mine and debt.reply) and debt.sort != "money":
        return "stranger"
    over = message.in_chat and ctx.now - message.date > FLEETING_FOR and _FLEETING.search(found[0].sentence.plain)
    return "aside" if over or (debt.sort == "aside" and not debt.reply) else None


def _due(ctx: DiscoverContext, raised: list[tuple[Message, list[Cue]]], reply: Message | None) -> date | None:
    """The last one named."""
    said = [(message, _quote(message, found)) for message, found in raised]
    said += [(reply, _quote(reply, reply.promises))] if reply and reply.promises else []
    for message, quote in sorted(said, key=lambda each: each[0].date, reverse=True):
        whole = message.text if quote != message.text and len(message.text) <= DEADLINE_CHARS else ""
        if due := deadline(quote, message.date, ctx.zone) or deadline(whole, message.date, ctx.zone, marked_only=True):
            return due
    return None


def _warn_of_unseen_answers(ctx: DiscoverContext, surfaces: set[str]) -> None:
    for surface in sorted(surfaces):
        if not ctx.library.items(Query(surfaces=[surface], labels=["sent"]), 1):
            reason = f"Nothing that the user sent is visible in {surface}, so questions there may have been answered."
            ctx.degrade(surface, reason, "Let this client see the Sent mailbox.")

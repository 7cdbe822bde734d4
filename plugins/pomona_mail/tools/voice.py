"""Samples of the user's own writing, for an agent to draft in their voice."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pomona.api import Limit, Name, Page, Tool, fold, page_text
from pomona_mail.decoders.quotes import before_forward, is_forward, own_words, without_signature
from pomona_mail.lookup import MailContext, party, sent_mail
from pomona_mail.models import Criteria, Message
from pomona_mail.showing import MAX_LISTED_RECIPIENTS, known_names, recipients
from pomona_mail.store.content import Content

DEFAULT_SAMPLES = 8
MAX_SAMPLES = 30
RECENT_MESSAGES = 200
SAMPLE_BYTES = 1200
MIN_WORDS = 8
NEAR_DUPLICATE = 0.8
# The same closing block under this many messages, with contact details in it, is a signature that has no rule.
SIGNATURE_REPEATS = 2

_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
_CONTACT_DETAILS = re.compile(r"@|https?://|www\.|\d[\d ().-]{7,}\d|\||confidential", re.IGNORECASE)


class Sample(NamedTuple):
    message: Message
    text: str
    words: frozenset[str]


def writing_samples(
    ctx: MailContext, account: Name | None = None, recipient: Name | None = None, limit: Limit | None = None
) -> Page:
    """Varied samples of the user's own sent mail, without quotes or signatures. Read them to draft in their voice."""
    criteria = Criteria(selection=sent_mail(ctx, account), recipient=party(ctx, recipient))
    messages = ctx.source.store.select(criteria, RECENT_MESSAGES)
    count = min(ctx.paging(limit, None, DEFAULT_SAMPLES).limit, MAX_SAMPLES)
    chosen = _varied(list(_samples(list(ctx.source.contents(messages)))), count)
    names = known_names(ctx, [sample.message for sample in chosen])
    items = []
    for message, text, _ in chosen:
        page = page_text(text, None, SAMPLE_BYTES)
        items.append(
            {
                "ref": ctx.ref(message.id),
                "title": message.subject or None,
                "date": message.date,
                "account": message.home.account.name,
                "to": recipients(message, "to", names, MAX_LISTED_RECIPIENTS),
                "text": page["text"],
                "truncated": page.get("truncated"),
            }
        )
    return Page(items, extra={"messages_considered": len(messages)})


TOOLS = (Tool(writing_samples),)


def _samples(contents: list[Content]) -> Iterator[Sample]:
    written = [(each.message, _written(each)) for each in contents if each.raw and not each.automated]
    closings = [text.rpartition("\n\n")[2] for _, text in written]
    for (message, text), closing in zip(written, closings, strict=True):
        if closing != text and _CONTACT_DETAILS.search(closing) and closings.count(closing) >= SIGNATURE_REPEATS:
            text = text.removesuffix(closing).strip()
        if text:
            yield Sample(message, text, frozenset(_WORD.findall(fold(text[:SAMPLE_BYTES]))))


def _written(content: Content) -> str:
    text = before_forward(content.text, content.subject)
    if is_forward(content.subject):  # whatever is quoted in it is someone else's
        text = text.partition("\n>")[0] if not text.startswith(">") else ""
    return without_signature(own_words(text, is_reply=True))


def _varied(samples: list[Sample], count: int) -> list[Sample]:
    """From the newest on, each next is the one least like those taken, in its words, thread and recipients."""
    remaining = dict.fromkeys(range(len(samples)), 0.0)
    chosen: list[int] = []
    while remaining and len(chosen) < count:
        # "Thanks!" is unlike everything, and teaches nothing.
        taken = min(remaining, key=lambda at: (len(samples[at].words) < MIN_WORDS, remaining[at], at))
        chosen.append(taken)
        last = samples[taken]
        for at in list(remaining):
            other = samples[at]
            overlap = len(last.words & other.words) / max(len(last.words | other.words), 1)
            same_thread = last.message.conversation and last.message.conversation == other.message.conversation
            same_people = last.message.handles == other.message.handles
            remaining[at] = max(remaining[at], overlap + 0.2 * bool(same_thread) + 0.2 * same_people)
            if at == taken or overlap >= NEAR_DUPLICATE:
                del remaining[at]
    return [samples[at] for at in sorted(chosen)]

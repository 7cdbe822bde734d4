"""Who wrote a mail. Its headers and its sender's address decide that; its words then say what kind of machine."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import accumulate

from pomona.api import Category, machine_kind
from pomona_mail.decoders.quotes import is_forward
from pomona_mail.store.content import Content
from pomona_mail.store.senders import Standing

MAILS_OWN = {1: Category.TRANSACTION, 2: Category.NOTIFICATION, 3: Category.NEWSLETTER}
"""By `model_category`. Mail's model is often wrong, so this is only ever a hint."""
# Mail of this size that one can unsubscribe from is a designed page, which is slow to read and holds no code.
DESIGNED_BYTES = 30_000
FOOTER_CHARS = 3000

_DESKS = {
    Category.NEWSLETTER: "e?news|newsletters?|digest|offers?|deals?|promos?|promotions?|marketing|subscriptions?",
    Category.TRANSACTION: "orders?|receipts?|billing|invoices?|payments?|statements?|shipping|shipments?|tracking"
    "|delivery|bookings?|reservations?|tickets?|confirm|confirmations?",
    Category.NOTIFICATION: "notif[a-z]+|alerts?|updates?|reminders?|security|verify|verification|auth|mailer|robot|bot"
    "|automated|system",
}
_DESK = {kind: re.compile(rf"(?<![a-z])(?:{words})(?![a-z])") for kind, words in _DESKS.items()}
_SHARED_DESK = re.compile(
    r"(?<![a-z])(?:info|hello|hi|team|support|help|service|care|customer[a-z]*|contact|accounts?|admin|webmaster|mail"
    r"|members?|online|store|shop|sales|editors?|list[a-z]*)(?![a-z])"
)
_BOUNCES = re.compile(rb"bounce|^\s*<?owner-|-(?:owner|request|return)[@-]|^\s*<>|\d{6}", re.IGNORECASE)
_LEAVING = re.compile(
    r"unsubscribe|opt[ -]out|(?:manage|update|change) (?:your )?(?:\w+ ){0,3}(?:preferences|subscriptions?"
    r"|list options)"
    r"|removed? (?:yourself )?from (?:this|our) (?:mailing )?list"
    r"|you(?:'re| are)? receiv\w+ this (?:e-?mail|message|newsletter)|退订|取消订阅"
)
_UNATTENDED = re.compile(
    r"(?:do not|don't) reply (?:directly )?to this|this (?:is an? |\w+ (?:was|is) )?(?:automated|automatically)"
    r"|请勿(?:直接)?回复|系统自动"
)
_REPLY = re.compile(r"(?:\[[^]]*\] *)?(?:re|aw|sv|回复|答复) ?[:：]", re.IGNORECASE)
_LIST_SERVERS = (b"list-post", b"mailing-list", b"x-beenthere", b"x-mailman-version")


def category_of(content: Content, standing: Standing) -> Category:
    message = content.message
    if message.from_me or message.is_draft:
        return Category.PERSON
    headers, sender = content.headers, message.sender
    local, _, domain = sender.handle.rpartition("@") if sender else ("", "", "")
    # The first label of `news.shop.example` says as much as the part before the @.
    desk = f"{local} {domain.partition('.')[0] if domain.count('.') > 1 else ''}"
    hints = [kind for kind, pattern in _DESK.items() if pattern.search(desk)]
    if content.auto_submitted:
        return Category.NOTIFICATION if b"in-reply-to" in headers else _kind(content, hints)
    if content.from_nobody:
        return _kind(content, hints)
    subject = content.subject
    answers = b"in-reply-to" in headers or bool(_REPLY.match(subject)) or is_forward(subject)
    if content.in_bulk:
        return Category.LIST if not hints and _is_discussion(content, answers) else _kind(content, hints)
    if standing is Standing.KNOWN and (answers or not hints):
        return Category.PERSON
    if answers and not hints:
        return Category.STRANGER
    signs = _signs(content, standing, local, named_for_a_job=bool(hints))
    if _add_up(signs, 3 if standing is Standing.KNOWN or answers else 2):
        return _kind(content, hints)
    return Category.PERSON if standing is Standing.KNOWN else Category.STRANGER


def _is_discussion(content: Content, answers: bool) -> bool:
    """A list that its readers can write to. An announcement list has `List-Post: NO`."""
    headers = content.headers
    if headers.get(b"list-post", b"").strip().lower().startswith(b"no"):
        return False
    return answers or any(name in headers for name in _LIST_SERVERS)


def _signs(content: Content, standing: Standing, local: str, *, named_for_a_job: bool) -> Iterator[int]:
    """The weight of each sign of a machine that a human can show too. Those that need the body come last."""
    headers, message = content.headers, content.message
    yield 2 * named_for_a_job
    yield {Standing.REPEATS: 2, Standing.UNANSWERED: 1}.get(standing, 0)
    yield bool(_SHARED_DESK.search(local)) or _is_named_for_its_domain(content)
    yield message.sorted_as in MAILS_OWN
    path = headers.get(b"return-path", b"")
    yield b"feedback-id" in headers or (bool(_BOUNCES.search(path)) and local.encode() not in path.lower())
    yield headers.get(b"content-type", b"").strip().lower().startswith(b"text/html")
    footer = content.text[-FOOTER_CHARS:].lower()
    yield "all rights reserved" in footer or "privacy policy" in footer
    yield 2 * bool(_LEAVING.search(footer) or _UNATTENDED.search(footer))


def _add_up(signs: Iterator[int], enough: int) -> bool:
    return any(total >= enough for total in accumulate(signs))


def _is_named_for_its_domain(content: Content) -> bool:
    """As in `Harbor Books <x@harborbooks.example>`."""
    if not (sender := content.message.sender):
        return False
    name, labels = re.sub(r"\W", "", sender.name.lower()), sender.handle.rpartition("@")[2].replace("-", "").split(".")
    return any(len(label) > 3 and label in name for label in labels[:-1])


def _kind(content: Content, hints: list[Category]) -> Category:
    message = content.message
    if sorted_as := MAILS_OWN.get(message.sorted_as or 0):
        hints = [*hints, sorted_as]
    subscribed = message.from_list or b"list-unsubscribe" in content.headers
    designed = subscribed and (message.size or 0) > DESIGNED_BYTES
    text = "" if designed else content.text
    if subscribed or _LEAVING.search(text[-FOOTER_CHARS:].lower()):
        hints = [*hints, Category.NEWSLETTER]
    return machine_kind(content.subject, text, hints)

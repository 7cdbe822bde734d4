"""The mail and chat in which debts are looked for, and who each message is between."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from pomona.api import Category, DateRange, IndexedItem, Participant, Query, fold, has_forward_prefix, has_reply_prefix
from pomona_discover.debts import cues
from pomona_discover.debts.cues import Cue
from pomona_discover.debts.replies import Reading, reading
from pomona_discover.debts.sentences import MAX_READ_CHARS, matter, plain, rule, sentences
from pomona_discover.settings import DiscoverContext
from pomona_discover.showing import author
from pomona_discover.user import User, first_name

MAX_MESSAGES = 30_000
# A question to more people than this is not the user's to answer, unless it names them.
MAX_AUDIENCE = 6
# A bill says at its top that it is overdue. Further down are the terms.
BILL_CHARS = 400

_ONLY_COPIED = ("cc", "bcc")
_ADDRESSED = re.compile(
    r"(?:(?:hi|hey|hello|dear) )?@?(\w+?) ?(?:[,:，：]|(?:can|could|will|would|pls|please|do|did) |[你您])"
)
_PAID = rule(
    r"payment (?:was |has been )?(?:received|successful|confirm)|(?:for|received) your payment|\bpaid\b|[付费款]成功"
)
_MAY_BE_BILL = re.compile(r"(?i)due|paid|payment|outstanding|late\b|逾期|欠费|成功|未")


@dataclass
class Message:
    item: IndexedItem
    date: datetime
    text: str
    others: list[Participant]
    """Everyone in it but the user."""
    parties: frozenset[str]
    """The same people, as they are known across apps: by the name on their card, or else by their handle."""
    speaker: str | None
    """Among `parties`. None for the user, who writes from several addresses."""
    has_card: bool
    user: User

    @property
    def mine(self) -> bool:
        return self.speaker is None

    @property
    def thread(self) -> tuple[str, str]:
        return self.item.surface, self.item.thread or self.item.ref

    @property
    def in_chat(self) -> bool:
        """A thread with a title has one subject. A chat has many."""
        return not self.item.title

    @property
    def from_machine(self) -> bool:
        return self.item.category == Category.TRANSACTION

    @cached_property
    def says(self) -> Reading:
        return reading(self.text, self.in_chat)

    @cached_property
    def subject(self) -> frozenset[str]:
        return matter(plain(self.item.title))

    @property
    def starts_thread(self) -> bool:
        title = self.item.title
        return not (self.in_chat or has_reply_prefix(title) or has_forward_prefix(title))

    @property
    def confirms_payment(self) -> bool:
        return _PAID.search(plain(f"{self.item.title} {self.text}")) is not None and not self.requests

    @cached_property
    def requests(self) -> list[Cue]:
        """Those that are put to the other side."""
        if self.from_machine:
            said = sentences(f"{self.item.title}\n\n{self.text}")
            return [Cue("money", each) for each in said if cues.is_overdue(each.plain)][:1]
        found = self.says.requests
        if not found and self.starts_thread and self.says.short and not self.says.handovers:
            in_title = cues.requests(sentences(self.item.title), short=not self.text.strip())
            found = [cue for cue in in_title if cue.sort != "aside"]
        if self.mine or not found:
            return found
        return [cue for cue in found if not self._addresses_another(cue.sentence.written)] if self._for_user else []

    @cached_property
    def promises(self) -> list[Cue]:
        return self.says.promises if not self.from_machine and self.says.promises and self._for_user else []

    @cached_property
    def to_anyone(self) -> bool:
        """It was put to a group, so somebody else may take it up."""
        several = len(self.others) > 1 or self.item.category == Category.LIST
        return several and not self.mine and not self.user.is_named_in(self.text)

    @property
    def _for_user(self) -> bool:
        if not self.to_anyone:
            return True
        roles = {each.role for each in self.item.people if each.handle in self.user.handles}
        crowd = len(self.others) > MAX_AUDIENCE or self.item.category == Category.LIST
        return not (crowd or (roles and roles.issubset(_ONLY_COPIED)) or self._addresses_another(self.text))

    def _addresses_another(self, text: str) -> bool:
        if len(self.others) < 2 or not (addressed := _ADDRESSED.match(fold(text[:80]))):
            return False
        names = [*self.parties, *(each.name for each in self.others)]
        return addressed[1] in {first_name(re.split(r"[@.]", name)[0]) for name in names} - self.user.first_names


def read(ctx: DiscoverContext, surfaces: list[str], since: datetime | None) -> tuple[list[Message], bool]:
    """Oldest first: what people wrote, and what firms wrote about payments. And whether that is all of them."""
    items = ctx.library.items(Query(surfaces=surfaces, dates=DateRange(since)), MAX_MESSAGES)
    complete = len(items) < MAX_MESSAGES
    items = [item for item in reversed(items) if _may_hold_debt(item)]
    user = User.of(ctx)
    cards = ctx.names({each.handle for item in items for each in item.people} - user.handles)
    messages = []
    for item, text in zip(items, ctx.library.texts(items), strict=True):
        bill = item.category == Category.TRANSACTION
        opening = text[: BILL_CHARS if bill else MAX_READ_CHARS]
        writer = None if "sent" in item.labels else author(item)
        others = user.others(item)
        to_self = item.people and not others
        if item.date and not to_self and (not bill or _MAY_BE_BILL.search(f"{item.title} {opening}")):
            parties = frozenset(cards.get(each.handle, each.handle) for each in others)
            speaker = cards.get(writer.handle, writer.handle) if writer else None
            has_card = writer.handle in cards if writer else any(each.handle in cards for each in others)
            messages.append(Message(item, item.date, opening, others, parties, speaker, has_card, user))
    return messages, complete


def _may_hold_debt(item: IndexedItem) -> bool:
    if "draft" in item.labels or not ("sent" in item.labels or author(item)):
        return False
    if item.category in (Category.TRANSACTION, Category.LIST):
        return True
    return "automated" not in item.labels and not (item.category and item.category.is_machine)

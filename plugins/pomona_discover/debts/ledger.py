"""Following each request and promise through the messages after it, in its own thread and with the same person.

Wording says what a message does. Structure says which debt it does that to: who wrote it, whether it is the next
thing that they said, and whether the talk had moved on.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from pomona_discover.debts.cues import SORTS, Cue, Sort
from pomona_discover.debts.messages import MAX_AUDIENCE, Message
from pomona_discover.debts.replies import matter_of
from pomona_discover.debts.sentences import Sentence, same_matter

# A message is compared with this many of the latest debts of its thread, and of each of its people.
MAX_COMPARED = 30
SAME_TURN = timedelta(hours=1)
# In a chat, what is said this long after a question is no answer to it, unless its words say so.
ANSWER_WITHIN = timedelta(hours=18)
# A question in a chat that has gone on for so many turns was answered in some way, or dropped.
QUESTION_TURNS = 3
NEAR_MESSAGES = 3
MAX_NEW_WORDS = 3


@dataclass(eq=False)
class Debt:
    mine: bool
    """Whether the user owes it."""
    sort: Sort
    asked: bool
    """It began as a request, and not as a promise."""
    raised: list[tuple[Message, list[Cue]]]
    """The message that began it, and those that asked or promised it again."""
    matter: frozenset[str]
    reply: Message | None = None
    """The last message by which the debtor took it on."""
    settled: bool = False
    turns: int = 0
    """How often the debtor has taken the word since it was last spoken of."""
    since: int = 0
    """How many messages there have been since then."""
    diverted: bool = False
    answered: bool = False
    """The debtor said something that may have settled it, so that thanks would confirm that."""
    small_talk: frozenset[str] = frozenset()
    threads: set[Hashable] = field(default_factory=set)
    last: tuple[bool, datetime] | None = None
    """Whether the debtor wrote the last message of its thread, and when that was."""

    @property
    def first(self) -> Message:
        return self.raised[0][0]

    @property
    def taken(self) -> bool:
        return self.reply is not None or not self.asked

    def is_about(self, matter: frozenset[str]) -> bool:
        return same_matter(self.matter, matter) or (not self.matter and same_matter(self.first.subject, matter))


def open_debts(messages: Iterable[Message]) -> list[Debt]:
    ledger = _Ledger()
    for message in messages:
        ledger.enter(message)
    return [debt for debt in ledger.debts if not debt.settled]


class _Ledger:
    def __init__(self) -> None:
        self.debts: list[Debt] = []
        self._latest: defaultdict[Hashable, deque[Debt]] = defaultdict(lambda: deque(maxlen=MAX_COMPARED))

    def enter(self, message: Message) -> None:
        people = message.parties if len(message.parties) <= MAX_AUDIENCE else ()
        near = [debt for key in (message.thread, *sorted(people)) for debt in self._latest.get(key, ())]
        asked_again = promised_again = False
        for debt in dict.fromkeys(debt for debt in reversed(near) if not debt.settled):
            here = message.thread in debt.threads
            if _is_debtor(debt, message):
                promised_again |= (_debtor_replies if here else _debtor_elsewhere)(debt, message)
            elif _is_creditor(debt, message):
                if not asked_again and _asks_again(debt, message, here):
                    asked_again = True
                    _raise(debt, message, message.requests)
                else:
                    _creditor_writes(debt, message, here)
            elif here and debt.asked and not debt.taken and not debt.turns and debt.first.to_anyone:
                debt.settled = True  # another member of the group has taken it up
            if not here and message.thread in debt.threads:
                self._latest[message.thread].append(debt)
        if message.requests and not asked_again:
            self._open(message, message.requests, people, asked=True)
        if message.promises and not promised_again:
            self._open(message, message.promises, people, asked=False)

    def _open(self, message: Message, found: list[Cue], people: Iterable[str], *, asked: bool) -> None:
        debt = Debt(message.mine != asked, "aside", asked, [], frozenset())
        _raise(debt, message, found)
        self.debts.append(debt)
        for key in (message.thread, *people):
            self._latest[key].append(debt)


def _is_debtor(debt: Debt, message: Message) -> bool:
    if debt.mine or message.mine:
        return debt.mine and message.mine
    if debt.asked:
        return message.thread in debt.threads or message.speaker in debt.first.parties
    return message.speaker == debt.first.speaker


def _is_creditor(debt: Debt, message: Message) -> bool:
    if not debt.mine:
        return message.mine
    return message.speaker == debt.first.speaker if debt.asked else message.speaker in debt.first.parties


def _raise(debt: Debt, message: Message, found: list[Cue]) -> None:
    debt.raised.append((message, found))
    debt.sort = min(debt.sort, *(cue.sort for cue in found), key=SORTS.index)
    debt.matter |= matter_of(cue.sentence for cue in found) | ({"pay"} if debt.sort == "money" else set())
    debt.small_talk |= message.says.small_talk
    _spoken_of(debt, message)


def _spoken_of(debt: Debt, message: Message) -> None:
    debt.threads.add(message.thread)
    debt.turns, debt.since, debt.diverted, debt.answered = 0, 0, False, False
    debt.last = (message.mine == debt.mine, message.date)


def _take_on(debt: Debt, message: Message) -> bool:
    if debt.asked:
        debt.reply = message
    elif message.promises:
        debt.raised.append((message, message.promises))
    _spoken_of(debt, message)
    return True


def _debtor_replies(debt: Debt, message: Message) -> bool:
    """Whether the message took the debt on, so that a promise in it is not a second one."""
    says = message.says
    pause = _note_turn(debt, message, by_debtor=True)
    on_topic = not debt.matter.isdisjoint(says.matter)
    is_next = debt.turns <= 1 and not debt.diverted
    concerned = on_topic or is_next or not message.in_chat
    deferred = matter_of(says.deferrals)
    wants_word = debt.sort in ("question", "aside")

    if says.deferrals and not debt.matter.isdisjoint(deferred):
        return _take_on(debt, message)
    if not (on_topic or says.handovers or says.deferrals or says.agrees or debt.small_talk.isdisjoint(says.matter)):
        return False  # it answers the small talk that came with the request
    if _delivers(debt, message, is_next) and not says.leaves_a_rest:
        debt.settled = True
    elif says.deferrals:
        # "Is it going well?" "Yes, I'll send the deck" answers the question, and promises something else.
        if wants_word and concerned and deferred and (says.promises or says.agrees or says.statements[1:]):
            debt.settled = True
        elif concerned and (
            says.leaves_a_rest or not debt.taken or (debt.reply and debt.reply.thread != message.thread)
        ):
            return _take_on(debt, message)
    elif says.declines and (on_topic or (is_next and not (debt.taken and message.in_chat))):
        debt.settled = True
    elif wants_word:
        timely = not message.in_chat or pause < ANSWER_WITHIN or says.agrees or says.has_figures
        debt.settled = on_topic or (concerned and timely and bool(says.statements or says.agrees))
    elif is_next and says.has_figures and not debt.taken:
        debt.settled = True
    elif says.agrees and concerned and not debt.taken and says.short:
        return _take_on(debt, message)
    elif not message.in_chat and not says.agrees and debt.sort != "money":
        at_length = not (says.short or says.requests or debt.taken)
        debt.settled = at_length or says.has_figures or (on_topic and not says.requests)
    else:
        debt.settled = on_topic and not says.requests and (says.has_figures or (is_next and not debt.taken))
    debt.answered |= is_next and bool(says.statements) and not says.agrees and not says.deferrals
    debt.settled |= wants_word and message.in_chat and not debt.taken and debt.turns >= QUESTION_TURNS
    return False


def _delivers(debt: Debt, message: Message, is_next: bool) -> bool:
    says = message.says
    attached = "attachment" in message.item.labels
    handed = bool(says.handovers) or attached or (says.has_link and (message.in_chat or says.short))
    if not (handed or says.completions):
        return False
    named = says.matter if handed else matter_of(says.completions)
    if not message.in_chat or not debt.matter.isdisjoint(named):
        return True
    in_passing = says.changes_subject and not says.handovers  # a link or a picture with "look at this"
    return (handed and is_next and not in_passing) or (says.just_done and debt.turns <= QUESTION_TURNS)


def _debtor_elsewhere(debt: Debt, message: Message) -> bool:
    says = message.says
    if says.deferrals and debt.is_about(matter_of(says.deferrals)):
        # Like promises in two mails are two promises, unless one of them answers a request.
        return (debt.asked or message.item.surface != debt.first.item.surface) and _take_on(debt, message)
    reported = [*says.handovers, *says.completions]
    handed = reported or says.has_link or "attachment" in message.item.labels
    # A new mail with the very thing as its subject is that thing, unless it asks or puts off.
    if handed or (message.starts_thread and debt.taken and not says.deferrals and not message.requests):
        named = (message.subject, *(matter_of([each]) for each in reported), says.matter if says.short else frozenset())
        debt.settled = any(map(debt.is_about, named))
    return False


def _asks_again(debt: Debt, message: Message, here: bool) -> bool:
    if not message.requests or all(cue.sort == "aside" for cue in message.requests):
        return False
    matter = matter_of(cue.sentence for cue in message.requests)
    chases = message.says.chases or message.requests[0].sort == "money"
    if len(matter - debt.matter) > MAX_NEW_WORDS and not chases:
        return False  # it asks for more, which would be lost in the old row
    if here:
        if not matter or not message.in_chat:
            return chases or (debt.since <= NEAR_MESSAGES and (not matter or debt.is_about(matter)))
        return debt.is_about(matter) or (chases and not debt.matter.isdisjoint(matter))
    if chases or message.item.surface != debt.first.item.surface:
        return debt.is_about(matter or message.subject) or same_matter(debt.first.subject, matter)
    return len(matter) > 1 and matter == debt.matter


def _creditor_writes(debt: Debt, message: Message, here: bool) -> None:
    says = message.says
    if message.from_machine:
        debt.settled = message.confirms_payment
    elif _names(debt, says.receipts) or (says.withdraws and debt.is_about(says.matter)):
        debt.settled = True
    elif here:
        pause = _note_turn(debt, message, by_debtor=False)
        near = not message.in_chat or (debt.since <= NEAR_MESSAGES and not debt.diverted)
        debt.settled = (says.withdraws and near) or (debt.answered and (says.thanks or bool(says.receipts)))
        if message.in_chat and debt.matter.isdisjoint(says.matter):
            debt.diverted |= says.changes_subject or pause > SAME_TURN
            debt.small_talk |= says.small_talk


def _names(debt: Debt, said: list[Sentence]) -> bool:
    return any(debt.is_about(matter_of([each])) for each in said)


def _note_turn(debt: Debt, message: Message, *, by_debtor: bool) -> timedelta:
    """Gives the time since the message before."""
    was_debtor, then = debt.last or (False, message.date)
    pause = message.date - then
    debt.turns += by_debtor and (not was_debtor or pause > SAME_TURN)
    debt.since += 1
    debt.last = (by_debtor, message.date)
    return pause

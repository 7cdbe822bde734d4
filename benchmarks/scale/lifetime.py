"""A Mac with years of data, made from the sentences of the retrieval sets in new combinations."""

from __future__ import annotations

import html
import random
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

from benchmarks.corpora import Corpus
from benchmarks.noisy.machines import write_machine_mail
from pomona_calendar.testing import CalendarBuilder, Every, Guest
from pomona_contacts.testing import ContactsBuilder
from pomona_mail.testing import Attached, MailBuilder
from pomona_messages.testing import MessagesBuilder
from pomona_notes.testing import NotesBuilder
from pomona_safari.testing import HistoryBuilder

USUAL = {"notes": 2000, "mails": 20_000, "messages": 30_000, "events": 2000, "visits": 20_000, "people": 300}
SPAN = timedelta(days=8 * 365)
MACHINE_MAILS_FOR_ONE_HUMAN = 2
"""As on the noisy Mac."""
VISITS_A_PAGE = 4
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_NUMBER = re.compile(r"\d+")
_CELL = '<tr><td style="padding:8px 24px;font:15px/1.5 Helvetica,Arial,sans-serif;color:#222222">{}</td></tr>'
_PAGE = '<html><head><style>td{{margin:0}}</style></head><body><table width="600">{}</table></body></html>'


class Prose:
    """Texts as long as a set's own. Numbers change too, so the vocabulary grows with the data, as a real one does."""

    def __init__(self, chance: random.Random, *names: str) -> None:
        self._chance = chance
        documents = [each for name in names for each in Corpus.load(name).documents if each["text"]]
        split = [list(filter(None, _SENTENCE_END.split(each["text"]))) for each in documents]
        self._sentences = [sentence for sentences in split for sentence in sentences]
        self._counts = [len(sentences) for sentences in split]

    def text(self, separator: str = " ") -> str:
        sentences = self._chance.choices(self._sentences, k=self._chance.choice(self._counts))
        return _NUMBER.sub(
            lambda found: str(self._chance.randrange(10 ** len(found[0][:6]))), separator.join(sentences)
        )

    def title(self) -> str:
        return " ".join(self._chance.choice(self._sentences).split()[: self._chance.randint(3, 8)])[:80]


@dataclass(frozen=True)
class Someone:
    name: str
    email: str
    phone: str


class Lifetime:
    def __init__(self, home: Path, times: float) -> None:
        self._home = home
        self._count = {kind: round(count * times) for kind, count in USUAL.items()}
        self._chance = random.Random(0)
        self._people = [self._someone(number) for number in range(self._count["people"])]
        self._closeness = list(accumulate(1 / rank for rank in range(1, len(self._people) + 1)))
        self._written = Prose(self._chance, "notes-qmsum", "notes-cranfield")

    def write(self) -> None:
        for part in (self.contacts, self.notes, self.mail, self.messages, self.calendar, self.history):
            part()

    def contacts(self) -> None:
        with ContactsBuilder(self._home) as contacts:
            for person in self._people:
                contacts.add_contact(person.name, emails=[person.email], phones=[person.phone])

    def notes(self) -> None:
        with NotesBuilder(self._home) as notes:
            for date in self._dates("notes"):
                folder = f"Folder {self._chance.randrange(12)}"
                notes.add_note(self._written.title(), self._written.text(), plain=True, modified=date, folder=folder)

    def mail(self) -> None:
        """Of people's, half has HTML, a quarter quotes an earlier mail, and one in 200 has a text file attached."""
        chance, prose = self._chance, Prose(self._chance, "mail-aeslc")
        last = None
        with MailBuilder(self._home) as mail:
            dates, now, step = list(self._dates("mails")), datetime.now(UTC), MACHINE_MAILS_FOR_ONE_HUMAN + 1
            for number in range(0, len(dates), step):
                *earlier, date = dates[number : number + step]
                write_machine_mail(mail, earlier, now, seed=number)
                account = chance.choice(["Work", "Work", "Home"])
                mailbox = chance.choices(["INBOX", "Archive", "Sent Messages", "Junk"], [30, 48, 20, 2])[0]
                person, me = self._acquaintance(), f"me@{account.lower()}.example"
                parties = [f"{person.name} <{person.email}>", me][:: -1 if mailbox == "Sent Messages" else 1]
                subject, text, answers = prose.title(), prose.text("\n"), None
                if last and chance.random() < 0.25:
                    quoted = "\n".join(f"> {line}" for line in last[2].splitlines())
                    answers, subject = last[0], f"Re: {last[1]}"
                    text += f"\n\nOn {date:%d %b %Y}, at 09:00, {parties[1]} wrote:\n\n{quoted}"
                page = _PAGE.format("".join(_CELL.format(html.escape(line)) for line in text.splitlines()))
                kind = 1.0 if answers else chance.random()
                ref = mail.add_message(
                    subject,
                    "" if kind < 0.2 else text,
                    html=page if kind < 0.65 else None,
                    sender=parties[0],
                    to=[parties[1]],
                    account=account,
                    mailbox=mailbox,
                    date=date,
                    read=chance.random() > 0.02,
                    reply_to=answers,
                    attachments=[Attached("report.txt", prose.text().encode())] if chance.random() < 0.005 else [],
                )
                last = (ref, subject, text)

    def messages(self) -> None:
        """In bursts, as people chat. The builder archives each body, as macOS does."""
        chance, prose = self._chance, Prose(self._chance, "chat-locomo")
        chats: dict[Someone, str] = {}
        person = self._acquaintance()
        with closing(MessagesBuilder(self._home)) as messages, messages:
            for date in self._dates("messages"):
                person = self._acquaintance() if chance.random() < 0.15 else person
                chat = chats[person] = chats.get(person) or messages.add_chat(person.phone)
                messages.add_message(chat, prose.text(), sender=chance.choice([person.phone, None]), at=date)

    def calendar(self) -> None:
        with CalendarBuilder(self._home) as calendar:
            for date in self._dates("events"):
                guests = {self._acquaintance() for _ in range(self._chance.randrange(4))}
                calendar.add_event(
                    self._written.title(),
                    date.replace(minute=0, second=0, microsecond=0) + timedelta(days=60),
                    guests=[Guest(each.email, each.name) for each in guests],
                    repeat=Every("weekly", count=20) if self._chance.random() < 0.025 else None,
                    description=self._written.title(),
                )

    def history(self) -> None:
        pages = [
            (f"https://site{self._chance.randrange(500)}.example/articles/{number}", self._written.title())
            for number in range(self._count["visits"] // VISITS_A_PAGE)
        ]
        with HistoryBuilder(self._home) as history:
            for date in self._dates("visits"):
                history.visit(*self._chance.choice(pages), date)

    def _dates(self, kind: str) -> Iterator[datetime]:
        start, count = datetime.now(UTC) - SPAN, self._count[kind]
        return (start + SPAN * number / count for number in range(count))

    def _acquaintance(self) -> Someone:
        """A few people account for most of what is written."""
        return self._chance.choices(self._people, cum_weights=self._closeness)[0]

    def _someone(self, number: int) -> Someone:
        def name() -> str:
            return "".join(self._chance.choice("bdklmnrstv") + self._chance.choice("aeiou") for _ in range(3)).title()

        first, last = name(), name()
        return Someone(f"{first} {last}", f"{first}@{last}.example".lower(), f"+1415{2_000_000 + number}")

"""Writes the planted stories and the small talk around them into the apps, and records what is true of them."""

from __future__ import annotations

import random
import re
import tomllib
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.noisy import cases
from benchmarks.noisy.cases import FIELDS, HALVES, PEOPLE, Case, Line, Party, Story, moment
from benchmarks.noisy.letters import ADDRESSES, USER, USER_PHONE, page, user, with_calendar_part
from benchmarks.noisy.machines import spread
from benchmarks.noisy.markup import booking_markup
from pomona_calendar.testing import CalendarBuilder
from pomona_contacts.testing import ContactsBuilder
from pomona_mail.testing import MailBuilder
from pomona_messages.testing import MessagesBuilder
from pomona_notes.testing import NotesBuilder
from pomona_reminders.testing import RemindersBuilder
from pomona_safari.testing import HistoryBuilder

WEEK = timedelta(days=7)
TALKS, TALKS_THIS_WEEK = 200, 100
ROUTINE_ITEMS = {"event": 80, "todo": 25, "web": 60}
AREA_CODES = (510, 628, 650, 707, 925)
AT_WORK = ("colleague", "client", "stranger")
DOMAINS = {"family": "post", "friend": "inbox", "colleague": "lumen"}


@dataclass(frozen=True)
class Handles:
    email: str
    phone: str
    card: str | None


@dataclass(frozen=True)
class Written:
    line: Line
    ref: str
    at: datetime


def write_life(home: Path, now: datetime, seed: int = 0) -> dict[str, Any]:
    """Returns the manifest's `people`, `tune` and `held_out`. The mail accounts Home and Work must exist."""
    truths: dict[str, Any] = {half: {kind: [] for kind in (*FIELDS, "asker")} for half in HALVES}
    with ExitStack() as stack:
        life = Life(stack, home, now, seed)
        for story in cases.load(now):
            written = life.tell(story)
            for case in story.cases:
                truth = _truth(case, written, now)
                truths[story.half][case.kind].append(truth)
                if case.values.get("owed_by") == "me" and (asked := _asked_this_week(written, now)):
                    truths[story.half]["asker"].append({"person": truth["person"], "debt": truth["id"], "refs": asked})
        life.chatter()
        life.routine()
    people = {party.name: {"relation": party.relation, **vars(known)} for party, known in life.people.items()}
    return {"people": people, **truths}


def _truth(case: Case, written: list[Written], now: datetime) -> dict[str, Any]:
    truth: dict[str, Any] = {"id": f"{case.kind}-{case.number}", **case.values}
    if "when" in truth:
        truth["when"] = moment(truth["when"], now).isoformat()
    words = truth.get("query") or "".join(each.line.text for each in written)
    truth["language"] = "zh" if re.search("[一-鿿]", words) else "en"
    if answers := [each for each in written if each.line.answer]:
        party = answers[0].line.party
        truth |= {"person": party and party.name, "refs": [each.ref for each in answers]}
        truth["story"] = [{"ref": each.ref, "at": each.at.isoformat(), "text": each.line.text} for each in written]
    return truth


def _asked_this_week(written: list[Written], now: datetime) -> list[str]:
    return [each.ref for each in written if each.line.answer and each.line.kind.endswith("<") and now - each.at < WEEK]


class Life:
    def __init__(self, stack: ExitStack, home: Path, now: datetime, seed: int) -> None:
        self.now, self.seed, self.chance = now, seed, random.Random(seed)
        self.talk = tomllib.loads((cases.DATA / "small_talk.toml").read_text(encoding="utf-8"))
        self.people: dict[Party, Handles] = {}
        self.groups: dict[tuple[str, ...], str] = {}
        self.mail = stack.enter_context(MailBuilder(home))
        self.messages = stack.enter_context(stack.enter_context(closing(MessagesBuilder(home, me=USER_PHONE))))
        self.contacts = stack.enter_context(ContactsBuilder(home))
        self.notes = stack.enter_context(NotesBuilder(home))
        self.calendar = stack.enter_context(CalendarBuilder(home))
        self.reminders = stack.enter_context(RemindersBuilder(home))
        self.history = stack.enter_context(HistoryBuilder(home))
        self.contacts.add_contact(USER, me=True, emails=list(ADDRESSES.values()), phones=[USER_PHONE])

    def tell(self, story: Story) -> list[Written]:
        written: list[Written] = []
        minutes = self.chance.randrange(8 * 60, 19 * 60)
        for line in story.lines:
            minutes += self.chance.randrange(1, 12)
            at = self.now.replace(hour=0, minute=0, second=0) + timedelta(days=line.day, minutes=minutes)
            if line.party:
                self._meet(line.party, by_mail=line.kind[0] == "m")
            if line.kind[0] == "m":
                ref = self._mail(line, at, story, written)
            elif line.kind[-1] in "<>":
                ref = self._text(line, at, story)
            else:
                ref = self._other(line, at)
            written.append(Written(line, ref, at))
        return written

    def chatter(self) -> None:
        dates = spread(TALKS, self.now, 7, 120, self.seed) + spread(TALKS_THIS_WEEK, self.now, 0.02, 7, self.seed)
        for start in dates:
            language = "zh" if self.chance.random() < 0.15 else "en"
            party = Party.parse(self.chance.choice(self.talk["cast"][language]))
            self._meet(party, by_mail=False)
            words = {name: self.chance.choice(each) for name, each in self.talk["words"].items()}
            first = self.chance.randrange(2)
            for turn, text in enumerate(self.chance.choice(self.talk["talk"][language]).split(" / ")):
                line = Line("t" + "<>"[(first + turn) % 2], 0, text.format_map(words), party)
                self._text(line, start + timedelta(minutes=2 * turn))

    def routine(self) -> None:
        """Ordinary events, reminders and pages, from ten weeks back to two ahead."""
        for kind, choices in self.talk["routine"].items():
            for _ in range(ROUTINE_ITEMS[kind]):
                day = self.chance.randrange(-70, -1 if kind == "web" else 14)
                line = Line(kind, day, self.chance.choice(choices), None)
                if kind == "todo" and day < 0:
                    done = self.now + timedelta(day)
                    self.reminders.add_reminder(line.text, due=done.date(), completed=done, created=done - WEEK)
                else:
                    self._other(line, self.now + timedelta(day))

    def _meet(self, party: Party, *, by_mail: bool) -> None:
        """Give a party its handles. Those whom the user knows get an earlier exchange, and most of them a card."""
        if party in self.people:
            return
        index = len(self.people)
        slug = ".".join(re.findall("[a-z]+", party.name.lower())) or f"cn{index}"
        if party.relation not in PEOPLE:
            box = self.chance.choice(["no-reply", "service", "info", "confirmations"])
            self.people[party] = Handles(f"{box}@{slug.replace('.', '')}.example", f"555{index:03}", None)
            return
        email = f"{slug}@{DOMAINS.get(party.relation) or slug.rpartition('.')[2] + '-co'}.example"
        phone = f"+1{AREA_CODES[index // 100]}55501{index % 100:02}"
        known = party.relation != "stranger"
        has_card = party.relation in DOMAINS or (known and self.chance.random() < 0.6)
        self.people[party] = Handles(email, phone, self._card(party, email, phone) if has_card else None)
        if known:
            at = self.now - timedelta(days=self.chance.uniform(360, 600))
            mine, theirs = self.chance.choice(self.talk["earlier"]["en" if slug[:2] != "cn" else "zh"]).split(" :: ")
            later = at + timedelta(minutes=20)
            if by_mail:
                sent = Line("m>", 0, f"{mine} :: {mine}", party)
                earlier = [Written(sent, self._mail(sent, at, None, []), at)]
                self._mail(Line("m<", 0, theirs, party), later, None, earlier)
            else:
                self._text(Line("t>", 0, mine, party), at)
                self._text(Line("t<", 0, theirs, party), later)

    def _card(self, party: Party, email: str, phone: str) -> str:
        firm = {"organization": "Lumen Labs"} if party.relation == "colleague" else {}
        return self.contacts.add_contact(party.name, emails=[email], phones=[phone], **firm)

    def _unread(self, line: Line, at: datetime) -> bool:
        return line.kind.endswith("<") and self.now - at < timedelta(days=2)

    def _text(self, line: Line, at: datetime, story: Story | None = None) -> str:
        assert line.party
        phone = self.people[line.party].phone
        if story and line.kind[0] == "g":
            members = [each.party for each in story.lines if each.party]
            members += map(Party.parse, self.talk["cast"]["en"][-2:])
            for member in members:
                self._meet(member, by_mail=False)
            chat = self._group(tuple(dict.fromkeys(self.people[member].phone for member in members)))
        else:
            chat = self.messages.add_chat(phone, service="iMessage" if line.party.relation in PEOPLE[:-1] else "SMS")
        sender = phone if line.kind.endswith("<") else None
        return self.messages.add_message(chat, line.text, sender=sender, at=at, unread=self._unread(line, at))

    def _group(self, phones: tuple[str, ...]) -> str:
        if phones not in self.groups:
            self.groups[phones] = self.messages.add_chat(*phones)
        return self.groups[phones]

    def _mail(self, line: Line, at: datetime, story: Story | None, before: list[Written]) -> str:
        assert line.party
        account = "Work" if line.party.relation in AT_WORK else "Home"
        other, sent = f'"{line.party.name}" <{self.people[line.party].email}>', line.kind == "m>"
        sender, to = (user(account), other) if sent else (other, user(account))
        subject, _, text = line.text.rpartition(" :: ")
        message_id = f"{self.chance.getrandbits(64):x}@mail.example"
        fields: dict[str, Any] = {"text": text}
        if not subject:
            thread = [each for each in before if each.line.kind[0] == "m"]
            first = next(each.line.text for each in reversed(thread) if " :: " in each.line.text)
            subject, fields["reply_to"] = "Re: " + first.partition(" :: ")[0].removeprefix("Re: "), thread[-1].ref
        if story and line.structured:
            booking = story.cases[-1]
            when = moment(line.structured.removesuffix(" cancelled"), self.now)
            cancelled = line.structured.endswith("cancelled")
            if booking.values["how"] == "calendar":
                assert isinstance(when, datetime)
                fields["raw"] = with_calendar_part(
                    subject,
                    text,
                    sender=sender,
                    to=to,
                    date=at,
                    message_id=message_id,
                    uid=f"booking-{booking.number}@calendar.example",
                    title=re.split(": |：", subject)[-1],
                    start=when,
                    sequence=len(before),
                    cancelled=cancelled,
                )
            else:
                kind, code = booking.values["type"], booking.values["code"]
                markup = booking_markup(kind, code, line.party.name, when, cancelled=cancelled)
                fields = {"html": page(text, markup=markup)}
        return self.mail.add_message(
            subject,
            sender=sender,
            to=[to],
            account=account,
            mailbox="Sent" if sent else "INBOX",
            date=at,
            read=not self._unread(line, at),
            message_id=message_id,
            **fields,
        )

    def _other(self, line: Line, at: datetime) -> str:
        title, _, rest = line.text.partition(" :: ")
        match line.kind:
            case "note":
                return self.notes.add_note(title, rest, created=at, modified=at)
            case "event":
                clock, _, title = title.partition(" ")
                return self.calendar.add_event(title, moment(f"{line.day} {clock}", self.now), location=rest)
            case "todo":
                return self.reminders.add_reminder(title, rest, due=at.date(), created=self.now - 2 * WEEK)
            case "web":
                return self.history.visit(rest, title, at)
        party = Party.parse(title)
        self._meet(party, by_mail=True)
        known = self.people[party]
        card = known.card or self._card(party, known.email, known.phone)
        self.people[party] = Handles(known.email, known.phone, card)
        return card

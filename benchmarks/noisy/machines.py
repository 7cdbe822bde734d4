"""Receipts, notifications, newsletters, codes and cold sales mail, from a seed. Needs no public data."""

from __future__ import annotations

import random
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import parseaddr
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.noisy.letters import page, user, with_calendar_part
from pomona_mail.testing import MailBuilder
from pomona_messages.testing import MessagesBuilder

MODEL_CATEGORIES = {"stranger": 0, "transaction": 1, "notification": 2, "code": 2, "newsletter": 3}
"""Mail's own Primary, Transactions, Updates and Promotions."""
SORTED_BY_MAIL, MISSORTED_BY_MAIL = 0.5, 0.06
UNSUBSCRIBABLE = {"newsletter": 0.8, "notification": 0.45, "transaction": 0.15, "code": 0, "stranger": 0}
DATED_AGE = timedelta(days=10)
"""Newer mail names no date of its own, so that the only coming bookings are planted ones."""
FIRST_NAMES = ("Blake", "Tessa", "Colin", "Mira", "Devin", "Paige", "Rohan", "Sloane", "Trent", "Yara", "Kurt", "Lacey")
LAST_NAMES = ("Harmon", "Pruitt", "Vance", "Oduya", "Keller", "Stroud", "Mehra", "Dalton", "Rusk", "Finch", "Abara")
SELLERS = ("growthly", "pipeforge", "scalewise", "leadloop", "talentry", "auditpal", "rankrise", "devbench")


@dataclass(frozen=True)
class Generated:
    """One mail or text. `structure` is a schema.org type, `Calendar`, or empty."""

    category: str
    sender: str
    subject: str
    text: str
    date: datetime
    structure: str
    slots: dict[str, str]


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).with_name("data") / "machines.toml").read_text(encoding="utf-8"))


def spread(count: int, now: datetime, newest: float, oldest: float, seed: int = 0) -> list[datetime]:
    """`count` times between `newest` and `oldest` days before `now`, oldest first."""
    chance = random.Random(f"dates {seed} {newest} {oldest}")
    return sorted(now - timedelta(days=chance.uniform(newest, oldest)) for _ in range(count))


def generate(kind: str, dates: Sequence[datetime], now: datetime, seed: int = 0) -> Iterator[Generated]:
    """One `mail` or `text` for each date."""
    chance = random.Random(f"{kind} {seed}")
    families = _data()[kind]
    for date in dates:
        [family] = chance.choices(families, [each["weight"] for each in families])
        slots = _slots(chance, date)
        sender = chance.choice(family["senders"]).format_map(slots)
        slots["brand"] = sender.partition(" <")[0]
        templates = family["templates"] + (family.get("dated", []) if now - date > DATED_AGE else [])
        *_, structure, subject, text = ["", "", *chance.choice(templates).format_map(slots).split(" :: ")]
        yield Generated(family["category"], sender, subject, text, date, structure, slots)


def write_machine_mail(mail: MailBuilder, dates: Sequence[datetime], now: datetime, seed: int = 0) -> dict[str, str]:
    """Add one mail for each date to the accounts Home and Work. Returns the true category of each ref."""
    chance = random.Random(f"flags {seed}")
    categories = {}
    for number, each in enumerate(generate("mail", dates, now, seed)):
        at_work = each.category == "stranger" or _habits(each).random() < 0.25
        account = "Work" if at_work else "Home"
        message_id = f"{seed}.{number}.{int(each.date.timestamp())}@{parseaddr(each.sender)[1].partition('@')[2]}"
        ref = mail.add_message(
            each.subject,
            sender=each.sender,
            to=[user(account)],
            account=account,
            date=each.date,
            read=chance.random() < 0.4,
            message_id=message_id,
            **_content(each, user(account), message_id),
        )
        if chance.random() < SORTED_BY_MAIL:
            missorted = chance.random() < MISSORTED_BY_MAIL
            set_model_category(mail, ref, chance.randrange(4) if missorted else MODEL_CATEGORIES[each.category])
        categories[ref] = each.category
    return categories


def write_machine_texts(
    messages: MessagesBuilder, dates: Sequence[datetime], now: datetime, seed: int = 0
) -> dict[str, str]:
    """Add one text for each date. Returns the true category of each ref."""
    categories = {}
    for each in generate("text", dates, now, seed):
        handle = each.sender.partition("<")[2].removesuffix(">")
        chat = messages.add_chat(handle, service="SMS")
        unread = now - each.date < timedelta(days=3)
        categories[messages.add_message(chat, each.text, sender=handle, at=each.date, unread=unread)] = each.category
    return categories


def set_model_category(mail: MailBuilder, ref: str, category: int) -> None:
    """The builder's schema is from before Mail sorted messages, and may lack the column."""
    if not mail.sql("SELECT 1 FROM pragma_table_info('message_global_data') WHERE name = 'model_category'"):
        mail.sql("ALTER TABLE message_global_data ADD COLUMN model_category INTEGER")
    row = mail.row(ref)["global_message_id"]
    mail.sql("UPDATE message_global_data SET model_category = ? WHERE ROWID = ?", category, row)


def _slots(chance: random.Random, date: datetime) -> dict[str, str]:
    first, last = chance.choice(FIRST_NAMES), chance.choice(LAST_NAMES)
    return {
        **{name + second: chance.choice(words) for name, words in _data()["words"].items() for second in ("", "2")},
        "seller": f"{first} {last} <{first.lower()}.{last.lower()}@{chance.choice(SELLERS)}.example>",
        "number": str(chance.randrange(10**6, 10**8)),
        "small": str(chance.randrange(3, 400)),
        "code": str(chance.randrange(10**5, 10**6)),
        "tracking": f"PW{chance.randrange(10**9, 10**10)}",
        "money": f"${chance.uniform(4, 160):.2f}",
        "yuan": f"{chance.randrange(19, 900)}元",
        "percent": str(chance.randrange(10, 65, 5)),
        "day": f"{date:%b %-d, %Y}",
        "weekday": f"{date:%A}",
        "soon": f"{date + timedelta(days=2):%A, %B %-d, %Y}",
    }


def _habits(each: Generated, about: str = "") -> random.Random:
    """A sender keeps its account, headers and layout from one mail to the next."""
    return random.Random(parseaddr(each.sender)[1] + about)


def _content(each: Generated, to: str, message_id: str) -> dict[str, Any]:
    if each.category == "stranger":
        return {"text": each.text}
    soon = (each.date + timedelta(days=2)).replace(minute=0, second=0, microsecond=0)
    if each.structure == "Calendar":
        envelope = {"sender": each.sender, "to": to, "date": each.date, "message_id": message_id}
        raw = with_calendar_part(each.subject, each.text, **envelope, uid=message_id, title=each.subject, start=soon)
        return {"raw": raw}
    habits = _habits(each, "layout")
    domain = message_id.partition("@")[2]
    link = f"https://{domain}/unsubscribe?u={each.slots['number']}"
    headers, text, footer = {}, each.text, ""
    if habits.random() < UNSUBSCRIBABLE[each.category]:
        headers["List-Unsubscribe"] = f"<{link}>" if habits.random() < 0.6 else f"<mailto:leave@{domain}>, <{link}>"
        if habits.random() < 0.3:
            headers["List-Id"] = f"<updates.{domain}>"
    for name, value, share in (
        ("Precedence", "bulk", 0.2),
        ("Auto-Submitted", "auto-generated", 0.1),
        ("Feedback-ID", f"1:{domain}:mailer", 0.35),
        ("Return-Path", f"<bounce-{each.slots['number']}@send.mailer.example>", 0.5),
    ):
        if habits.random() < share:
            headers[name] = value
    if "List-Unsubscribe" in headers or each.category == "newsletter":
        word = "Unsubscribe" if each.text.isascii() else "退订"
        text, footer = f"{text}\n\n{word}: {link}", f'<a href="{link}">{word}</a>'
    markup = {
        "Order": {"orderNumber": each.slots["number"], "merchant": {"name": each.slots["brand"]}},
        "ParcelDelivery": {"trackingNumber": each.slots["tracking"], "expectedArrivalUntil": soon.isoformat()},
    }.get(each.structure)
    html = page(each.text, footer, markup and {"@type": each.structure, **markup})
    layouts = [{"html": html}, {"html": html, "text": text}, {"text": text}]
    return {"headers": headers, **habits.choice(layouts[:2] if markup else layouts)}

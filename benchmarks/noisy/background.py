"""All that is not planted: the judged public sets, real bulk and list mail, and the generated machines."""

from __future__ import annotations

import random
import tarfile
from contextlib import closing
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.corpora import FOLDER, Corpus
from benchmarks.messages import write_locomo
from benchmarks.noisy.letters import ADDRESSES, USER_PHONE, user
from benchmarks.noisy.machines import set_model_category, spread, write_machine_mail, write_machine_texts
from pomona_mail.testing import MailBuilder
from pomona_messages.testing import MessagesBuilder
from pomona_notes.testing import NotesBuilder

SETS = {
    "notes-qmsum": "notes",
    "notes-cranfield": "notes",
    "zh-cmrc2018": "notes",
    "mail-aeslc": "mail",
    "chat-locomo": "messages",
}
NEWEST, OLDEST = 60, 3 * 365
"""Days. The public sets hold requests that nobody has labelled, so they end before the planted debts begin."""
MACHINE_MAIL, MACHINE_MAIL_THIS_WEEK = 7100, 450
MACHINE_TEXTS, MACHINE_TEXTS_THIS_WEEK = 400, 50
FIRST_NAMES = ("Alden", "Bettina", "Corwin", "Delia", "Emmett", "Freya", "Gideon", "Hollis", "Imogen", "Jarvis")
LAST_NAMES = ("Ashby", "Brannock", "Crewe", "Dunmore", "Ellery", "Fairlie", "Garrow", "Hensley", "Ingram", "Jessop")
FIRMS = ("lumen", "lumen", "gulfline", "westgrid", "tallgrass")


def write_background(home: Path, now: datetime, seed: int) -> dict[str, Any]:
    """Returns the manifest's `sets`, `categories` and `mail_raw`."""
    sets = {name: _write_notes(home, Corpus.load(name), now, seed) for name, app in SETS.items() if app == "notes"}
    with closing(MessagesBuilder(home, me=USER_PHONE)) as messages, messages:
        dates = spread(MACHINE_TEXTS, now, 7, OLDEST, seed) + spread(MACHINE_TEXTS_THIS_WEEK, now, 0, 7, seed)
        texts = write_machine_texts(messages, dates, now, seed)
    sets["chat-locomo"] = write_locomo(home, Corpus.load("chat-locomo"), cards=True)
    with MailBuilder(home) as mail:
        for account, address in ADDRESSES.items():
            mail.add_account(account, address)
        sets["mail-aeslc"] = _write_work_mail(mail, Corpus.load("mail-aeslc"), now, seed)
        raw = _write_raw_mail(mail, now, seed)
        dates = spread(MACHINE_MAIL, now, 7, OLDEST, seed) + spread(MACHINE_MAIL_THIS_WEEK, now, 0, 7, seed)
        generated = write_machine_mail(mail, dates, now, seed)
    return {"sets": sets, "categories": {"mail": generated, "messages": texts}, "mail_raw": raw}


def _date(chance: random.Random, now: datetime) -> datetime:
    return now - timedelta(days=chance.uniform(NEWEST, OLDEST))


def _write_notes(home: Path, corpus: Corpus, now: datetime, seed: int) -> dict[str, str]:
    chance = random.Random(seed)
    with NotesBuilder(home) as notes:
        return {
            notes.add_note(each["title"], each["text"], plain=True, modified=_date(chance, now)): each["_id"]
            for each in corpus.documents
        }


def _write_work_mail(mail: MailBuilder, corpus: Corpus, now: datetime, seed: int) -> dict[str, str]:
    """A few correspondents have most of the mail. What the set took from a sent folder is the user's own."""
    chance = random.Random(seed)
    people = [
        f"{first} {last} <{first.lower()}.{last.lower()}@{chance.choice(FIRMS)}.example>"
        for first, last in product(FIRST_NAMES, LAST_NAMES)
    ]
    chance.shuffle(people)
    weights = [1 / (rank + 3) for rank in range(len(people))]
    ids = {}
    for each in corpus.documents:
        [other] = chance.choices(people, weights)
        sent = "_sent" in each["_id"]
        ref = mail.add_message(
            each["title"],
            each["text"],
            sender=user("Work") if sent else other,
            to=[other if sent else user("Work")],
            mailbox="Sent" if sent else "INBOX",
            date=_date(chance, now),
            message_id=f"{each['_id']}@lumen.example",
        )
        if not sent and chance.random() < 0.5:
            set_model_category(mail, ref, 0)
        ids[ref] = each["_id"]
    return ids


def _write_raw_mail(mail: MailBuilder, now: datetime, seed: int) -> dict[str, list[str]]:
    chance = random.Random(seed)
    refs: dict[str, list[str]] = {"bulk": [], "lists": []}
    with tarfile.open(FOLDER / "mail-raw" / "mails.tar.gz") as archive:
        for member in archive:
            if file := archive.extractfile(member):
                ref = mail.add_raw(file.read(), account="Home", date=_date(chance, now))
                refs[Path(member.name).parent.name].append(ref)
    return refs

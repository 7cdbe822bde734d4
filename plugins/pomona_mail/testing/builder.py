"""Builds a Mail store with Apple's table, column and folder names, for tests, benchmarks and the demo."""

from __future__ import annotations

import hashlib
import plistlib
import re
import shutil
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import UTC, datetime
from email.utils import getaddresses
from functools import lru_cache
from pathlib import Path
from typing import Any
from unicodedata import normalize
from urllib.parse import quote, unquote
from uuid import NAMESPACE_DNS, uuid4, uuid5

from pomona.api import ACCOUNTS_PATH, make_ref
from pomona.testing import StoreBuilder
from pomona_mail.decoders.emlx import unwrap
from pomona_mail.decoders.mime import parse
from pomona_mail.models import LOCAL_ACCOUNT, SURFACE
from pomona_mail.store.files import SUFFIXES, shard
from pomona_mail.store.location import INDEX_PATH, MAIL_PATH, PERSISTENCE_NAME
from pomona_mail.testing.encoders import Attached, compose, emlx

VERSION = "V10"
STORE_FOLDER = "0E5C1D7A-3B64-4F28-9A10-6D2C8B7E4F31"
ALL_MAIL = "[Gmail]/All Mail"
GMAIL_HOLDERS = (ALL_MAIL, "[Gmail]/Trash", "[Gmail]/Spam")
"""Gmail's other mailboxes are labels."""
READ, FLAGGED = 1, 16

_PREFIX = re.compile(r"(?:(?:re|fwd?): )*", re.IGNORECASE)


def rowid_of(ref: str) -> int:
    return int(ref.partition(":")[2].partition("-")[0])


class MailBuilder(StoreBuilder):
    """Creates the store under `home`, or opens the one there.

    `schema` is SQL to create it with, such as a dump of a real store's.
    """

    def __init__(self, home: Path, schema: str | None = None) -> None:
        self.root = home / MAIL_PATH / VERSION
        super().__init__(self.root / INDEX_PATH)
        self._accounts_path = home / ACCOUNTS_PATH
        self._mailboxes: dict[tuple[str, str], tuple[int, int | None]] = {}
        self._folders: dict[tuple[int, int], Path] = {}
        if self.create(schema or Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")):
            self.root.with_name(PERSISTENCE_NAME).write_bytes(plistlib.dumps({"LastUsedVersionDirectoryName": VERSION}))

    def add_account(self, name: str, address: str | None = None, *, gmail: bool = False, scheme: str = "imap") -> str:
        """Returns its id. An account that a message names is made as needed, so this is for its address or kind."""
        key = str(uuid4()).upper()
        if name != LOCAL_ACCOUNT:
            address = address or f"me@{re.sub('[^a-z0-9]', '', name.lower())}.example"
            insert = """INSERT INTO ZACCOUNT (ZIDENTIFIER, ZACCOUNTDESCRIPTION, ZUSERNAME, ZPARENTACCOUNT)
                        VALUES (?, ?, ?, ?) RETURNING Z_PK"""
            if gmail:  # its name is on a parent row
                [(parent,)] = self._accounts_sql(insert, str(uuid4()).upper(), name, address, None)
                self._accounts_sql(insert, key, None, None, parent)
            else:
                self._accounts_sql(insert, key, name, address, None)
        else:
            key, scheme = str(uuid5(NAMESPACE_DNS, name)).upper(), "local"
        first = ALL_MAIL if gmail else "Outbox" if scheme == "local" else "INBOX" if scheme == "imap" else None
        self.add_row("mailboxes", url=f"{scheme}://{key}/{quote(first or 'Outbox')}")
        return key

    def accounts(self) -> dict[str, tuple[str, str | None]]:
        """The name and address of each account, by its id."""
        named = self._accounts_sql(
            """SELECT a.ZIDENTIFIER, IFNULL(p.ZACCOUNTDESCRIPTION, a.ZACCOUNTDESCRIPTION), IFNULL(p.ZUSERNAME,
               a.ZUSERNAME) FROM ZACCOUNT a LEFT JOIN ZACCOUNT p ON p.Z_PK = a.ZPARENTACCOUNT"""
        )
        names = {key: (name, address) for key, name, address in named}
        urls = [url.split("/") for (url,) in self.sql("SELECT url FROM mailboxes ORDER BY ROWID")]
        return {
            url[2]: (LOCAL_ACCOUNT, None) if url[0] == "local:" else names.get(url[2], (url[2], None)) for url in urls
        }

    def add_mailbox(self, path: str, account: str = "Work") -> int:
        """Returns its ROWID. `account` is a name or an id."""
        return self._mailbox(account, path)[0]

    def add_message(
        self,
        subject: str = "",
        text: str = "",
        *,
        sender: str = "Ann Lee <ann@example.com>",
        to: Sequence[str] = ("me@work.example",),
        cc: Sequence[str] = (),
        bcc: Sequence[str] = (),
        account: str = "Work",
        mailbox: str = "INBOX",
        labels: Sequence[str] = (),
        date: datetime | None = None,
        sent: datetime | None = None,
        read: bool = True,
        flagged: bool = False,
        html: str | None = None,
        headers: Mapping[str, str] | None = None,
        attachments: Sequence[Attached] = (),
        reply_to: str | None = None,
        message_id: str | None = None,
        raw: bytes | None = None,
        downloaded: bool = True,
        summary: str | None = None,
        rowid: int | None = None,
    ) -> str:
        """Returns its ref. `reply_to` is the ref of the message that it answers. Messages with one `message_id` are
        copies. `raw` replaces the RFC 5322 bytes that would be composed. Attachments are detached, as Mail does it."""
        with self.transaction():
            date = date or datetime.now(UTC)
            message_id = message_id or f"{uuid4()}@mail.example"
            hashed = int.from_bytes(hashlib.blake2b(message_id.encode(), digest_size=8).digest()) >> 1
            fields = {"From": sender, "To": ", ".join(to), "Cc": ", ".join(cc), "Bcc": ", ".join(bcc)}
            fields |= {"Subject": subject, "Message-Id": f"<{message_id}>", **(headers or {})}
            conversation = self.sql("SELECT conversation_id FROM messages WHERE message_id = ?", hashed)
            if reply_to:
                answered = self.row(reply_to)
                fields["In-Reply-To"] = fields["References"] = answered["message_id_header"]
                conversation = [(answered["conversation_id"],)]
            raw = compose(fields, sent or date, text, html, attachments) if raw is None else raw
            box, holder = self._mailbox(account, mailbox)
            stem = _PREFIX.sub("", subject, 1)
            rowid = self.add_row(
                "messages",
                ROWID=rowid,
                message_id=hashed,
                global_message_id=self._shared(
                    "message_global_data", message_id=hashed, message_id_header=f"<{message_id}>"
                ),
                sender=next(iter(self._addresses([sender])), None),
                subject_prefix=subject.removesuffix(stem) or None,
                subject=self._shared("subjects", subject=stem),
                summary=self._shared("summaries", summary=summary) if summary else None,
                date_sent=int((sent or date).timestamp()),
                date_received=int(date.timestamp()),
                mailbox=holder or box,
                flags=READ * read | FLAGGED * flagged,
                read=read,
                flagged=flagged,
                size=len(raw),
                conversation_id=conversation[0][0] if conversation else self.add_row("conversations", flags=0),
            )
            for label in {box, *(self._mailbox(account, label)[0] for label in labels)} - {holder or box}:
                self.add_row("labels", message_id=rowid, mailbox_id=label)
            for kind, group in enumerate((to, cc, bcc)):
                for position, address in enumerate(self._addresses(group)):
                    self.add_row("recipients", message=rowid, address=address, type=kind, position=position)
            for number, attached in enumerate(attachments, 2):
                self.add_row("attachments", message=rowid, attachment_id=str(number), name=attached.name)
            if downloaded:
                self._write(holder or box, rowid, emlx(raw, date, READ * read), attachments)
            return make_ref(SURFACE, f"{rowid}-{int(date.timestamp()) & 0xFFFFFFFF:08x}{hashed & 0xFFFFFF:06x}")

    def add_raw(self, raw: bytes, **fields: Any) -> str:
        """Add an RFC 5322 message, with the envelope that its own headers give."""
        header = parse(raw).header
        given: dict[str, Any] = {
            "sender": header("from"),
            "to": [header("to")],
            "cc": [header("cc")],
            "subject": header("subject"),
        }
        given["message_id"] = header("message-id").strip("<>")
        return self.add_message(**given | fields, raw=raw)

    def row(self, ref: str | int) -> dict[str, Any]:
        """A message's columns, with `message_id_header`; empty if it is gone. It takes a ROWID too."""
        with self.transaction() as connection:
            cursor = connection.execute(
                """SELECT m.*, message_id_header FROM messages m LEFT JOIN message_global_data g
                   ON g.ROWID = global_message_id WHERE m.ROWID = ?""",
                [_rowid(ref)],
            )
            return dict(zip((column[0] for column in cursor.description), cursor.fetchone() or (), strict=False))

    def file(self, ref: str | int) -> Path:
        """Where a message's file is, or would be."""
        rowid = _rowid(ref)
        paths = [self._folder(self.row(rowid)["mailbox"], rowid) / f"{rowid}{suffix}" for suffix in SUFFIXES]
        return next((path for path in paths if path.exists()), paths[0])

    def source(self, ref: str | int) -> bytes:
        return unwrap(self.file(ref).read_bytes())

    def set_flags(self, ref: str | int, **columns: object) -> None:
        """Set `read`, `flagged`, `flag_color` or `deleted`."""
        assigned = ", ".join(f"{name} = ?" for name in columns)
        with self.transaction():
            self.sql(f"UPDATE messages SET {assigned} WHERE ROWID = ?", *columns.values(), _rowid(ref))
            self.sql("UPDATE messages SET flags = read | deleted << 1 | flagged << 4 WHERE ROWID = ?", _rowid(ref))

    def move(self, ref: str | int, mailbox: str, account: str = "Work", leaving: int | None = None) -> int:
        """Returns its new ROWID. Between Gmail's labels it keeps the old one, and loses the label `leaving`."""
        with self.transaction():
            old, row, path = _rowid(ref), self.row(ref), self.file(ref)
            box, holder = self._mailbox(account, mailbox)
            new = old
            if (holder or box) == row["mailbox"]:
                self.sql("DELETE FROM labels WHERE message_id = ? AND mailbox_id = ?", old, leaving)
            else:
                del row["message_id_header"]
                new = self.add_row("messages", **row | {"ROWID": None, "mailbox": holder or box})
                for table in ("recipients", "attachments"):
                    self.sql(f"UPDATE {table} SET message = ? WHERE message = ?", new, old)
                target = self._folder(holder or box, new)
                if path.exists():
                    path.rename(target / path.name.replace(str(old), str(new)))
                if (detached := path.parent.with_name("Attachments") / str(old)).exists():
                    target.with_name("Attachments").mkdir(exist_ok=True)
                    shutil.move(detached, target.with_name("Attachments") / str(new))
                self.remove(old)
            if holder:
                self.sql("INSERT OR IGNORE INTO labels VALUES (?, ?)", new, box)
            return new

    def remove(self, ref: str | int) -> None:
        with self.transaction():
            self.file(ref).unlink(missing_ok=True)
            self.sql("DELETE FROM labels WHERE message_id = ?", _rowid(ref))
            self.sql("DELETE FROM messages WHERE ROWID = ?", _rowid(ref))

    def _shared(self, table: str, **values: object) -> int:
        return self.find_row(table, **values) or self.add_row(table, **values)

    def _addresses(self, people: Sequence[str]) -> list[int]:
        pairs = [pair for person in people for pair in _parsed(person)]
        return [self._shared("addresses", address=address, comment=name) for name, address in pairs if address]

    def _mailbox(self, account: str, path: str) -> tuple[int, int | None]:
        """Its ROWID, and for a label that of the mailbox which holds its messages."""
        if (account, path) not in self._mailboxes:
            known = [key for key, (name, _) in self.accounts().items() if account in (key, name)]
            key = known[0] if known else self.add_account(account)
            first, url = self.sql("SELECT ROWID, url FROM mailboxes WHERE instr(url, ?) ORDER BY ROWID", f"//{key}/")[0]
            holder = first if url.endswith(quote(ALL_MAIL)) and path not in GMAIL_HOLDERS else None
            box = self._shared("mailboxes", url=f"{url.partition('://')[0]}://{key}/{quote(normalize('NFD', path))}")
            self.sql("UPDATE mailboxes SET source = ? WHERE ROWID = ?", holder, box)
            self._mailboxes[account, path] = box, holder
        return self._mailboxes[account, path]

    def _folder(self, box: int, rowid: int) -> Path:
        if (box, rowid // 1000) not in self._folders:
            account, *segments = self.sql("SELECT url FROM mailboxes WHERE ROWID = ?", box)[0][0].split("/")[2:]
            mailbox = self.root.joinpath(account, *(unquote(segment) + ".mbox" for segment in segments))
            folder = self._folders[box, rowid // 1000] = mailbox / STORE_FOLDER / "Data" / shard(rowid) / "Messages"
            folder.mkdir(parents=True, exist_ok=True)
        return self._folders[box, rowid // 1000]

    def _write(self, box: int, rowid: int, data: bytes, attachments: Sequence[Attached]) -> None:
        folder = self._folder(box, rowid)
        (folder / f"{rowid}{SUFFIXES[bool(attachments)]}").write_bytes(data)
        for number, attached in enumerate(attachments, 2):
            if attached.data is not None:
                part = folder.with_name("Attachments") / str(rowid) / str(number)
                part.mkdir(parents=True)
                (part / attached.name.replace("/", "_")).write_bytes(attached.data)

    def _accounts_sql(self, statement: str, *parameters: object) -> list[Any]:
        self._accounts_path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._accounts_path, isolation_level=None)) as connection:
            connection.executescript(
                """PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS ZACCOUNT (Z_PK INTEGER PRIMARY KEY, ZIDENTIFIER
                   VARCHAR, ZACCOUNTDESCRIPTION VARCHAR, ZUSERNAME VARCHAR, ZPARENTACCOUNT INTEGER)"""
            )
            return connection.execute(statement, parameters).fetchall()


def _rowid(ref: str | int) -> int:
    return ref if isinstance(ref, int) else rowid_of(ref)


@lru_cache(maxsize=10_000)
def _parsed(people: str) -> list[tuple[str, str]]:
    return getaddresses([people])

"""A model of Mail's scripting, over the sample store, with the quirks that others have reported.

Tests call up the occasional ones through `memory`: `swallows_text`, `ignores_moves`, `drops_files`,
`refuses_mailboxes`, `refuses_to_send`, `erases_deleted`, `adds_recipient`, `replies_with_files`, `aliases` (by account
name) and `server` (sources by ROWID).
"""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parseaddr
from functools import cached_property
from pathlib import Path
from textwrap import indent
from typing import Any, ClassVar
from unicodedata import normalize
from urllib.parse import unquote

from pomona.testing import ScriptError, ScriptObject, StoreApp
from pomona_mail.decoders.mime import parse
from pomona_mail.models import LOCAL_ACCOUNT, Role
from pomona_mail.scripting import APP
from pomona_mail.store.files import detached_file
from pomona_mail.store.mailboxes import GMAIL_ROOTS, role_of
from pomona_mail.testing.builder import ALL_MAIL, MailBuilder
from pomona_mail.testing.encoders import Attached
from pomona_mail.testing.standin.outgoing import (
    KINDS,
    RECIPIENTS,
    Attachment,
    BccRecipient,
    CcRecipient,
    OutgoingMessage,
    Paragraph,
    RichText,
    ToRecipient,
)

NO_SUCH_OBJECT = -1728
HANDLER_FAILED = -10000
GMAIL_NAMES = {Role.DRAFTS: "[Gmail]/Drafts", Role.SENT: "[Gmail]/Sent Mail", Role.TRASH: "[Gmail]/Trash"}
USUAL_NAMES = {Role.DRAFTS: "Drafts", Role.SENT: "Sent Messages", Role.TRASH: "Deleted Messages"}


class Message(ScriptObject):
    term = "message"
    read_only = ("id", "message id", "subject", "sender", "date received", "content", "source", "mailbox")
    writable = ("read status", "flagged status", "flag index", "junk mail status")
    elements: ClassVar = RECIPIENTS

    def __init__(self, app: Mail, rowid: int, through: Mailbox) -> None:
        vars(self).update(app=app, id=rowid, through=through)

    app: Mail
    id: int
    through: Mailbox

    def __getattr__(self, name: str) -> Any:
        store, row = self.app.store, self.app.store.row(self.id)
        if not row:
            raise ScriptError(NO_SUCH_OBJECT, "Can't get object.")
        if name.endswith("_recipients"):
            sql = """SELECT a.address FROM recipients r JOIN addresses a ON a.ROWID = r.address
                     WHERE message = ? AND type = ? ORDER BY position"""
            return [ToRecipient(address) for (address,) in store.sql(sql, self.id, KINDS.index(name.partition("_")[0]))]
        sender = "SELECT comment || ' <' || address || '>' FROM addresses WHERE ROWID = ?"
        stem = "SELECT subject FROM subjects WHERE ROWID = ?"
        properties: dict[str, Callable[[], object]] = {
            "message_id": lambda: (row["message_id_header"] or "").strip("<>"),
            "subject": lambda: (row["subject_prefix"] or "") + store.sql(stem, row["subject"])[0][0],
            "sender": lambda: "".join(text for (text,) in store.sql(sender, row["sender"])).strip(),
            "date_received": lambda: datetime.fromtimestamp(row["date_received"], UTC),
            "content": lambda: parse(self.source.encode()).text,
            "source": self._source,
            "mailbox": lambda: next(box for box in self.app.every_mailbox if box.rowid == row["mailbox"]),
            "read_status": lambda: bool(row["read"]),
            "flagged_status": lambda: bool(row["flagged"]),
            "flag_index": lambda: (row["flag_color"] or 0) if row["flagged"] else -1,
            "junk_mail_status": lambda: self.id in self.app.memory.get("junk", ()),
        }
        return properties[name]()

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "junk_mail_status":
            self.app.memory["junk"] = [*{*self.app.memory.get("junk", ())} - {self.id}, *[self.id] * value]
        elif name == "flag_index":
            self.app.store.set_flags(self.id, flagged=value >= 0, flag_color=max(value, 0))
        else:
            self.app.store.set_flags(self.id, **{name.removesuffix("_status"): value})

    def _source(self) -> str:
        if self.app.store.file(self.id).exists():
            return self.app.store.source(self.id).decode(errors="replace")
        return str(self.app.memory.get("server", {}).get(str(self.id), ""))


class Mailbox(ScriptObject):
    term = "mailbox"
    read_only = ("name", "account", "container")
    elements: ClassVar = {"messages": "message"}

    def __init__(self, app: Mail, owner: str, path: str, rowid: int | None) -> None:
        self.app, self.owner, self.path, self.rowid = app, owner, path, rowid
        self.name = path.rpartition("/")[2]
        self.role = role_of(tuple(normalize("NFC", path).split("/")), {})

    @property
    def account(self) -> Account | None:
        return next((account for account in self.app.accounts if account.id == self.owner), None)

    @property
    def container(self) -> Mailbox:
        outer = self.path.rpartition("/")[0]
        if not outer or outer in GMAIL_ROOTS:
            raise ScriptError(NO_SUCH_OBJECT, "Can't get object.")
        return Mailbox(self.app, self.owner, outer, None)

    @property
    def messages(self) -> list[Message]:
        sql = """SELECT ROWID FROM messages WHERE deleted = 0 AND ? IN (SELECT mailbox UNION ALL
                 SELECT mailbox_id FROM labels WHERE labels.message_id = messages.ROWID)
                 ORDER BY date_received DESC, ROWID DESC"""
        return [Message(self.app, rowid, self) for (rowid,) in self.app.store.sql(sql, self.rowid)]

    def by_id(self, plural: str, wanted: object) -> ScriptObject:
        """It finds a message of any mailbox of the account."""
        message = Message(self.app, int(str(wanted)), self)
        if message.mailbox.owner != self.owner:
            raise ScriptError(NO_SUCH_OBJECT, "Can't get object.")
        return message


class AllDrafts(ScriptObject):
    term = "mailbox"
    elements: ClassVar = Mailbox.elements

    def __init__(self, app: Mail) -> None:
        drafts = [message for box in app.every_mailbox if box.role is Role.DRAFTS for message in box.messages]
        self.messages = sorted(drafts, key=lambda message: -message.id)


class Account(ScriptObject):
    term = "account"
    read_only = ("id", "name", "full name", "email addresses", "move deleted messages to trash")
    elements: ClassVar = {"mailboxes": "mailbox"}
    full_name = "Robin Hale"

    def __init__(self, app: Mail, key: str, name: str, address: str | None) -> None:
        self.app, self.id, self.name = app, key, name
        self.email_addresses = [*app.memory.get("aliases", {}).get(name, ()), *filter(None, [address])]
        self.move_deleted_messages_to_trash = not app.memory.get("erases_deleted")

    @property
    def mailboxes(self) -> list[Mailbox]:
        return [box for box in self.app.every_mailbox if box.owner == self.id]

    def make(self, term: str, properties: dict[str, Any], data: Any = None) -> ScriptObject:
        return self.app.make_mailbox(self.id, properties["name"])


class Mail(StoreApp[MailBuilder]):
    app = APP
    builder = MailBuilder
    classes = (
        Account,
        Mailbox,
        Message,
        OutgoingMessage,
        RichText,
        Paragraph,
        Attachment,
        ToRecipient,
        CcRecipient,
        BccRecipient,
    )
    read_only = ("drafts mailbox", "primary email")
    elements: ClassVar = {"accounts": "account", "mailboxes": "mailbox", "outgoing messages": "outgoing message"}
    commands: ClassVar = {
        "check for new mail": ("for",),
        "close": ("saving",),
        "delete": (),
        "forward": ("opening window",),
        "make": ("new", "at", "with data"),
        "move": ("to",),
        "reply": ("opening window", "reply to all"),
        "save": (),
        "send": (),
    }

    @cached_property
    def accounts(self) -> list[Account]:
        return [Account(self, key, *named) for key, named in self.store.accounts().items() if named[0] != LOCAL_ACCOUNT]

    @property
    def every_mailbox(self) -> list[Mailbox]:
        rows = [
            (rowid, url.split("/", 3)) for rowid, url in self.store.sql("SELECT ROWID, url FROM mailboxes ORDER BY 1")
        ]
        return [Mailbox(self, url[2], unquote(url[3]), rowid) for rowid, url in rows]

    @property
    def mailboxes(self) -> list[Mailbox]:
        return [box for box in self.every_mailbox if box.account is None]

    @property
    def drafts_mailbox(self) -> AllDrafts:
        return AllDrafts(self)

    @property
    def primary_email(self) -> str:
        return str(self.accounts[0].email_addresses[-1])

    @property
    def outgoing_messages(self) -> list[OutgoingMessage]:
        return [OutgoingMessage(self, int(key)) for key, fields in self.memory.get("outgoing", {}).items() if fields]

    def path_for(self, owner: str, role: Role) -> str:
        boxes = [box for box in self.every_mailbox if box.owner == owner]
        names = GMAIL_NAMES if any(box.path == ALL_MAIL for box in boxes) else USUAL_NAMES
        return next((box.path for box in boxes if box.role is role), names[role])

    def make(self, term: str, properties: dict[str, Any], data: Any = None) -> ScriptObject:
        if term == "mailbox":
            return self.make_mailbox(LOCAL_ACCOUNT, properties["name"])
        return self._outgoing(subject=properties["subject"], text=properties["content"])

    def make_mailbox(self, owner: str, path: str) -> Mailbox:
        return Mailbox(
            self, owner, path, None if self.memory.get("refuses_mailboxes") else self.store.add_mailbox(path, owner)
        )

    def check_for_new_mail(self, named: dict[str, Any]) -> None:
        self.memory.setdefault("checked", []).append(named["for"].name)

    def move(self, message: Message, named: dict[str, Any]) -> None:
        self._require_held(message)
        if not self.memory.get("ignores_moves"):
            self.store.move(message.id, named["to"].path, named["to"].owner, leaving=message.through.rowid)

    def delete(self, message: Message, named: dict[str, Any]) -> None:
        self._require_held(message)
        box = message.mailbox
        if box.role is Role.TRASH or self.memory.get("erases_deleted"):
            self.store.remove(message.id)
        else:
            self.store.move(message.id, self.path_for(box.owner, Role.TRASH), box.owner)

    def reply(self, message: Message, named: dict[str, Any]) -> OutgoingMessage:
        mine = {address for account in self.accounts for address in account.email_addresses}
        to, cc = ([each.address for each in group] for group in (message.to_recipients, message.cc_recipients))
        author = parseaddr(message.sender)[1]
        answered = to if author in mine else [parseaddr(parse(message.source.encode()).header("reply-to"))[1] or author]
        others = [address for address in to + cc if address not in mine and address not in answered]
        copied = others * named["reply_to_all"] + self.memory.get("adds_recipient", [])
        files = self._files(message) if self.memory.get("replies_with_files") else []
        subject = "Re: " + message.subject.removeprefix("Re: ")
        return self._about(message, subject, named, to=answered, cc=copied, files=files)

    def forward(self, message: Message, named: dict[str, Any]) -> OutgoingMessage:
        return self._about(message, f"Fwd: {message.subject}", named, files=self._files(message))

    def save(self, outgoing: OutgoingMessage, named: dict[str, Any]) -> None:
        self._file(outgoing, Role.DRAFTS)

    def close(self, outgoing: OutgoingMessage, named: dict[str, Any]) -> None:
        self.memory["outgoing"][str(outgoing.id)] = None

    def send(self, outgoing: OutgoingMessage, named: dict[str, Any]) -> bool:
        if self.memory.get("refuses_to_send"):
            return False
        self._file(outgoing, Role.SENT)
        self.close(outgoing, {})
        return True

    def _file(self, outgoing: OutgoingMessage, role: Role) -> None:
        """Write it to the store, in place of its earlier draft. The sender's address picks the account."""
        fields = outgoing.fields
        address = parseaddr(fields["sender"])[1]
        account = next((each for each in self.accounts if address in each.email_addresses), self.accounts[0])
        if fields["draft"]:
            self.store.remove(fields["draft"])
        files = [] if self.memory.get("drops_files") else fields["files"]
        fields["draft"] = self.store.add_message(
            fields["subject"],
            indent(fields["text"], "> ", lambda line: True) + fields["quote"],  # the quote wrapper
            sender=fields["sender"],
            **{kind: fields[kind] for kind in KINDS},
            account=account.id,
            mailbox=self.path_for(account.id, role),
            attachments=[Attached(name, Path(path).read_bytes() if path else None) for name, path in files],
            reply_to=fields["answers"],
        )

    def _files(self, message: Message) -> list[list[str | None]]:
        path, parts = str(self.store.file(message.id)), parse(message.source.encode()).parts
        return [[part.name, str(detached_file(path, message.id, part.number) or "")] for part in parts]

    def _require_held(self, message: Message) -> None:
        if message.id not in [each.id for each in message.through.messages]:
            raise ScriptError(HANDLER_FAILED)

    def _about(self, message: Message, subject: str, named: dict[str, Any], **fields: object) -> OutgoingMessage:
        quote = indent(message.content, "> ", lambda line: True)
        answers = f"mail:{message.id}"
        return self._outgoing(subject=subject, quote=quote, answers=answers, window=named["opening_window"], **fields)

    def _outgoing(self, **fields: object) -> OutgoingMessage:
        outgoing = self.memory.setdefault("outgoing", {})
        empty = {"text": "", "quote": "", "window": False, "answers": None, "draft": None, "sender": self.primary_email}
        outgoing[str(len(outgoing) + 1)] = empty | {name: [] for name in (*KINDS, "files")} | fields
        return OutgoingMessage(self, len(outgoing))

"""The part of the model of Mail that composes messages."""

from __future__ import annotations

from email.utils import parseaddr
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Any, ClassVar

from pomona.api import ScriptError, ScriptObject
from pomona_mail.models import Role
from pomona_mail.testing.encoders import Attached

if TYPE_CHECKING:
    from pomona_mail.testing.standin import Mail

WRONG_TYPE = -1700
KINDS = ("to", "cc", "bcc")
RECIPIENTS = {f"{kind} recipients": f"{kind} recipient" for kind in KINDS}


class ToRecipient(ScriptObject):
    term = "to recipient"
    writable = ("address",)

    def __init__(self, address: str) -> None:
        self.address = address


class CcRecipient(ToRecipient):
    term = "cc recipient"


class BccRecipient(ToRecipient):
    term = "bcc recipient"


class Attachment(ScriptObject):
    term = "attachment"
    writable = ("file name",)


class Paragraph(ScriptObject):
    term = "paragraph"


class RichText(ScriptObject):
    term = "rich text"
    elements: ClassVar = {"attachments": "attachment", "paragraphs": "paragraph"}

    def __init__(self, outgoing: OutgoingMessage) -> None:
        self._fields, self._memory = outgoing.fields, outgoing.app.memory

    def make(self, term: str, properties: dict[str, Any], data: Any = None) -> ScriptObject:
        if term == "attachment":
            self._fields["files"].append([properties["file_name"].name, str(properties["file_name"])])
            return Attachment()
        if not self._fields["window"] and not self._memory.get("swallows_text"):
            self._fields.update(text=data, quote="")
        return Paragraph()


class OutgoingMessage(ScriptObject):
    term = "outgoing message"
    read_only = ("id",)
    writable = ("sender", "subject", "content", "visible")
    elements: ClassVar = RECIPIENTS

    def __init__(self, app: Mail, number: int) -> None:
        self.app, self.id = app, number
        self.fields: dict[str, Any] = app.memory["outgoing"][str(number)]
        self.subject = self.fields["subject"]

    def __getattr__(self, name: str) -> list[ToRecipient]:
        return [ToRecipient(address) for address in self.fields[name.removesuffix("_recipients")]]

    @property
    def sender(self) -> str:
        return str(self.fields["sender"])

    @sender.setter
    def sender(self, value: str) -> None:
        self.fields["sender"] = value

    @property
    def content(self) -> RichText:
        return RichText(self)

    @content.setter
    def content(self, value: str) -> None:
        raise ScriptError(WRONG_TYPE, "Can't convert types.")

    def make(self, term: str, properties: dict[str, Any], data: Any = None) -> ScriptObject:
        self.fields[term.split()[0]].append(properties["address"])
        return ToRecipient(properties["address"])

    def file_under(self, role: Role) -> None:
        """Write it to the store, in place of its earlier draft. The sender's address picks the account."""
        app, fields = self.app, self.fields
        address = parseaddr(fields["sender"])[1]
        account = next((each for each in app.accounts if address in each.email_addresses), app.accounts[0])
        if fields["draft"]:
            app.store.remove(fields["draft"])
        files = [] if app.memory.get("drops_files") else fields["files"]
        fields["draft"] = app.store.add_message(
            fields["subject"],
            indent(fields["text"], "> ", lambda line: True) + fields["quote"],  # the quote wrapper
            sender=fields["sender"],
            **{kind: fields[kind] for kind in KINDS},
            account=account.id,
            mailbox=app.path_for(account.id, role),
            attachments=[Attached(name, Path(path).read_bytes() if path else None) for name, path in files],
            reply_to=fields["answers"],
        )

"""The part of the model of Mail that composes messages."""

from __future__ import annotations

from typing import Any, ClassVar

from pomona.testing import ScriptApp, ScriptError, ScriptObject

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

    def __init__(self, app: ScriptApp, number: int) -> None:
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

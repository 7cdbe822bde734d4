"""Saving a draft, reading it back, and sending it only if it is what was asked for and approved."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from email.utils import getaddresses, parseaddr
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

from pomona.api import (
    AppleEventError,
    NotMadeError,
    OutcomeUnknownError,
    OutgoingFile,
    Send,
    Subject,
    ToolError,
    Write,
    excerpt,
)
from pomona_mail import scripting
from pomona_mail.decoders.mime import Mime, parse
from pomona_mail.fallback import short_id
from pomona_mail.lookup import MailContext
from pomona_mail.models import Message, Role
from pomona_mail.source import MailSource
from pomona_mail.store.content import Content
from pomona_mail.writes.addressing import Identity, check_recipients

ROLES = ("to", "cc", "bcc")
# Each recipient or file is an Apple Event. The script that saves has room for few, and the others for more.
ADDED_WITH_SAVE, ADDED_AT_ONCE = 4, 15
QUOTE_WRAPPER = "Mail marks text that a script wrote as a quotation, and some mail programs show it as one."
NOT_APPROVED = "Nothing was sent: sending needs the user's approval, and this client cannot ask. Send it from Drafts."

# Mail rewraps lines, adds quote marks, and puts a placeholder where a file is.
_LAYOUT = re.compile(r"[\s>\ufffc]+")


@dataclass(frozen=True, kw_only=True)
class Outgoing:
    kind: Literal["new", "reply", "reply_all", "forward"]
    sender: Identity
    subject: str
    body: str
    quote: str = ""
    to: Sequence[str] = ()
    cc: Sequence[str] = ()
    bcc: Sequence[str] = ()
    files: Sequence[OutgoingFile] = ()
    original: Content | None = None
    carried: Sequence[str] = ()
    """The names of the original's files, which a forward takes along."""

    @property
    def recipients(self) -> list[str]:
        return [*self.to, *self.cc, *self.bcc]

    def plan(self) -> dict[str, Any]:
        return {
            "from": self.sender.address,
            "account": self.sender.account.name,
            "to": list(self.to) or None,
            "cc": list(self.cc) or None,
            "bcc": list(self.bcc) or None,
            "subject": self.subject,
            "attachments": [*map(str, self.files), *self.carried] or None,
        }

    def as_send(self) -> Send:
        what = {"new": "this mail", "forward": "this forward, with all of the original"}.get(self.kind, "this reply")
        fields = {name.capitalize(): value for name, value in self.plan().items() if name != "attachments"}
        return Send(
            question=f"Send {what}?",
            recipients=self.recipients,
            fields=fields | {"Files of the original": list(self.carried)},
            text=self.text,
            files=self.files,
            about="\n".join([self.subject, self.original.message_id if self.original else "", *self.carried]),
            or_draft=True,
        )

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, (self.body, self.quote)))


class Saved(NamedTuple):
    outgoing_id: int
    draft: Mapping[str, Any]
    """As Mail gives it."""
    undo: Mapping[str, Any]
    """Its `ref`, and what it was `like`."""
    result: dict[str, object]


def deliver(ctx: MailContext, outgoing: Outgoing, send_now: bool) -> dict[str, object]:
    """Pass the gate, save the draft, and send it if that was asked for and approved."""
    check_recipients(ctx, outgoing.recipients)
    if send_now and not outgoing.recipients:
        raise ToolError("The message has no recipient.", "Pass `to`.")
    plan = {"action": "send" if send_now else "save a draft", **outgoing.plan(), "text": excerpt(outgoing.body)}
    action, send = ("Sent", outgoing.as_send()) if send_now else ("Drafted", None)
    with ctx.write(plan, action, subject_of(ctx, outgoing), send=send) as write:
        saved = save(ctx, write, outgoing)
        if write.approved:
            return _send(write, outgoing, saved)
    return saved.result | ({"sent": False, "reason": NOT_APPROVED} if send_now else {})


def subject_of(ctx: MailContext, outgoing: Outgoing) -> Subject:
    boxes = [box for box in ctx.source.containers() if box.account == outgoing.sender.account]
    visible = [box for box in boxes if box.id in ctx.scope.containers]
    place = next((box for box in visible if box.role is Role.DRAFTS), visible[0])
    return Subject(outgoing.subject, [place.id], [address.lower() for address in outgoing.recipients])


def save(ctx: MailContext, write: Write, outgoing: Outgoing) -> Saved:
    """Save a draft that undo can delete, and insist that it reads back right."""
    source = ctx.source
    answer = _compose(write, outgoing)
    draft = answer["draft"]
    if draft is None:
        reason = "Mail did not show the message in Drafts, so it could not be checked. Nothing was sent."
        raise ToolError(reason, "Look in Drafts before trying again.", status="unknown")
    key = short_id(draft)
    undo: dict[str, Any] = {"ref": ctx.ref(key), "like": likeness(draft)}
    write.undoable(undo)

    def stored() -> Message | None:
        return next((each.message for each in source.contents(source.successors(key)) if each.raw), None)

    # For a draft that stays, the store's ref is worth a short wait: it outlasts Mail's renumbering of drafts.
    if isinstance(source, MailSource) and not write.approved and (message := write.settle(stored)):
        undo = undo | {"ref": ctx.ref(message.id)}
        write.undoable(undo)
    if problem := _difference(outgoing, draft):
        raise _not_sent(undo["ref"], problem)
    actual = {role: draft[role] or None for role in ROLES} | {"subject": draft["subject"], "note": QUOTE_WRAPPER}
    return Saved(answer["outgoing"], draft, undo, {"status": "draft", "ref": undo["ref"], **outgoing.plan(), **actual})


def likeness(draft: Mapping[str, Any]) -> dict[str, object]:
    """All that shows a later edit. The source as a whole would not do, since a server may rewrite it."""
    mime = _mime(draft)

    def people(role: str) -> list[str]:
        headed = (address for _, address in getaddresses([mime.header(role)]))
        return sorted({address.lower() for address in (*draft.get(role, ()), *headed) if address})

    return {
        **{role: people(role) for role in (*ROLES, "reply-to")},
        **{name: draft[name] for name in ("sender", "subject", "flagged")},
        "text": hashlib.sha256(ascii(draft["content"]).encode()).hexdigest(),
        "attachments": sorted(part.name for part in mime.parts),
    }


def _compose(write: Write, outgoing: Outgoing) -> Any:
    addressed = () if outgoing.kind.startswith("reply") else ROLES  # Mail addresses a reply itself
    additions = [(role, address) for role in addressed for address in getattr(outgoing, role)]
    additions += [("file", str(file.path)) for file in outgoing.files]
    values = {
        "kind": outgoing.kind,
        "original": outgoing.original and scripting.target(outgoing.original.message, outgoing.original.message_id),
        "sender": outgoing.sender.header,
        "subject": outgoing.subject,
        "text": outgoing.text if outgoing.body else "",  # without a text of ours, Mail keeps its own quotation
    }
    try:
        while len(additions) > ADDED_WITH_SAVE:
            values = write.run(scripting.COMPOSE, {**values, "additions": additions[:ADDED_AT_ONCE]})
            del additions[:ADDED_AT_ONCE]
        return write.run(
            scripting.COMPOSE, {**values, "additions": additions, "save": True, "keepOpen": write.approved}
        )
    except AppleEventError as error:
        if "outgoing" in values:  # the earlier scripts saved nothing
            raise NotMadeError(error.message, error.hint) from error
        raise


def _send(write: Write, outgoing: Outgoing, saved: Saved) -> dict[str, object]:
    ref = saved.undo["ref"]
    # Mail may be set to copy everything to the sender.
    approved = [address.lower() for address in (*outgoing.recipients, outgoing.sender.address)]
    if not {address.lower() for role in ROLES for address in saved.draft[role]} <= set(approved):
        raise _not_sent(ref, "Mail addressed it to people whom the user had not approved")
    if _unapproved_files(outgoing, saved.draft):
        raise _not_sent(ref, "Mail attached files of the original that the user had not approved")
    try:
        accepted = write.run(scripting.SEND, {"outgoing": saved.outgoing_id, "approved": approved})
    except OutcomeUnknownError as error:
        write.undoable(None)
        error.hint = "Do not send it again. Look in Sent and in the Outbox in a minute, to see whether it went."
        raise
    if not accepted:
        raise _not_sent(ref, "Mail refused to send it")
    write.undoable(None)
    note = "Mail has taken it for sending. If the Mac is offline, it waits in the Outbox."
    return saved.result | {"status": "sent", "ref": None, "note": f"{note} {QUOTE_WRAPPER}"}


def _unapproved_files(outgoing: Outgoing, draft: Mapping[str, Any]) -> set[str]:
    """Mail can be set to attach the original's files to a reply. Other extras are a signature's pictures."""
    if outgoing.original is None or outgoing.kind == "forward":
        return set()
    originals = {part.name for part in outgoing.original.mime.all_parts if part.name}
    return ({part.name for part in _mime(draft).all_parts} & originals) - {file.path.name for file in outgoing.files}


def _difference(outgoing: Outgoing, draft: Mapping[str, Any]) -> str | None:
    if _bare(outgoing.body) not in _bare(draft["content"] or ""):
        return "Mail saved the draft without its text"
    account = (draft["account"] or outgoing.sender.account.id).upper()
    used = parseaddr(draft["sender"] or "")[1].lower()
    # Drafts can be kept On My Mac, and then have no account.
    if used != outgoing.sender.address or account != outgoing.sender.account.id.upper():
        return "Mail saved the draft with another sender or account"
    wanted = len(outgoing.files) + len(outgoing.carried)
    if outgoing.carried and outgoing.original:  # what is packed in another file travels inside that
        wanted -= sum(part.is_packed for part in outgoing.original.mime.parts)
    if wanted and len(_mime(draft).all_parts) < wanted:
        return "Mail saved the draft without all of its files"
    return None


def same_words(one: str, other: str) -> bool:
    return _bare(one) == _bare(other)


def _bare(text: str) -> str:
    return _LAYOUT.sub("", normalize("NFC", text))


def _mime(draft: Mapping[str, Any]) -> Mime:
    return parse((draft["source"] or "").encode(errors="replace"))


def _not_sent(ref: str, problem: str) -> ToolError:
    hint = "The draft is in Drafts: the user can finish or delete it in Mail."
    return ToolError(f"{problem}. Nothing was sent.", hint, status="not_sent", ref=ref)

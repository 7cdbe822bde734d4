"""Saving a draft, reading it back, and sending it only if it is what was asked for and approved."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from email.utils import parseaddr
from typing import Any, Literal
from unicodedata import normalize

from pomona.api import JournalEntry, OutcomeUnknownError, OutgoingFile, ToolError, excerpt, one_line
from pomona_mail import scripting
from pomona_mail.decoders.mime import parse
from pomona_mail.fallback import short_id
from pomona_mail.lookup import MailContext, find_message, target_of
from pomona_mail.models import Role
from pomona_mail.source import MailSource
from pomona_mail.store.content import Content
from pomona_mail.writes.addressing import Identity, check_recipients

QUESTION_CHARS = 2000
STORE_LAG_SECONDS = 2.0
POLL_SECONDS = 0.1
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

    def question(self) -> str:
        """One line for each field, so that a subject or a file's name cannot pose as another."""
        values = {name: ", ".join(value) if isinstance(value, list) else value for name, value in self.plan().items()}
        fields = "\n".join(f"{name.capitalize()}: {one_line(value)}" for name, value in values.items() if value)
        rest = len(self.body) - QUESTION_CHARS
        text = self.body[:QUESTION_CHARS] + (f"\n… and {rest:,} more characters" if rest > 0 else "")
        what = {"new": "this mail", "forward": "this forward, with all of the original"}.get(self.kind, "this reply")
        return f"Send {what}?\n\n{fields}\n\n{text}"


def deliver(ctx: MailContext, outgoing: Outgoing, send_now: bool) -> dict[str, object]:
    """Pass the gate, save the draft, and send it if that was asked for and approved."""
    check_recipients(ctx, outgoing.recipients)
    if send_now and not outgoing.recipients:
        raise ToolError("The message has no recipient.", "Pass `to`.")
    plan = {"action": "send" if send_now else "save a draft", **outgoing.plan(), "text": excerpt(outgoing.body)}
    if ctx.actions.begin(plan, send=outgoing.question() if send_now else None):
        return _send(ctx, outgoing)
    entry = journal(ctx, outgoing, "Drafted")
    saved = save(ctx, outgoing)
    entry.done({"ref": saved["ref"], "content": saved.pop("content")})
    return saved | ({"sent": False, "reason": NOT_APPROVED} if send_now else {})


def journal(ctx: MailContext, outgoing: Outgoing, verb: str) -> JournalEntry:
    boxes = [box for box in ctx.source.containers() if box.account == outgoing.sender.account]
    visible = [box for box in boxes if box.id in ctx.scope.containers]
    place = next((box for box in visible if box.role is Role.DRAFTS), visible[0])
    handles = [address.lower() for address in outgoing.recipients]
    return ctx.actions.journal(f"{verb} {excerpt(outgoing.subject)!r}", {}, [place.id], handles)


def save(ctx: MailContext, outgoing: Outgoing) -> dict[str, Any]:
    """The result for a draft, with its `content` as Mail gives it, by which a later change is noticed."""
    _, draft = _compose(ctx, outgoing, keep_open=False)
    return {"status": "draft", "ref": _ref(ctx, draft), **_as_saved(outgoing, draft), "content": draft["content"]}


def discard(ctx: MailContext, ref: str, content: str | None = None) -> None:
    """Delete a draft; with `content`, only if it still says that."""
    message = find_message(ctx, ref)
    if not message.is_draft:
        raise ToolError("It is no longer a draft, so it was left alone.", "Look at it in Mail.")
    item = {"target": target_of(ctx, message)} | ({} if content is None else {"content": content})
    (answer,) = ctx.actions.run_each(scripting.DELETE, {"items": [item], "permanently": True})
    if isinstance(answer, ToolError):
        raise answer


def _send(ctx: MailContext, outgoing: Outgoing) -> dict[str, object]:
    outgoing_id, draft = _compose(ctx, outgoing, keep_open=True)
    # Mail may be set to copy everything to the sender.
    approved = [address.lower() for address in (*outgoing.recipients, outgoing.sender.address)]
    actual = [address.lower() for role in ("to", "cc", "bcc") for address in draft[role]]
    if not set(actual) <= set(approved):
        raise _held(ctx, draft, "Mail addressed it to people whom the user had not approved")
    try:
        accepted = ctx.actions.run(scripting.SEND, {"outgoing": outgoing_id, "approved": approved})
    except OutcomeUnknownError as error:
        error.hint = "Do not send it again. Look in Sent and in the Outbox in a minute, to see whether it went."
        raise
    if not accepted:
        raise _held(ctx, draft, "Mail refused to send it")
    note = "Mail has taken it for sending. If the Mac is offline, it waits in the Outbox."
    return {"status": "sent", **_as_saved(outgoing, draft), "note": f"{note} {QUOTE_WRAPPER}"}


def _compose(ctx: MailContext, outgoing: Outgoing, *, keep_open: bool) -> tuple[int, dict[str, Any]]:
    addressed = not outgoing.kind.startswith("reply")  # Mail addresses a reply itself
    answer = ctx.actions.run(
        scripting.COMPOSE,
        {
            "kind": outgoing.kind,
            "original": outgoing.original and target_of(ctx, outgoing.original.message),
            "sender": outgoing.sender.header,
            "subject": outgoing.subject,
            "text": f"{outgoing.body}\n\n{outgoing.quote}" if outgoing.body and outgoing.quote else outgoing.body,
            **{role: list(getattr(outgoing, role)) if addressed else [] for role in ("to", "cc", "bcc")},
            "files": [file.path for file in outgoing.files],
            "keepOpen": keep_open,
        },
    )
    draft = answer["draft"]
    if draft is None:
        reason = "Mail did not show the message in Drafts, so it could not be checked. Nothing was sent."
        raise ToolError(reason, "Look in Drafts before trying again.", status="unknown")
    if problem := _difference(outgoing, draft):
        raise _held(ctx, draft, problem)
    return answer["outgoing"], draft


def _difference(outgoing: Outgoing, draft: Mapping[str, Any]) -> str | None:
    if _bare(outgoing.body) not in _bare(draft["content"] or ""):
        return "Mail saved the draft without its text"
    account = (draft["account"] or outgoing.sender.account.id).upper()
    used = parseaddr(draft["sender"] or "")[1].lower()
    # Drafts can be kept On My Mac, and then have no account.
    if used != outgoing.sender.address or account != outgoing.sender.account.id.upper():
        return "Mail saved the draft with another sender or account"
    wanted = len(outgoing.files) + len(outgoing.carried)
    if wanted and len(parse((draft["source"] or "").encode(errors="replace")).parts) < wanted:
        return "Mail saved the draft without all of its files"
    return None


def same_words(one: str, other: str) -> bool:
    return _bare(one) == _bare(other)


def _bare(text: str) -> str:
    return _LAYOUT.sub("", normalize("NFC", text))


def _held(ctx: MailContext, draft: Mapping[str, Any], problem: str) -> ToolError:
    hint = "The draft is in Drafts: the user can finish or delete it in Mail."
    return ToolError(f"{problem}. Nothing was sent.", hint, status="not_sent", ref=_ref(ctx, draft))


def _as_saved(outgoing: Outgoing, draft: Mapping[str, Any]) -> dict[str, object]:
    actual = {role: draft[role] or None for role in ("to", "cc", "bcc")}
    return outgoing.plan() | actual | {"subject": draft["subject"], "note": QUOTE_WRAPPER}


def _ref(ctx: MailContext, draft: Mapping[str, Any]) -> str:
    """The store's ref is worth a short wait: it outlasts the renumbering that drafts go through."""
    key = short_id(draft)
    deadline = time.monotonic() + STORE_LAG_SECONDS
    while isinstance(ctx.source, MailSource):
        if found := ctx.source.successors(key):
            return ctx.ref(found[0].id)
        if time.monotonic() >= deadline:
            break
        time.sleep(POLL_SECONDS)
    return ctx.ref(key)
